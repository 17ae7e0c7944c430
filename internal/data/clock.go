package data

// Dates and times in ISO form, as numbers.

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scandetect/scandetect/lang/ir"
)

// clock is a kind of date or time. A column keeps to one, since each counts in its own unit or from its own start.
type clock struct {
	name    string
	layouts []string // time.Parse takes a fraction after any seconds
	count   func(time.Time) int64
}

const secondsPerDay = 24 * 60 * 60

var clocks = []*clock{
	{"a date", []string{time.DateOnly}, func(t time.Time) int64 { return t.Unix() / secondsPerDay }},
	{"a month", []string{"2006-01"}, func(t time.Time) int64 { return int64(12*(t.Year()-1970) + int(t.Month()) - 1) }},
	{"a time of day", []string{time.TimeOnly, "15:04"}, func(t time.Time) int64 {
		return int64((t.Hour()*60+t.Minute())*60 + t.Second())
	}},
	{"a date and time with no zone", dateTimeLayouts(""), time.Time.Unix},
	{"a date and time with a zone", dateTimeLayouts("Z07:00", "Z0700", "Z07"), time.Time.Unix},
}

func dateTimeLayouts(zones ...string) (layouts []string) {
	for _, zone := range zones {
		for _, ofDay := range []string{" 15:04:05", "T15:04:05", " 15:04", "T15:04"} {
			layouts = append(layouts, time.DateOnly+ofDay+zone)
		}
	}
	return layouts
}

// findClock returns the kind of date or time that a cell holds, or nil.
func findClock(cell string) *clock {
	if !startsWithDigit(cell) {
		return nil
	}
	k := slices.IndexFunc(clocks, func(c *clock) bool {
		_, ok := c.moment(cell)
		return ok
	})
	if k < 0 {
		return nil
	}
	return clocks[k]
}

func startsWithDigit(cell string) bool { return cell != "" && cell[0]-'0' <= 9 }

func (c *clock) moment(cell string) (time.Time, bool) {
	for _, layout := range c.layouts {
		if moment, err := time.ParseInLocation(layout, cell, time.UTC); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}

// parse reads a cell as a value of type t.
func (c *clock) parse(t ir.Type, cell string) (ir.Value, error) {
	moment, ok := c.moment(cell)
	switch {
	case !ok:
		return 0, fmt.Errorf("%.40q is not %s in ISO form, as the column's first value is", cell, c.name)
	case moment.Nanosecond() != 0 && t == ir.Real:
		return t.Round(float64(c.count(moment)) + float64(moment.Nanosecond())/1e9), nil
	case moment.Nanosecond() != 0:
		return 0, errors.New(cell + " has a fraction of a second, which only the type real can hold")
	}
	number, fits := convert(ir.Value(c.count(moment)), ir.Int, t)
	if !fits || t == ir.Bool {
		return 0, fmt.Errorf("%v cannot hold %s, which counts as %d", t, cell, c.count(moment))
	}
	return number, nil
}

package tune

// Measuring the tuner itself.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/scandetect/scandetect/internal/bench"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang/poly"
)

const (
	auditedSizes = 16
	runnersUp    = 4
)

var runOff = bench.Pace{Turn: 2 * time.Millisecond, Rounds: 8, Time: 250 * time.Millisecond}

// Audit compares a system's tuning with trying everything.
type Audit struct {
	Tried int // choices whose code differs
	Rows  []AuditRow
	Notes []string
}

// AuditRow is the nanoseconds of a call at one size.
type AuditRow struct {
	Size
	Default, Tuned, Best float64
	Winner               Choice
}

// RunAudit times a system as it is tuned beside every way, unrolling and width with every threshold, at sizes that
// tuning does not sample.
func RunAudit(
	source *load.Source, options compiler.Options, given *data.Inputs, progress Progress,
) (_ *Audit, err error) {
	defer poly.Catch(&err)
	s, err := newSubject(source, options)
	if err != nil {
		return nil, err
	}
	rules, err := s.readRules()
	if err != nil {
		return nil, err
	} else if rules == nil {
		return nil, errors.New(cmp.Or(strings.Join(s.notes, "\n"),
			fmt.Sprintf("%s has not been tuned: run this command without --audit first", s.name())))
	}
	if sizes, err := given.Params(); err != nil {
		return nil, err
	} else if len(sizes) > 0 && !maps.Equal(sizes, s.given) {
		return nil, errors.New("--audit takes only the sizes that the system was tuned for")
	}
	t, err := s.trialsOn(given)
	if err != nil {
		return nil, err
	}
	ways := slices.DeleteFunc(s.ways(false), func(c Choice) bool { return !s.allows(c) })
	choices := distinct(slices.Concat([]Choice{{}}, ways, s.withThresholds(ways)))

	// The tuned function is whole, with every back end and its dispatch, as gen writes it.
	var module driver.Module
	tuned, err := t.add(&module, rules)
	if err != nil {
		return nil, err
	}
	f, err := t.build(&module, choices, progress.part(0, 0.7))
	if err != nil {
		return nil, err
	}
	defer f.process.Close()
	audit := &Audit{Tried: len(f.contestants), Notes: s.notes}
	sizes := newShaper(source.System, s.given).spread(auditedSizes, auditSeed)
	for k, size := range sizes {
		progress("timing", 0.7+0.3*float64(k)/float64(len(sizes)))
		row, err := f.audit(size, choices, tuned)
		if err != nil {
			return nil, err
		}
		audit.Rows = append(audit.Rows, row)
	}
	return audit, nil
}

// audit times the leaders afresh, since the least of many noisy times is too low.
func (f *field) audit(size Size, choices []Choice, tuned driver.Function) (AuditRow, error) {
	args, times, err := f.race(size, heat, false)
	if err != nil {
		return AuditRow{}, err
	}
	leaders := make([]int, len(times))
	floats.Argsort(times, leaders)
	leaders = append([]int{0}, leaders[:min(runnersUp, len(leaders))]...)
	contestants := []bench.Contestant{{Name: "the tuned code", Process: f.process, Function: tuned}}
	for _, place := range leaders {
		contestants = append(contestants, f.contestants[place])
	}
	if times, err = bench.Time(args, contestants, runOff); err != nil {
		return AuditRow{}, err
	}
	best := floats.MinIdx(times[1:])
	return AuditRow{size, times[1], times[0], times[1+best], choices[slices.Index(f.places, leaders[best])]}, nil
}

package plot

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// Axis is a side of a plot. A linear vertical one includes zero.
type Axis struct {
	Label string
	Log   bool
}

func (a Axis) shows(value float64) bool {
	return !math.IsNaN(value) && !math.IsInf(value, 0) && (value > 0 || !a.Log)
}

// apply sets an axis up once its data is known. If that has only a few values, they are the ticks.
func (a Axis) apply(axis *plot.Axis, values []float64) {
	const few = 8
	axis.Label.Text, axis.Label.TextStyle.Font, axis.Tick.Label.Font = a.Label, sans(11), sans(9)
	if !(axis.Min <= axis.Max) {
		axis.Min, axis.Max = 1, 10 // there is no data
	}
	if a.Log {
		if axis.Max < 4*axis.Min {
			axis.Min, axis.Max = axis.Min/1.6, axis.Max*1.6 // room for two ticks
		}
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	}
	if values = slices.Compact(slices.Sorted(slices.Values(values))); len(values) > 0 && len(values) <= few {
		var ticks plot.ConstantTicks
		for _, value := range values {
			ticks = append(ticks, tick(value))
		}
		if a.apart(values) {
			axis.Tick.Marker = ticks
		}
	}
}

// apart reports whether labels at some sorted values would keep clear of one another.
func (a Axis) apart(values []float64) bool {
	place := func(k int) float64 {
		if a.Log {
			return math.Log(values[k])
		}
		return values[k]
	}
	for k := 1; k < len(values); k++ {
		if place(k)-place(k-1) < (place(len(values)-1)-place(0))/12 {
			return false
		}
	}
	return true
}

// logTicks labels the powers of ten, and 2 and 5 times them if those are few.
func logTicks(least, most float64) (ticks []plot.Tick) {
	first, last := int(math.Floor(math.Log10(least))), int(math.Ceil(math.Log10(most)))
	multiples := []float64{1}
	if most < 2000*least {
		multiples = []float64{1, 2, 5}
	}
	for power := first; power <= last; power += 1 + (last-first)/12 {
		for _, multiple := range multiples {
			if value := multiple * math.Pow10(power); least <= value && value <= most {
				ticks = append(ticks, tick(value))
			}
		}
	}
	return ticks
}

func tick(value float64) plot.Tick {
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)}
}

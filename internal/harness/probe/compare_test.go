package probe

import (
	"math"
	"strings"
	"testing"
)

// average is a moving average, which changes its results as told.
func average(change func(y, x []float64, i int) float64) func(x, y []float64) {
	return func(x, y []float64) {
		level := x[0]
		for i, v := range x {
			level += float64(0.1 * (v - level))
			y[i] = level
			y[i] = change(y, x, i)
		}
	}
}

func TestComparisonAllowsOnlyWhatWasAskedFor(t *testing.T) {
	same := func(y, _ []float64, i int) float64 { return y[i] }
	lastBit := func(y, _ []float64, i int) float64 { return y[i] * (1 + 0x1p-52) }
	for name, test := range map[string]struct {
		change   func(y, x []float64, i int) float64
		regroups bool
		failsOn  string // the first kind of data that shows it
	}{
		"the same bits":          {same, false, ""},
		"a last bit":             {lastBit, false, "noise"},
		"a last bit, regrouping": {lastBit, true, ""},
		"a millionth":            {func(y, _ []float64, i int) float64 { return y[i] * (1 + 1e-6) }, true, "noise"},
		"wrong where flat": {func(y, x []float64, i int) float64 {
			if i > 500 && x[i] == x[i-500] {
				return math.NaN()
			}
			return y[i]
		}, true, "flat stretches"},
		"wrong on prices": {func(y, _ []float64, i int) float64 { return min(y[i], 50) }, true, "prices"},
		"a lost infinity": {func(y, _ []float64, i int) float64 { return y[i] + (y[i] - y[i]) }, false, "special values"},
	} {
		size, inputs := Size{{20_000}, {20_000}}, []Input{{Place{0, "x"}, -1, 1}, {Place{1, "y"}, 0, 0}}
		p := Pair{Original: average(same), Fast: average(test.change), Inputs: inputs}
		if test.regroups {
			p.Regroups = &Rounding{Bits: 64}
		}
		failsOn := ""
		for _, data := range kinds {
			if err := p.compare(p.newFrame(p.Original, size, data), size, func(*frame) {}); err != nil {
				if failsOn = data.name; !strings.HasPrefix(err.Error(), "y[") {
					t.Errorf("%s: the error is %v", name, err)
				}
				break
			}
		}
		if failsOn != test.failsOn {
			t.Errorf("%s: it fails on %q, want %q", name, failsOn, test.failsOn)
		}
	}
}

package probe

import (
	"math"
	"reflect"
	"slices"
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
		"wrong on prices": {func(y, _ []float64, i int) float64 { return min(y[i], 50) }, true, "flat prices"},
		"a lost infinity": {func(y, _ []float64, i int) float64 { return y[i] + (y[i] - y[i]) }, false, "special values"},
	} {
		size, inputs := Size{{20_000}, {20_000}}, []Input{{0, "x", Reals(-1, 1), nil}, {1, "y", Reals(0, 0), nil}}
		p := Pair{Original: average(same), Fast: average(test.change), Inputs: inputs}
		if test.regroups {
			p.Regrouped = 64
		}
		failsOn := ""
		for _, kind := range kinds {
			if err := p.compare(size, kind, func(_, _ []reflect.Value) {}, 0); err != nil {
				if failsOn = kind; !strings.HasPrefix(err.Error(), "y[") {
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

type filter struct{ state *struct{ rows [][]int16 } }

var bias uint8

func TestEachMischiefFindsItsFault(t *testing.T) {
	// The functions differ only where a test on their arguments holds.
	type test func(f *filter, x, y []int16) bool
	for want, differs := range map[string]test{
		"argument 0 nil":                    func(f *filter, _, _ []int16) bool { return f == nil },
		"argument 3 nil":                    func(*filter, []int16, []int16) bool { return bias == 0 },
		"x nil":                             func(_ *filter, x, _ []int16) bool { return x == nil },
		"x short":                           func(_ *filter, x, _ []int16) bool { return len(x) == 4 },
		"x zero":                            func(_ *filter, x, _ []int16) bool { return x != nil && x[0] == 0 },
		"x the same as y, y the same as x":  func(_ *filter, x, y []int16) bool { return x != nil && y != nil && &x[0] == &y[0] },
		"f.state.rows ragged":               func(f *filter, _, _ []int16) bool { return len(lastRow(f)) == 2 },
		"f.state.rows having one row twice": func(f *filter, _, _ []int16) bool { return lastRow(f) != nil && &lastRow(f)[0] == &f.state.rows[0][0] },
	} {
		p := Pair{
			Original: WithGlobals(func(*filter, []int16, []int16) bool { return false }, &bias), Fast: WithGlobals(differs, &bias),
			Inputs: []Input{
				{0, "f.state.rows", Integers(1, 9), Follow}, {1, "x", Integers(1, 9), nil}, {2, "y", Integers(1, 9), nil},
				{3, "bias", Integers(1, 9), Follow},
			},
		}
		size := Size{{4, 4}, {8}, {8}, {}}
		var found []string
		for name, mischief := range p.mischiefs(p.arguments(size, kinds[0])) {
			if p.compare(size, kinds[0], mischief, 0) != nil {
				found = append(found, name)
			}
		}
		if slices.Sort(found); strings.Join(found, ", ") != want {
			t.Errorf("the fault shows with %q, want %q", found, want)
		}
	}
}

func lastRow(f *filter) []int16 {
	if f == nil || len(f.state.rows) == 0 {
		return nil
	}
	return f.state.rows[len(f.state.rows)-1]
}

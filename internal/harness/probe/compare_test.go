package probe

import (
	"strings"
	"testing"
)

// ratios divides by running sums of both signs, to which it adds an error.
func ratios(wrong float64, compensated bool) func(x, y []float64) {
	return func(x, y []float64) {
		sum, lost := wrong, 0.0
		for i := range x {
			next := sum + x[i]
			if compensated {
				lost += sum - next + x[i]
			}
			sum = next
			y[i] = 1 / (sum + lost)
		}
	}
}

func TestSensitiveResultsAllowRoundingButNoFault(t *testing.T) {
	inputs := []Input{{Place{0, "x"}, -1, 1}, {Place{1, "y"}, 0, 0}}
	compare := func(fast func(x, y []float64)) error {
		return Pair{Original: ratios(0, false), Fast: fast, Inputs: inputs}.compare(Size{{500009}, {500009}}, func(*frame) {})
	}
	if err := compare(ratios(0, true)); err != nil {
		t.Errorf("a more accurate sum is recompensated: %v", err)
	}
	if err := compare(ratios(1e-7, false)); err == nil || !strings.HasPrefix(err.Error(), "y[") {
		t.Errorf("a wrong sum gives %v", err)
	}
}

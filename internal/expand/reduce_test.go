package expand_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
)

// The operator composes affine maps, so that a point that is missed, repeated or out of order changes the result.
const reduceOverRange = `system s; param n;
op compose((a, b), (c, d)) = (a * c, b * c + d);
output y : { i | 0 <= i < n } of int x int;
y[i] = reduce(compose, { %s }, (3, %s));`

func TestReduces(t *testing.T) {
	for _, test := range []struct {
		points, data, directions string
	}{
		{"j | 0 <= j <= i", "j", "[[0 1]]"},
		{"j | i - 3 < j <= i, j >= 0", "j", "[[0 1]]"},
		{"j | j = i", "j", "[[0 1]]"},
		{"j | 0 <= j <= i, j % 3 = 0", "j", "[[0 3]]"},
		{"j | 0 <= j <= i, (i - j) % 2 = 0", "j", "[[0 2]]"},
		{"j | 0 <= j < n, j != i or i = 0", "j", "[[0 1]]"},
		{"j | 0 <= j < n, j % 2 = 0 or j % 7 = 0 and j > i", "j", "[[0 1]]"},
		{"j | 0 <= j < n, j % 5 = 0 or j % 5 = 2", "j", "[[0 2]]"},
		{"j, k | 0 <= k <= j <= i", "20 * j + k", "[[0 1 0] [0 0 1]]"},
		{"j, k | 0 <= j < n, 0 <= k <= i, (j + k) % 2 = 0", "20 * j + k", "[[0 1 0] [0 0 2]]"},
	} {
		t.Run(test.points, func(t *testing.T) {
			system, err := lang.Parse("s.sys", fmt.Appendf(nil, reduceOverRange, test.points, test.data))
			if err != nil {
				t.Fatal(err)
			}
			expanded := expand.Reduces(system)
			var directions [][]int64
			for _, direction := range expanded.ByName()["y.1.acc"].Written.Directions {
				var steps []int64
				for _, step := range direction {
					steps = append(steps, step.Constant())
				}
				directions = append(directions, steps)
			}
			if got := fmt.Sprint(directions); got != test.directions {
				t.Errorf("the directions are %s, want %s", got, test.directions)
			}
			for n := range int64(12) {
				want, err := eval.Run(system, map[string]int64{"n": n}, nil)
				if err != nil {
					t.Fatal(err)
				}
				got, err := eval.Run(expanded, map[string]int64{"n": n}, nil)
				if diff := cmp.Diff(want, got); err != nil || diff != "" {
					t.Fatalf("n = %d: %v\n%s", n, err, diff)
				}
			}
		})
	}
}

package bridge

import (
	"math"
	"slices"
	"testing"
)

func TestGrownHasTheCapacityOfAppend(t *testing.T) {
	for _, first := range []int{0, 3, 700} {
		appended := make([]int32, 0, first)
		for length := 1; length < 3000; length++ {
			appended = appendOne(appended)
			if got := Grown[int32](length, first); len(got) != length || cap(got) != cap(appended) {
				t.Fatalf("from %d to %d, got capacity %d, want %d", first, length, cap(got), cap(appended))
			}
		}
	}
}

func TestClash(t *testing.T) {
	x := make([]int, 10)
	for name, test := range map[string]struct {
		spans []Span
		want  bool
	}{
		"neighbours":            {Slice(Slice(nil, x[5:], true), x[:5], true), false},
		"two readers":           {Slice(Slice(nil, x, false), x, false), false},
		"empty":                 {Slice(Slice(nil, x, true), x[3:3], true), false},
		"a value in a slice":    {Value(Slice(nil, x, true), &x[9], false), true},
		"beyond a short reader": {Slice(Matrix(nil, [][]int{x, x[1:2]}, false), x[8:], true), true},
	} {
		if got := Clash(test.spans); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestFlatNeedsRowsInOrder(t *testing.T) {
	x := []int{1, 2, 3, 4}
	if got := Flat([][]int{x[:2], x[2:]}, 2); !slices.Equal(got, x) {
		t.Errorf("for rows in order, got %v", got)
	}
	if got := Flat([][]int{x[:2], x[:2]}, 2); got != nil {
		t.Errorf("for one row twice, got %v", got)
	}
}

func TestScatterStoresOnlyChanges(t *testing.T) {
	rows := [][]float64{{7, 0, 7}} // another goroutine has put the sevens there
	Scatter(rows, []float64{1, math.Copysign(0, -1), 5}, 3, []float64{1, 0, 3})
	if row := rows[0]; row[0] != 7 || !math.Signbit(row[1]) || row[2] != 5 {
		t.Errorf("got %v", row)
	}
}

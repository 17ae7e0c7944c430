package bridge

import (
	"slices"
	"testing"
)

func TestGrownHasTheCapacityOfAppend(t *testing.T) {
	for _, first := range []int{0, 3, 700} {
		appended := make([]int32, 0, first)
		for length := 1; length < 3000; length++ {
			appended = appendOne(appended)
			if isTiny[int32](length) && length > first {
				continue
			}
			if got := Grown[int32](length, first); len(got) != length || cap(got) != cap(appended) {
				t.Fatalf("from %d to %d, got capacity %d, want %d", first, length, cap(got), cap(appended))
			}
		}
	}
}

// These are not on the stack, which may move at any call.
var (
	numbers [10]int
	marks   [2]bool
)

func TestClash(t *testing.T) {
	x, here, there := numbers[:], &marks[0], &marks[1]
	for name, test := range map[string]struct {
		spans []Extent
		want  bool
	}{
		"neighbours":            {Slice(Slice(nil, here, x[5:], true), here, x[:5], true), false},
		"a stack that moved":    {Slice(Slice(nil, here, x[5:], true), there, x[:5], true), true},
		"two readers":           {Slice(Slice(nil, here, x, false), here, x, false), false},
		"empty":                 {Slice(Slice(nil, here, x, true), here, x[3:3], true), false},
		"a value in a slice":    {Value(Slice(nil, here, x, true), here, &x[9], false), true},
		"beyond a short reader": {Slice(Matrix(nil, here, [][]int{x, x[1:2]}, false), here, x[8:], true), true},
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

func TestGrownFromCopyHasTheCapacityOfClone(t *testing.T) {
	for copied := onStack; copied < 3000; copied += 37 {
		appended := slices.Clone(make([]int32, copied))
		for len(appended) < 4*copied {
			if got := GrownFromCopy[int32](len(appended), copied); cap(got) != cap(appended) {
				t.Fatalf("from %d to %d, got capacity %d, want %d", copied, len(appended), cap(got), cap(appended))
			}
			appended = appendOne(appended[:cap(appended)])
		}
	}
}

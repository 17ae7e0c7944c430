package scan

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// useThreads sets GOMAXPROCS for one test, whatever the number of cores.
func useThreads(t *testing.T, threads int) {
	before := runtime.GOMAXPROCS(threads)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// sums is two chained running sums in place. It goes wrong in a given way in the blocks that hold a marked point.
type sums struct {
	cells    []int64
	backward bool
	trouble  string
	marked   []int
}

type pair = [2]int64

func (s *sums) goesWrong(trouble string, lo, hi int) bool {
	return s.trouble == trouble && slices.ContainsFunc(s.marked, func(k int) bool { return lo <= k && k < hi })
}

func (s *sums) run(lo, hi int, c pair, store bool) pair {
	for k := lo; k < hi; k++ {
		at := k
		if s.backward {
			at = lo + hi - 1 - k
		}
		c[0] += s.cells[at]
		if c[1] += c[0]; store {
			s.cells[at] = c[1]
		}
	}
	return c
}

func (s *sums) Plain(lo, hi int, in pair) pair { return s.run(lo, hi, in, true) }

func (s *sums) Finish(level, lo, hi int, in pair) (pair, int64, bool) {
	if level < Whole {
		return pair{}, s.summarise(level, lo, hi, in), false
	}
	if s.goesWrong("guard", lo, hi) {
		clear(s.cells[lo:hi])
		return pair{}, 0, false
	}
	return s.Plain(lo, hi, in), 0, true
}

func (s *sums) Settle(lo, hi int, _ int64, _, out pair) (pair, bool) {
	return out, !s.goesWrong("settling", lo, hi)
}

func (s *sums) summarise(level, lo, hi int, in pair) int64 {
	if s.goesWrong("prediction", lo, hi) {
		return -1
	}
	in[level] = 0
	return s.run(lo, hi, in, false)[level]
}

func (s *sums) Predict(level, _, _ int, total int64, in, out pair) pair {
	out[level] = in[level] + total
	return out
}

func (s *sums) Agree(a, b pair) bool        { return a == b }
func (s *sums) Keep(undo *Undo, lo, hi int) { Keep(undo, s.cells[lo:hi]) }

func (s *sums) Detach(loan *Loan) Kernel[pair, int64] {
	copied := *s
	copied.cells = Lend(loan, s.cells, true)
	return new(copied)
}

func (s *sums) Fetch(lo, hi int) { Touch(s.cells[lo:hi]) }

func TestBlocksGiveThePlainResult(t *testing.T) {
	const lo, hi, size = 3, 1<<18 + 77, 4096
	input, marked := make([]int64, hi+5), []int{lo, 5 * size, 6 * size, hi / 2, hi - 1}
	for k := range input {
		input[k] = int64(k % 13)
	}
	for _, threads := range []int{1, 2, 2*runtime.NumCPU() + 3} {
		for _, trouble := range []string{"none", "guard", "settling", "prediction"} {
			for _, backward := range []bool{false, true} {
				t.Run(fmt.Sprint(threads, "_threads_", trouble, "_backward=", backward), func(t *testing.T) {
					useThreads(t, threads)
					plain := sums{cells: slices.Clone(input), backward: backward}
					want := plain.Plain(lo, hi, pair{1, 2})

					kernel := &sums{slices.Clone(input), backward, trouble, marked}
					blocks := Blocks[pair, int64]{
						Kernel: kernel, Way: Way{Size: size, Threads: 2}, Levels: 2, Backward: backward,
					}
					before := ReplayedBlocks()
					got := blocks.Run(lo, hi, pair{1, 2})
					if diff := cmp.Diff(want, got); diff != "" {
						t.Errorf("the carry (-want +got):\n%s", diff)
					}
					if !slices.Equal(plain.cells, kernel.cells) {
						t.Error("the cells differ from the plain loop's")
					}
					// A block that was only mispredicted runs again in vectors.
					replayed := ReplayedBlocks() - before
					if replayed > 0 != (trouble == "guard" || trouble == "settling") {
						t.Errorf("%d blocks were replayed", replayed)
					}
				})
			}
		}
	}
}

func TestGroupsAreWholeAndWithinTheRange(t *testing.T) {
	for _, way := range []Way{
		{Lanes: 1, Group: 4, Least: 24}, {Lanes: 8, Group: 16, Least: 32}, {Lanes: 4, Group: 8, Chunk: 96, Least: 24},
		{Lanes: 4, Chunk: 96, Least: 100},
	} {
		const lo = 5
		for hi := lo + way.Least; hi < 700; hi++ {
			for offset := range 2 * way.Lanes {
				from, to := way.Groups(lo, hi, offset)
				whole := func(size int) bool { return size > 0 && (to-from)%size == 0 && hi-to < size }
				within := lo <= from && from < lo+way.Lanes && from < to && to <= hi
				if !within || !whole(way.Group) && !whole(way.Chunk) {
					t.Fatalf("%+v: Groups(%d, %d, %d) = %d, %d", way, lo, hi, offset, from, to)
				}
			}
		}
	}
}

package scan

import (
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// visits counts the runs of each row, and faults in every row from a given one on.
type visits struct {
	counts []int
	faulty int
}

func (v visits) Run(lo, hi int) (fault Fault) {
	for row := lo; row < hi; row++ {
		if v.counts[row]++; row >= v.faulty {
			fault.Raise(strconv.Itoa(row), byZero)
		}
	}
	return fault
}

func TestParallelRunsEachRowOnceAndKeepsTheFirstFault(t *testing.T) {
	for _, threads := range []int{1, 2, 2*runtime.NumCPU() + 3} {
		useThreads(t, threads)
		for _, rows := range []int{2, 17, 1000} {
			v := visits{make([]int, rows+1), 1 + rows/2}
			if got, want := Parallel(v, 1, rows+1), (Fault{strconv.Itoa(v.faulty), byZero}); got != want {
				t.Errorf("%d rows on %d threads: the fault is %v, want %v", rows, threads, got, want)
			}
			if diff := cmp.Diff(append([]int{0}, slices.Repeat([]int{1}, rows)...), v.counts); diff != "" {
				t.Errorf("%d rows on %d threads (-want +got):\n%s", rows, threads, diff)
			}
		}
	}
}

// table makes each cell from its two earlier neighbours and from itself, so that a cell that is run too soon, twice or
// not at all shows. It has a border on every side.
type table struct {
	Grid
	cells [][]uint32
}

func newTable(grid Grid) table {
	t := table{Grid: grid}
	for range grid.Hi + 1 {
		t.cells = append(t.cells, slices.Repeat([]uint32{1}, grid.To+1))
	}
	return t
}

func (t table) Run(tile Tile) Fault {
	walk := func(lo, hi int, backward bool) (first, step int) {
		if backward {
			return hi - 1, -1
		}
		return lo, 1
	}
	for i, down := walk(tile.Lo, tile.Hi, t.RowsBackward); tile.Lo <= i && i < tile.Hi; i += down {
		for j, right := walk(tile.From, tile.To, t.ColumnsBackward); tile.From <= j && j < tile.To; j += right {
			t.cells[i][j] += 3*t.cells[i-down][j] + 5*t.cells[i][j-right] + uint32(i*j)
		}
	}
	return Fault{}
}

func TestPipelineKeepsTheOrderOfCells(t *testing.T) {
	for _, grid := range []Grid{
		{1, 200, 1, MinStrip + 1, false, false}, {1, 40, 1, 9*MinStrip + 7, true, false},
		{1, 9, 1, 140 * MinStrip, false, true}, {1, 2, 1, 2 * MinStrip, true, true},
	} {
		want := newTable(grid)
		want.Run(Tile{Lo: grid.Lo, Hi: grid.Hi, From: grid.From, To: grid.To})
		for _, threads := range []int{1, 2, 2*runtime.NumCPU() + 3} {
			useThreads(t, threads)
			got := newTable(grid)
			if fault := Pipeline(got, grid); !fault.None() || !slices.EqualFunc(got.cells, want.cells, slices.Equal) {
				t.Errorf("%+v on %d threads differs from one tile (fault: %v)", grid, threads, fault.Err())
			}
		}
	}
}

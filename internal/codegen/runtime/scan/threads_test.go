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

func (v visits) Detach(*Loan) Rows { return v }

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
			span := Span{Lo: 1, Hi: rows + 1, Skip: 1, Grain: 4}
			if got, want := Parallel(v, span), (Fault{strconv.Itoa(v.faulty), byZero}); got != want {
				t.Errorf("%d rows on %d threads: the fault is %v, want %v", rows, threads, got, want)
			}
			if diff := cmp.Diff(append([]int{0}, slices.Repeat([]int{1}, rows)...), v.counts); diff != "" {
				t.Errorf("%d rows on %d threads (-want +got):\n%s", rows, threads, diff)
			}
		}
	}
}

// table makes each cell from itself, the one before it and one in the row before, Skew columns ahead. So a cell that is
// run too soon, twice or not at all shows, as does a row that is not opened and closed once. It has a border.
type table struct {
	Grid
	cells [][]uint32
}

const border = 3

func newTable(grid Grid) table {
	t := table{Grid: grid}
	for range grid.Rows.Hi + border {
		t.cells = append(t.cells, slices.Repeat([]uint32{1}, grid.Columns.Hi+border))
	}
	return t
}

func (t table) Detach(*Loan) Tiles { return t }

func (t table) Run(tile Tile) Fault {
	walk := func(lo, hi int, backward bool) (first, step int) {
		if backward {
			return hi - 1, -1
		}
		return lo, 1
	}
	for i, down := walk(tile.Lo, tile.Hi, t.Rows.Backward); tile.Lo <= i && i < tile.Hi; i += down {
		row := t.cells[i]
		if tile.First {
			row[0] = 7*row[0] + row[border]
		}
		from, to := tile.Left(i), tile.Right(i)
		from, to = max(from, t.Columns.Lo), min(to, t.Columns.Hi)
		for j, right := walk(from, to, t.Columns.Backward); from <= j && j < to; j += right {
			row[j] += 3*t.cells[i-down][j+t.Skew*right] + 5*row[j-right] + uint32(i*j)
		}
		if tile.Last {
			row[0] = 11*row[0] + row[border] + row[t.Columns.Hi-1] + t.cells[i-down][0]
		}
	}
	return Fault{}
}

func TestTilesKeepTheOrderOfCells(t *testing.T) {
	for _, size := range [][2]int{{700, minStrip + 1}, {40, 9*minStrip + 7}, {9, 40 * MaxStrip}, {2, 5 * MaxStrip}} {
		for variant := range 6 {
			grid := Grid{
				Strip:   MaxStrip,
				Rows:    Span{Lo: border, Hi: border + size[0], Backward: variant&1 != 0, Skip: variant, Grain: variant},
				Columns: Span{Lo: border, Hi: border + size[1], Backward: variant&2 != 0},
				Skew:    variant % border, Exact: variant > 3, Threads: true,
			}
			want := newTable(grid)
			want.Run(grid.Whole())
			for _, threads := range []int{1, 2, maxWavefront + 3} {
				useThreads(t, threads)
				got := newTable(grid)
				if fault := RunTiles(got, grid); !fault.None() || !slices.EqualFunc(got.cells, want.cells, slices.Equal) {
					t.Errorf("%+v on %d threads differs from one tile (fault: %v)", grid, threads, fault.Err())
				}
			}
		}
	}
}

func TestANarrowBandIsNotCutIntoTiles(t *testing.T) {
	const long = 1 << 20
	for row, want := range map[int]bool{0: true, long / 2: true, 30: false} {
		grid := Grid{Rows: Span{Hi: long}, Columns: Span{Hi: long, Grain: 64}, Row: row, Strip: MaxStrip}
		if got := grid.IsLarge(); got != want {
			t.Errorf("with rows of %d, IsLarge is %t", row, got)
		}
	}
}

package scan

import "math"

// Tiles is a loop over rows in which a tile needs only those before it in its band of rows and its strip of columns.
type Tiles interface {
	Run(tile Tile) Fault
	Detach(loan *Loan) Tiles // as in Kernel
}

// Tile is the rows from Lo up to Hi, within one strip.
type Tile struct {
	Lo, Hi      int
	First, Last bool // among the strips that those rows reach, in the order of running

	from, to, shear int // the columns in row Lo, and how they move from row to row
}

// Left and Right return the part of a row that the tile covers. It may reach past the row's ends.
func (t *Tile) Left(row int) int  { return t.from + t.shear*(row-t.Lo) }
func (t *Tile) Right(row int) int { return t.to + t.shear*(row-t.Lo) }

// Grid is the rectangle that tiles cover.
type Grid struct {
	Rows, Columns Span
	Depth         int // the points in one column of one row, or a negative number if there are too many to count
	Row           int // if not 0, the most columns that one row has, where they move from row to row
	Skew          int // in each row, a strip starts this many columns before it does in the row before

	Least int // the fewest points that are worth cutting
	Strip int // the most points in one row of a tile

	Exact       bool // the results do not depend on where strips end
	Independent bool // a band needs nothing from the others
	Threads     bool
}

// The sizes of tiles, in points.
const (
	minStrip  = 1 << 9  // of one row: less does not repay entering a kernel
	MaxStrip  = 1 << 14 // so that a few rows of a strip stay in the second-level cache
	cachedRow = 1 << 15 // and up to here, so do a few whole rows
	panel     = 1 << 10 // of what every row reads, which should stay in the first-level cache
	maxBand   = 1 << 15 // of what the rows of a band read with each panel, which should stay in the second
	minTile   = 1 << 14 // less does not repay telling another thread

	maxWavefront = 32 // threads
)

// Whole returns the grid as one tile.
func (g *Grid) Whole() Tile {
	return Tile{Lo: g.Rows.Lo, Hi: g.Rows.Hi, First: true, Last: true, from: g.Columns.Lo, to: g.Columns.Hi}
}

// IsLarge reports whether the grid is worth cutting.
func (g *Grid) IsLarge() bool {
	rows, columns := g.Rows.length(), g.Columns.length()
	cells := Cells(rows, columns, g.depth())
	if cells >= 0 && cells < g.Least || rows <= 1 {
		return false
	}
	// Every row visits every strip, which must cost less than its own columns do.
	const visit = 8 // points
	return (g.Independent || g.width() < columns) && (g.Row == 0 || columns/g.width() <= g.Row/visit)
}

func (g *Grid) depth() int {
	if g.Depth < 0 {
		return MaxStrip
	}
	return min(max(g.Depth, 1), MaxStrip)
}

func (g *Grid) threads() int {
	if !g.Threads {
		return 1
	}
	return min(Threads(), maxWavefront)
}

// width returns the columns in a strip. Unless the grid is exact, that depends on its sizes alone.
func (g *Grid) width() int {
	strips := 4 // so that threads have some slack as they follow each other
	if g.Exact {
		strips = 3*g.threads() - 2
	}
	if g.Independent {
		return g.Columns.roundUp(min(g.Columns.length(), panel/g.depth()))
	}
	width := min(max((g.Columns.length()+strips-1)/strips, minStrip/g.depth()), max(g.Strip/g.depth(), 1))
	return g.Columns.roundUp(width)
}

type tilesRun struct {
	team
	firstFault
	tiles                        Tiles
	grid                         Grid
	width, height, strips, bands int

	// A task is a band, so that memory is read in order, unless only a strip of the rows can stay in the cache.
	byStrips bool

	// For each task in hand, its number times one more than the tiles in a task, plus those of them that are done.
	done [maxWavefront + 1]progress
}

// RunTiles runs the tiles of a grid as a wavefront.
func RunTiles(tiles Tiles, grid Grid) Fault {
	loan, t := Hide(new(Loan)), Hide(new(tilesRun))
	defer loan.Return()
	threads := grid.threads()
	if threads > 1 {
		if detached := tiles.Detach(loan); loan.refused {
			threads, grid.Threads = 1, false
		} else {
			tiles, t = detached, new(tilesRun)
		}
	}
	rows, columns := grid.Rows.length(), grid.Columns.length()
	t.tiles, t.grid, t.width = tiles, grid, grid.width()
	t.strips = (columns+grid.Skew*(rows-1)-1)/t.width + 1
	t.byStrips = !grid.Independent && columns > cachedRow/grid.depth()
	height := min(minTile/(t.width*grid.depth()), rows/(2*threads))
	if grid.Independent {
		height = min(rows/(threads*tasksPerThread), maxBand/grid.depth())
		if threads == 1 {
			height = maxBand / grid.depth()
		}
	}
	t.height = grid.Rows.roundUp(height)
	t.bands = grid.Rows.Parts(t.height)
	if t.strips > math.MaxInt/2/(t.bands+1) {
		return tiles.Run(grid.Whole()) // their count would overflow
	}
	if threads == 1 {
		t.work()
	} else {
		t.run(t.work, threads)
	}
	return t.fault
}

func (t *tilesRun) work() {
	tasks, steps := t.bands, t.strips
	if t.byStrips {
		tasks, steps = steps, tasks
	}
	// Tasks end in order, so those in hand are consecutive, and fewer than the counts.
	follow := func(task, step int) {
		if task > 0 && !t.grid.Independent {
			t.done[(task-1)%len(t.done)].await((task-1)*(steps+1) + step)
		}
	}
	for task := t.claim(); task < tasks; task = t.claim() {
		done := &t.done[task%len(t.done)]
		step, end := 0, steps
		if !t.byStrips {
			step, end = t.stripsOf(task)
		}
		for ; step < end; step++ {
			band, strip := task, step
			if t.byStrips {
				band, strip = step, task
			}
			if first, past := t.stripsOf(band); first <= strip && strip < past {
				follow(task, step+1)
				tile := t.tile(band, strip)
				tile.First, tile.Last = strip == first, strip == past-1
				t.note(band*t.strips+strip, t.tiles.Run(tile))
				done.reach(task*(steps+1) + step + 1)
			}
		}
		follow(task, steps)
		done.reach(task*(steps+1) + steps)
	}
}

// stripsOf returns the strips that a band reaches.
func (t *tilesRun) stripsOf(band int) (first, past int) {
	from, to := t.grid.Rows.steps(band, t.height)
	return t.grid.Skew * from / t.width, (t.grid.Columns.length()+t.grid.Skew*(to-1)-1)/t.width + 1
}

func (t *tilesRun) tile(band, strip int) (tile Tile) {
	g := &t.grid
	tile.Lo, tile.Hi = g.Rows.Part(band, t.height)
	row := tile.Lo - g.Rows.Lo
	if tile.shear = -g.Skew; g.Rows.Backward {
		row, tile.shear = g.Rows.Hi-1-tile.Lo, g.Skew
	}
	start := strip*t.width - g.Skew*row
	if tile.from = g.Columns.Lo + start; g.Columns.Backward {
		tile.from, tile.shear = g.Columns.Hi-start-t.width, -tile.shear
	}
	tile.to = tile.from + t.width
	return tile
}

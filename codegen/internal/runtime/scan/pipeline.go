package scan

// Tiles is a loop over rows in which a strip of columns needs nothing from the strips after it.
type Tiles interface {
	Run(tile Tile) Fault
}

// Tile is the rows from Lo up to Hi, between the columns From and To.
type Tile struct {
	Lo, Hi, From, To int
	First, Last      bool // which strip it is in, in the order of running
}

// Grid is the rectangle that a pipeline covers.
type Grid struct {
	Lo, Hi, From, To              int
	RowsBackward, ColumnsBackward bool
}

const (
	// MinStrip is the least width that is cut into strips.
	MinStrip = 1024

	maxStrips = 32
	tileCells = 1 << 15
)

type pipelineRun struct {
	team
	firstFault
	tiles                        Tiles
	grid                         Grid
	strips, width, bands, height int
	done                         [maxStrips]progress // bands of rows, for each strip
}

var pipelineRuns Pool[pipelineRun]

// Pipeline runs the tiles of a grid. The strips depend on its width alone, so the results do not depend on the threads.
func Pipeline(tiles Tiles, grid Grid) Fault {
	p := pipelineRuns.Get()
	defer pipelineRuns.Put(p)
	rows, columns := grid.Hi-grid.Lo, grid.To-grid.From
	p.tiles, p.grid, p.strips = tiles, grid, 2
	for p.strips < maxStrips && columns/p.strips > 4*MinStrip {
		p.strips *= 2
	}
	p.width = (columns/p.strips + cacheLine) &^ (cacheLine - 1)
	if Worthwhile(rows, columns) {
		p.height = max(tileCells/p.width, 1)
		p.bands = (rows + p.height - 1) / p.height
		p.run(p, min(Threads(), p.strips))
		return p.fault
	}
	// One thread takes each row whole, as memory prefers.
	p.height = 1
	for row := range rows {
		for strip := range p.strips {
			p.runTile(row, strip)
		}
	}
	return p.fault
}

func (p *pipelineRun) work() {
	for strip := p.claim(); strip < p.strips; strip = p.claim() {
		for band := range p.bands {
			if strip > 0 {
				p.done[strip-1].await(band + 1)
			}
			p.runTile(band, strip)
			p.done[strip].reach(band + 1)
		}
	}
}

func (p *pipelineRun) runTile(band, strip int) {
	tile := Tile{First: strip == 0, Last: strip == p.strips-1}
	tile.From, tile.To = part(p.grid.From, p.grid.To, strip, p.width, p.grid.ColumnsBackward)
	tile.Lo, tile.Hi = part(p.grid.Lo, p.grid.Hi, band, p.height, p.grid.RowsBackward)
	p.note(band*p.strips+strip, p.tiles.Run(tile))
}

// part returns the k-th part of the given size of a range, counted from its end if backward.
func part(lo, hi, k, size int, backward bool) (from, to int) {
	if backward {
		return max(hi-(k+1)*size, lo), max(hi-k*size, lo)
	}
	return min(lo+k*size, hi), min(lo+(k+1)*size, hi)
}

package codegen

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// This file holds a gang's loads and stores.

// layout says how the elements that a gang's lanes want lie in memory.
type layout uint8

const (
	scattered  layout = iota // each is moved on its own
	shared                   // every lane wants the same one
	adjacent                 // the lanes are neighbours
	transposed               // each lane's steps are neighbours, so a square of them is turned over
	relayed                  // each lane wants what the row before it had a few steps ago
)

func (g *gang) layoutOf(read *ir.Expr, stored bool) layout {
	at := g.address(read)
	across, even := at.stride(g.loop.Depth)
	along, regular := at.stride(g.line.Depth)
	switch same := even && across == 0 && !stored; {
	case g.b.Lanes == 1, g.Along && regular && along != 0, !g.Along && even && across != 0 && !g.interleaved():
		return adjacent
	case g.Along:
	case same && g.Skew == 0:
		return shared
	case same:
		return relayed
	case regular && along != 0:
		return transposed
	}
	return scattered
}

// loads returns the reads that come from memory at each step, in every row.
func (g *gang) loads() []*ir.Expr {
	return slices.DeleteFunc(g.memoryReads(schedule.Values(g.body)...), func(read *ir.Expr) bool {
		_, forwarded := g.Forwarded[read]
		return forwarded
	})
}

func (g *gang) transposes() bool {
	return slices.ContainsFunc(g.loads(), func(read *ir.Expr) bool { return g.layoutOf(read, false) == transposed }) ||
		slices.ContainsFunc(g.body, func(s *schedule.Statement) bool {
			return s.Store && g.layoutOf(g.result(s), true) == transposed
		})
}

// stepsInTurn returns how far the main loop is unrolled, and whether the gang can be built at all: every index, and so
// every address, must move by a constant at each step.
func (g *gang) stepsInTurn() (int, bool) {
	touched := schedule.Values(g.body)
	for _, statement := range g.body {
		if statement.Store {
			touched = append(touched, g.result(statement))
		}
	}
	for _, e := range ir.Nodes(touched...) {
		_, inRegister := g.segment.Registers[e]
		_, forwarded := g.Forwarded[e]
		if (inRegister || forwarded) && g.owner[e.Name] == nil || e.Op == ir.OpIndex && !e.Affine.Linear(g.line.Depth) {
			return 0, false
		}
		if a := g.frame.arrays[e.Name]; e.Op == ir.OpRead && a != nil {
			for k, index := range e.Args {
				if a.Fold[k] > 1 && index.Affine.Uses(g.line.Depth) {
					return 0, false
				}
			}
		}
	}
	const smallTurn = 160 // operations
	steps := 1
	for steps < 4 && 2*steps*g.stepSize()*g.vectors*g.copies <= smallTurn && g.b.Lanes > 1 {
		steps *= 2
	}
	if g.transposes() || g.Along {
		steps = g.b.Lanes
	}
	return steps, len(g.owner) == len(g.body) && g.rows() <= g.Most
}

func (g *gang) load(read *ir.Expr, at lanes) vector.Value {
	switch l := g.layoutOf(read, false); {
	case l == relayed && at.vector > 0:
		return g.value(read, lanes{at.copy, at.vector - 1, at.step - g.Skew})
	case l == relayed:
		return g.below(read, at, lanes{at.copy, g.vectors - 1, at.step - g.Skew})
	case l != transposed || g.steps == 1:
		return g.fetch(read, at)
	}
	first, corner := g.lowestStep(read), g.moved(read, lanes{at.copy, at.vector, 0}, 0)
	if g.tiles[corner] == nil {
		rows := make([]vector.Value, g.b.Lanes)
		for lane := range rows {
			pointer, offset := g.place(read, lanes{at.copy, at.vector, first}, lane)
			rows[lane] = g.b.Load(read.Type, pointer, offset)
		}
		g.tiles[corner] = g.b.Deal(rows)
	}
	return g.tiles[corner][at.step^first]
}

// fetch loads a read for one step alone.
func (g *gang) fetch(read *ir.Expr, at lanes) vector.Value {
	switch g.layoutOf(read, false) {
	case shared:
		return g.loadOne(read, lanes{at.copy, 0, at.step}, 0)
	case adjacent:
		first := g.lowestLane(read)
		pointer, offset := g.place(read, at, first)
		return g.turned(g.b.Load(read.Type, pointer, offset), first)
	}
	splats := make([]vector.Value, g.b.Lanes)
	for lane := range splats {
		splats[lane] = g.loadOne(read, at, lane)
	}
	return g.b.Collect(splats)
}

// loadOne puts one lane of a read in every lane.
func (g *gang) loadOne(read *ir.Expr, at lanes, lane int) vector.Value {
	pointer, offset := g.place(read, at, lane)
	return g.b.LoadSplat(read.Type, pointer, offset)
}

// lowestLane and lowestStep return which comes first in memory: the first or the last.
func (g *gang) lowestLane(read *ir.Expr) int {
	counter := g.loop.Counter
	if g.Along {
		counter = g.line.Counter
	}
	if stride, _ := g.address(read).stride(counter.Depth); int64(stride) != counter.Sign() {
		return g.b.Lanes - 1
	}
	return 0
}

func (g *gang) lowestStep(read *ir.Expr) int {
	if along, _ := g.address(read).stride(g.line.Depth); int64(along) != g.line.Sign() {
		return g.steps - 1
	}
	return 0
}

// turned reverses a vector if its lanes lie one way in memory and the other in a register.
func (g *gang) turned(value vector.Value, lowest int) vector.Value {
	if g.Along && g.line.Backward {
		lowest ^= g.b.Lanes - 1
	}
	return g.b.Shuffle(value, value, func(lane int) int { return lane ^ lowest })
}

// stores reports whether a variable's values in a row go to memory in the loop.
func (g *gang) stores(name string, row int) bool {
	kept, partly := g.Kept[name]
	return !partly || row >= g.rows()-kept.Rows || g.turn == nil
}

// write is a store that waits for its turn.
type write struct {
	row  int
	emit func()
}

// storeTurn stores the statements that go to memory.
func (g *gang) storeTurn() {
	var writes []write
	for _, statement := range g.body {
		read := g.result(statement)
		g.each(0, func(at lanes) {
			if statement.Store && g.stores(read.Name, g.row(at.vector, g.b.Lanes-1)) {
				columns := make([]vector.Value, g.steps/g.pace())
				for step := range columns {
					columns[step] = g.value(read, lanes{at.copy, at.vector, step})
				}
				writes = append(writes, g.writes(read, at, columns)...)
			}
		})
	}
	g.store(writes)
}

// writes returns the stores of one vector of rows, given its values at each step.
func (g *gang) writes(read *ir.Expr, at lanes, columns []vector.Value) (writes []write) {
	add := func(at lanes, lane int, emit func(pointer string, offset int)) {
		if row := g.row(at.vector, lane); g.stores(read.Name, row) {
			writes = append(writes, write{row, func() { emit(g.place(read, at, lane)) }})
		}
	}
	whole := func(value vector.Value) func(string, int) {
		return func(pointer string, offset int) { g.b.Store(value, pointer, offset) }
	}
	l := g.layoutOf(read, true)
	if l == transposed && len(columns) > 1 {
		if at.step = g.lowestStep(read); at.step > 0 {
			slices.Reverse(columns)
		}
		for lane, value := range g.b.Gather(columns) {
			add(at, lane, whole(value))
		}
		return writes
	}
	for step, value := range columns {
		at := lanes{at.copy, at.vector, step}
		if l == adjacent {
			first := g.lowestLane(read)
			emit := func() { whole(g.turned(value, first))(g.place(read, at, first)) }
			writes = append(writes, write{g.row(at.vector, 0), emit})
			continue
		}
		for lane := range g.b.Lanes {
			add(at, lane, func(pointer string, offset int) { g.b.Spread(value).StoreLane(lane, pointer, offset) })
		}
	}
	return writes
}

// store comes after all loads, since an output may be in the place of an input. It goes row by row, since rows may
// share cells.
func (g *gang) store(writes []write) {
	slices.SortStableFunc(writes, func(a, b write) int { return cmp.Compare(a.row, b.row) })
	for _, w := range writes {
		w.emit()
	}
}

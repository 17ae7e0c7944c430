package vectorize

// Loads and stores.

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// layout says how the elements that the lanes want lie in memory.
type layout uint8

const (
	scattered  layout = iota // each is moved on its own
	shared                   // every lane wants the same one
	adjacent                 // the lanes are neighbours
	transposed               // each lane's steps are neighbours, so whole vectors are turned over
	strided                  // a few vectors cover them
)

// layoutOf also returns the elements from one lane to the next, where the layout has such a number.
func (t *turn) layoutOf(read *ir.Expr, stored bool) (_ layout, apart int) {
	along, regular := t.k.stepStride(read)
	apart, even := along*t.lanes.lane.step, regular
	if t.lanes.lane.row != 0 {
		apart, even = t.k.rowStride(read)
		even = even && (!t.k.interleaved || apart == 0 && t.k.skew == 0)
	}
	s, lanes := t.lanes, t.b.Lanes
	switch {
	case lanes == 1:
		return adjacent, 1
	case even && abs(apart) == 1:
		return adjacent, apart
	case even && apart == 0 && !stored:
		return shared, 0
	case regular && abs(along) == 1 && s.pitch == 1 && (s.vectors == lanes || s.vectors == s.lane.step):
		return transposed, 0
	case even && abs(apart) <= lanes/2 && !stored:
		return strided, apart
	}
	return scattered, 0
}

func (t *turn) load(read *ir.Expr, at offset) vector.Value {
	if _, regular := t.k.stepStride(read); !regular && t.b.Step > 0 {
		return t.b.Lanewise(read, nil, t.place(at)) // the cursors of a line move only by constants
	}
	switch layout, apart := t.layoutOf(read, false); layout {
	case shared:
		return t.loadOne(read, at)
	case adjacent:
		return t.inOrder(t.b.Load(read.Type, t.k.address(read, t.lowest(at, t.lanes.lane, apart))), apart)
	case transposed:
		return t.loadTransposed(read, at)
	case strided:
		return t.loadStrided(read, at, apart)
	}
	splats := make([]vector.Value, t.b.Lanes)
	for lane := range splats {
		splats[lane] = t.loadOne(read, at.plus(t.lanes.lane, lane))
	}
	return t.b.Collect(splats)
}

// loadOne puts one element in every lane.
func (t *turn) loadOne(read *ir.Expr, point offset) vector.Value {
	return t.b.LoadSplat(read.Type, t.k.address(read, point))
}

// lowest returns which of a vector's points comes first in memory, given how they move there.
func (t *turn) lowest(at, lane offset, direction int) offset {
	if direction < 0 {
		return at.plus(lane, t.b.Lanes-1)
	}
	return at
}

// flips reports whether lanes that move one way through memory lie the other way in a register.
func (t *turn) flips(direction int) bool { return direction < 0 == (t.b.Physical(0) == 0) }

// inOrder reverses a vector if it flips.
func (t *turn) inOrder(value vector.Value, direction int) vector.Value {
	if !t.flips(direction) {
		return value
	}
	return t.b.Shuffle(value, value, func(lane int) int { return t.b.Lanes - 1 - lane })
}

// runs returns where the vectors of consecutive steps start, in memory, that hold a row of the turn's own vectors.
func (t *turn) runs(at offset, direction int) []offset {
	first, between := offset{at.copy, at.row, t.lanes.first}, t.lanes.lane
	if t.lanes.vectors != t.b.Lanes {
		between = offset{step: t.b.Lanes}
	}
	starts := make([]offset, t.lanes.vectors)
	for k := range starts {
		starts[k] = t.lowest(first.plus(between, k), offset{step: 1}, direction)
	}
	return starts
}

// flipRuns and flipColumns put the steps of runs that flip in order. A square does that for nothing, once transposed.
func (t *turn) flipRuns(runs []vector.Value, direction int) []vector.Value {
	if len(runs) != t.b.Lanes {
		for k, run := range runs {
			runs[k] = t.inOrder(run, direction)
		}
	}
	return runs
}

func (t *turn) flipColumns(columns []vector.Value, direction int) []vector.Value {
	if len(columns) == t.b.Lanes && t.flips(direction) {
		slices.Reverse(columns)
	}
	return columns
}

// loadTransposed keeps all the vectors that it turns over, since they also serve the reads of neighbouring elements.
func (t *turn) loadTransposed(read *ir.Expr, at offset) vector.Value {
	wanted := t.k.address(read, at)
	if _, ok := t.loaded[wanted]; !ok {
		direction, _ := t.k.stepStride(read)
		var runs []vector.Value
		for _, start := range t.runs(at, direction) {
			runs = append(runs, t.b.Load(read.Type, t.k.address(read, start)))
		}
		for v, column := range t.flipColumns(t.b.Deal(t.flipRuns(runs, direction)), direction) {
			first := t.k.address(read, offset{at.copy, at.row, t.lanes.at(v).step})
			if _, ok := t.loaded[first]; !ok {
				t.loaded[first] = column
			}
		}
	}
	return t.loaded[wanted]
}

// loadStrided picks the lanes from the vectors that cover them. It reads nothing before the first or past the last.
func (t *turn) loadStrided(read *ir.Expr, at offset, apart int) vector.Value {
	lanes, lowest := t.b.Lanes, t.k.address(read, t.lowest(at, t.lanes.lane, apart))
	span := (lanes-1)*abs(apart) + 1
	picked := t.b.Load(read.Type, lowest)
	for covered := lanes; covered < span; covered += lanes {
		start := min(covered, span-lanes)
		picked = t.b.Shuffle(picked, t.b.Load(read.Type, lowest.Plus(start)), func(lane int) int {
			switch element := lane*apart - min(0, (lanes-1)*apart); {
			case covered <= element && element < start+lanes:
				return lanes + t.b.Physical(element-start)
			case covered == lanes && element < lanes:
				return t.b.Physical(element)
			}
			return lane
		})
	}
	return picked
}

// write is a store that waits for its turn, and the rows that it covers.
type write struct {
	first, last int
	emit        func()
}

// writes returns the stores of a row of the turn's vectors. No element between the lanes' own is written.
func (t *turn) writes(read *ir.Expr, at offset, values []vector.Value) (writes []write) {
	layout, apart := t.layoutOf(read, true)
	if layout == transposed {
		direction, _ := t.k.stepStride(read)
		runs := t.flipRuns(t.b.Gather(t.flipColumns(slices.Clone(values), direction)), direction)
		for k, start := range t.runs(at, direction) {
			writes = append(writes, write{start.row, start.row, func() { t.b.Store(runs[k], t.k.address(read, start)) }})
		}
		return writes
	}
	for v, value := range values {
		at := offset{at.copy, at.row, t.lanes.at(v).step}
		if layout == adjacent {
			writes = append(writes, write{at.row, at.plus(t.lanes.lane, t.b.Lanes-1).row, func() {
				t.b.Store(t.inOrder(value, apart), t.k.address(read, t.lowest(at, t.lanes.lane, apart)))
			}})
			continue
		}
		for lane := range t.b.Lanes {
			point := at.plus(t.lanes.lane, lane)
			writes = append(writes, write{point.row, point.row, func() {
				t.b.Spread(value).StoreLane(lane, t.k.address(read, point))
			}})
		}
	}
	return writes
}

// resultWrites is writes for what a statement computes.
func (t *turn) resultWrites(name string, at offset) []write {
	values := make([]vector.Value, t.lanes.vectors)
	for v := range values {
		values[v] = t.variable(name, offset{at.copy, at.row, t.lanes.at(v).step})
	}
	return t.writes(t.body.results[name], at, values)
}

// store must come after all loads, since an output may be in the place of an input. It goes row by row, since rows may
// share cells.
func store(writes []write) {
	slices.SortStableFunc(writes, func(a, b write) int { return cmp.Compare(a.first, b.first) })
	for _, w := range writes {
		w.emit()
	}
}

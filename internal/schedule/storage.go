package schedule

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Storage maps the points of a variable to cells.
type Storage struct {
	Box   []poly.Interval
	Order []int // the indices, from the one whose cells are furthest apart; for an input or an output, as written

	// Fold gives, for each index, the number of cells that its values share in turn, a power of two. It is 0 for an
	// index that is stored whole, over its Box.
	Fold []int64
}

// IsScalar reports whether the variable has a single cell.
func (s *Storage) IsScalar() bool {
	return !slices.ContainsFunc(s.Fold, func(fold int64) bool { return fold != 1 })
}

// IsWhole reports whether every point has a cell of its own.
func (s *Storage) IsWhole() bool {
	return !slices.ContainsFunc(s.Fold, func(fold int64) bool { return fold != 0 })
}

func (s *Schedule) assignStorage(f *flow) {
	writers := map[*ir.Variable][]*Statement{}
	for _, statement := range s.statements() {
		writers[statement.Variable] = append(writers[statement.Variable], statement)
		statement.Store = statement.Store || statement.Variable.Role == ir.Output
	}
	s.Storage = map[string]*Storage{}
	for _, v := range s.System.Variables {
		if v.Role == ir.Local && len(f.memory[v]) == 0 {
			continue
		}
		storage := &Storage{Box: v.Domain.Box(), Fold: make([]int64, v.Domain.Dims())}
		storage.Order = layoutOf(v, writers[v])
		s.Storage[v.Name] = storage
		if v.Role == ir.Local && !s.Options.NoContract {
			contraction{storage, f.memory[v], writers[v], f.fromOwn[v]}.run()
		}
	}
}

// layoutOf orders the indices of a temporary as the loops of its largest statement do, so that a line runs through it.
func layoutOf(v *ir.Variable, writers []*Statement) []int {
	order := make([]int, v.Domain.Dims())
	for k := range order {
		order[k] = k
	}
	if v.Role == ir.Local && len(writers) > 0 {
		deepest := slices.MaxFunc(writers, func(a, b *Statement) int {
			return cmp.Or(len(a.loops)-len(b.loops), len(ir.Nodes(a.Value))-len(ir.Nodes(b.Value)))
		})
		slices.SortStableFunc(order, func(a, b int) int { return deepest.Point[a].Depth() - deepest.Point[b].Depth() })
	}
	return order
}

// contraction folds the indices of one variable as far as no value is overwritten before its last read.
type contraction struct {
	*Storage
	reads   []*dependence
	writers []*Statement
	fromOwn bool
}

func (c contraction) run() {
	for k := range c.Fold {
		for _, cells := range c.choices(k) {
			if c.Fold[k] = cells; proves(c.isSafe) {
				break
			}
			c.Fold[k] = 0
		}
	}
	for _, s := range c.writers {
		if c.keepsOneCell(s) {
			s.line.storeLast(s)
		}
	}
}

// choices returns the folds worth trying for an index.
func (c contraction) choices(k int) []int64 {
	choices := []int64{1, 2, 4}
	for _, s := range c.writers {
		if !s.movesAlongLine(s.Point[k]) {
			continue
		}
		// Vectors need neighbouring cells along a line, unless only its last value is kept, in a register.
		alone := !slices.ContainsFunc(slices.Delete(slices.Clone(s.Point), k, k+1), s.movesAlongLine)
		if c.fromOwn || !alone || !s.line.onePointOf(s) || s.line.alternates() {
			return nil
		}
		choices = choices[:1]
	}
	return choices
}

func (s *Statement) movesAlongLine(index poly.Expr) bool {
	return s.line != nil && index.Uses(s.line.Depth)
}

// keepsOneCell reports whether all the points that a statement computes on one line share a cell.
func (c contraction) keepsOneCell(s *Statement) bool {
	moves := false
	for k, index := range s.Point {
		if s.movesAlongLine(index) {
			if moves = true; c.Fold[k] == 0 {
				return false
			}
		}
	}
	return moves
}

func (c contraction) isSafe() bool {
	for _, d := range c.reads {
		for _, other := range c.writers {
			if r := c.reuse(d.access(), other); c.overwrites(r, d) || c.fixesOrder(r) {
				return false
			}
		}
	}
	return true
}

// overwrites reports whether a store to the same cell comes between a write and its read.
func (c contraction) overwrites(r reuse, d *dependence) bool {
	other, dims := r.store, r.where.Dims()
	loadsFirst := other.line != nil && other.line == d.reader.line && !other.line.Interleaved
	afterWrite := precedes(dims, d.writer, d.at, other, r.at, d.writer.rank < other.rank)
	beforeRead := precedes(dims, other, r.at, d.reader, poly.Identity(dims), other.rank < d.reader.rank && !loadsFirst)
	return !r.where.Intersect(afterWrite).Intersect(beforeRead).IsEmpty()
}

// fixesOrder reports whether a line that reads a cell also reuses it, in a way that is right only if the points between
// two folds run once and in order. A block that is redone, or one that runs beside its neighbour, must still find the
// row before it.
func (c contraction) fixesOrder(r reuse) bool {
	s := r.store
	if s.line == nil || s.line != r.statement.line || c.keepsOneCell(s) {
		return false
	}
	where := r.ofAnotherPoint()
	for depth := range s.line.Depth {
		for k, index := range s.Point {
			if c.Fold[k] != 0 && index.Uses(depth) {
				where = where.With(r.together(depth))
			}
		}
	}
	if !s.line.mayReplay() {
		where = where.Intersect(differ(where.Dims(), poly.Identity(len(r.at)), r.at))
	}
	return !where.IsEmpty()
}

// precedes returns where statement a, at the given counters, runs before statement b. Tie says whether it does in the
// same iteration of their common loops.
func precedes(dims int, a *Statement, atA []poly.Expr, b *Statement, atB []poly.Expr, tie bool) poly.Set {
	before, equal := poly.Empty(dims), poly.Where(dims)
	for depth := range commonLoops(a, b) {
		sign := a.loops[depth].Sign()
		before = before.Union(equal.With(poly.Lt(atA[depth].Scale(sign), atB[depth].Scale(sign))))
		equal = equal.With(poly.Eq(atA[depth], atB[depth]))
	}
	if tie {
		return before.Union(equal)
	}
	return before
}

// storeLast moves a statement's store out of the line.
func (l *Line) storeLast(s *Statement) {
	if !s.Store {
		return
	}
	s.Store = false
	carried := l.carry(s.Variable, 1)
	if carried.Last == nil {
		carried.Last, carried.Guard = s, poly.Empty(l.Depth)
	}
	carried.Guard = carried.Guard.Union(s.Domain.Project(l.Depth)).Simplify().Gist(l.context)
}

// mayReplay reports whether a block of the line can fail a guard and be run again.
func (l *Line) mayReplay() bool {
	return slices.ContainsFunc(l.statements, func(s *Statement) bool {
		return s.Value.CanFault()
	}) || slices.ContainsFunc(l.Segments, func(segment *Segment) bool {
		return slices.ContainsFunc(segment.Scans, func(scan *Scan) bool {
			return scan.Summary.Guarded() || scan.Unordered.Guarded()
		})
	})
}

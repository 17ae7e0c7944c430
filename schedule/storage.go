package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Storage maps the points of a variable to cells, row-major.
type Storage struct {
	Box []poly.Interval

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
		s.Storage[v.Name] = storage
		if v.Role == ir.Local && !s.Options.NoContract {
			contraction{f.memory[v], writers[v], f.fromOwn[v], storage.Fold}.run()
		}
	}
}

// contraction folds the indices of one variable as far as no value is overwritten before its last read.
type contraction struct {
	reads   []*dependence
	writers []*Statement
	fromOwn bool
	fold    []int64
}

func (c contraction) run() {
	for k := range c.fold {
		for _, cells := range c.choices(k) {
			if c.fold[k] = cells; !slices.ContainsFunc(c.reads, c.overwritten) {
				break
			}
			c.fold[k] = 0
		}
	}
	for _, s := range c.writers {
		if s.line != nil && c.keepsOneCell(s) {
			s.line.storeLast(s)
		}
	}
}

// choices returns the folds worth trying for an index.
func (c contraction) choices(k int) []int64 {
	inPlace := true
	for _, s := range c.writers {
		switch {
		case s.line == nil:
		case s.Point[k].Uses(s.line.Depth):
			// Vectors need neighbouring cells along a line, unless only its last value is kept.
			alone := !slices.ContainsFunc(slices.Delete(slices.Clone(s.Point), k, k+1),
				func(e poly.Expr) bool { return e.Uses(s.line.Depth) })
			if c.fromOwn || !alone || !s.line.onePointOf(s) {
				return nil
			}
			return []int64{1}
		case s.line.mayReplay() || slices.ContainsFunc(c.reads, func(d *dependence) bool {
			return d.reader.line == s.line && d.writer.line == s.line && !d.level(s.line.Depth)
		}):
			// A block that is redone, or one that runs beside its neighbour, must still find the row before it.
			inPlace = inPlace && !slices.ContainsFunc(c.reads, func(d *dependence) bool { return d.reader.line == s.line })
		}
	}
	if inPlace {
		return []int64{1, 2, 4}
	}
	return []int64{2, 4}
}

// keepsOneCell reports whether all the points that a statement computes on one line share a cell.
func (c contraction) keepsOneCell(s *Statement) bool {
	moves := false
	for k, index := range s.Point {
		if index.Uses(s.line.Depth) {
			if moves = true; c.fold[k] == 0 {
				return false
			}
		}
	}
	return moves
}

// overwritten reports whether some store to the same cell comes between a write and its read.
func (c contraction) overwritten(d *dependence) bool {
	return slices.ContainsFunc(c.writers, func(other *Statement) bool {
		own := d.where.Dims()
		dims := own + other.Domain.Dims()
		at := poly.Identity(dims)[own:]
		clash := d.where.Extend(dims).Intersect(other.Domain.Preimage(dims, at))
		for k, index := range substitute(other.Point, at) {
			switch apart := index.Sub(d.point[k]); c.fold[k] {
			case 0:
				clash = clash.With(poly.Eq(apart, poly.Const(0)))
			case 1:
			default:
				clash = clash.With(poly.Eq(apart.Mod(c.fold[k]), poly.Const(0)))
			}
		}
		loadsFirst := other.line != nil && other.line == d.reader.line && !other.line.Interleaved
		clash = clash.Intersect(precedes(dims, d.writer, d.at, other, at, d.writer.rank < other.rank))
		clash = clash.Intersect(precedes(dims, other, at, d.reader, poly.Identity(own), other.rank < d.reader.rank && !loadsFirst))
		return !clash.IsEmpty()
	})
}

// precedes returns where statement a, at the given counters, runs before statement b. Tie says whether it does in the
// same iteration of their common loops.
func precedes(dims int, a *Statement, atA []poly.Expr, b *Statement, atB []poly.Expr, tie bool) poly.Set {
	before, equal := poly.Empty(dims), poly.Where(dims)
	for depth := range commonLoops(a, b) {
		sign := a.loops[depth].sign()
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

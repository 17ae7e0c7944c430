package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// maxShear bounds how many points each row of a tile or a gang may run behind the row before it.
const maxShear = 4

// conflict is a set of pairs of accesses to one cell, from different rows of a loop, that must keep their order. Tiles,
// gangs and threads are legal if they keep that of every conflict.
type conflict struct {
	variable      *ir.Variable
	flows         bool // the second reads what the first wrote; otherwise the cell is only reused
	first, second side
	where         poly.Set
}

// side is one of the accesses of a conflict.
type side struct {
	*Statement
	stores bool
	at     []poly.Expr // its counters, over the dimensions of the conflict
}

// distance returns how many iterations of a common loop the second access comes after the first.
func (c conflict) distance(depth int) poly.Expr {
	return c.second.at[depth].Sub(c.first.at[depth]).Scale(c.second.loops[depth].Sign())
}

// rows is a loop whose iterations are about to be reordered.
type rows struct {
	*Loop
	schedule  *Schedule
	flow      *flow
	places    map[*Statement]place
	stored    []*ir.Variable // those that the loop keeps in memory
	conflicts []conflict
}

// place says where in a row something runs.
type place struct {
	stage int
	part  part
}

type part uint8

const (
	beforeInner part = iota
	withinInner
	afterInner
)

func (s *Schedule) newRows(f *flow, loop *Loop) *rows {
	r := &rows{Loop: loop, schedule: s, flow: f, places: map[*Statement]place{}}
	for k, stage := range loop.Stages() {
		for p, nodes := range [...][]Node{beforeInner: stage.Before, withinInner: {stage.Inner}, afterInner: stage.After} {
			for statement := range (&Loop{Body: nodes}).Statements() {
				r.places[statement] = place{k, part(p)}
			}
		}
	}
	for statement := range loop.Statements() {
		if v := statement.Variable; s.Storage[v.Name] != nil && !slices.Contains(r.stored, v) {
			r.stored = append(r.stored, v)
		}
	}
	return r
}

func (r *rows) holds(s *Statement) bool {
	_, held := r.places[s]
	return held
}

// placeOf minds that a line stores its last values when it is done.
func (r *rows) placeOf(s *Statement, stores bool) place {
	p := r.places[s]
	if line := s.line; stores && line != nil && line.Depth == r.Depth+1 {
		if carried := line.Carried(s.Variable.Name); carried != nil && carried.Last != nil && !s.Store {
			p.part = afterInner
		}
	}
	return p
}

func (r *rows) findConflicts() {
	r.conflicts = nil
	stores := map[*ir.Variable][]*Statement{}
	for s := range r.Statements() {
		stores[s.Variable] = append(stores[s.Variable], s)
		for _, d := range r.flow.reads[s] {
			if r.holds(d.writer) {
				reader := side{s, false, poly.Identity(d.where.Dims())}
				r.add(conflict{d.writer.Variable, true, side{d.writer, true, d.at}, reader, d.where})
			}
		}
	}
	for _, v := range r.stored {
		storage := r.schedule.Storage[v.Name]
		if storage.IsWhole() {
			continue
		}
		var accesses []access
		for _, s := range stores[v] {
			accesses = append(accesses, s.access())
		}
		for _, d := range r.flow.memory[v] {
			if r.holds(d.reader) {
				accesses = append(accesses, d.access())
			}
		}
		// A store and a later read of another point need no conflict: the store of that point comes between them.
		for k, a := range accesses {
			for _, s := range stores[v] {
				pairs := storage.reuse(a, s)
				first := side{a.statement, k < len(stores[v]), poly.Identity(pairs.where.Dims())}
				r.add(conflict{v, false, first, side{s, true, pairs.at}, pairs.where})
			}
		}
	}
}

// add keeps the pairs of a conflict that lie in one iteration of the outer loops, and of which the first is in an
// earlier row.
func (r *rows) add(c conflict) {
	for depth := range r.Depth {
		c.where = c.where.With(poly.Eq(c.distance(depth), poly.Const(0)))
	}
	if c.where = c.where.With(poly.Gt(c.distance(r.Depth), poly.Const(0))); !c.where.IsEmpty() {
		r.conflicts = append(r.conflicts, c)
	}
}

// crosses reports whether a conflict would be broken by running each part of several rows before the next part.
func (r *rows) crosses(c conflict) bool {
	a, b := r.placeOf(c.first.Statement, c.first.stores), r.placeOf(c.second.Statement, c.second.stores)
	return a.stage > b.stage || a.stage == b.stage && a.part > b.part
}

// within reports whether both sides of a conflict are in the inner loop of a stage.
func (r *rows) within(c conflict, stage int) bool {
	inner := place{stage, withinInner}
	return r.placeOf(c.first.Statement, c.first.stores) == inner &&
		r.placeOf(c.second.Statement, c.second.stores) == inner
}

// lagsAtLeast reports whether, with each row running skew points behind the one before, the second side of a conflict
// always comes that many points after the first.
func (r *rows) lagsAtLeast(c conflict, skew, lag int) bool {
	apart := c.distance(r.Depth + 1).Add(c.distance(r.Depth).Scale(int64(skew)))
	return c.where.With(poly.Lt(apart, poly.Const(int64(lag)))).IsEmpty()
}

// leastSkew returns the least skew, from a given one up, that keeps the conflicts in a stage's inner loop in order.
func (r *rows) leastSkew(conflicts []conflict, stage, skew int) (int, bool) {
	for _, c := range conflicts {
		for skew <= maxShear && r.within(c, stage) && !r.lagsAtLeast(c, skew, 0) {
			skew++
		}
	}
	return skew, skew == 0 || skew <= maxShear && !r.schedule.Options.NoSkew
}

// livesWithin reports whether each value of a temporary is read only in the iteration that wrote it, of every loop down
// to the given depth. Its cells then hold nothing from one such iteration to the next.
func (r *rows) livesWithin(v *ir.Variable, depth int) bool {
	return v.Role == ir.Local && !slices.ContainsFunc(r.flow.memory[v], func(d *dependence) bool {
		if !r.holds(d.reader) || commonLoops(d.reader, d.writer) <= depth {
			return true
		}
		for outer := range depth + 1 {
			if !d.level(outer) {
				return true
			}
		}
		return false
	})
}

// livesAtOneEnd reports whether each value of a temporary is written and read on one side of a row's inner loop.
func (r *rows) livesAtOneEnd(v *ir.Variable) bool {
	return r.livesWithin(v, r.Depth) && !slices.ContainsFunc(r.flow.memory[v], func(d *dependence) bool {
		written := r.placeOf(d.writer, true)
		return written.part == withinInner || written != r.placeOf(d.reader, false)
	})
}

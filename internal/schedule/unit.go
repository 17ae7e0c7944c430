package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// unit is a set of branches of one variable that go into the same loops. It records the change of coordinates from
// the variable's indices to the counters of the loops that it has entered so far.
type unit struct {
	branches []*depend.Node
	counters []poly.Expr // over the variable's indices

	// point and pins are over the variable's indices that are still free, and then the counters.
	point []poly.Expr
	pins  []poly.Constraint // on counters that no index stands for
}

func newUnit(branches []*depend.Node) *unit {
	return &unit{branches: branches, point: poly.Identity(branches[0].Domain.Dims())}
}

// free returns the indices that no counter determines yet.
func (u *unit) free() []int {
	var free []int
	for k, index := range u.point {
		if index.Equal(poly.Dim(k)) {
			free = append(free, k)
		}
	}
	return free
}

// pivot returns a free index that a counter equal to time would determine.
func (u *unit) pivot(time poly.Expr) (int, bool) {
	time = time.Subst(u.point)
	for _, k := range u.free() {
		if c := time.Coeff(k); time.Linear(k) && (c == 1 || c == -1) {
			return k, true
		}
	}
	return 0, false
}

// enter returns the unit inside a loop whose counter is time.
func (u *unit) enter(time poly.Expr) *unit {
	counter := poly.Dim(len(u.point) + len(u.counters))
	inner := &unit{branches: u.branches, counters: append(slices.Clip(u.counters), time), point: u.point, pins: u.pins}
	k, ok := u.pivot(time)
	time = time.Subst(u.point)
	if !ok {
		inner.pins = append(slices.Clip(u.pins), poly.Eq(counter, time))
		return inner
	}
	c := time.Coeff(k)
	solved := poly.Identity(len(u.point) + len(inner.counters))
	solved[k] = counter.Sub(time.Sub(poly.Dim(k).Scale(c))).Scale(c)
	inner.point, inner.pins = poly.SubstAll(u.point, solved), substituteConstraints(u.pins, solved)
	return inner
}

// statement returns a branch of a unit that has no free index, in the coordinates of its loops.
func (u *unit) statement(branch *depend.Node) *Statement {
	depth := len(u.counters)
	onlyCounters := append(make([]poly.Expr, len(u.point)), poly.Identity(depth)...)
	point := poly.SubstAll(u.point, onlyCounters)
	return &Statement{
		Variable: branch.Variable,
		Branch:   branch.Branch,
		Domain:   branch.Domain.Preimage(depth, point).With(substituteConstraints(u.pins, onlyCounters)...),
		Point:    point,
		Value:    placer(point)(branch.Value()),
		counters: u.counters,
	}
}

// placer returns a function that gives an expression as a statement runs it: at a point, and with its marks spelt out.
func placer(point []poly.Expr) func(*ir.Expr) *ir.Expr {
	move := ir.Mover(point)
	unmark := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op.IsMark() {
			return e.Spelt()
		}
		return e
	})
	return func(e *ir.Expr) *ir.Expr { return unmark(move(e)) }
}

func substituteConstraints(constraints []poly.Constraint, point []poly.Expr) []poly.Constraint {
	results := make([]poly.Constraint, len(constraints))
	for k, c := range constraints {
		results[k] = poly.Constraint{Expr: c.Expr.Subst(point), Equality: c.Equality}
	}
	return results
}

package loops

// This file lets an output compute its own values, in place of copying them from the equation of a statement.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// moveIntoOutput makes q a part of an output that holds each of its values once.
func (d *tidier) moveIntoOutput(q *equation) bool {
	users, affine := d.usersOf(q)
	if q.labelled || !affine {
		return false
	}
	for _, output := range users {
		for k, b := range output.branches {
			if output.result == nil || !isRead(b.Value) || b.Value.Name != q.key {
				continue
			}
			point, _ := b.Value.Point()
			home, ok := d.inverse(point, b.Domain, q.domain)
			if !ok || !isShift(point) && d.sharesCycle(q) {
				continue
			}
			moved := d.through(b.Domain, point, q.branches)
			output.branches = slices.Concat(output.branches[:k], moved, output.branches[k+1:])
			output.faults = output.faults || q.faults
			if q.domain.Dims() == output.domain.Dims() {
				output.pos = q.pos
				for k, e := range home {
					if from := e.Depth() - 1; from >= 0 {
						output.indices = append(output.indices, make([]string, len(home)-len(output.indices))...)
						output.indices[k] = q.indices[from]
					}
				}
			}
			d.redirect(q, users, output, home)
			return true
		}
	}
	return false
}

// isShift reports whether each subscript is an index, in order, plus a constant. Only so can one equation of a cycle
// move and stay in step with the others.
func isShift(point []poly.Expr) bool {
	next := 0
	for _, e := range point {
		terms := e.Terms()
		if len(terms) != 1 || terms[0].Kind != poly.DimTerm || terms[0].Coeff != 1 || terms[0].Dim < next {
			return false
		}
		next = terms[0].Dim + 1
	}
	return true
}

// sharesCycle reports whether q lies on a cycle with another equation.
func (d *tidier) sharesCycle(q *equation) bool {
	seen := map[*equation]bool{q: true}
	var leadsBack func(*equation) bool
	leadsBack = func(from *equation) bool {
		return slices.ContainsFunc(from.reads(), func(read *ir.Expr) bool {
			next := d.equation(read.Name)
			if seen[next] {
				return next == q && from != q
			}
			seen[next] = true
			return leadsBack(next)
		})
	}
	return leadsBack(q)
}

// inverse returns the inverse of a map from one domain to another, if that is one to one, onto and affine.
func (d *tidier) inverse(point []poly.Expr, from, to poly.Set) ([]poly.Expr, bool) {
	dims := to.Dims() + from.Dims()
	own := poly.Identity(dims)[to.Dims():]
	graph := from.Preimage(dims, own).Intersect(to.Extend(dims))
	for k, e := range point {
		graph = graph.With(poly.Eq(poly.Dim(k), e.Subst(own)))
	}
	if !d.covers(graph.Project(to.Dims()), to) {
		return nil, false
	}
	for _, choice := range graph.LexMax(to.Dims()) {
		same := poly.Where(dims)
		for k, e := range choice.Point {
			same = same.With(poly.Eq(own[k], e))
		}
		if d.covers(same, graph) {
			return choice.Point, true
		}
	}
	return nil, false
}

// redirect makes the users of q read its values from their home in an output.
func (d *tidier) redirect(q *equation, users []*equation, output *equation, home []poly.Expr) {
	rewrite := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if !isRead(e) || e.Name != q.key {
			return e
		}
		point, _ := e.Point()
		return ir.Read(output.key, e.Type, poly.SubstAll(home, point)...)
	})
	for _, user := range users {
		for k, b := range user.branches {
			user.branches[k] = &ir.Branch{Domain: b.Domain, Value: rewrite(b.Value), Pos: b.Pos}
		}
		d.join(user)
		d.noteReads(user)
	}
}

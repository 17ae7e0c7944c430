package loops

// This file states an inner loop as a reduce if neighbouring iterations of an outer loop combine the same terms, as in
// a moving sum that adds up each window anew. Detection can then share the work between them.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// accumulation is an equation that combines a term with its own previous value along the innermost index.
type accumulation struct {
	op         ir.Op
	term, init *ir.Expr // init is nil if the first term stands alone
	step       int64
}

// reduceShared replaces q by a reduce if it is such an accumulation, and only the end of each line is read.
func (d *tidier) reduceShared(q *equation) {
	a := d.asAccumulation(q)
	if a == nil || !a.isShared(q.domain.Dims()) || !d.onlyEndsAreRead(q, a.step) {
		return
	}
	outer := q.domain.Dims() - 1
	inOrder := append(poly.Identity(outer), poly.Dim(outer).Scale(a.step))
	users, _ := d.usersOf(q)
	rewrite := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if !isRead(e) || e.Name != q.key {
			return e
		}
		point, _ := e.Point()
		if e = e.WithArgs(e.Args[:outer]...); a.init == nil {
			return e
		}
		return ir.Binary(a.op, mover(point)(a.init), e)
	})
	for _, user := range users {
		for _, b := range user.branches {
			b.Value = rewrite(b.Value)
		}
	}
	combine := ir.Binary(a.op, ir.Hole(ir.Earlier, 0, q.typ), ir.Hole(ir.Later, 0, q.typ))
	q.reduce = &ir.Reduce{Indices: indexNames(q)[outer:], Range: d.plain(q.domain.Preimage(outer+1, inOrder)),
		Operator: ir.Operator{Name: a.op.String(), Combine: []*ir.Expr{combine}},
		Data:     []*ir.Expr{mover(inOrder)(a.term)}}
	q.domain, q.branches = q.domain.Project(outer), nil
}

// asAccumulation returns nil unless q is an accumulation whose initial value can be combined last with the same bits.
func (d *tidier) asAccumulation(q *equation) *accumulation {
	own, inner := q.readsOf(q), q.domain.Dims()-1
	if q.role() != ir.Local || q.labelled || inner < 1 || len(own) != 1 || len(q.branches) != 2 {
		return nil
	}
	first, rest := q.branches[0], q.branches[1]
	if slices.Contains(first.Value.Args, own[0]) {
		first, rest = rest, first
	}
	a, at := &accumulation{op: rest.Value.Op}, slices.Index(rest.Value.Args, own[0])
	if at < 0 || rest.Value.CanFault() || !slices.Contains([]ir.Op{ir.OpAdd, ir.OpMin, ir.OpMax}, a.op) {
		return nil
	}
	a.term = rest.Value.Args[1-at]
	for _, step := range []int64{1, -1} {
		before := append(poly.Identity(inner), poly.Dim(inner).Plus(-step))
		later := q.domain.Preimage(inner+1, before)
		if own[0] == ir.Read(q.key, q.typ, before...) && d.isEmpty(first.Domain.Intersect(later)) {
			a.step = step
		}
	}
	if a.step == 0 || slices.Contains(ir.Reads(a.term, first.Value), own[0]) {
		return nil
	}
	if d.agree(first.Value, a.term, first.Domain) {
		return a
	}
	if first.Value.Op != a.op || !d.agree(first.Value.Args[1-at], a.term, first.Domain) {
		return nil
	}
	a.init = first.Value.Args[at]
	if usesIndices(a.init, inner) || a.init.CanFault() || a.op == ir.OpAdd && q.typ.IsReal() && a.init != zero(q.typ) {
		return nil
	}
	return a
}

// isShared reports whether the term stays the same along an outer index, if the inner one moves by at most 1.
func (a *accumulation) isShared(dims int) bool {
	for axis := range dims - 1 {
		for _, drift := range []int64{0, -1, 1} {
			next := poly.Identity(dims)
			next[axis], next[dims-1] = next[axis].Plus(1), next[dims-1].Plus(drift)
			if mover(next)(a.term) == a.term {
				return true
			}
		}
	}
	return false
}

// onlyEndsAreRead reports whether each line of q is unbroken, and others read it only at its end.
func (d *tidier) onlyEndsAreRead(q *equation, step int64) bool {
	users, affine := d.usersOf(q)
	inner := q.domain.Dims() - 1
	if pieces := d.plain(q.domain).Pieces(); !affine || len(pieces) != 1 ||
		slices.ContainsFunc(pieces[0], func(c poly.Constraint) bool { return !c.Expr.Linear(inner) }) {
		return false
	}
	for _, user := range users {
		if user.reduce != nil {
			return false
		}
		for _, b := range user.branches {
			for _, read := range ir.Reads(b.Value) {
				if read.Name != q.key || user == q {
					continue
				}
				next, _ := read.Point()
				next[inner] = next[inner].Plus(step)
				if !d.isEmpty(b.Domain.Intersect(q.domain.Preimage(b.Domain.Dims(), next))) {
					return false
				}
			}
		}
	}
	return !d.sharesCycle(q)
}

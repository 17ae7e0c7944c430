package loops

// This file turns a flat subscript, such as i*m + j, into one subscript for each dimension.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// offset is a case of a flat access, whose last subscripts have been found.
type offset struct {
	place
	access *access
	rest   polynomial // what remains, in units of those dimensions
}

// unflatten finds the strides of an array and the places of its accesses, and reports whether it is flat.
func (t *translator) unflatten(a *array, accesses []*access) bool {
	if len(a.Bounds) != 1 || slices.ContainsFunc(accesses, (*access).isComputed) {
		return false
	}
	var offsets []offset
	for _, x := range accesses {
		if t.pos = x.pos; x.clears {
			continue
		}
		subscript := x.subscripts[0]
		if lower := x.spans[0].lower; lower != nil {
			subscript = ir.Binary(ir.OpSub, subscript, lower)
		}
		for _, b := range t.split(x.equation.domain, subscript) {
			p, ok := expand(b.Value)
			if !ok {
				return false
			}
			offsets = append(offsets, offset{place{domain: b.Domain}, x, p})
		}
	}
	var strides []poly.Expr
	for slices.ContainsFunc(offsets, func(o offset) bool { _, affine := o.rest.affine(); return !affine }) {
		stride, divided := t.peel(offsets)
		if divided == nil {
			return false
		}
		strides, offsets = slices.Insert(strides, 0, stride), divided
	}
	if a.strides = strides; strides == nil {
		return false
	}
	for _, o := range offsets {
		row, _ := o.rest.affine()
		o.access.places = append(o.access.places, place{o.domain, slices.Insert(o.point, 0, row)})
	}
	for _, x := range accesses {
		if x.clears {
			x.places = []place{{domain: x.equation.domain}}
		}
	}
	return true
}

// peel takes one more dimension from the offsets. It prefers a stride that is known to exceed every column to one that
// must be assumed to, as a leading dimension is.
func (t *translator) peel(offsets []offset) (stride poly.Expr, divided []offset) {
	candidates := strideCandidates(offsets)
	for _, proven := range []bool{true, false} {
		for _, stride := range candidates {
			divided = nil
			for _, o := range offsets {
				if d, ok := t.divide(o, stride, proven); ok {
					divided = append(divided, d)
				}
			}
			if len(divided) == len(offsets) {
				return stride, divided
			}
		}
	}
	return stride, nil
}

// strideCandidates returns the affine multipliers of indices. Before n + 1 comes n, as a[i*n + i] is a diagonal.
func strideCandidates(offsets []offset) []poly.Expr {
	var candidates []poly.Expr
	for _, o := range offsets {
		for k := range o.domain.Dims() {
			multiplier, ok := o.rest.coefficientOf(poly.Dim(k)).affine()
			if !ok || multiplier.Depth() > 0 || len(multiplier.Terms()) == 0 {
				continue
			}
			lead := multiplier.Terms()[0]
			for _, c := range []poly.Expr{lead.Atom(), multiplier.Scale(min(max(lead.Coeff, -1), 1))} {
				if !slices.ContainsFunc(candidates, c.Equal) {
					candidates = append(candidates, c)
				}
			}
		}
	}
	return candidates
}

// divide splits an offset into a row and a column.
func (t *translator) divide(o offset, stride poly.Expr, proven bool) (offset, bool) {
	quotient, remainder := o.rest.divide(stride)
	column, ok := remainder.affine()
	for _, shift := range []int64{0, 1, -1, 2, -2} {
		shifted := column.Add(stride.Scale(shift))
		outside := o.domain.With(poly.Lt(shifted, poly.Expr{})).Union(o.domain.With(poly.Ge(shifted, stride)))
		if ok && (t.isEmpty(outside) || !proven && t.canAvoid(outside, o.domain)) {
			o.rest = quotient.plus(fromAffine(poly.Const(shift)), -1)
			o.point = slices.Concat([]poly.Expr{shifted}, o.point)
			return o, true
		}
	}
	return o, false
}

// canAvoid reports whether parameters that leave a set empty can still give every index of a domain many values.
func (t *translator) canAvoid(set, domain poly.Set) bool {
	rest := t.allowed(domain).Subtract(set.Project(0).Extend(domain.Dims()))
	for k := range domain.Dims() {
		_, _, hadLow, hadHigh := t.allowed(domain).Range(poly.Dim(k))
		if _, _, hasLow, hasHigh := rest.Range(poly.Dim(k)); hasLow && hasHigh && !(hadLow && hadHigh) {
			return false
		}
	}
	return !t.isEmpty(rest)
}

// flatLength returns the length that a span gives, or nil.
func flatLength(s span) *ir.Expr {
	if s.lower == nil || s.upper == nil {
		return nil
	}
	length := ir.Binary(ir.OpAdd, ir.Binary(ir.OpSub, s.upper, s.lower), index(1))
	if p, ok := expand(length); ok {
		return p.expr()
	}
	return length
}

// flatSpans returns the spans of a flat array. The number of rows is known if the strides divide its length.
func (t *translator) flatSpans(a *array, whole span) []span {
	spans := []span{{lower: index(0)}}
	for _, stride := range a.strides {
		spans = append(spans, span{index(0), ir.Index(stride.Plus(-1))})
	}
	length := flatLength(whole)
	if length == nil {
		return spans
	}
	rows, ok := expand(length)
	for _, stride := range a.strides {
		var remainder polynomial
		rows, remainder = rows.divide(stride)
		ok = ok && len(remainder) == 0
	}
	if count, affine := rows.affine(); ok && affine {
		spans[0].upper = ir.Index(count.Plus(-1))
	}
	return spans
}

// holdFlat presumes that a flat array holds its rows, where that is not known, and that its subscripts do not overflow.
func (t *translator) holdFlat(a *array, accesses []*access) {
	box := a.box
	accesses = slices.DeleteFunc(slices.Clone(accesses), func(x *access) bool { return x.clears })
	if a.Kind == Local {
		box = t.box(a, t.flatSpans(a, span{}), accesses)
	}
	size := ir.Binary(ir.OpMax, ir.Binary(ir.OpAdd, greatest(box.Box()[0]), index(1)), index(0))
	for _, stride := range a.strides {
		size = ir.Binary(ir.OpMul, size, ir.Index(stride))
	}
	if t.found.productLimit > 0 {
		t.presume(ir.Binary(ir.OpLe, size, index(t.found.productLimit)), "overflows a subscript of "+a.Name)
	}
	hold := func(whole span, op ir.Op) {
		if length := flatLength(whole); length != nil && t.flatSpans(a, whole)[0].upper == nil {
			if length = t.invariant(length); length == nil || length.CanFault() {
				t.refuse(codeLength, "the length of "+a.Name+" is no whole number of rows")
			}
			t.presume(ir.Binary(op, size, length), "has another length for "+a.Name)
		}
	}
	if a.IsArgument() && a.Bounds[0].Sized {
		return
	}
	for _, x := range accesses {
		hold(x.spans[0], ir.OpLe)
	}
	if a.Kind == Result {
		hold(t.spans(a)[0], ir.OpEq)
	}
}

// greatest returns the upper end of an interval.
func greatest(v poly.Interval) *ir.Expr {
	result := index(-1)
	for k, row := range v.Upper {
		least := ir.Index(row[0])
		for _, bound := range row[1:] {
			least = ir.Binary(ir.OpMin, least, ir.Index(bound))
		}
		if k > 0 {
			least = ir.Binary(ir.OpMax, result, least)
		}
		result = least
	}
	return result
}

// assumeTrueExtents leaves out the calls in which a flat result has a negative number of rows or columns. Its box is
// then empty, though the length that the function makes it with, their product, may be positive.
func (model *Model) assumeTrueExtents() {
	for _, b := range model.Bindings {
		if !b.Flat || b.Variable.Kind != Result || b.Output == nil {
			continue
		}
		for _, interval := range b.Output.Domain.Box() {
			for _, last := range slices.Concat(interval.Upper...) {
				model.Assumed = model.Assumed.With(poly.Ge(last, poly.Const(-1)))
			}
		}
	}
}

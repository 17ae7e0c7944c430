package loops

// This file finds the elements that each access touches, keeps them within their array, and gives each argument and
// result its box.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func (t *translator) shapeArrays() {
	t.found.accesses = slices.DeleteFunc(t.found.accesses, func(x *access) bool { return t.isEmpty(x.equation.domain) })
	byArray := map[*array][]*access{}
	for _, x := range t.found.accesses {
		byArray[x.array] = append(byArray[x.array], x)
	}
	arrays := t.arraysInOrder()
	for _, a := range arrays {
		t.locate(a, byArray[a])
	}
	bounding := map[string]bool{}
	for _, x := range t.found.accesses {
		setMentions(t.plain(x.equation.domain), bounding)
		for _, subscript := range x.subscripts {
			mentions(subscript, bounding)
		}
	}
	for _, a := range arrays {
		t.shape(a, byArray[a], bounding)
	}
}

func (t *translator) arraysInOrder() []*array {
	var arrays []*array
	for _, v := range t.function.Variables {
		if a := t.arrays[v.key]; a != nil {
			arrays = append(arrays, a)
		}
	}
	return arrays
}

// locate sets the places of the accesses to an array.
func (t *translator) locate(a *array, accesses []*access) {
	for _, x := range accesses {
		switch t.pos = x.pos; {
		case x.appends && x.isComputed():
			t.refuse(codeLength, "how much is appended to "+a.Name+" depends on data")
		case x.stores && x.isComputed():
			t.refuse(codeScatter, "which element of "+a.Name+" is assigned depends on data, or is not affine")
		}
	}
	if t.unflatten(a, accesses) {
		return
	}
	for _, x := range accesses {
		t.pos = x.pos
		subscripts := ir.Map(x.subscripts, t.asAffine)
		if slices.Contains(subscripts, nil) {
			if x.stores {
				t.refuse(codeFlat, "a subscript of "+a.Name+" is not affine, nor of the form row*width + column")
			}
			continue
		}
		for _, b := range t.split(x.equation.domain, ir.Lookup(a.key, a.Type, subscripts...)) {
			point, _ := ir.Lookup(a.key, a.Type, ir.Map(b.Value.Args, closed)...).Point()
			x.places = append(x.places, place{b.Domain, point})
		}
	}
}

// asAffine returns an int as an affine closed form, if need be by way of a new parameter, or else nil.
func (t *translator) asAffine(e *ir.Expr) *ir.Expr {
	if form := closed(e); isAffine(form) {
		return form
	}
	if e.Op == ir.OpAdd && e.Args[1].Op == ir.OpIndex { // as in n*m - 1, which may be negative where n*m is not
		if form := t.derive(e.Args[0]); form != nil {
			return ir.Index(form.Affine.Add(e.Args[1].Affine))
		}
	}
	return t.derive(e)
}

// shape keeps the accesses to an array within it, and sets its box. The length of an argument gives way to the extent
// of its accesses, unless it is among the bounding parameters or a computed subscript must be checked against it.
func (t *translator) shape(a *array, accesses []*access, bounding map[string]bool) {
	gathered := slices.ContainsFunc(accesses, func(x *access) bool { return x.places == nil })
	known := func(spans []span) []span {
		if a.strides != nil {
			return t.flatSpans(a, spans[0])
		}
		spans = slices.Clone(spans)
		for k := range spans {
			if a.IsArgument() && a.Bounds[k].Sized && !gathered && !t.isBounding(a, k, bounding) {
				spans[k].upper = nil
			}
			spans[k] = span{t.end(a, spans[k].lower), t.end(a, spans[k].upper)}
		}
		return spans
	}
	for _, x := range accesses {
		if t.pos = x.pos; !x.clears {
			x.ranges = known(x.spans)
			t.keepWithin(x)
		}
	}
	if t.pos = a.Pos; a.Kind == Result || a.IsArgument() && len(accesses) > 0 {
		a.box = t.box(a, known(t.spans(a)), accesses)
	}
	if a.strides != nil {
		t.holdFlat(a, accesses)
	}
}

func (t *translator) isBounding(a *array, dimension int, bounding map[string]bool) bool {
	return slices.ContainsFunc(t.found.parameters, func(p Parameter) bool {
		return p.Argument == a.Variable && p.Dimension == dimension && bounding[p.Name]
	})
}

// end returns one end of a span as an affine closed form.
func (t *translator) end(a *array, e *ir.Expr) *ir.Expr {
	if e == nil {
		return nil
	}
	form := t.asAffine(e)
	if form == nil {
		t.refuse(codeLength, "the length of "+a.Name+" depends on data")
	}
	return form
}

// inSpan returns the points of a domain at which a subscript lies within a span.
func (t *translator) inSpan(domain poly.Set, subscript poly.Expr, s span) poly.Set {
	for k, end := range []*ir.Expr{s.lower, s.upper} {
		if end == nil {
			continue
		}
		inside := poly.Empty(domain.Dims())
		for _, b := range t.split(domain, end) {
			margin := subscript.Sub(closed(b.Value).Affine).Scale(int64(1 - 2*k))
			inside = inside.Union(b.Domain.With(poly.Constraint{Expr: margin}))
		}
		domain = inside
	}
	return domain
}

func (t *translator) keepWithin(x *access) {
	reason := "a subscript of " + x.Name + " is out of range whenever this is reached"
	if x.guard != yes {
		reason = "a subscript of " + x.Name + " would be out of range, but for a condition on data"
	}
	for _, p := range x.places {
		for k, subscript := range p.point {
			outside := p.domain.Subtract(t.inSpan(p.domain, subscript, x.ranges[k]))
			t.require(outside, x.equation.domain, codeOutOfRange, reason)
		}
	}
}

// box returns the box of an array whose spans are known in part, and otherwise just hold its accesses.
func (t *translator) box(a *array, spans []span, accesses []*access) poly.Set {
	box := poly.Where(len(spans))
	for k, s := range spans {
		wanted := t.inSpan(poly.Where(1), poly.Dim(0), s)
		if s.lower == nil || s.upper == nil {
			wanted = t.touched(a, accesses, k)
		}
		side := t.side(a, wanted, s)
		box = box.Intersect(side.Preimage(len(spans), []poly.Expr{poly.Dim(k)}))
	}
	return box
}

// touched returns the values that one subscript takes.
func (t *translator) touched(a *array, accesses []*access, dimension int) poly.Set {
	values := poly.Empty(1)
	for _, x := range accesses {
		if x.clears {
			continue
		}
		if x.places == nil {
			a.uncheckable = x
		}
		for _, p := range x.places {
			dims := p.domain.Dims() + 1
			iteration := poly.Identity(dims)[1:]
			pairs := p.domain.Preimage(dims, iteration).With(poly.Eq(poly.Dim(0), p.point[dimension].Subst(iteration)))
			t.spend()
			values = values.Union(pairs.Project(1))
		}
	}
	return values
}

// side returns the plainest range that holds a set of one dimension, and ends where the span says. For a few small
// parameters there may be none, as when x[0] is read before a loop to n; those are no longer allowed.
func (t *translator) side(a *array, wanted poly.Set, s span) poly.Set {
	interval := t.plain(wanted).Box()[0]
	result := poly.Where(1)
	for k, rows := range [][][]poly.Expr{interval.Lower, interval.Upper} {
		if end := []*ir.Expr{s.lower, s.upper}[k]; end != nil && closed(end).Op == ir.OpIndex {
			rows = [][]poly.Expr{{closed(end).Affine}}
		} else if len(rows) == 0 {
			rows = [][]poly.Expr{{poly.Const(int64(-k))}}
		}
		result = result.Intersect(t.halfLine(wanted, rows, int64(1-2*k)))
	}
	wrong := wanted.Subtract(result)
	if s.lower != nil && s.upper != nil {
		wrong = wrong.Union(result.Subtract(wanted))
	}
	t.require(wrong, poly.Where(0), codeLength, "the length of "+a.Name+" has no simple form")
	return result
}

// halfLine returns the points beyond the fewest rows of bounds: above them if the sign is 1, and below if it is -1.
func (t *translator) halfLine(wanted poly.Set, rows [][]poly.Expr, sign int64) poly.Set {
	beyond := func(rows [][]poly.Expr) poly.Set {
		union := poly.Empty(1)
		for _, row := range rows {
			set := poly.Where(1)
			for _, bound := range row {
				set = set.With(poly.Constraint{Expr: poly.Dim(0).Sub(bound).Scale(sign)})
			}
			union = union.Union(set)
		}
		return union
	}
	isConstant := func(row []poly.Expr) bool {
		return !slices.ContainsFunc(row, func(e poly.Expr) bool { return len(e.Terms()) > 0 })
	}
	for k := len(rows) - 1; k >= 0 && len(rows) > 1; k-- {
		if others := slices.Concat(rows[:k], rows[k+1:]); t.covers(beyond(others), wanted) {
			rows = others
		}
	}
	if growing := slices.DeleteFunc(slices.Clone(rows), isConstant); sign < 0 && len(growing) > 0 {
		rows = growing
	}
	return beyond(rows)
}

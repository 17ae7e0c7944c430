package loops

// This file records the loads and stores of arrays.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// array is an array variable and what is learnt of its shape.
type array struct {
	*Variable
	declared []span      // on entry
	strides  []poly.Expr // if it is flat, the extents of all but its first dimension
	box      poly.Set    // of an argument or result
	input    *equation

	uncheckable *access // a load at a computed subscript, if the box is only that of the other accesses
}

// span is the inclusive ends of a dimension, as ints. One that is not known is nil.
type span struct{ lower, upper *ir.Expr }

// access is a load, a store, or the clearing of a whole array.
type access struct {
	*array
	pos        ir.Pos
	order      int // its place in the text
	nest       []*level
	equation   *equation // what it loads or stores
	subscripts []*ir.Expr
	spans      []span   // of the array at the time
	guard      *ir.Expr // the conditions on data under which it happens

	stores, clears, appends bool

	places []place // nil for a computed subscript
	ranges []span  // affine, for each subscript of a place
}

// place is the element that an access touches, in a part of its domain.
type place struct {
	domain poly.Set
	point  []poly.Expr
}

func (t *translator) newArray(v *Variable) *array {
	t.pos = v.Pos
	end := func(e *ir.Expr) *ir.Expr {
		if e == nil {
			return nil
		}
		return t.subscript(e)
	}
	a := &array{Variable: v}
	for _, bound := range v.Bounds {
		a.declared = append(a.declared, span{end(bound.Lower), end(bound.Upper)})
	}
	return a
}

// spans returns the present range of each subscript.
func (t *translator) spans(a *array) []span {
	spans := slices.Clone(a.declared)
	for k, bound := range a.Bounds {
		if bound.Sized {
			length := t.now.values[a.Length(k).Name]
			spans[k] = span{index(0), t.operate(ir.Binary(ir.OpSub, length, index(1)))}
		}
	}
	return spans
}

func (t *translator) record(a *array, subscripts []*ir.Expr, q *equation) *access {
	x := &access{array: a, pos: t.pos, order: len(t.found.accesses), nest: slices.Clone(t.nest), equation: q,
		subscripts: subscripts, spans: t.spans(a), guard: and(t.now.path...)}
	t.found.accesses = append(t.found.accesses, x)
	return x
}

func (t *translator) load(a *array, subscripts []*ir.Expr) *ir.Expr {
	isKnown := all(subscripts, func(e *ir.Expr) bool { return isAffine(closed(e)) })
	// Two loads of one element with no store between them are one value, which lets their conditions be compared.
	for _, x := range slices.Backward(t.found.accesses) {
		if !isKnown || x.array == a && x.stores || !slices.Equal(x.nest, t.nest) {
			break
		}
		if x.array == a && slices.Equal(x.subscripts, subscripts) && t.covers(x.equation.domain, t.now.domain) {
			return x.equation.here()
		}
	}
	return t.record(a, subscripts, t.newEquation(a.Name, a.Type, t.now.domain)).equation.here()
}

// store assigns an element. Where the path does not hold, it stores the value that was there.
func (t *translator) store(v *Variable, subscripts []*ir.Expr, value *ir.Expr) *access {
	a := t.arrays[v.key]
	if guard := and(t.now.path...); guard != yes {
		value = choose(guard, value, t.load(a, subscripts))
	}
	x := t.record(a, subscripts, t.define(v.Name, value))
	x.stores, x.equation.lasting = true, true
	return x
}

func (t *translator) allocate(s *Allocate) {
	a := t.arrays[s.Target.key]
	lengths := ir.Map(s.Lengths, t.subscript)
	for k, length := range lengths {
		if isAffine(closed(length)) {
			t.demand(t.operate(ir.Binary(ir.OpGe, length, index(0))), "makes an array of a negative length")
		}
		t.set(a.Length(k).Name, length)
	}
	t.noteMade(lengths)
	if len(t.nest) == 0 && !slices.ContainsFunc(t.found.accesses, func(x *access) bool { return x.array == a }) {
		return
	}
	if and(t.now.path...) != yes {
		t.refuse(codeLength, "whether "+a.Name+" is made anew depends on data")
	}
	x := t.record(a, nil, t.define(a.Name, zero(a.Type)))
	x.stores, x.clears = true, true
}

func (x *access) isComputed() bool {
	return slices.ContainsFunc(x.subscripts, func(e *ir.Expr) bool { return closed(e) == nil })
}

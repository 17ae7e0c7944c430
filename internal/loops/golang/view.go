package golang

import (
	"go/ast"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// array is the storage behind slices, strings and Go arrays: a place, or what one expression of the source makes.
type array struct {
	layout
	parts []*loops.Variable
	place string // the Go expression of an argument; empty if the function makes the array

	region   *region         // where it is made
	size     *ir.Expr        // its length, as that was written; nil once it has grown
	capacity *loops.Variable // that a slice is made with, where that matters
	growth   Growth          // since then
	rows     *rows           // of a [][]T that the function makes
	pinned   bool            // a pointer or a field may refer to it, so not all who see it are known
	moved    bool            // its elements were copied to stand for it, so it must not be used again
	capped   bool            // some slice of it has a capacity of its own
	returned bool            // it is behind a result
}

// view is a slice or string value: a window on one dimension of an array.
type view struct {
	array          *array     // nil for a nil slice
	row            []*ir.Expr // the subscripts before that dimension
	offset, length *ir.Expr   // both nil for the whole of it
	open           bool       // the window is known to end where the dimension does
}

func (a *array) hasKnownCapacity() bool {
	return !a.growth.unknown && (a.capacity != nil || a.growth == Growth{})
}

func (v view) isOpen() bool { return v.length == nil || v.open }

func (v view) isWhole() bool { return v.array != nil && len(v.row) == 0 && v.length == nil }

// isMade reports whether v is the whole of an array that the function makes.
func (v view) isMade() bool { return v.isWhole() && v.array.place == "" }

func (v view) len() *ir.Expr {
	switch {
	case v.array == nil:
		return integer(0)
	case v.length != nil:
		return v.length
	}
	return v.array.extent(len(v.row))
}

func (a *array) extent(dimension int) *ir.Expr {
	switch {
	case a.extents[dimension] != anyLength:
		return integer(a.extents[dimension])
	case a.rows != nil && dimension == 0:
		return a.rows.count
	}
	return a.parts[0].Length(dimension)
}

func (v view) start() *ir.Expr { return plus(v.offset, integer(0)) }

func (v view) pin() {
	if v.array != nil {
		v.array.pinned = true
	}
}

func below(index, length *ir.Expr) *ir.Expr {
	index = convert(ir.Int, index)
	return allOf(binary(ir.OpLe, integer(0), index), binary(ir.OpLt, index, length))
}

// use checks that the elements of a view may be touched.
func (l *lowering) use(v view) {
	if v.array == nil {
		l.refuse(nil, codeSlice, "this uses the elements of a nil slice")
	}
	if v.array.moved {
		l.refuse(nil, codeSlice, "this uses a slice after it was stored elsewhere, so that both see its elements")
	}
	if rows := v.array.rows; rows != nil && len(v.row) > 0 {
		l.require(binary(ir.OpLt, convert(ir.Int, v.row[0]), rows.made.Read()), "uses a row that it has not made")
	}
}

// settle requires that the row of a view exists. An access to an element needs no such step, and so may choose its row
// by data.
func (l *lowering) settle(v view) view {
	if v.array != nil {
		l.use(v)
	}
	for dimension, subscript := range v.row {
		l.require(below(subscript, v.array.extent(dimension)), panics)
	}
	return v
}

// keepView returns a view as it is now, whatever is later written to the variables in its bounds.
func (l *lowering) keepView(v view) view {
	l.settle(v)
	return view{v.array, l.keepAll(v.row), l.keep(v.offset), l.keep(v.length), v.open}
}

// index returns v[i]. The model itself checks the ends of a whole dimension.
func (l *lowering) index(v view, i *ir.Expr) operand {
	l.use(v)
	if v.open {
		l.require(binary(ir.OpLe, integer(0), convert(ir.Int, i)), panics)
	} else if v.length != nil {
		l.require(below(i, v.length), panics)
	}
	return v.at(i)
}

// at returns v[i] for an i that is known to be in range.
func (v view) at(i *ir.Expr) operand {
	if v.offset != nil {
		i = plus(v.offset, convert(ir.Int, i))
	}
	subscripts := append(slices.Clip(v.row), i)
	if len(subscripts) == len(v.array.extents) {
		return cell{v.array.parts, subscripts, v.array}
	}
	row := view{array: v.array, row: subscripts}
	if v.array.extents[len(subscripts)] != anyLength {
		return fixed{row}
	}
	return row
}

// sequence returns the elements of a slice, a string, an array or a pointer to an array.
func (l *lowering) sequence(e ast.Expr) view {
	o := l.value(e)
	if p, ok := o.(pointer); ok {
		o = p.target()
	}
	switch o := o.(type) {
	case view:
		return o
	case fixed:
		return o.view
	case tuple:
		l.refuse(e, codeCall, "of the variadic slices %s, only the number and each in turn can be used", excerpt(e))
	}
	l.refuseType(e, l.typeOf(e))
	return view{}
}

// asView returns a value of a slice type, which is opaque if it is a field that the package cannot name.
func (l *lowering) asView(value operand) view {
	v, ok := value.(view)
	if !ok {
		l.refuse(nil, codeSlice, "the elements of this slice are not known")
	}
	return v
}

// count emits a loop that runs body for each index from 0 to below n.
func (l *lowering) count(n *ir.Expr, body func(k *ir.Expr)) {
	n = l.keep(n)
	k := l.declareParts("k", loops.Local, layout{part: ir.Int})[0]
	l.assign(k, integer(0))
	loop := &loops.Loop{Pos: l.pos(), Condition: binary(ir.OpLt, k.Read(), n)}
	loop.Body, _ = l.apart(func() { body(k.Read()) })
	loop.Post, _ = l.apart(func() { l.assign(k, plus(k.Read(), integer(1))) })
	l.emit(loop)
}

// copyElements copies the first n elements of one kept view to another, as memmove would.
func (l *lowering) copyElements(to, from view, n *ir.Expr) {
	if to.array == nil || from.array == nil {
		return
	}
	if slices.Contains(to.array.extents[len(to.row)+1:], anyLength) {
		l.refuse(nil, codeSlice, "this copies slices, so that several share their elements")
	}
	if to.array == from.array && to.start() != integer(0) {
		from = l.clone("", view{array: from.array, row: from.row, offset: from.start(), length: n})
	}
	l.count(n, func(k *ir.Expr) { l.store(to.at(k), load(from.at(k))) })
}

// clone returns a new array with the elements of a view.
func (l *lowering) clone(name string, v view) view {
	if v.array == nil {
		return v
	}
	v = l.keepView(v)
	shape := v.array.layout
	shape.extents = shape.extents[len(v.row):]
	if v.length != nil {
		shape.extents = append([]int64{anyLength}, shape.extents[1:]...)
	}
	made := l.newArray(name, shape, v.len())
	made.array.growth.Cloned = true
	l.copyElements(made, v, v.len())
	return made
}

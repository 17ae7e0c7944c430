package golang

import (
	"go/ast"

	"github.com/scandetect/scandetect/lang/ir"
)

// sliceOutOfRange is what a function does where the bounds of a subslice do not lie within the length.
const sliceOutOfRange = "slices beyond a length"

// subslice lowers x[low:high:max]. Go lets high go on to the capacity, which the model does not know.
func (l *lowering) subslice(e *ast.SliceExpr) view {
	v := l.settle(l.sequence(e.X))
	if e.Low == nil && e.High == nil && v.array != nil && v.array.extents[len(v.row)] == anyLength {
		return v
	}
	low, high := integer(0), v.len()
	if e.Low != nil {
		low = l.int(e.Low)
	}
	if e.High != nil {
		high = l.int(e.High)
	}
	part := view{array: v.array, row: v.row, offset: plus(v.offset, low), length: high}
	part.open = v.isOpen() && e.High == nil
	if e.Low != nil {
		part.length = minus(high, low)
	}
	if e.Max != nil {
		if v.array != nil {
			v.array.capped = true
		}
		capacity := l.int(e.Max)
		l.require(allOf(binary(ir.OpLe, high, capacity), binary(ir.OpLe, capacity, v.len())), sliceOutOfRange)
	}
	if l.probing && v.array != nil && v.isOpen() && len(v.row)+1 == len(v.array.extents) {
		l.probe(v, low, part)
	} else {
		ordered := allOf(binary(ir.OpLe, integer(0), low), binary(ir.OpLe, low, high), binary(ir.OpLe, high, v.len()))
		l.require(ordered, sliceOutOfRange)
	}
	if v.array == nil {
		return v
	}
	return part
}

// probe checks the range of a part of an open view by reading its ends, and so assumes that it is not empty. Unlike a
// requirement, a read may have a subscript such as i*m.
func (l *lowering) probe(whole view, low *ir.Expr, part view) {
	l.discard(load(l.index(whole, low)))
	if !part.open {
		l.require(binary(ir.OpLt, integer(0), part.length), "takes an empty part of a slice")
		l.discard(load(part.at(minus(part.length, integer(1)))))
	}
}

package golang

import (
	"go/ast"

	"github.com/scandetect/scandetect/lang/ir"
)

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
	otherwise := panics
	if e.High != nil && v.isOpen() {
		otherwise = panicsWhenFull
	} else if e.High != nil {
		otherwise = "extends a part of a slice"
	}
	if e.Max != nil {
		if v.array != nil {
			v.array.capped = true
		}
		capacity := l.int(e.Max)
		l.require(allOf(binary(ir.OpLe, high, capacity), binary(ir.OpLe, capacity, v.len())), otherwise)
	}
	ordered := allOf(binary(ir.OpLe, integer(0), low), binary(ir.OpLe, low, high), binary(ir.OpLe, high, v.len()))
	l.require(ordered, otherwise)
	if v.array == nil {
		return v
	}
	return part
}

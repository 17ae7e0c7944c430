package fortran

import (
	"math"
	"strings"

	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// inquiry answers what depends only on a type or on bounds.
func (l *lowering) inquiry(call *parse.Expr) *ir.Expr {
	switch call.Text {
	case "size", "lbound", "ubound":
		return build.Convert(ir.Int32, l.bound(call))
	case "selected_real_kind":
		return l.selectedKind(call, []string{"p", "r"}, map[int64][]int64{4: {6, 37}, 8: {15, 307}})
	case "selected_int_kind":
		return l.selectedKind(call, []string{"r"}, map[int64][]int64{1: {2}, 2: {4}, 4: {9}, 8: {18}})
	}
	var t ir.Type
	if subject := l.actuals(call, []string{"x"})[0]; subject.Kind == parse.Name {
		t = l.entity(subject.Text, subject.Pos, 0).kind().part
	} else {
		l.Nested(func() { t = l.expression(subject).sample().Re.Type })
	}
	// The exponents of the least normal number, and of the spacing of numbers near one.
	least, spacing := -1022, -52
	if t == ir.Real32 {
		least, spacing = -126, -23
	}
	switch {
	case t == ir.Bool:
	case call.Text == "kind":
		return ir.Number(ir.Int32, int64(t.Bits()/8))
	case call.Text == "huge":
		return huge(t)
	case call.Text == "tiny" && t.IsReal():
		return ir.Const(t, t.Round(math.Ldexp(1, least)))
	case call.Text == "epsilon" && t.IsReal():
		return ir.Const(t, t.Round(math.Ldexp(1, spacing)))
	}
	panic(l.unknown(call))
}

func huge(t ir.Type) *ir.Expr {
	switch t {
	case ir.Real:
		return ir.Const(t, t.Round(math.MaxFloat64))
	case ir.Real32:
		return ir.Const(t, t.Round(math.MaxFloat32))
	}
	return ir.Const(t, t.Highest())
}

// selectedKind returns the least kind whose limits suffice, or 16, which is not modelled.
func (l *lowering) selectedKind(call *parse.Expr, dummies []string, limits map[int64][]int64) *ir.Expr {
	bytes := int64(1)
	for k, actual := range l.actuals(call, dummies) {
		for bytes < 16 && (limits[bytes] == nil || actual != nil && limits[bytes][k] < l.constantInteger(actual)) {
			bytes *= 2
		}
	}
	return ir.Number(ir.Int32, bytes)
}

// bound is SIZE, LBOUND or UBOUND. An axis that is empty runs from 1 to 0.
func (l *lowering) bound(call *parse.Expr) *ir.Expr {
	actuals := l.actuals(call, []string{"array", "dim"})
	if actuals[0] == nil || !l.isDesignator(actuals[0]) || actuals[1] == nil && call.Text != "size" {
		panic(l.Refusal(call.Pos, build.Call, call.Text+" is modelled only for a variable and one dimension"))
	}
	array := l.designated(actuals[0], false)
	if actuals[1] == nil {
		total := build.Int(1)
		for _, extent := range l.extents(array, call.Pos) {
			total = build.Mul(atLeastZero(extent), total)
		}
		return total
	}
	k := l.constantInteger(actuals[1]) - 1
	if k < 0 || k >= int64(len(array.axes)) {
		panic(l.Refusal(call.Pos, build.Type, array.name+" has no such dimension"))
	}
	a := l.known(array, int(k), call.Pos, true)
	switch isEmpty := ir.Binary(ir.OpLt, a.upper, a.lower); {
	case call.Text == "size" || call.Text == "ubound" && a.lower == build.Int(1):
		return atLeastZero(a.extent())
	case call.Text == "ubound":
		return ir.Select(isEmpty, build.Int(0), a.upper)
	case a.lower == build.Int(1):
		return a.lower
	default:
		return ir.Select(isEmpty, build.Int(1), a.lower)
	}
}

func atLeastZero(extent *ir.Expr) *ir.Expr {
	if extent.Op == ir.OpRead && strings.HasSuffix(extent.Name, "#") { // a length
		return extent
	}
	return ir.Constants.Fold(build.Against(ir.OpMax, extent, 0))
}

package golang

import (
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/scandetect/scandetect/lang/ir"
)

// partTypes gives the type of the one part of each basic type, or of both parts of a complex one.
var partTypes = map[types.BasicKind]ir.Type{
	types.Bool: ir.Bool,
	types.Int8: ir.Int8, types.Int16: ir.Int16, types.Int32: ir.Int32, types.Int64: ir.Int, types.Int: ir.Int,
	types.Uint8: ir.Uint8, types.Uint16: ir.Uint16, types.Uint32: ir.Uint32, types.Uint64: ir.Uint,
	types.Uint: ir.Uint, types.Uintptr: ir.Uint,
	types.Float32: ir.Real32, types.Float64: ir.Real, types.Complex64: ir.Real32, types.Complex128: ir.Real,
}

// anyLength is the extent of a slice or a string.
const anyLength = -1

// layout is how a number, or a sequence of numbers at any depth, is stored.
type layout struct {
	part    ir.Type
	complex bool
	extents []int64 // outermost first; none for a number
}

func (l *lowering) underlying(t types.Type) types.Type {
	return types.Default(l.resolve(t)).Underlying()
}

func (l *lowering) typeOf(e ast.Expr) types.Type {
	t := l.pkg.Info.TypeOf(e)
	if t == nil || t == types.Typ[types.Invalid] {
		l.refuse(e, codeType, "the type of %s is not known", excerpt(e))
	}
	return l.resolve(t)
}

func (l *lowering) isString(t types.Type) bool {
	basic, ok := l.underlying(t).(*types.Basic)
	return ok && basic.Kind() == types.String
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// layoutOf reports false for a type that is not made of numbers alone.
func (l *lowering) layoutOf(t types.Type) (layout, bool) {
	const maxRank = 8 // a slice type can be its own element
	if l.isString(t) {
		return layout{part: ir.Uint8, extents: []int64{anyLength}}, true
	}
	var extents []int64
	for range maxRank {
		switch u := l.underlying(t).(type) {
		case *types.Basic:
			part, ok := partTypes[u.Kind()]
			return layout{part, u.Info()&types.IsComplex != 0, extents}, ok
		case *types.Slice:
			extents, t = append(extents, anyLength), u.Elem()
		case *types.Array:
			extents, t = append(extents, u.Len()), u.Elem()
		default:
			return layout{}, false
		}
	}
	return layout{}, false
}

// layoutFor returns the layout of an expression's type, which must have one.
func (l *lowering) layoutFor(e ast.Expr) layout {
	shape, ok := l.layoutOf(l.typeOf(e))
	if !ok {
		l.refuseType(e, l.typeOf(e))
	}
	return shape
}

func (l *lowering) refuseType(e ast.Expr, t types.Type) {
	l.refuse(e, codeType, "%s has the type %s, which is not modelled", excerpt(e), l.pkg.spell(t))
}

// constantNumber rounds or wraps a constant to a number's layout.
func constantNumber(value constant.Value, shape layout) number {
	t := shape.part
	rounded := func(part constant.Value) *ir.Expr {
		x, _ := constant.Float64Val(part)
		if t == ir.Real32 {
			narrow, _ := constant.Float32Val(part)
			x = float64(narrow)
		}
		if x == 0 { // no constant is a negative zero, even one that underflows
			x = 0
		}
		return ir.Const(t, t.Round(x))
	}
	switch {
	case t == ir.Bool:
		return number{ir.Truth(constant.BoolVal(value))}
	case shape.complex:
		return number{rounded(constant.Real(value)), rounded(constant.Imag(value))}
	case t.IsReal():
		return number{rounded(constant.Real(value))}
	case t.IsSigned():
		x, _ := constant.Int64Val(constant.ToInt(value))
		return number{ir.Const(t, t.Wrap(x))}
	}
	x, _ := constant.Uint64Val(constant.ToInt(value))
	return number{ir.Const(t, t.Wrap(int64(x)))}
}

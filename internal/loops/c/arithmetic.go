package c

import (
	"errors"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

var operators = map[string]ir.Op{
	"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/": ir.OpDiv, "%": ir.OpRem,
	"&": ir.OpBitAnd, "|": ir.OpBitOr, "^": ir.OpXor, "<<": ir.OpShl, ">>": ir.OpShr, "&&": ir.OpAnd, "||": ir.OpOr,
	"==": ir.OpEq, "!=": ir.OpNe, "<": ir.OpLt, "<=": ir.OpLe, ">": ir.OpGt, ">=": ir.OpGe,
}

func promoted(t ir.Type) ir.Type {
	if t.Bits() < 32 {
		return ir.Int32
	}
	return t
}

func promote(x *ir.Expr) *ir.Expr { return convert(promoted(x.Type), x) }

// balance makes the usual arithmetic conversions.
func balance(x, y *ir.Expr) (*ir.Expr, *ir.Expr) {
	for _, t := range []ir.Type{ir.Real, ir.Real32, ir.Uint, ir.Int, ir.Uint32} {
		if x.Type == t || y.Type == t {
			return convert(t, x), convert(t, y)
		}
	}
	return promote(x), promote(y)
}

// convert converts as assignment does. Where a promoted result returns to a narrow type, it computes in that type
// wherever the bits are the same, so that a sum of bytes is seen as one.
func convert(t ir.Type, x *ir.Expr) *ir.Expr {
	switch {
	case x.Type == t:
		return x
	case t == ir.Bool:
		return ir.Constants.Fold(compare(ir.OpNe, x, ir.Number(x.Type, 0)))
	case t.Bits() >= 32 || !x.Type.IsInteger():
		return build.Convert(t, x)
	}
	switch x.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpBitAnd, ir.OpBitOr, ir.OpXor:
		return ir.Binary(x.Op, convert(t, x.Args[0]), convert(t, x.Args[1]))
	case ir.OpSelect:
		return ir.Select(x.Args[0], convert(t, x.Args[1]), convert(t, x.Args[2]))
	case ir.OpConvert:
		if !x.Args[0].Type.IsReal() && x.Type.Bits() >= t.Bits() {
			return convert(t, x.Args[0])
		}
	}
	return build.Convert(t, x)
}

// compare undoes a promotion where both sides fit the narrow type.
func compare(op ir.Op, x, y *ir.Expr) *ir.Expr {
	if x.Op != ir.OpConvert || x.Type != ir.Int32 || x.Args[0].Type.Bits() >= 32 {
		return ir.Binary(op, x, y)
	}
	switch narrow := x.Args[0]; {
	case narrow.Type == ir.Bool:
		if y == ir.Number(ir.Int32, 0) && op == ir.OpNe {
			return narrow
		}
	case y.Op == ir.OpConst && narrow.Type.Wrap(y.Value.Int()) == y.Value:
		return ir.Binary(op, narrow, ir.Const(narrow.Type, y.Value))
	case y.Op == ir.OpConvert && y.Args[0].Type == narrow.Type:
		return ir.Binary(op, narrow, y.Args[0])
	}
	return ir.Binary(op, x, y)
}

func (l *lowering) arithmetic(spelling string, x, y *ir.Expr) *ir.Expr {
	op := operators[spelling]
	if (x.Type.IsReal() || y.Type.IsReal()) && !op.IsComparison() && (op < ir.OpAdd || op > ir.OpDiv) {
		panic(l.refusal(build.Type, "the operator "+spelling+" needs integers"))
	}
	switch {
	case op == ir.OpShl || op == ir.OpShr:
		return ir.Constants.Fold(ir.Binary(op, promote(x), promote(y)))
	case x.Type == ir.Bool && y.Type == ir.Bool && (spelling == "&" || spelling == "|"):
		return ir.Constants.Fold(ir.Binary(operators[spelling+spelling], x, y))
	case x.Type == ir.Bool && y.Type == ir.Bool && (op == ir.OpXor || op == ir.OpNe):
		return ir.Constants.Fold(ir.Binary(ir.OpXor, x, y))
	}
	if x, y = balance(x, y); op.IsComparison() {
		return ir.Constants.Fold(compare(op, x, y))
	}
	return ir.Constants.Fold(ir.Binary(op, x, y))
}

func (l *lowering) literal(e *cc.PrimaryExpression) *ir.Expr {
	var number *ir.Expr
	switch text := e.Token.SrcStr(); e.Case {
	case cc.PrimaryExpressionInt:
		number = integerLiteral(strings.ToLower(text))
	case cc.PrimaryExpressionFloat:
		number = realLiteral(strings.ToLower(text))
	case cc.PrimaryExpressionChar:
		number = characterLiteral(text)
	}
	if number == nil {
		panic(l.refusal(build.Type, "strings, statement expressions and literals of this type are not modelled"))
	}
	return number
}

// integerLiteral gives a literal the first type that its suffix and base allow and that holds it.
func integerLiteral(text string) *ir.Expr {
	digits := strings.TrimRight(text, "ul")
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		return nil
	}
	unsigned, long := strings.Contains(text, "u"), strings.Contains(text, "l")
	for _, t := range []ir.Type{ir.Int32, ir.Uint32, ir.Int, ir.Uint} {
		allowed := t.IsSigned() != unsigned || !unsigned && digits[0] == '0'
		if allowed && (!long || t.Bits() == 64) && n <= uint64(t.Highest()) {
			return ir.Const(t, ir.Value(n))
		}
	}
	return nil
}

func realLiteral(text string) *ir.Expr {
	t := ir.Real
	if digits, single := strings.CutSuffix(text, "f"); single {
		t, text = ir.Real32, digits
	}
	x, err := strconv.ParseFloat(text, t.Bits())
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return nil
	}
	return ir.Const(t, t.Round(x))
}

func characterLiteral(text string) *ir.Expr {
	inside := strings.TrimSuffix(strings.TrimPrefix(text, "'"), "'")
	var code uint64
	var err error
	switch escape, isEscape := strings.CutPrefix(inside, `\`); {
	case len(inside) == 1:
		code = uint64(inside[0])
	case !isEscape:
		return nil
	case len(escape) == 1 && strings.Contains(`abfnrtv\'"?`, escape):
		code = uint64("\a\b\f\n\r\t\v\\'\"?"[strings.Index(`abfnrtv\'"?`, escape)])
	case strings.HasPrefix(escape, "x"):
		code, err = strconv.ParseUint(escape[1:], 16, 8)
	default:
		code, err = strconv.ParseUint(escape, 8, 8)
	}
	if err != nil {
		return nil
	}
	return ir.Number(ir.Int32, int64(int8(code)))
}

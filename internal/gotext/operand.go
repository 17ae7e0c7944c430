package gotext

import (
	"fmt"
	"go/token"
	"math"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// Operand is the text of a Go expression.
type Operand struct {
	Text string

	loose   int     // how far its outermost operator is from binding like an atom; 0 for an atom
	untyped ir.Type // set for a bare literal, which needs this type from somewhere

	operator token.Token // of a binary operation
	sides    *[2]Operand
}

// Atom returns an operand that needs no parentheses.
func Atom(text string) Operand { return Operand{Text: text} }

// Prefix returns a unary operation.
func Prefix(operator string, x Operand) Operand {
	return Operand{Text: operator + x.within(0), loose: token.HighestPrec - token.UnaryPrec}
}

// Infix returns a binary operation.
func Infix(x Operand, operator token.Token, y Operand) Operand {
	if operator == token.LAND || operator == token.LOR {
		return connect(x, operator, y)
	}
	return binary(x, operator, y)
}

func binary(x Operand, operator token.Token, y Operand) Operand {
	loose := token.HighestPrec - operator.Precedence()
	return Operand{
		Text:  x.within(loose) + " " + operator.String() + " " + y.within(loose-1),
		loose: loose, operator: operator, sides: &[2]Operand{x, y},
	}
}

// Receiver returns the text of x, ready for a selector.
func (x Operand) Receiver() string { return x.within(0) }

func (x Operand) within(loose int) string {
	if x.loose > loose {
		return "(" + x.Text + ")"
	}
	return x.Text
}

// Typed returns x in a form that has its type without any context.
func (x Operand) Typed() Operand {
	if x.untyped == 0 {
		return x
	}
	return Atom(Call(x.untyped.GoName(), x.Text))
}

// Literal returns a constant.
func Literal(t ir.Type, v ir.Value) Operand {
	var text string
	switch x := v.Real(); {
	case t == ir.Bool:
		return Atom(strconv.FormatBool(v.Bool()))
	case t.IsSigned():
		text = strconv.FormatInt(v.Int(), 10)
	case t.IsInteger():
		text = strconv.FormatUint(uint64(v), 10)
	case math.IsNaN(x):
		return asReal(t, "math.NaN()")
	case math.IsInf(x, 0):
		return asReal(t, fmt.Sprintf("math.Inf(%g)", math.Copysign(1, x)))
	case x == 0 && math.Signbit(x):
		return asReal(t, "math.Copysign(0, -1)")
	default:
		text = strconv.FormatFloat(x, 'g', -1, t.Bits())
	}
	literal := Operand{Text: text, untyped: t}
	if strings.HasPrefix(text, "-") {
		literal.loose = token.HighestPrec - token.UnaryPrec
	}
	return literal
}

func asReal(t ir.Type, float64Text string) Operand {
	if t == ir.Real32 {
		return Atom(Call("float32", float64Text))
	}
	return Atom(float64Text)
}

var (
	infix = map[ir.Op]token.Token{
		ir.OpAdd: token.ADD, ir.OpSub: token.SUB, ir.OpMul: token.MUL, ir.OpDiv: token.QUO, ir.OpRem: token.REM,
		ir.OpBitAnd: token.AND, ir.OpBitOr: token.OR, ir.OpXor: token.XOR, ir.OpShl: token.SHL, ir.OpShr: token.SHR,
		ir.OpAnd: token.LAND, ir.OpOr: token.LOR,
		ir.OpEq: token.EQL, ir.OpNe: token.NEQ, ir.OpLt: token.LSS, ir.OpLe: token.LEQ,
		ir.OpGt: token.GTR, ir.OpGe: token.GEQ,
	}
	mathFunctions = map[ir.Op]string{
		ir.OpAbs: "Abs", ir.OpSqrt: "Sqrt", ir.OpExp: "Exp", ir.OpLog: "Log", ir.OpSin: "Sin", ir.OpCos: "Cos",
		ir.OpTanh: "Tanh", ir.OpFloor: "Floor", ir.OpPow: "Pow",
	}
	fusedFunctions = map[ir.Op]string{ir.OpMulAdd: "scan.MulAdd", ir.OpMulSub: "scan.MulSub", ir.OpSubMul: "scan.SubMul"}
)

// Apply returns e's own operation on the operands. It must not fault, and all its operands are evaluated.
func Apply(e *ir.Expr, args ...Operand) Operand {
	x, from := args[0], e.Args[0].Type
	switch {
	case e.Op == ir.OpSelect:
		return Atom(Call("scan.Pick", x.Text, args[1].Typed().Text, args[2].Text))
	case e.Op == ir.OpConvert:
		return convert(e.Type, from, x)
	case e.Op.MayFuse():
		return Atom(Call(fusedFunctions[e.Op], x.Typed().Text, args[1].Text, args[2].Text))
	case e.Op == ir.OpOnesCount:
		return Atom(Call("scan.OnesCount", x.Text))
	case e.Op == ir.OpNeg:
		return Prefix("-", x)
	case e.Op == ir.OpNot:
		return Prefix("!", x)
	case e.Op == ir.OpIsNaN:
		return Atom(Call("math.IsNaN", widen(from, x)))
	case e.Op == ir.OpAbs && from.IsInteger():
		return Atom(Call("scan.Abs", x.Text))
	case mathFunctions[e.Op] != "":
		texts := make([]string, len(args))
		for k, arg := range args {
			texts[k] = widen(from, arg)
		}
		return asReal(e.Type, Call("math."+mathFunctions[e.Op], texts...))
	}
	y := args[1]
	switch {
	case e.Op == ir.OpMin || e.Op == ir.OpMax:
		return Atom(Call(e.Op.String(), x.Text, y.Text))
	case e.Op == ir.OpSame && from.IsReal():
		return Atom(Call("scan.Same", x.Text, y.Text))
	case e.Op == ir.OpSame:
		return Infix(x, token.EQL, y)
	case e.Op == ir.OpXor && from == ir.Bool:
		return Infix(x, token.NEQ, y)
	case e.Op == ir.OpShl || e.Op == ir.OpShr:
		return Infix(x.Typed(), infix[e.Op], y)
	case from.IsReal() && (e.Op == ir.OpMul || e.Op == ir.OpDiv && y.untyped != 0):
		// The conversion keeps Go from fusing a product into a sum. A division by a constant may become one.
		return Atom(Call(from.GoName(), Infix(x, infix[e.Op], y).Text))
	}
	return Infix(x, infix[e.Op], y)
}

func widen(t ir.Type, x Operand) string {
	if t == ir.Real32 {
		return Call("float64", x.Typed().Text)
	}
	return x.Text
}

func convert(to, from ir.Type, x Operand) Operand {
	switch {
	case from == ir.Bool:
		return Atom(Call("scan.Number["+to.GoName()+"]", x.Text))
	case from.IsReal() && to == ir.Uint:
		return Atom(Call("scan.TruncateUnsigned", widen(from, x)))
	case from.IsReal() && to.IsInteger():
		if x = Atom(Call("scan.Truncate", widen(from, x))); to == ir.Int {
			return x
		}
	}
	return Atom(Call(to.GoName(), x.Text))
}

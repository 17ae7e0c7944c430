package ir

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/precedence"
	"github.com/scandetect/scandetect/lang/poly"
)

// level returns how tightly the form that spells op binds.
func (op Op) level() precedence.Level {
	if op == OpNeg {
		return precedence.Unary
	}
	return precedence.Of(op.String())
}

// Names says how to spell what an expression refers to.
type Names struct {
	Indices []string
	// Leaf is optional, and may spell any node itself. Its text must be an atom of the node's type.
	Leaf func(*Expr) (string, bool)
}

// Format returns e as .sys text that reads back with the same type and bits. A shared node is spelt at each use.
func (e *Expr) Format(names Names) string {
	p := printer{Names: names}
	p.alone(e, precedence.If)
	return p.String()
}

type printer struct {
	Names
	strings.Builder
}

func (p *printer) leaf(e *Expr) (string, bool) {
	if p.Leaf == nil {
		return "", false
	}
	return p.Leaf(e)
}

// isOpen reports whether the text of e would take its type from its context, where that could change its meaning.
func (p *printer) isOpen(e *Expr) bool {
	if _, named := p.leaf(e); named || e.Type == Bool {
		return false
	}
	switch e.Op {
	case OpConst, OpIndex:
		return true
	case OpRead, OpSlot, OpConvert:
		return false
	case OpTie:
		return p.isOpen(e.Args[0])
	case OpSelect:
		return p.allOpen(e.Args[1:])
	}
	return e.Type == Int && p.allOpen(typedArgs(e)) // an operation on any other type pins its own arguments
}

func (p *printer) allOpen(exprs []*Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *Expr) bool { return !p.isOpen(e) })
}

// typedArgs returns the arguments that give their type to one another.
func typedArgs(e *Expr) []*Expr {
	if e.Op == OpShl || e.Op == OpShr || e.Op == OpCheck {
		return e.Args[:1]
	}
	return e.Args
}

// needsPin reports whether expressions that stand together, with no other context, would read back as another type.
func (p *printer) needsPin(together ...*Expr) bool {
	t := together[0].Type
	return t != Int && t != Real && p.allOpen(together)
}

// alone prints e where nothing gives it a type.
func (p *printer) alone(e *Expr, loosest precedence.Level) { p.print(e, loosest, p.needsPin(e)) }

// print writes e, in parentheses if it is looser than loosest. To pin an open e, its first leaf gets a conversion.
func (p *printer) print(e *Expr, loosest precedence.Level, pin bool) {
	if text, ok := p.leaf(e); ok {
		p.WriteString(text)
		return
	}
	if spelt := respell(e); spelt != e {
		p.print(spelt, loosest, pin)
		return
	}
	if e.Op == OpConst || e.Op == OpIndex {
		p.operand(e, loosest, pin)
		return
	}
	level := e.Op.level()
	if level < loosest {
		p.WriteByte('(')
		defer p.WriteByte(')')
	}
	switch e.Op {
	case OpSlot:
		fmt.Fprintf(p, "%s%d", slotNames[e.Slot.Kind], e.Slot.Part+1)
	case OpRead:
		p.read(e)
	case OpConvert:
		p.WriteString(e.Type.String() + "(")
		p.alone(e.Args[0], precedence.If)
		p.WriteByte(')')
	case OpSelect:
		p.WriteString("if ")
		p.print(e.Args[0], precedence.Or, false)
		p.WriteString(" then ")
		p.print(e.Args[1], precedence.Or, pin)
		p.WriteString(" else ")
		p.print(e.Args[2], precedence.If, false)
	default:
		p.operation(e, pin || p.needsPin(typedArgs(e)...))
	}
}

var slotNames = [...]string{
	State: "state", Earlier: "earlier", Later: "later", Peak: "peak", Offset: "offset",
}

func (p *printer) operation(e *Expr, pin bool) {
	switch level := e.Op.level(); level {
	case precedence.Not:
		p.WriteString("not ")
		p.print(e.Args[0], precedence.Sum, false)
	case precedence.Unary:
		p.WriteByte('-')
		if respell(e.Args[0]).Op == OpConst {
			level = precedence.Atom // or the minus would belong to the literal
		}
		p.print(e.Args[0], level+1, pin)
	case precedence.Atom:
		p.WriteString(e.Op.String() + "(")
		for k, arg := range e.Args {
			if k > 0 {
				p.WriteString(", ")
			}
			p.print(arg, precedence.If, pin && k == 0)
		}
		p.WriteByte(')')
	case precedence.Comparison:
		p.print(e.Args[0], level+1, pin)
		p.right(e)
	default:
		p.print(e.Args[0], level, pin)
		p.right(e)
	}
}

// right prints an infix operator and what follows it.
func (p *printer) right(e *Expr) {
	p.WriteString(" " + e.Op.String() + " ")
	y := e.Args[1]
	switch {
	case e.Op == OpShl || e.Op == OpShr:
		p.alone(y, precedence.Unary)
	case e.Op != OpXor:
		p.print(y, e.Op.level()+1, false)
	default: // a decimal literal may not follow ^
		if _, named := p.leaf(y); !named && respell(y).Op == OpConst && y.Type != Bool {
			p.WriteString(integerText(y.Type, respell(y).Value, "%#x"))
		} else {
			p.print(y, precedence.Atom, false)
		}
	}
}

func (p *printer) read(e *Expr) {
	p.WriteString(e.Name)
	for k, subscript := range e.Args {
		p.WriteString([]string{"[", ", "}[min(k, 1)])
		if subscript.Op == OpIndex {
			p.WriteString(subscript.Affine.Format(p.Indices))
		} else {
			p.print(subscript, precedence.If, p.isOpen(subscript)) // an open subscript would round down
		}
	}
	if len(e.Args) > 0 {
		p.WriteByte(']')
	}
}

// operand prints a constant or an affine expression without quotients.
func (p *printer) operand(e *Expr, loosest precedence.Level, pin bool) {
	var text string
	if e.Op == OpConst {
		text = e.Value.Format(e.Type)
	} else {
		text = e.Affine.Format(p.Indices)
	}
	level := precedence.Atom
	switch {
	case e.Op == OpIndex && strings.ContainsAny(text[1:], "+-"):
		level = precedence.Sum
	case strings.Contains(text, "*"):
		level = precedence.Product
	case text[0] == '-':
		level = precedence.Unary
	}
	switch {
	case pin:
		text = e.Type.String() + "(" + text + ")"
	case level < loosest:
		text = "(" + text + ")"
	}
	p.WriteString(text)
}

// respell returns an equivalent of e whose own operation the language can spell as a value.
func respell(e *Expr) *Expr {
	switch {
	case e.Op == OpIndex:
		return indexValue(e.Affine)
	case e.Op == OpConst && e.Type.IsReal() && math.IsNaN(e.Value.Real()):
		return Binary(OpDiv, Number(e.Type, 0), Number(e.Type, 0))
	case e.Op.IsMark():
		return e.Spelt()
	case e.Op != OpSame:
		return e
	}
	x, y := e.Args[0], e.Args[1]
	if !x.Type.IsReal() {
		return Binary(OpEq, x, y)
	}
	one := Number(x.Type, 1)
	sameSign := Binary(OpEq, Binary(OpDiv, one, x), Binary(OpDiv, one, y))
	bothNaN := Binary(OpAnd, Unary(OpIsNaN, x), Unary(OpIsNaN, y)) // the language cannot tell one NaN from another
	return Binary(OpOr, Binary(OpAnd, Binary(OpEq, x, y), sameSign), bothNaN)
}

// indexValue spells out the quotients of a, which round down, with the operations on values, which truncate.
func indexValue(a poly.Expr) *Expr {
	if c, ok := a.AsConst(); ok {
		return Number(Int, c)
	}
	for _, term := range a.Terms() {
		if term.Kind != poly.FloorTerm {
			continue
		}
		x := Index(term.Numerator)
		value := Binary(OpShr, x, Number(Int, int64(bits.TrailingZeros64(uint64(term.Divisor)))))
		if bits.OnesCount64(uint64(term.Divisor)) > 1 {
			lowered := Select(Binary(OpLt, x, Number(Int, 0)), Index(term.Numerator.Plus(1-term.Divisor)), x)
			value = Binary(OpDiv, lowered, Number(Int, term.Divisor))
		}
		if term.Coeff != 1 {
			value = Binary(OpMul, Number(Int, term.Coeff), value)
		}
		if rest := a.Sub(term.Numerator.FloorDiv(term.Divisor).Scale(term.Coeff)); !rest.Equal(poly.Expr{}) {
			value = Binary(OpAdd, Index(rest), value)
		}
		return value
	}
	return Index(a)
}

// Format returns a value of type t as a literal that reads back with the same bits. NaN, which has none, is "NaN".
func (v Value) Format(t Type) string {
	switch {
	case t == Bool:
		return strconv.FormatBool(v.Bool())
	case t.IsInteger():
		return integerText(t, v, "%d")
	case math.IsInf(v.Real(), 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(v.Real())), "+")
	}
	text := strconv.FormatFloat(v.Real(), 'g', -1, t.Bits())
	if back, _ := strconv.ParseFloat(text, 64); t.Round(back) != v { // a real32 literal rounds twice
		text = strconv.FormatFloat(v.Real(), 'g', -1, 64)
	}
	if !strings.ContainsAny(text, ".eN") {
		text += ".0"
	}
	return text
}

func integerText(t Type, v Value, verb string) string {
	if t.IsSigned() {
		return fmt.Sprintf(verb, v.Int())
	}
	return fmt.Sprintf(verb, uint64(v))
}

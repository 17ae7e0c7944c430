package random

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// The forms of expressions. In each, A and B stand for operands of its own type, H for one that is never soft,
// C for a condition and K for a small constant. A letter that is repeated has one value.
var (
	boolForms   = []string{"A and B", "A or B", "not A", "A != B", "A = B", "A or B or A", "if C then A else B"}
	smoothForms = []string{
		"A + B", "A + B", "A - B", "A - B", "-A", "abs(A)", "min(A, B)", "max(A, B)", "0.5 * A", "if C then A else B",
		"A * B", "A / B", "(A - B) / (abs(A - H) + 1e-30)", "sqrt(abs(A - B))", "log(abs(A - B))", "exp(-abs(A - B))",
	}
	integerForms = []string{
		"A + B", "A - B", "A * B", "A + K", "A * K", "-A", "abs(A)", "min(A, B)", "max(A, B, K)", "A & B", "A | B",
		"A ^ B", "A / 3", "A % 5", "A << 2", "A >> 1", "A >> 70", "A << (B & 7)", "A / (B | 1)", "if C then A else B",
		"if B != 0 then A / B else A", "if B > 0 and A % B = 0 then A else K", "if B < 0 then A else A >> B",
		"if A = 77 and B = 3 then A / (B - 3) else B",
	}
	realForms = []string{
		"A + B", "A - B", "A * B", "A * K", "A / (abs(B) + 1)", "-A", "sqrt(abs(A))", "min(A, B)", "max(A, K)",
		"floor(A)", "tanh(A)", "sin(A)", "exp(-abs(A))", "if C then A else B", "if isnan(A) then K else A",
	}
)

// fill replaces each capital letter of a form by what operand gives for it.
func fill(form string, operand func(letter rune) string) string {
	var text strings.Builder
	known := map[rune]string{}
	for _, c := range form {
		if c < 'A' || c > 'Z' {
			text.WriteRune(c)
			continue
		}
		if known[c] == "" {
			known[c] = operand(c)
		}
		text.WriteString(known[c])
	}
	return "(" + text.String() + ")"
}

// operands returns the meaning of the letters of a form.
func (b *branch) operands(t ir.Type, depth int, operand func(ir.Type, int) string) func(rune) string {
	return func(letter rune) string {
		switch letter {
		case 'C':
			return b.expr(ir.Bool, depth)
		case 'K':
			return b.constant(t)
		case 'H':
			return b.expr(t, depth)
		}
		return operand(t, depth)
	}
}

// value returns an expression for a variable.
func (b *branch) value(v *variable, depth int) string {
	if v.soft {
		return b.smooth(v.typ, depth)
	}
	return b.expr(v.typ, depth)
}

// expr returns an expression that has the bits of plain evaluation however it is compiled.
func (b *branch) expr(t ir.Type, depth int) string {
	if depth == 0 || b.chance(3) {
		return b.leaf(t)
	}
	forms := integerForms
	if t == ir.Bool {
		forms = boolForms
	} else if t.IsReal() {
		forms = realForms
	}
	return fill(pick(b.dice, forms...), b.operands(t, depth-1, b.expr))
}

// smooth returns a real in which no soft real decides anything, though it may magnify their rounding.
func (b *branch) smooth(t ir.Type, depth int) string {
	if depth > 0 && !b.chance(3) {
		return fill(pick(b.dice, smoothForms...), b.operands(t, depth-1, b.smooth))
	}
	if text, v := b.read(func(v *variable) bool { return v.typ == t }); v != nil {
		return text
	}
	return b.leaf(t)
}

func (b *branch) leaf(t ir.Type) string {
	// A real that decides an integer or a bool must not be regrouped, so those may read any.
	text, v := b.read(func(v *variable) bool { return !v.soft || !b.isReal })
	from := ir.Int
	switch {
	case v != nil && !b.chance(16):
		from = v.typ
	case len(b.names) > 0 && !b.chance(3):
		text = "int(" + pick(b.dice, b.names...) + " % 7)"
	default:
		return b.constant(t)
	}
	return b.convert(text, from, t)
}

func (b *branch) convert(text string, from, t ir.Type) string {
	switch {
	case from == t:
		return text
	case t == ir.Bool:
		return "(" + text + pick(b.dice, " < 1", " > 0", " >= 2", " != 1", " = 0") + ")"
	}
	return t.String() + "(" + text + ")"
}

func (b *branch) constant(t ir.Type) string {
	switch {
	case t == ir.Bool:
		return pick(b.dice, "true", "false")
	case t.IsReal():
		return t.String() + pick(b.dice, "(0.0)", "(0.5)", "(1.0)", "(-0.25)", "(3.0)")
	}
	return fmt.Sprintf("%v(%d)", t, pick(b.dice, 0, 1, 2, 3, 7, 100))
}

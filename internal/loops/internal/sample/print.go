package sample

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// Syntax is how a language spells a Program. Each string is a format for package fmt, whose arguments are given beside
// it, and each statement ends its own lines.
type Syntax struct {
	Integer, Real string   // a literal, which is never negative; a real is written as in 0.5
	Element       []string // for one and two subscripts: the array and the subscripts
	Select        string   // the condition and the two values

	// Operations holds + - * / % & min max and or and the comparisons, with their operands, and the conversion of an
	// integer to a real. The operands are not put in parentheses, so each format should put itself in them.
	Operations map[ir.Op]string

	Assign                  string // the target and the value
	If                      string // the condition and the two lists of statements
	Break, Continue, Return string // no arguments

	// Up and Down are counted loops: the counter, its first and last values, the step with its sign, and the body.
	// The counter is a Local, which may be read after the loop.
	Up, Down string
}

// Print returns the statements of p. The caller declares the variables around them.
func (p *Program) Print(syntax Syntax) string { return printer{p, syntax}.statements(p.Body) }

// Format returns an expression of p, such as a bound of an array.
func (p *Program) Format(syntax Syntax, e *ir.Expr) string { return printer{p, syntax}.expr(e) }

type printer struct {
	program *Program
	Syntax
}

func (p printer) statements(list []loops.Statement) string {
	var text strings.Builder
	for _, s := range list {
		switch s := s.(type) {
		case *loops.Assign:
			fmt.Fprintf(&text, p.Assign, p.expr(s.Target.Read(s.Subscripts...)), p.expr(s.Value))
		case *loops.If:
			fmt.Fprintf(&text, p.If, p.expr(s.Condition), p.statements(s.Then), p.statements(s.Else))
		case *loops.Break:
			text.WriteString(p.Break)
		case *loops.Continue:
			text.WriteString(p.Continue)
		case *loops.Return:
			text.WriteString(p.Return)
		case *loops.Loop:
			c := p.program.counted[s]
			format := p.Up
			if c.step < 0 {
				format = p.Down
			}
			first, last := p.expr(c.first), p.expr(c.last)
			fmt.Fprintf(&text, format, c.counter.Name, first, last, fmt.Sprint(c.step), p.statements(s.Body))
		}
	}
	return text.String()
}

func (p printer) expr(e *ir.Expr) string {
	var args []any
	for _, arg := range e.Args {
		args = append(args, p.expr(arg))
	}
	name, _, _ := strings.Cut(e.Name, "#")
	switch {
	case e.Op == ir.OpConst && e.Type == ir.Int:
		return fmt.Sprintf(p.Integer, e.Value.Format(e.Type))
	case e.Op == ir.OpConst:
		return fmt.Sprintf(p.Real, e.Value.Format(e.Type))
	case e.Op == ir.OpRead && len(args) == 0:
		return name
	case e.Op == ir.OpRead:
		return fmt.Sprintf(p.Element[len(args)-1], append([]any{name}, args...)...)
	case e.Op == ir.OpSelect:
		return fmt.Sprintf(p.Select, args...)
	}
	return fmt.Sprintf(p.Operations[e.Op], args...)
}

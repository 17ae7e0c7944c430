package fortran

import (
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// expression emits the calls and reductions of an expression, and returns its value.
func (l *lowering) expression(e *parse.Expr) operand {
	defer l.Descend()()
	switch e.Kind {
	case parse.Integer, parse.Real:
		return scalarOperand(number{Re: l.literal(e)})
	case parse.Logical:
		return scalarOperand(number{Re: ir.Truth(e.Text == ".true.")})
	case parse.Paren:
		return l.expression(e.Args[0])
	case parse.Pair:
		re, im := l.scalar(e.Args[0]), l.scalar(e.Args[1])
		part := kind{part: max(ir.Real32, re.Re.Type, im.Re.Type)}
		return scalarOperand(number{l.convert(re, part, e.Pos).Re, l.convert(im, part, e.Pos).Re})
	case parse.Unary:
		return l.elementwise(e.Pos, func(x ...number) number { return l.sign(e.Text, x[0], e.Pos) },
			l.expression(e.Args[0]))
	case parse.Binary:
		if e.Text == "**" {
			return l.power(l.expression(e.Args[0]), l.expression(e.Args[1]), e.Pos)
		}
		return l.elementwise(e.Pos, func(x ...number) number { return l.operate(e.Text, x[0], x[1], e.Pos) },
			l.expression(e.Args[0]), l.expression(e.Args[1]))
	case parse.Name, parse.Selected, parse.Apply:
		if !l.isDesignator(e) {
			return l.callFunction(e)
		}
		return l.valueOf(l.designated(e, false), e.Pos)
	case parse.Unreadable:
		panic(l.Refusal(e.Pos, build.Syntax, e.Text))
	}
	panic(l.Refusal(e.Pos, build.Type, "a string, a list or a range is not modelled here"))
}

// isDesignator tells a variable, an element or a section from a call and from any other expression.
func (l *lowering) isDesignator(e *parse.Expr) bool {
	if e.Kind != parse.Apply {
		return e.Kind == parse.Name || e.Kind == parse.Selected
	}
	m := l.resolve(l.frame.unit, e.Text)
	if m.symbol != nil && m.symbol.Bounds != nil {
		return true
	}
	// A fragment need not declare its arrays.
	return l.frame.unit.Kind == parse.Fragment && m.procedure == nil && l.file.units[e.Text] == nil &&
		(m.symbol == nil || !m.symbol.Is["external"]) && (assigns(l.frame.unit.Body, e.Text) || !isIntrinsic(e.Text))
}

// assigns reports whether any of the statements assigns to a name.
func assigns(list []*parse.Stmt, name string) bool {
	for _, s := range list {
		if s.Kind == parse.Assign && s.Args[0].Text == name || assigns(s.Body, name) {
			return true
		}
		for _, arm := range s.Arms {
			if assigns(arm.Body, name) {
				return true
			}
		}
	}
	return false
}

func (l *lowering) scalar(e *parse.Expr) number {
	o := l.expression(e)
	if o.extents != nil {
		panic(l.Refusal(e.Pos, build.Type, "an array is not modelled here"))
	}
	return o.at(nil)
}

func (l *lowering) integer(e *parse.Expr) *ir.Expr {
	x := l.scalar(e)
	if !x.Re.Type.IsInteger() {
		panic(l.Refusal(e.Pos, build.Type, "this is not an integer"))
	}
	return x.Re
}

func (l *lowering) logical(e *parse.Expr) *ir.Expr {
	return l.convert(l.scalar(e), kind{part: ir.Bool}, e.Pos).Re
}

func (l *lowering) literal(e *parse.Expr) *ir.Expr {
	bytes := int64(4)
	if len(e.Args) > 0 {
		bytes = l.constantInteger(e.Args[0])
	} else if strings.Contains(e.Text, "d") {
		bytes = 8
	}
	if e.Kind == parse.Integer {
		t := l.sized("integer", bytes, e.Pos)
		if n, err := strconv.ParseInt(e.Text, 10, t.Bits()); err == nil {
			return ir.Number(t, n)
		}
	} else {
		t := l.sized("real", bytes, e.Pos)
		if x, err := strconv.ParseFloat(strings.Replace(e.Text, "d", "e", 1), t.Bits()); err == nil {
			return ir.Const(t, t.Round(x))
		}
	}
	panic(l.Refusal(e.Pos, build.Type, "this number is too large for its kind"))
}

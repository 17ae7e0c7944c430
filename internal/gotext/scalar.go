package gotext

import (
	"maps"
	"strconv"

	"github.com/scandetect/scandetect/lang/ir"
)

// maxInline is the length past which a subexpression gets a line of its own.
const maxInline = 72

// Scalar writes IR expressions as Go that has the bits of plain evaluation. A shared node is computed once, and
// whatever can fault is computed only under its conditions.
type Scalar struct {
	*Writer
	Scope   *Scope
	Indices Indices
	Fault   func() string // the scan.Fault that takes run-time errors
	Terse   bool          // a choice that cannot fault is an expression, which computes both sides

	// Read spells an affine read. Lookup spells one with computed subscripts, given each as an int64.
	Read   func(s *Scalar, read *ir.Expr) Operand
	Lookup func(s *Scalar, read *ir.Expr, subscripts []Operand) Operand

	known map[*ir.Expr]Operand
	uses  map[*ir.Expr]int
}

// Know says that an expression, such as a slot, already has a spelling.
func (s *Scalar) Know(e *ir.Expr, spelling Operand) {
	if s.known == nil {
		s.known = map[*ir.Expr]Operand{}
	}
	s.known[e] = spelling
}

// Inner returns a writer for a block within the present one.
func (s *Scalar) Inner() *Scalar {
	inner := *s
	inner.known = maps.Clone(s.known)
	return &inner
}

// Plan counts the uses of the nodes under the expressions that are about to be written.
func (s *Scalar) Plan(roots ...*ir.Expr) {
	s.uses = map[*ir.Expr]int{}
	var visit func(*ir.Expr)
	visit = func(e *ir.Expr) {
		s.uses[e]++
		if _, known := s.known[e]; !known && s.uses[e] == 1 {
			for _, arg := range e.Args {
				visit(arg)
			}
		}
	}
	for _, root := range roots {
		visit(root)
	}
}

// Values plans the expressions and returns their texts, for use in one statement.
func (s *Scalar) Values(exprs ...*ir.Expr) []string {
	s.Plan(exprs...)
	texts := make([]string, len(exprs))
	for k, e := range exprs {
		texts[k] = s.Value(e).Text
	}
	return texts
}

// Bind computes e into a new variable.
func (s *Scalar) Bind(e *ir.Expr, hint string) Operand {
	value, named := s.spell(e, hint)
	if !named {
		value = s.declare(hint, value)
	}
	if _, constant := e.Constant(); !constant {
		s.Know(e, value)
	}
	return value
}

// Value returns the text of e, after writing the statements that it needs.
func (s *Scalar) Value(e *ir.Expr) Operand {
	if known, ok := s.known[e]; ok {
		return known
	}
	value, named := s.spell(e, "t")
	if _, constant := e.Constant(); constant || e.Op == ir.OpIndex {
		return value
	}
	if !named && (s.uses[e] > 1 && !isName(value.Text) || len(value.Text) > maxInline) {
		value, named = s.declare("t", value), true
	}
	if named {
		s.Know(e, value)
	}
	return value
}

func isName(text string) bool { return Identifier(text) == text }

func (s *Scalar) declare(hint string, value Operand) Operand {
	name := s.Scope.Name(hint)
	s.Line(name, " := ", value.Typed().Text)
	return Atom(name)
}

// spell returns e's own operation on its arguments, and whether that made a variable for it.
func (s *Scalar) spell(e *ir.Expr, hint string) (value Operand, named bool) {
	if known, ok := s.known[e]; ok {
		return known, false
	}
	// Go would compute an operation on constants exactly, or refuse it, where the language rounds and wraps.
	if v, ok := e.Constant(); ok {
		return Literal(e.Type, v), false
	}
	switch {
	case e.Op == ir.OpIndex:
		return s.Indices.Wide(e.Affine), false
	case e.Op == ir.OpRead && !e.Faults():
		return s.Read(s, e), false
	case e.Op == ir.OpSelect && (!s.Terse || e.CanFault()):
		return s.choose(e.Args[0], e.Args[1], e.Args[2], hint), true
	case e.Op == ir.OpAnd && e.Args[1].CanFault():
		return s.choose(e.Args[0], e.Args[1], ir.Truth(false), hint), true
	case e.Op == ir.OpOr && e.Args[1].CanFault():
		return s.choose(e.Args[0], ir.Truth(true), e.Args[1], hint), true
	}
	args := make([]Operand, len(e.Args))
	for k, arg := range e.Args {
		args[k] = s.Value(arg)
	}
	switch {
	case e.Op == ir.OpRead:
		for k, arg := range e.Args {
			args[k] = subscript(arg.Type, args[k])
		}
		return s.Lookup(s, e, args), false
	case e.Op == ir.OpCheck:
		x, holds := args[0].Typed().Text, args[1].Text
		return Atom(Call("scan.Check", x, holds, "&"+s.Fault(), strconv.Quote(e.Site), strconv.Quote(e.Reason))), false
	case e.Faults():
		x, y := args[0].Typed().Text, args[1].Typed().Text
		return Atom(Call(checked[e.Op], x, y, "&"+s.Fault(), strconv.Quote(e.Site))), false
	case s.troublesVet(e):
		args[1] = s.declare("t", args[1])
	}
	return Apply(e, args...), false
}

var checked = map[ir.Op]string{
	ir.OpDiv: "scan.Divide", ir.OpRem: "scan.Remainder", ir.OpShl: "scan.ShiftLeft", ir.OpShr: "scan.ShiftRight",
}

func subscript(t ir.Type, x Operand) Operand {
	switch {
	case t == ir.Int || x.untyped != 0 && t != ir.Uint:
		return x
	case t == ir.Uint:
		return Atom(Call("int64", Call("min", x.Typed().Text, "math.MaxInt64")))
	}
	return Atom(Call("int64", x.Text))
}

// troublesVet reports whether go vet would question an operation that the source is entitled to, unless its right
// side is a variable.
func (s *Scalar) troublesVet(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpShl, ir.OpShr:
		count, constant := e.Args[1].Constant()
		return constant && uint64(count) >= uint64(e.Type.Bits())
	case ir.OpDiv:
		divisor, constant := e.Args[1].Constant()
		return constant && e.Type.IsReal() && divisor.Real() == 0
	}
	return false
}

func (s *Scalar) choose(test, yes, no *ir.Expr, hint string) Operand {
	condition := s.Value(test)
	// What both arms, or the code after them, may need is computed beforehand, unless it can fault.
	var share func(*ir.Expr)
	share = func(e *ir.Expr) {
		if _, known := s.known[e]; known || e.Op == ir.OpRead && !e.Faults() {
			return
		}
		if s.uses[e] > 1 && !e.CanFault() {
			s.Value(e)
			return
		}
		for _, arg := range e.Args {
			share(arg)
		}
	}
	share(yes)
	share(no)

	arm := func(name string, e *ir.Expr) { s.Line(name, " = ", s.Inner().Value(e).Text) }
	if _, known := s.known[no]; known || len(no.Args) == 0 || no.Op == ir.OpRead && !no.Faults() {
		result := s.declare(hint, s.Value(no))
		s.Block("if "+condition.Text, func() { arm(result.Text, yes) })
		return result
	}
	name := s.Scope.Name(hint)
	s.Line("var ", name, " ", yes.Type.GoName())
	s.Line("if ", condition.Text, " {")
	arm(name, yes)
	s.Line("} else {")
	arm(name, no)
	s.Line("}")
	return Atom(name)
}

package codegen

// How a site spells indices, and the cells of arrays.

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func (s site) indices() gotext.Indices {
	return gotext.Indices{
		Counters: s.counters, Param: func(name string) string { return s.self + "." + s.frame.params[name] },
		OnCounter: s.onCounter, OnWide: func() { s.frame.wide = true },
	}
}

// field returns the frame's for an array.
func (s site) field(a *memory.Array) string { return s.self + "." + s.frame.fields[a] }

func (s site) offset(at memory.Address) (sum gotext.Operand) {
	x := s.indices()
	add := func(e poly.Expr, fold int64) {
		if e.Equal(poly.Expr{}) {
			return
		}
		term := x.Affine(e)
		if fold != 0 {
			term = gotext.Infix(term, token.AND, gotext.Atom(gotext.Int(fold-1)))
		}
		if sum.Text != "" {
			term = gotext.Infix(sum, token.ADD, term)
		}
		sum = term
	}
	for _, digit := range at.Row {
		if add(digit.Index, digit.Fold); sum.Text != "" && !digit.Scale.Equal(poly.Const(1)) {
			sum = gotext.Infix(sum, token.MUL, x.Affine(digit.Scale))
		}
	}
	if add(at.Column, 0); sum.Text == "" {
		return gotext.Atom("0")
	}
	return sum
}

// cell returns an element, as something that can be assigned to.
func (s site) cell(at memory.Address) string {
	if at.Array.IsScalar() {
		return s.field(at.Array)
	}
	return s.field(at.Array) + "[" + s.offset(at).Text + "]"
}

func (s site) destination(statement *schedule.Statement) memory.Address {
	return s.plan.Memory.Array(statement.Variable.Name).At(statement.Point)
}

// slice returns the one that an address of stride 1 or -1 walks as the innermost counter goes from lo up to hi.
func (s site) slice(at memory.Address) string {
	from, to := "lo", "hi"
	if stride, _ := at.Stride(len(s.counters) - 1); stride < 0 {
		from, to = "(hi - 1)", "(lo - 1)"
	}
	return s.field(at.Array) + "[" + s.at(from).offset(at).Text + " : " + s.at(to).offset(at).Text + "]"
}

// scalar returns a writer of expressions whose reads go to the frame's arrays.
func (s site) scalar() *gotext.Scalar {
	return &gotext.Scalar{
		Writer: s.w, Scope: s.scope, Indices: s.indices(), Fault: func() string { return s.frame.fault(s.self) }, Lookup: s.lookup,
		Read: func(_ *gotext.Scalar, read *ir.Expr) gotext.Operand {
			return gotext.Atom(s.cell(s.plan.Memory.Read(read)))
		},
	}
}

// lookup reads at computed subscripts, after testing them against the variable's domain.
func (s site) lookup(w *gotext.Scalar, read *ir.Expr, subscripts []gotext.Operand) gotext.Operand {
	a := s.plan.Memory.Array(read.Name)
	point, dims := depend.Reach(read, len(s.counters))
	var names, values []string
	for k, subscript := range read.Args {
		if subscript.Op != ir.OpIndex {
			names = append(names, w.Scope.Name("at"))
			values = append(values, gotext.Call("scan.Subscript", subscripts[k].Text))
		}
	}
	s.counters = slices.Concat(s.counters, names)
	result := w.Scope.Name(read.Name)
	w.Line("var ", result, " ", read.Type.GoName())
	inside := s.indices().Condition(a.Domain.Preimage(dims, point))
	w.Line("if ", gotext.List(names...), " := ", gotext.List(values...), "; ", inside, " {")
	w.Line(result, " = ", s.cell(a.At(point)))
	w.Line("} else {")
	w.Line(fmt.Sprintf("%s.Raise(%s, %s)", w.Fault(), strconv.Quote(read.Site),
		strconv.Quote("a subscript is outside the domain of "+a.Source)))
	w.Line("}")
	return gotext.Atom(result)
}

// cells returns an array's length. If that is a product, it is negative when too large.
func (s site) cells(a *memory.Array) (length string, product bool) {
	x := s.indices()
	var extents []string
	for _, k := range a.Order {
		switch extent := a.Extent[k]; {
		case a.Fold[k] == 1:
		case len(extents) == 0 && a.Fold[k] >= schedule.Window && a.Domain.With(poly.Lt(poly.Dim(k), poly.Const(0))).IsEmpty():
			// A few long rows need not fill a window.
			extents = append(extents, gotext.Call("min", x.Affine(extent).Text, s.span(a.Box[k]).hi))
		default:
			extents = append(extents, x.Affine(extent).Text)
		}
	}
	if len(extents) == 1 {
		return gotext.Call("max", extents[0], "0"), false
	}
	return gotext.Call("scan.Cells", extents...), true
}

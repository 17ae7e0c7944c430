package codegen

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// frame is the struct that holds one call's parameters and arrays. Every loop is one of its methods.
type frame struct {
	name    string
	members *gotext.Scope
	params  map[string]string // the field for each parameter, and for each derived bound
	derived []derivedBound
	shifts  []shift
	arrays  map[string]*array
	order   []*array
	carries []*carry
	wrapped bool // the type that inEachBuild needs has been declared
	lends   bool // some job hands the frame to other threads
}

// derivedBound is an end of a box that is a minimum or maximum, and so is worked out once.
type derivedBound struct {
	field  string
	bounds poly.Interval
	upper  bool
}

// array is a variable in memory.
type array struct {
	*ir.Variable
	*schedule.Storage
	field         string
	lower, extent []poly.Expr // for each index
}

func newFrame(s *schedule.Schedule, name string, members *gotext.Scope) *frame {
	f := &frame{name: name, members: members, params: map[string]string{}, arrays: map[string]*array{}}
	f.members.Name("inPlace")
	f.members.Name("run")
	f.members.Name("lend")
	f.members.Name("lent")
	f.members.Name("inBuild")
	for _, param := range s.System.Params {
		f.params[param] = f.members.Name(param)
	}
	for _, v := range s.System.Variables {
		storage := s.Storage[v.Name]
		if storage == nil {
			continue
		}
		a := &array{Variable: v, Storage: storage, field: f.members.Name(v.Name)}
		for k, bounds := range storage.Box {
			var lower poly.Expr
			extent := poly.Const(storage.Fold[k])
			if storage.Fold[k] == 0 {
				lower = f.end(a, bounds, false)
				extent = f.end(a, bounds, true).Sub(lower)
			}
			a.lower, a.extent = append(a.lower, lower), append(a.extent, extent)
		}
		f.arrays[v.Name], f.order = a, append(f.order, a)
	}
	return f
}

// end returns the first index of an interval, or the one past its last.
func (f *frame) end(a *array, bounds poly.Interval, upper bool) poly.Expr {
	rows, past, suffix := bounds.Lower, int64(0), "Lo"
	if upper {
		rows, past, suffix = bounds.Upper, 1, "Hi"
	}
	if len(rows) == 1 && len(rows[0]) == 1 {
		return rows[0][0].Plus(past)
	}
	field := f.members.Name(a.field + suffix)
	f.derived = append(f.derived, derivedBound{field, bounds, upper})
	// No name in a source holds a space.
	param := " " + field
	f.params[param] = field
	return poly.Param(param)
}

func (f *frame) indices(counters []string) gotext.Indices {
	return gotext.Indices{Counters: counters, Param: func(name string) string { return "f." + f.params[name] }}
}

func (a *array) goType() string {
	if a.IsScalar() {
		return a.Type.GoName()
	}
	return "[]" + a.Type.GoName()
}

// cells returns the array's length, or a negative number if it is too large.
func (a *array) cells(x gotext.Indices) string {
	var extents []string
	for _, k := range a.Order {
		switch extent := a.extent[k]; {
		case a.Fold[k] == 1:
		case len(extents) == 0 && a.Fold[k] >= schedule.Window && a.startsAtZero(k):
			// A few long rows need not fill a window.
			_, past := x.Span(a.Box[k])
			extents = append(extents, gotext.Call("min", x.Affine(extent).Text, past))
		default:
			extents = append(extents, x.Affine(extent).Text)
		}
	}
	if len(extents) == 1 {
		return gotext.Call("max", extents[0], "0")
	}
	return gotext.Call("scan.Cells", extents...)
}

// startsAtZero reports whether an index is never negative.
func (a *array) startsAtZero(k int) bool {
	return a.Domain.With(poly.Lt(poly.Dim(k), poly.Const(0))).IsEmpty()
}

// address is the place of a point in an array: the start of a row, and a column that stays affine.
type address struct {
	array  *array
	row    gotext.Operand
	column poly.Expr
	inRow  []poly.Expr // the indices that choose the row
}

func (f *frame) address(x gotext.Indices, name string, point []poly.Expr) address {
	at := address{array: f.arrays[name]}
	a, whole := at.array, false
	for _, k := range a.Order {
		index := point[k]
		if a.Fold[k] == 1 {
			continue
		}
		if whole {
			at.row, at.inRow = at.offset(x), append(at.inRow, at.column)
		}
		if at.row.Text != "" && at.row.Text != "0" {
			at.row = gotext.Infix(at.row, token.MUL, x.Affine(a.extent[k]))
		} else {
			at.row = gotext.Operand{}
		}
		if at.column, whole = index.Sub(a.lower[k]), a.Fold[k] == 0; !whole {
			cell := gotext.Infix(x.Affine(index), token.AND, gotext.Atom(gotext.Int(a.Fold[k]-1)))
			at.row, at.column, at.inRow = plus(at.row, cell), poly.Expr{}, append(at.inRow, index)
		}
	}
	return at
}

func plus(x, y gotext.Operand) gotext.Operand {
	switch {
	case x.Text == "":
		return y
	case y.Text == "0":
		return x
	}
	return gotext.Infix(x, token.ADD, y)
}

func (at address) offset(x gotext.Indices) gotext.Operand { return plus(at.row, x.Affine(at.column)) }

// apartFrom returns how many cells after another an address is, if that is a constant.
func (at address) apartFrom(other address) (int, bool) {
	apart, constant := at.column.Sub(other.column).AsConst()
	return int(apart), constant && at.array == other.array && at.row.Text == other.row.Text
}

// cell returns the element, as something that can be assigned to.
func (at address) cell(x gotext.Indices) string {
	if at.array.IsScalar() {
		return "f." + at.array.field
	}
	return "f." + at.array.field + "[" + at.offset(x).Text + "]"
}

// stride returns how far the address moves for each step of a counter, if that is 0, 1 or -1.
func (at address) stride(depth int) (int, bool) {
	c := at.column.Coeff(depth)
	regular := at.column.Linear(depth) && -1 <= c && c <= 1 &&
		!slices.ContainsFunc(at.inRow, func(e poly.Expr) bool { return e.Uses(depth) })
	return int(c), regular
}

// scalar returns a writer of expressions whose reads go to the frame's arrays.
func (f *frame) scalar(w *gotext.Writer, scope *gotext.Scope, counters []string) *gotext.Scalar {
	return &gotext.Scalar{
		Writer: w, Scope: scope, Indices: f.indices(counters), Fault: "f.fault", Lookup: f.lookup,
		Read: func(s *gotext.Scalar, read *ir.Expr) gotext.Operand {
			point, _ := read.Point()
			return gotext.Atom(f.address(s.Indices, read.Name, point).cell(s.Indices))
		},
	}
}

// lookup reads at computed subscripts, after testing them against the variable's domain.
func (f *frame) lookup(s *gotext.Scalar, read *ir.Expr, subscripts []gotext.Operand) gotext.Operand {
	a := f.arrays[read.Name]
	point, dims := depend.Reach(read, len(s.Indices.Counters))
	x := f.indices(slices.Clone(s.Indices.Counters))
	var names, values []string
	for k, subscript := range read.Args {
		if subscript.Op != ir.OpIndex {
			names = append(names, s.Scope.Name("at"))
			values = append(values, gotext.Call("scan.Subscript", subscripts[k].Text))
		}
	}
	x.Counters = append(x.Counters, names...)
	result := s.Scope.Name(read.Name)
	s.Line("var ", result, " ", read.Type.GoName())
	fail := fmt.Sprintf("%s.Raise(%s, %s)", s.Fault, strconv.Quote(read.Site),
		strconv.Quote("a subscript is outside the domain of "+a.Source))
	inside := x.Condition(a.Domain.Preimage(dims, point))
	s.Line("if ", gotext.List(names...), " := ", gotext.List(values...), "; ", inside, " {")
	s.Line(result, " = ", f.address(x, read.Name, point).cell(x))
	s.Line("} else {")
	s.Line(fail)
	s.Line("}")
	return gotext.Atom(result)
}

func (f *frame) declare(w *gotext.Writer, sys *ir.System, function string) {
	w.Line()
	w.Comment(fmt.Sprintf("%s holds the arguments and temporaries of one call of %s.", f.name, function))
	w.Block("type "+f.name+" struct", func() {
		for _, param := range sys.Params {
			w.Line(f.params[param], " int")
		}
		for _, bound := range f.derived {
			w.Line(bound.field, " int")
		}
		for _, shift := range f.shifts {
			w.Line(f.params[shift.param], " int")
		}
		for _, a := range f.order {
			w.Line(a.field, " ", a.goType())
		}
		w.Line()
		w.Line("inPlace bool // an output is in the place of an input")
		if f.lends {
			w.Line("lent bool // the arrays may go to other threads")
		}
		w.Line("fault scan.Fault")
	})
	if f.lends {
		f.writeLend(w)
	}
}

func (f *frame) writeLend(w *gotext.Writer) {
	w.Func("lend makes the caller's arrays fit for other threads.", f.method("lend(loan *scan.Loan)"), func() {
		w.If("f.lent", func() { w.Line("return") })
		w.Line("f.lent = true")
		for _, a := range f.order {
			if a.Role != ir.Local && !a.IsScalar() {
				w.Line("f.", a.field, " = ", gotext.Call("scan.Lend", "loan", "f."+a.field, strconv.FormatBool(a.Role == ir.Output)))
			}
		}
	})
}

// method returns the start of a method's signature.
func (f *frame) method(name string) string { return "(f *" + f.name + ") " + name }

package golang

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// operand is what an expression denotes. A cell and a *slice are storage, and load gives their values: a number and a
// view. A fixed and a *record are both storage and value. The rest are values that a variable keeps for life.
type operand interface{ isOperand() }

// number is a bool, an integer, a real, or the two parts of a complex number.
type number []*ir.Expr

// cell holds a number: a variable, or an element of an array.
type cell struct {
	parts      []*loops.Variable
	subscripts []*ir.Expr
	array      *array // of an element
}

// fixed is a Go array, which is copied where a slice would be shared.
type fixed struct{ view }

// record is a struct. The fields of an argument are declared when they are first used.
type record struct {
	of      *types.Struct
	fields  []operand
	declare func(field *types.Var) operand
}

// pointer is never nil: for one that the caller gives, dereferencing notes that assumption.
type pointer struct{ target func() operand }

// closure is a function whose body is known.
type closure struct {
	function *types.Func // nil for a literal
	typeArgs []types.Type
	literal  *ast.FuncLit
	scope    *frame // around a literal
}

// noError is the value of each error, since a path that makes any other is left out of the model.
type noError struct{}

// opaque is a value of a type that is not modelled. It can be passed on, but not used.
type opaque struct{ of types.Type }

// tuple is the results of a call, unless there is exactly one, or the slices that a variadic parameter gathers.
type tuple []operand

func (number) isOperand()  {}
func (cell) isOperand()    {}
func (view) isOperand()    {}
func (*slice) isOperand()  {}
func (fixed) isOperand()   {}
func (*record) isOperand() {}
func (pointer) isOperand() {}
func (closure) isOperand() {}
func (noError) isOperand() {}
func (opaque) isOperand()  {}
func (tuple) isOperand()   {}

func (n number) isConstant() bool {
	return !slices.ContainsFunc(n, func(part *ir.Expr) bool { return part.Op != ir.OpConst })
}

func (r *record) field(k int) operand {
	if r.fields[k] == nil {
		r.fields[k] = r.declare(r.of.Field(k))
	}
	return r.fields[k]
}

func pointerTo(target operand) pointer { return pointer{func() operand { return target }} }

func load(o operand) operand {
	switch o := o.(type) {
	case cell:
		value := make(number, len(o.parts))
		for k, part := range o.parts {
			value[k] = part.Read(o.subscripts...)
		}
		return value
	case *slice:
		return o.view
	}
	return o
}

// declareParts declares the variables that hold a layout. The lengths of an argument's Go arrays are their bounds;
// those of a local one are given each time that it is made.
func (l *lowering) declareParts(name string, kind loops.Kind, shape layout) []*loops.Variable {
	v := loops.Variable{Kind: kind, Type: shape.part, Pos: l.pos()}
	for _, extent := range shape.extents {
		bound := loops.Bound{Sized: true}
		if extent != anyLength && v.IsArgument() {
			bound = loops.Bound{Lower: integer(0), Upper: integer(extent - 1)}
		}
		v.Bounds = append(v.Bounds, bound)
	}
	parts := []*loops.Variable{nil}
	if shape.complex {
		parts = append(parts, nil)
	}
	for k := range parts {
		v.Name = partName(name, k, len(parts))
		parts[k] = l.function.Declare(v)
	}
	return parts
}

func partName(name string, part, parts int) string {
	if parts == 1 || name == "" {
		return name
	}
	return name + "." + strconv.Itoa(part+1)
}

// zero returns new storage that holds the zero value of a type.
func (l *lowering) zero(name string, t types.Type) operand {
	shape, stored := l.layoutOf(t)
	structure, isStruct := l.underlying(t).(*types.Struct)
	switch {
	case isError(t):
		return noError{}
	case isStruct:
		r := &record{of: structure}
		for field := range structure.Fields() {
			r.fields = append(r.fields, l.asField(l.zero(field.Name(), field.Type())))
		}
		return r
	case !stored:
		return opaque{of: t}
	case len(shape.extents) == 0:
		c := cell{parts: l.declareParts(name, loops.Local, shape)}
		if len(l.nest) > 0 {
			l.store(c, zeroNumber(shape))
		}
		return c
	case shape.extents[0] == anyLength:
		return l.newSlice(name, view{})
	}
	return fixed{l.newArray(name, shape, integer(shape.extents[0]))}
}

func zeroNumber(shape layout) number {
	if shape.complex {
		return number{ir.Const(shape.part, 0), ir.Const(shape.part, 0)}
	}
	return number{ir.Const(shape.part, 0)}
}

// define returns new storage that holds a value.
func (l *lowering) define(name string, value operand) operand {
	switch value := value.(type) {
	case number:
		c := cell{parts: l.declareParts(name, loops.Local, layout{part: value[0].Type, complex: len(value) == 2})}
		for k, part := range c.parts {
			l.assign(part, value[k])
		}
		return c
	case view:
		return l.newSlice(name, l.keepView(value))
	case fixed:
		return fixed{l.clone(name, value.view)}
	case *record:
		r := &record{of: value.of}
		for k := range value.fields {
			field := value.of.Field(k)
			r.fields = append(r.fields, l.asField(l.define(field.Name(), load(value.field(k)))))
		}
		return r
	}
	return value
}

// asField notes that a slice is in a struct, which a pointer can keep alive beyond its scope.
func (l *lowering) asField(o operand) operand {
	if s, ok := o.(*slice); ok {
		s.inStruct = true
		s.pin()
	}
	return o
}

// hold returns a value as it is now, whatever is written later.
func (l *lowering) hold(value operand) operand {
	if n, ok := value.(number); ok {
		return number(l.keepAll(n))
	}
	return load(l.define("", value))
}

// discard evaluates a value only because that can panic.
func (l *lowering) discard(value operand) {
	if n, ok := value.(number); ok {
		l.keepAll(n)
	} else if v, ok := viewOf(value); ok {
		l.settle(v)
	}
}

// anchor returns the same storage, whatever is later written to the variables in its subscripts.
func (l *lowering) anchor(o operand) operand {
	switch o := o.(type) {
	case cell:
		o.subscripts = l.keepAll(o.subscripts)
		return o
	case fixed:
		return fixed{l.keepView(o.view)}
	case view:
		o.row = l.keepAll(o.row)
		return o
	}
	return o
}

func (l *lowering) store(target, value operand) {
	if unknown, ok := value.(opaque); ok {
		target = unknown
	}
	switch target := target.(type) {
	case cell:
		parts := value.(number)
		if len(parts) > 1 {
			parts = l.keepAll(parts)
		}
		for k, part := range target.parts {
			l.assign(part, parts[k], target.subscripts...)
		}
	case *slice:
		l.storeSlice(target, l.asView(value))
	case view:
		l.storeRow(target, l.asView(value))
	case fixed:
		l.copyElements(l.keepView(target.view), l.keepView(value.(fixed).view), target.len())
	case *record:
		for k := range target.fields {
			l.store(target.field(k), load(value.(*record).field(k)))
		}
	case noError:
	case opaque:
		l.refuse(nil, codeType, "this assigns a %s, which is not modelled", l.pkg.spell(target.of))
	default:
		l.refuse(nil, codeStatement, "a pointer or a function may be set only where its variable is declared")
	}
}

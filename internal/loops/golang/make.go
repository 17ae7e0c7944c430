package golang

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxLiteral bounds the elements of a literal, each of which becomes an equation.
const maxLiteral = 64

// rows follows a [][]T whose rows are made one after another, in one loop and with one length. The whole is
// allocated before that loop.
type rows struct {
	count     *ir.Expr
	made      *loops.Variable // how many there are so far
	depth     int             // the loops around the outer make
	allocated bool
}

// Growth is what decides the capacity of a new slice, besides its length and the capacity that it was made with.
type Growth struct {
	Cloned  bool // it began as a copy, whose capacity Go rounds up
	Several bool // several elements were appended at once; how that outgrows a capacity depends on the compiler

	unknown bool // it has stood for a slice that grew otherwise, or is a matrix with spare capacity
}

// newArray makes an array of zeros.
func (l *lowering) newArray(name string, shape layout, length *ir.Expr) view {
	a := &array{layout: shape, parts: l.declareParts(name, loops.Local, shape), region: l.region, size: length}
	switch {
	case slices.Equal(shape.extents, []int64{anyLength, anyLength}):
		a.rows = &rows{count: l.keep(length), made: l.temporary(ir.Int), depth: len(l.nest)}
		l.require(binary(ir.OpLe, integer(0), a.rows.count), panics)
		l.assign(a.rows.made, integer(0))
	case slices.Contains(shape.extents[1:], anyLength):
		l.refuse(nil, codeSlice, "of nested slices, only a [][]T can be made")
	default:
		lengths := []*ir.Expr{length}
		for _, extent := range shape.extents[1:] {
			lengths = append(lengths, integer(extent))
		}
		l.allocate(a, lengths...)
	}
	if l.exactly && slices.Equal(shape.extents, []int64{anyLength}) {
		a.capacity = l.temporary(ir.Int)
		l.assign(a.capacity, length)
	}
	return view{array: a}
}

func (l *lowering) allocate(a *array, lengths ...*ir.Expr) {
	for _, part := range a.parts {
		l.emit(&loops.Allocate{Pos: l.pos(), Target: part, Lengths: lengths}, lengths...)
	}
}

// madeSize returns the length and the capacity that a call of make asks for.
func (l *lowering) madeSize(call *ast.CallExpr) (length, capacity *ir.Expr) {
	length = l.int(call.Args[1])
	l.require(binary(ir.OpLe, integer(0), length), panics)
	if len(call.Args) == 2 {
		return length, length
	}
	capacity = l.int(call.Args[2])
	l.require(binary(ir.OpLe, length, capacity), panics)
	return length, capacity
}

func (l *lowering) make(call *ast.CallExpr) view {
	shape := l.layoutFor(call)
	length, capacity := l.madeSize(call)
	made := l.newArray("", shape, length)
	if made.array.capacity != nil {
		l.assign(made.array.capacity, capacity)
	} else if length != capacity {
		made.array.growth.unknown = true
	}
	return made
}

// storeRow lowers `grid[i] = row`.
func (l *lowering) storeRow(target, row view) {
	if !l.canMove(row) || row.array.size == nil {
		l.refuse(nil, codeSlice, "a row of a [][]T can only be set to a slice that make has just made")
	}
	l.makeRow(target, row.array.size)
	if row.array.growth != (Growth{}) {
		target.array.growth.unknown = true
	} else if row.array.capacity != nil {
		l.require(binary(ir.OpEq, row.len(), row.array.capacity.Read()), "makes a row with spare capacity")
	}
	l.require(binary(ir.OpEq, row.len(), target.len()), "makes rows of different lengths")
	l.move(l.keepView(target), row)
}

// makeRow lowers `grid[i] = make([]T, length)`.
func (l *lowering) makeRow(target view, length *ir.Expr) {
	grid := target.array
	if grid == nil || grid.rows == nil || grid.rows.allocated || len(l.nest) <= grid.rows.depth {
		l.refuse(nil, codeSlice, "rows can be set only in a [][]T that the function makes, and by one loop")
	}
	grid.rows.allocated = true
	l.hoist(l.nest[grid.rows.depth], length, func() { l.allocate(grid, grid.rows.count, length) })
	made := grid.rows.made
	l.require(allOf(binary(ir.OpEq, convert(ir.Int, target.row[0]), made.Read()),
		binary(ir.OpLt, made.Read(), grid.rows.count), binary(ir.OpEq, length, target.len())),
		"makes its rows out of order, or with different lengths")
	l.assign(made, plus(made.Read(), integer(1)))
}

// appendTo lowers a call of append whose result goes to a variable, or elsewhere if that is nil. Whether append copies
// depends on the capacity, so nothing else may see the array.
func (l *lowering) appendTo(call *ast.CallExpr, target *slice) view {
	shape := l.layoutFor(call)
	v := l.asView(l.valueAs(call.Args[0], l.typeOf(call)))
	var added []operand
	for _, arg := range call.Args[1:] {
		value := l.value(arg)
		if len(call.Args) > 2 || call.Ellipsis.IsValid() {
			value = l.hold(value)
		}
		added = append(added, value)
	}
	switch {
	case len(shape.extents) > 1:
		l.refuse(call, codeSlice, "only numbers can be appended")
	case v.array == nil && call.Ellipsis.IsValid():
		return l.clone("", l.asView(added[0]))
	case v.array == nil:
		v = l.newArray("", shape, integer(0))
	case v.array.place != "":
		l.refuse(call, codeSlice, "appending to %s may write into the capacity of the caller's slice", v.array.place)
	case !l.owns(target, v):
		l.refuse(call, codeSlice, "another slice may share the elements of %s, or not, as its capacity decides",
			excerpt(call.Args[0]))
	}
	l.use(v)
	v.array.growth.Several = v.array.growth.Several || len(added) > 1 || call.Ellipsis.IsValid()
	for _, value := range added {
		if more, spread := value.(view); !spread {
			l.push(v.array, value.(number))
		} else if more.array != nil {
			l.count(more.len(), func(k *ir.Expr) { l.push(v.array, load(more.at(k)).(number)) })
		}
	}
	return v
}

func (l *lowering) push(a *array, element number) {
	a.size = nil
	if len(element) > 1 {
		element = l.keepAll(element)
	}
	for k, part := range a.parts {
		l.emit(&loops.Append{Pos: l.pos(), Target: part, Value: element[k]}, element[k])
		l.written = append(l.written, part)
	}
}

func (l *lowering) literal(e *ast.CompositeLit) operand {
	t := l.typeOf(e)
	if structure, ok := l.underlying(t).(*types.Struct); ok {
		return l.structLiteral(e, structure)
	}
	shape := l.layoutFor(e)
	if slices.Contains(shape.extents[1:], anyLength) {
		l.refuse(e, codeSlice, "a literal of nested slices is not modelled")
	}
	l.checkLiteral(e, len(e.Elts))
	positions, values := make([]int64, len(e.Elts)), slices.Clone(e.Elts)
	next, length := int64(0), max(shape.extents[0], 0)
	for k, element := range e.Elts {
		if keyed, ok := element.(*ast.KeyValueExpr); ok {
			next, values[k] = l.int(keyed.Key).Value.Int(), keyed.Value
		}
		positions[k], next, length = next, next+1, max(length, next+1)
	}
	made := l.newArray("", shape, integer(length))
	for k, value := range values {
		l.store(made.at(integer(positions[k])), l.value(value))
	}
	if shape.extents[0] != anyLength {
		return fixed{made}
	}
	return made
}

func (l *lowering) checkLiteral(e ast.Expr, elements int) {
	if elements > maxLiteral {
		l.refuse(e, codeSize, "this literal has more than %d elements; a variable of the package may hold any number",
			maxLiteral)
	}
}

// stringLiteral makes each constant string once, at the start of the function.
func (l *lowering) stringLiteral(e ast.Expr, text string) view {
	if _, known := l.texts[text]; !known {
		l.checkLiteral(e, len(text))
		code, _ := l.apart(func() {
			made := l.newArray("text", layout{part: ir.Uint8, extents: []int64{anyLength}}, integer(int64(len(text))))
			for k := range len(text) {
				l.store(made.at(integer(int64(k))), number{ir.Number(ir.Uint8, int64(text[k]))})
			}
			made.pin()
			l.texts[text] = made
		})
		l.opening = append(l.opening, code...)
	}
	return l.texts[text]
}

func (l *lowering) structLiteral(e *ast.CompositeLit, structure *types.Struct) *record {
	r := &record{of: structure, fields: make([]operand, structure.NumFields())}
	for k, element := range e.Elts {
		if keyed, ok := element.(*ast.KeyValueExpr); ok {
			named := func(field *types.Var) bool { return field.Name() == keyed.Key.(*ast.Ident).Name }
			k, element = slices.IndexFunc(slices.Collect(structure.Fields()), named), keyed.Value
		}
		field := structure.Field(k)
		r.fields[k] = l.asField(l.define(field.Name(), l.valueAs(element, field.Type())))
	}
	for k, given := range r.fields {
		if given == nil {
			r.fields[k] = l.asField(l.zero(structure.Field(k).Name(), structure.Field(k).Type()))
		}
	}
	return r
}

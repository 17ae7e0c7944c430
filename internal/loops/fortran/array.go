package fortran

import (
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// operand is the value of an expression: a scalar, or an array given element by element.
type operand struct {
	extents []*ir.Expr
	at      func(offsets []*ir.Expr) number // emits nothing; offsets count from 0, and a scalar ignores them
}

func scalarOperand(x number) operand { return operand{at: func([]*ir.Expr) number { return x }} }

// sample returns an element that serves to learn the type.
func (o operand) sample() number {
	return o.at(slices.Repeat([]*ir.Expr{build.Int(0)}, len(o.extents)))
}

// elementwise applies f to operands of one shape, and to scalars.
func (l *lowering) elementwise(pos ir.Pos, f func(...number) number, operands ...operand) operand {
	result := operand{at: func(offsets []*ir.Expr) number {
		defer l.Descend()()
		elements := make([]number, len(operands))
		for k, o := range operands {
			elements[k] = o.at(offsets)
		}
		return f(elements...)
	}}
	for _, o := range operands {
		if result.extents == nil {
			result.extents = o.extents
		} else if o.extents != nil && len(o.extents) != len(result.extents) {
			panic(l.Refusal(pos, build.Type, "these arrays differ in rank"))
		}
	}
	if result.extents == nil {
		return scalarOperand(result.at(nil))
	}
	return result
}

func (l *lowering) valueOf(e *entity, pos ir.Pos) operand {
	if len(e.axes) == 0 {
		return scalarOperand(e.read(nil))
	}
	return operand{l.extents(e, pos), func(offsets []*ir.Expr) number { return e.read(e.subscripts(offsets)) }}
}

func (l *lowering) extents(e *entity, pos ir.Pos) (extents []*ir.Expr) {
	for k := range e.axes {
		extents = append(extents, l.known(e, k, pos, true).extent())
	}
	return extents
}

func (e *entity) subscripts(offsets []*ir.Expr) (subscripts []*ir.Expr) {
	for k, a := range e.axes {
		subscripts = append(subscripts, build.Add(offsets[k], a.lower))
	}
	return subscripts
}

// designated returns the variable, element or section that an expression names. With hold, it stays the same one
// whatever is assigned later.
func (l *lowering) designated(e *parse.Expr, hold bool) *entity {
	if e.Kind == parse.Selected {
		panic(l.Refusal(e.Pos, build.Type, "components and substrings are not modelled"))
	}
	whole := l.entity(e.Text, e.Pos, len(e.Args))
	if whole.isAllocatable && !whole.parts[0].IsArgument() && len(whole.axes) > 0 {
		l.known(whole, 0, e.Pos, true)
	}
	if e.Kind == parse.Name {
		return whole
	}
	if len(e.Args) != len(whole.axes) || len(e.Args) == 0 {
		panic(l.Refusal(e.Pos, build.Type, whole.name+" is not an array of this rank"))
	}
	keep := func(x *ir.Expr) *ir.Expr {
		if hold {
			return l.Hold(x)
		}
		return x
	}
	part := &entity{name: whole.name, parts: whole.parts, isStrided: true}
	starts, steps := make([]*ir.Expr, len(e.Args)), make([]*ir.Expr, len(e.Args))
	for k, subscript := range e.Args {
		if subscript.Kind != parse.Range {
			starts[k] = keep(l.integer(subscript))
			continue
		}
		ends := l.triplet(whole, k, subscript)
		starts[k], steps[k] = keep(ends[0]), keep(ends[2])
		part.axes = append(part.axes, axis{build.Int(1), keep(tripCount(ends[0], ends[1], ends[2]))})
	}
	part.locate = func(subscripts []*ir.Expr) []*ir.Expr {
		at := slices.Clone(starts)
		for k, step := range steps {
			if step != nil {
				at[k], subscripts = build.Add(build.Mul(lessOne(subscripts[0]), step), starts[k]), subscripts[1:]
			}
		}
		return whole.locate(at)
	}
	return part
}

// lessOne undoes the step from an offset to a subscript, so that like elements are spelled alike.
func lessOne(x *ir.Expr) *ir.Expr {
	if x.Op == ir.OpAdd && x.Args[1] == build.Int(1) {
		return x.Args[0]
	}
	return build.Sub(x, build.Int(1))
}

func (l *lowering) triplet(array *entity, k int, written *parse.Expr) (ends [3]*ir.Expr) {
	for part, e := range written.Args {
		switch {
		case e != nil:
			ends[part] = l.integer(e)
		case part == 0:
			ends[part] = l.known(array, k, written.Pos, false).lower
		case part == 1:
			ends[part] = l.known(array, k, written.Pos, true).upper
		default:
			ends[part] = build.Int(1)
		}
	}
	return ends
}

// sweep emits the loops over a shape, in the order of Fortran's memory.
func (l *lowering) sweep(extents []*ir.Expr, body func(offsets []*ir.Expr)) {
	if len(extents) == 0 {
		body(nil)
		return
	}
	last := len(extents) - 1
	l.Count(extents[last], func(outer *ir.Expr) {
		l.sweep(extents[:last], func(inner []*ir.Expr) { body(append(inner, outer)) })
	})
}

func (l *lowering) temporary(of kind, extents []*ir.Expr) *entity {
	e := l.newEntity(loops.Variable{Pos: l.Pos, Bounds: make([]loops.Bound, len(extents))}, of)
	for k, extent := range extents {
		e.axes[k] = axis{build.Int(1), extent}
	}
	return e
}

// copied evaluates an operand into a temporary, so that later assignments cannot change it.
func (l *lowering) copied(o operand) *entity {
	extents := ir.Map(o.extents, l.Hold)
	e := l.temporary(o.sample().kind(), extents)
	l.sweep(extents, func(offsets []*ir.Expr) { l.write(e, e.subscripts(offsets), o.at(offsets), "") })
	return e
}

func (l *lowering) assignment(s *parse.Stmt, mask *operand) {
	if value := s.Args[1]; value.Kind == parse.List && mask == nil {
		l.initialise(l.designated(s.Args[0], true), value)
		return
	}
	value := l.expression(s.Args[1])
	isSection := slices.ContainsFunc(s.Args[0].Args, func(e *parse.Expr) bool { return e.Kind == parse.Range })
	target := l.designated(s.Args[0], isSection)
	l.Pos = s.Pos
	l.assignTo(target, value, mask, s.Name)
}

// assignTo assigns as if the whole value were found first. It is copied only if it reads other elements of its target.
func (l *lowering) assignTo(target *entity, value operand, mask *operand, label string) {
	rank := len(target.axes)
	if value.extents != nil && len(value.extents) != rank || mask != nil && len(mask.extents) != rank {
		panic(l.Refusal(l.Pos, build.Type, "the two sides of this assignment differ in rank"))
	}
	if rank == 0 {
		l.write(target, nil, value.at(nil), label)
		return
	}
	extents := l.extents(target, l.Pos)
	for k, extent := range value.extents {
		if target.isAllocatable {
			l.Require(ir.Binary(ir.OpEq, extent, extents[k]), "reallocates "+target.name)
		}
	}
	if crosses(target, value) {
		if mask != nil { // only the chosen elements may be evaluated
			chosen := func(x ...number) number { return x[1].choose(x[0].Re, x[1].zero()) }
			value = l.elementwise(l.Pos, chosen, *mask, value)
		}
		value = l.valueOf(l.copied(value), l.Pos)
	}
	l.sweep(extents, func(offsets []*ir.Expr) {
		write := func() { l.write(target, target.subscripts(offsets), value.at(offsets), label) }
		if mask == nil {
			write()
		} else {
			l.If(mask.at(offsets).Re, write, nil)
		}
	})
}

// crosses reports whether the value for one element of a target may read another.
func crosses(target *entity, value operand) bool {
	offsets := make([]*ir.Expr, len(target.axes))
	for k := range offsets {
		offsets[k] = ir.Hole(ir.Later, k, ir.Int)
	}
	own, element := target.read(target.subscripts(offsets)), value.at(offsets)
	return slices.ContainsFunc(ir.Reads(element.parts()...), func(read *ir.Expr) bool {
		isAnother := func(part *ir.Expr) bool { return read.Name == part.Name && read != part }
		return slices.ContainsFunc(own.parts(), isAnother)
	})
}

// where runs masked assignments. Each mask is found once, before the assignments that it governs.
func (l *lowering) where(s *parse.Stmt, pending *operand) {
	defer func(before bool) { l.isMasked = before }(l.isMasked)
	l.isMasked = true
	restrict := func(within *operand, test operand, wanted bool) *operand {
		operands := []operand{test}
		if within != nil {
			operands = append(operands, *within)
		}
		return new(l.elementwise(s.Pos, func(x ...number) number {
			holds := l.convert(x[0], kind{part: ir.Bool}, s.Pos).Re
			if !wanted {
				holds = ir.Unary(ir.OpNot, holds)
			}
			if within != nil {
				holds = ir.Binary(ir.OpAnd, x[1].Re, holds)
			}
			return number{Re: holds}
		}, operands...))
	}
	for _, arm := range s.Arms {
		mask := pending
		if arm.When != nil {
			mask = new(l.valueOf(l.copied(*restrict(pending, l.expression(arm.When[0]), true)), s.Pos))
			pending = restrict(pending, *mask, false)
		}
		for _, inner := range arm.Body {
			switch l.Pos = inner.Pos; inner.Kind {
			case parse.Assign:
				l.assignment(inner, mask)
			case parse.Where:
				l.where(inner, mask)
			default:
				panic(l.Refusal(inner.Pos, build.Syntax, "WHERE holds only assignments"))
			}
		}
	}
}

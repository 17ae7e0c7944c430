package fortran

import (
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// shape gives an array its axes, and its variables their bounds.
func (l *lowering) shape(e *entity, m meaning) {
	v, f := e.parts[0], l.frame.of(m.owner)
	onEntry := f == l.root && !l.IsPart
	offsets := make([]*ir.Expr, len(e.axes))
	for k, b := range m.symbol.Bounds {
		lower, upper := l.limit(b.Args[0], m, onEntry), l.limit(b.Args[1], m, onEntry)
		if b.Args[0] == nil {
			lower = build.Int(1)
		}
		isLast := k == len(e.axes)-1
		switch deferred := b.Args[1] == nil && b.Text == ""; {
		case e.isAllocatable:
			v.Bounds[k].Sized = !v.IsArgument()
		case deferred && lower != nil && (onEntry || l.IsPart):
			v.Bounds[k].Sized, offsets[k] = true, lower
			e.axes[k] = axis{lower, build.Add(v.Length(k), build.Sub(lower, build.Int(1)))}
		case isLast && upper == build.Int(1) && slices.Contains(m.owner.Dummies, e.name): // an old way to write *
			e.axes[k].lower, v.Bounds[k].Lower = lower, lower
		default:
			e.axes[k] = axis{lower, upper}
			if lower != nil && (onEntry || isFixed(lower, upper) || l.IsPart && f == l.root) {
				v.Bounds[k] = loops.Bound{Lower: lower, Upper: upper}
			}
		}
	}
	if slices.ContainsFunc(offsets, func(offset *ir.Expr) bool { return offset != nil }) {
		e.locate = countFrom(offsets)
	}
	if onEntry {
		l.freeze(e, m)
	}
}

func isFixed(ends ...*ir.Expr) bool {
	return !slices.Contains(ends, nil) && len(ir.Reads(ends...)) == 0
}

// countFrom locates the elements of variables whose subscripts start at 0.
func countFrom(lower []*ir.Expr) func([]*ir.Expr) []*ir.Expr {
	return func(subscripts []*ir.Expr) []*ir.Expr {
		at := slices.Clone(subscripts)
		for k := range at {
			at[k] = build.Sub(at[k], lower[k])
		}
		return at
	}
}

// limit returns one end of a declared range, or nil. Away from the entry of its unit, only what cannot change serves.
func (l *lowering) limit(end *parse.Expr, m meaning, onEntry bool) (limit *ir.Expr) {
	if end == nil {
		return nil
	}
	if f := l.frame.of(m.owner); !onEntry && (f == nil || f == l.root) && !l.isSteady(end, m.owner) {
		return nil
	}
	if len(l.Nested(func() { limit = build.Convert(ir.Int, l.integer(end)) })) > 0 {
		panic(l.Refusal(end.Pos, build.Call, "a bound that needs a call or a reduction is not modelled"))
	}
	return limit
}

// isSteady reports whether an expression holds only constants and arguments that are INTENT(IN). In a part, an
// argument that no statement assigns will do.
func (l *lowering) isSteady(e *parse.Expr, u *parse.Unit) bool {
	if e.Kind == parse.Name {
		s := l.resolve(u, e.Text).symbol
		return s != nil && (s.Is["parameter"] || s.Is["intent(in)"] ||
			l.IsPart && slices.Contains(u.Dummies, s.Name) && !u.MayChange(s.Name))
	}
	return !slices.ContainsFunc(e.Args, func(arg *parse.Expr) bool { return arg != nil && !l.isSteady(arg, u) })
}

// freeze keeps the axes of an array as they are on entry, should the variables in them change.
func (l *lowering) freeze(e *entity, m meaning) {
	for k, b := range m.symbol.Bounds {
		if a := &e.axes[k]; a.lower != nil && !l.isSteady(b, m.owner) {
			if e.parts[0].Bounds[k].Sized {
				panic(l.Refusal(b.Pos, build.Type, "the lower bound of "+e.name+" must be a constant, or INTENT(IN)"))
			}
			l.OnEntry(func() { l.holdAxis(a) })
		}
	}
}

func (l *lowering) holdAxis(a *axis) {
	if a.lower != nil {
		a.lower = l.Hold(a.lower)
	}
	if a.upper != nil {
		a.upper = l.Hold(a.upper)
	}
}

// known returns an axis whose lower end is known, and if need be its upper end.
func (l *lowering) known(e *entity, k int, pos ir.Pos, needsUpper bool) axis {
	a := e.axes[k]
	if a.lower == nil || needsUpper && a.upper == nil {
		panic(l.Refusal(pos, build.Type, "the bounds of "+e.name+" are not known here"))
	}
	return a
}

// allocate runs one item of ALLOCATE.
func (l *lowering) allocate(item *parse.Expr) {
	if item.Kind == parse.Keyword && item.Text == "stat" && item.Args[0].Kind == parse.Name {
		l.write(l.designated(item.Args[0], false), nil, number{Re: build.Int(0)}, "")
		return
	}
	if item.Kind != parse.Apply {
		panic(l.Refusal(item.Pos, build.Statement, "ALLOCATE is modelled only with bounds and STAT"))
	}
	e := l.entity(item.Text, item.Pos, len(item.Args))
	if !e.isAllocatable || e.parts[0].IsArgument() || len(item.Args) != len(e.axes) {
		panic(l.Refusal(item.Pos, build.Statement, "only a local allocatable array can be allocated"))
	}
	var lengths, offsets []*ir.Expr
	for k, b := range item.Args {
		a := axis{lower: build.Int(1)}
		if b.Kind == parse.Range && b.Args[0] != nil && b.Args[1] != nil {
			a.lower, b = build.Int(l.constantInteger(b.Args[0])), b.Args[1]
		}
		if a.upper = l.integer(b); e.axes[k].lower != nil && e.axes[k].lower != a.lower {
			panic(l.Refusal(b.Pos, build.Statement, e.name+" is allocated with two different lower bounds"))
		}
		lengths, offsets = append(lengths, a.extent()), append(offsets, a.lower)
		e.axes[k] = axis{a.lower, build.Add(e.parts[0].Length(k), build.Sub(a.lower, build.Int(1)))}
	}
	e.locate = countFrom(offsets)
	for _, part := range e.parts {
		l.Emit(&loops.Allocate{Pos: l.Pos, Target: part, Lengths: lengths})
	}
}

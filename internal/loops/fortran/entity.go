package fortran

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// entity is a variable, an element or a section as the source sees it, or a named constant.
type entity struct {
	name   string
	parts  []*loops.Variable // two for a complex one
	axes   []axis
	locate func(subscripts []*ir.Expr) []*ir.Expr // from the source's subscripts to those of the parts

	constant      *number
	isAllocatable bool
	isStrided     bool // it is a view, whose elements may not be next to each other in memory
}

// axis is the range of one subscript. An end that is not known is nil.
type axis struct{ lower, upper *ir.Expr }

func (a axis) extent() *ir.Expr { return build.Sub(a.upper, build.Sub(a.lower, build.Int(1))) }

func (e *entity) kind() kind {
	if e.constant != nil {
		return e.constant.kind()
	}
	return kind{e.parts[0].Type, len(e.parts) == 2}
}

func (e *entity) read(subscripts []*ir.Expr) number {
	if e.constant != nil {
		return *e.constant
	}
	at := e.locate(subscripts)
	if len(e.parts) == 2 {
		return number{e.parts[0].Read(at...), e.parts[1].Read(at...)}
	}
	return number{Re: e.parts[0].Read(at...)}
}

func (l *lowering) write(e *entity, subscripts []*ir.Expr, x number, label string) {
	if e.constant != nil {
		panic(l.Refusal(l.Pos, build.Type, e.name+" is a constant"))
	}
	x, at := l.convert(x, e.kind(), l.Pos), e.locate(subscripts)
	if x.Im == nil {
		l.Set(e.parts[0], x.Re, at...).Label = label
		return
	}
	if reads(e.parts[0], x.Im) || reads(e.parts[0], at...) {
		x.Im, at = l.Hold(x.Im), ir.Map(at, l.Hold)
	}
	l.Set(e.parts[0], x.Re, at...)
	l.Set(e.parts[1], x.Im, at...)
}

func reads(v *loops.Variable, exprs ...*ir.Expr) bool {
	return slices.ContainsFunc(ir.Reads(exprs...), func(read *ir.Expr) bool { return read.Name == v.Read().Name })
}

func (l *lowering) newEntity(v loops.Variable, k kind) *entity {
	e := &entity{name: v.Name, axes: make([]axis, len(v.Bounds)), locate: slices.Clone[[]*ir.Expr]}
	if v.Type = k.part; !k.isComplex {
		e.parts = append(e.parts, l.Function.Declare(v))
		return e
	}
	for part := range 2 {
		if e.name != "" {
			v.Name = fmt.Sprint(e.name, ".", part+1)
		}
		e.parts = append(e.parts, l.Function.Declare(v))
	}
	return e
}

// entity returns the variable or constant that a name stands for. Only a fragment needs the rank of its use.
func (l *lowering) entity(name string, pos ir.Pos, rank int) *entity {
	if e := l.frame.private[name]; e != nil {
		return e
	}
	m := l.resolve(l.frame.unit, name)
	switch {
	case m.kind != 0:
		return &entity{name: name, constant: &number{Re: ir.Number(ir.Int32, m.kind)}}
	case m.procedure != nil:
		panic(l.Refusal(pos, build.Call, "the procedure "+name+" is used as a value"))
	case m.foreign != "":
		panic(l.Refusal(pos, build.Type, name+" may come from the module "+m.foreign+", which is not in this file"))
	case m.symbol == nil:
		m = l.implied(name, pos)
	}
	table := l.shared
	if f := l.frame.of(m.owner); f != nil && f != l.root && !isSaved(m) && !m.symbol.Is["common"] {
		table = f.entities
	}
	if table[m.symbol] == nil {
		l.inside(m.owner, func() { l.declare(table, m, pos, rank) })
	}
	return table[m.symbol]
}

// implied returns the symbol of a name that is only used. It belongs to a host that uses it too.
func (l *lowering) implied(name string, pos ir.Pos) meaning {
	owner := l.frame.unit
	if host := owner.Host; host != nil && host.Kind != parse.Module && host.Mentions(name) {
		owner = host
	}
	key := impliedName{owner, name}
	if l.undeclared[key] == nil {
		l.undeclared[key] = &parse.Symbol{Name: name, Pos: pos}
	}
	return meaning{owner: owner, symbol: l.undeclared[key]}
}

type impliedName struct {
	owner *parse.Unit
	name  string
}

func isSaved(m meaning) bool {
	u, s := m.owner, m.symbol
	return s.Is["save"] || u.SavesAll && !slices.Contains(u.Dummies, s.Name) && s.Name != u.Result
}

// declare makes the entity of a symbol, in the scope of its owner.
func (l *lowering) declare(table map[*parse.Symbol]*entity, m meaning, pos ir.Pos, rank int) {
	defer l.Descend()()
	s := m.symbol
	if table[s] = l.alias(m, pos); table[s] != nil {
		return
	}
	l.checkStorage(m, pos)
	k := l.typeOf(m, pos)
	if s.Is["parameter"] && s.Bounds == nil && s.Value != nil {
		table[s] = &entity{name: s.Name, constant: new(l.convert(l.scalar(s.Value), k, pos))}
		return
	}
	if s.Bounds != nil || m.owner.Kind != parse.Fragment {
		rank = len(s.Bounds)
	}
	e := l.newEntity(loops.Variable{Name: s.Name, Kind: l.role(m), Bounds: make([]loops.Bound, rank), Pos: s.Pos}, k)
	table[s], e.isAllocatable = e, s.Is["allocatable"]
	if refusal := l.Try(func() { l.shape(e, m); l.start(e, m) }); refusal != nil {
		delete(table, s)
		panic(refusal)
	}
}

// alias returns a view, if EQUIVALENCE lays a vector over one of its own type in COMMON, or else nil.
func (l *lowering) alias(m meaning, pos ir.Pos) *entity {
	for _, list := range m.owner.Overlaid {
		k := slices.IndexFunc(list, func(e *parse.Expr) bool { return e.Text == m.symbol.Name })
		if k < 0 || len(list) != 2 || m.symbol.Is["common"] {
			continue
		}
		mine, theirs := list[k], list[1-k]
		anchor := m.owner.Symbols[theirs.Text]
		if anchor == nil || !anchor.Is["common"] || len(mine.Args) != 1 || len(theirs.Args) != 1 {
			continue
		}
		under := l.entity(theirs.Text, pos, 1)
		areVectors := len(m.symbol.Bounds) == 1 && len(under.axes) == 1 && under.axes[0].upper != nil
		if !areVectors || under.kind() != l.typeOf(m, pos) {
			continue
		}
		shift := build.Int(l.constantInteger(mine.Args[0]) - l.constantInteger(theirs.Args[0]))
		return &entity{name: m.symbol.Name, parts: under.parts, axes: []axis{{}}, locate: countFrom([]*ir.Expr{shift})}
	}
	return nil
}

func (l *lowering) checkStorage(m meaning, pos ir.Pos) {
	s := m.symbol
	for _, attribute := range []string{"pointer", "volatile", "external", "intrinsic", "generic"} {
		if s.Is[attribute] {
			panic(l.Refusal(pos, build.Type, s.Name+" is declared "+attribute+", which is not modelled"))
		}
	}
	isIt := func(e *parse.Expr) bool { return e.Text == s.Name }
	switch {
	case m.owner.Fault != nil:
		panic(l.Refusal(m.owner.Fault.Pos, build.Syntax, m.owner.Fault.Message))
	case !s.Is["common"]:
		if slices.ContainsFunc(slices.Concat(m.owner.Overlaid...), isIt) {
			panic(l.Refusal(pos, build.Pointer, s.Name+" shares its storage by EQUIVALENCE"))
		}
	case l.commons == nil || l.commons == m.owner:
		l.commons = m.owner
	default:
		panic(l.Refusal(pos, build.Pointer, s.Name+" is in COMMON, which another unit here may lay out otherwise"))
	}
}

// role says how a variable meets the caller. A fragment, a main program and a part share all their variables.
func (l *lowering) role(m meaning) loops.Kind {
	u, s := m.owner, m.symbol
	isRoot, isDummy := u == l.root.unit, slices.Contains(u.Dummies, s.Name)
	switch {
	case s.Is["parameter"]:
		return loops.Local
	case isRoot && (l.IsPart || u.Kind < parse.Module) && l.counters[s.Name], isRoot && s.Is["value"] && !l.IsPart:
		return loops.Value
	case l.frame.of(u) == nil || s.Is["common"] || isSaved(m) || isRoot && (l.IsPart || isDummy):
		return loops.Reference
	case u.Kind < parse.Module && !(s.Is["allocatable"] && isRoot):
		return loops.Reference
	case isRoot && s.Name == u.Result:
		return loops.Result
	}
	return loops.Local
}

// start gives a constant array its elements, and notes a variable that only its own procedure can reach between calls.
func (l *lowering) start(e *entity, m meaning) {
	s, u := m.symbol, m.owner
	switch {
	case s.Is["parameter"] && s.Value == nil:
		panic(l.Refusal(s.Pos, build.Syntax, "the value of "+s.Name+" cannot be read"))
	case s.Is["parameter"]:
		l.OnEntry(func() { l.initialise(e, s.Value) })
	case isSaved(m) && !s.Is["common"] && u.Kind != parse.Module && len(u.Contains) == 0 && !l.IsPart:
		var start func()
		if v := s.Value; v != nil && (v.Kind != parse.List || len(e.axes) == 1 && len(v.Args) <= build.MaxTable) {
			start = func() { l.inside(u, func() { l.initialise(e, v) }) }
		}
		l.Save(start, e.parts...)
	}
}

func (l *lowering) initialise(e *entity, value *parse.Expr) {
	if value.Kind != parse.List || len(e.axes) != 1 || e.isAllocatable {
		l.assignTo(e, l.expression(value), nil, "")
		return
	}
	var items []number
	for _, item := range value.Args {
		items = append(items, l.hold(l.scalar(item)))
	}
	first := l.known(e, 0, value.Pos, false).lower
	for k, item := range items {
		l.write(e, []*ir.Expr{build.Add(first, build.Int(int64(k)))}, item, "")
	}
}

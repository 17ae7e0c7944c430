package fortran

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// procedure returns the unit of this file that a call names, or nil, and whether the name may be an intrinsic's.
func (l *lowering) procedure(name string) (u *parse.Unit, mayBeIntrinsic bool) {
	m := l.resolve(l.frame.unit, name)
	switch s := m.symbol; {
	case m.procedure != nil:
		return m.procedure, false
	case s != nil && (s.Is["generic"] || slices.Contains(m.owner.Dummies, name)):
		return nil, false
	case (s == nil || !s.Is["external"]) && isIntrinsic(name):
		return nil, m.foreign == "" || !importsByName(l.frame.unit, name)
	case m.foreign != "":
		return nil, false
	}
	return l.file.units[name], false
}

func (l *lowering) unknown(call *parse.Expr) *loops.Refusal {
	return l.UnknownCall(call.Pos, call.Text)
}

func (l *lowering) callSubroutine(call *parse.Expr) {
	u, _ := l.procedure(call.Text)
	if u == nil || u.Kind != parse.Subroutine || call.Kind == parse.Selected {
		panic(l.unknown(call))
	}
	l.inline(u, call)
}

func (l *lowering) callFunction(call *parse.Expr) operand {
	for u := l.frame.unit; u != nil; u = u.Host {
		defines := func(s *parse.Stmt) bool { return s.Kind == parse.Assign && s.Args[0].Text == call.Text }
		if k := slices.IndexFunc(u.Body, defines); k >= 0 && l.isStatementFunction(u.Body[k]) {
			return scalarOperand(l.statementFunction(u, u.Body[k], call))
		}
	}
	switch u, mayBeIntrinsic := l.procedure(call.Text); {
	case mayBeIntrinsic:
		return l.intrinsic(call)
	case u == nil || u.Kind != parse.Function:
		panic(l.unknown(call))
	default:
		return l.valueOf(l.inline(u, call), call.Pos)
	}
}

// isStatementFunction reports whether what looks like an assignment to an element defines a function.
func (l *lowering) isStatementFunction(s *parse.Stmt) bool {
	head := s.Args[0]
	if head.Kind != parse.Apply || l.isDesignator(head) {
		return false
	}
	m := l.resolve(l.frame.unit, head.Text)
	return m.foreign == "" && m.procedure == nil &&
		!slices.ContainsFunc(head.Args, func(e *parse.Expr) bool { return e.Kind != parse.Name })
}

func (l *lowering) statementFunction(u *parse.Unit, definition *parse.Stmt, call *parse.Expr) (result number) {
	head, arguments := definition.Args[0], map[string]*entity{}
	if len(head.Args) != len(call.Args) {
		panic(l.Refusal(call.Pos, build.Call, "this call does not give "+call.Text+" one value for each argument"))
	}
	for k, dummy := range head.Args {
		arguments[dummy.Text] = &entity{name: dummy.Text, constant: new(l.atRunTime(l.scalar(call.Args[k])))}
	}
	l.inside(u, func() {
		l.frame.private = arguments
		m := l.resolve(u, call.Text)
		if m.symbol == nil {
			m = l.implied(call.Text, call.Pos)
		}
		result = l.convert(l.scalar(definition.Args[1]), l.typeOf(m, call.Pos), call.Pos)
	})
	return l.atRunTime(result)
}

// atRunTime hides a constant that is not one to gfortran, which rounds a power of constants in another way.
func (l *lowering) atRunTime(x number) number {
	if _, isFixed := fixed(scalarOperand(x)); isFixed {
		return l.copied(scalarOperand(x)).read(nil)
	}
	return x
}

// actuals returns the arguments of a call in the order of the dummies. Those that are left out are nil.
func (l *lowering) actuals(call *parse.Expr, dummies []string) []*parse.Expr {
	ordered := make([]*parse.Expr, len(dummies))
	for k, actual := range call.Args {
		if actual.Kind == parse.Keyword {
			k, actual = slices.Index(dummies, actual.Text), actual.Args[0]
		}
		if k < 0 || k >= len(ordered) {
			panic(l.Refusal(actual.Pos, build.Call, "this argument of "+call.Text+" is not modelled"))
		}
		ordered[k] = actual
	}
	return ordered
}

// inline runs the body of a procedure on the caller's own variables, and returns the result of a function.
func (l *lowering) inline(u *parse.Unit, call *parse.Expr) (result *entity) {
	switch {
	case u.Fault != nil:
		panic(l.Refusal(u.Fault.Pos, build.Syntax, u.Fault.Message))
	case l.frame.of(u) != nil:
		panic(l.Refusal(call.Pos, build.Call, u.Name+" is recursive"))
	}
	actuals := make([]*entity, len(u.Dummies))
	for k, actual := range l.actuals(call, u.Dummies) {
		if actual == nil {
			panic(l.Refusal(call.Pos, build.Call, "this call leaves out the argument "+u.Dummies[k]))
		}
		actuals[k] = l.actual(actual, u.Symbols[u.Dummies[k]])
	}
	caller, pos := l.frame, l.Pos
	l.frame = l.newFrame(u, caller)
	defer func() { l.frame, l.Pos = caller, pos }()
	for _, arrays := range []bool{false, true} { // the bounds of arrays read the scalars
		for k, name := range u.Dummies {
			if s := u.Symbols[name]; (s.Bounds != nil) == arrays {
				l.frame.entities[s] = l.associate(meaning{owner: u, symbol: s}, actuals[k], call.Pos)
			}
		}
	}
	l.fixLocalBounds(u)
	l.block(u.Body)
	if l.Land(l.frame.labels); u.Result != "" {
		result = l.entity(u.Result, call.Pos, 0)
	}
	return result
}

// fixLocalBounds evaluates the bounds of a callee's own arrays, as its entry does.
func (l *lowering) fixLocalBounds(u *parse.Unit) {
	for _, name := range slices.Sorted(maps.Keys(u.Symbols)) {
		s := u.Symbols[name]
		isElsewhere := s.Is["common"] || s.Is["save"] || s.Is["parameter"] || s.Is["allocatable"]
		if s.Bounds == nil || l.frame.entities[s] != nil || isElsewhere {
			continue
		}
		e := l.entity(name, s.Pos, 0)
		for k := range e.axes {
			l.holdAxis(&e.axes[k])
		}
	}
}

// actual evaluates an argument. An element that stands for an array starts the rest of its column.
func (l *lowering) actual(e *parse.Expr, dummy *parse.Symbol) *entity {
	if !l.isDesignator(e) || dummy.Is["value"] {
		return l.copied(l.expression(e))
	}
	actual := l.designated(e, true)
	if len(actual.axes) > 0 || len(dummy.Bounds) != 1 || e.Kind != parse.Apply {
		return actual
	}
	whole := l.entity(e.Text, e.Pos, len(e.Args))
	first := actual.locate(nil)
	if b := whole.parts[0].Bounds[0]; whole.isStrided || len(first) > 1 && b.Upper == nil && !b.Sized {
		panic(l.Refusal(e.Pos, build.Call, "the elements that follow this one in memory are not known"))
	}
	return &entity{name: whole.name, parts: whole.parts, axes: []axis{{lower: build.Int(0)}},
		locate: func(subscripts []*ir.Expr) []*ir.Expr {
			return append([]*ir.Expr{build.Add(first[0], subscripts[0])}, first[1:]...)
		}}
}

// associate returns a dummy argument as a view of the actual one.
func (l *lowering) associate(m meaning, actual *entity, pos ir.Pos) *entity {
	s := m.symbol
	l.checkStorage(m, pos)
	if len(s.Bounds) != len(actual.axes) || s.Is["allocatable"] || actual.kind() != l.typeOf(m, pos) {
		panic(l.Refusal(pos, build.Call, "the argument for "+s.Name+" differs from it in type or rank"))
	}
	if s.Bounds == nil {
		return actual
	}
	view := &entity{name: s.Name, parts: actual.parts, axes: make([]axis, len(s.Bounds)), isStrided: true}
	for k, b := range s.Bounds {
		a, isAssumed, isLast := &view.axes[k], b.Args[1] == nil && b.Text == "", k == len(s.Bounds)-1
		theirs := l.known(actual, k, pos, isAssumed || !isLast)
		if *a = (axis{build.Int(1), l.limit(b.Args[1], m, true)}); b.Args[0] != nil {
			a.lower = l.limit(b.Args[0], m, true)
		}
		if isAssumed {
			a.upper = build.Add(theirs.extent(), build.Sub(a.lower, build.Int(1)))
		} else if !isLast && a.upper != nil {
			l.Require(ir.Binary(ir.OpEq, a.extent(), theirs.extent()),
				"gives columns of one length to a procedure that takes another")
		}
		l.holdAxis(a)
	}
	view.locate = func(subscripts []*ir.Expr) []*ir.Expr {
		offsets := make([]*ir.Expr, len(subscripts))
		for k, subscript := range subscripts {
			offsets[k] = build.Sub(subscript, view.axes[k].lower)
		}
		return actual.locate(actual.subscripts(offsets))
	}
	return view
}

package loops

// This file runs statements on symbols.

import (
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// target is where a jump lands: after a Loop or Block, at the Post of a Loop, or, if it is zero, at the end.
type target struct {
	statement Statement
	isPost    bool
}

// exit is a jump on its way to a target.
type exit struct {
	*state
	target target
}

// enter gives each variable its first value.
func (t *translator) enter() {
	t.found.context, t.byKey, t.arrays = poly.Where(0), map[string]*scalar{}, map[string]*array{}
	t.now = &state{domain: poly.Where(0), values: map[string]*ir.Expr{}}
	declare := func(read *ir.Expr, name string, pos ir.Pos, value *ir.Expr) {
		s := &scalar{key: read.Name, name: name, typ: read.Type, pos: pos}
		t.scalars, t.byKey[s.key], t.now.values[s.key] = append(t.scalars, s), s, value
	}
	for _, v := range t.function.Variables {
		if len(v.Bounds) == 0 {
			declare(v.Read(), v.Name, v.Pos, t.firstValue(v))
		}
	}
	for _, v := range t.function.Variables {
		for k, bound := range v.Bounds {
			if !bound.Sized {
				continue
			}
			name, length := "len_"+v.Name, zero(ir.Int)
			if k > 0 {
				name = "len" + strconv.Itoa(k+1) + "_" + v.Name
			}
			if v.IsArgument() {
				length = t.addParameter(Parameter{Name: name, Argument: v, Dimension: k})
			}
			declare(v.Length(k), name, v.Pos, length)
		}
	}
	for _, v := range t.function.Variables {
		if len(v.Bounds) > 0 {
			t.arrays[v.key] = t.newArray(v)
		}
	}
}

func (t *translator) firstValue(v *Variable) *ir.Expr {
	switch {
	case !v.IsArgument():
		return zero(v.Type)
	case !t.sizes[v.key]:
		return t.newInput(v, poly.Where(0)).here()
	}
	value := t.addParameter(Parameter{Name: v.Name, Argument: v})
	if v.Type.Bits() < 32 {
		t.found.context = t.found.context.With(poly.Le(value.Affine, poly.Const(v.Type.Highest().Int())))
	}
	return wrap(v.Type, value)
}

func (t *translator) newInput(v *Variable, domain poly.Set) *equation {
	q := t.newEquation(v.Name, v.Type, domain)
	q.argument, q.pos = v, v.Pos
	return q
}

// leave runs the body, and leaves the state in which the function returns.
func (t *translator) leave() {
	base := *t.now
	t.run(t.function.Body)
	t.land(&base, 0, target{})
	for _, r := range t.found.requirements {
		t.meet(r)
	}
	if t.pos = t.function.Pos; t.now == nil {
		t.refuse(codeFails, "the function never returns")
	}
	t.require(base.domain.Subtract(t.now.domain), base.domain, codeFails, "the function never returns")
}

func (t *translator) run(statements []Statement) {
	for _, s := range statements {
		if t.now == nil {
			return
		}
		t.pos = s.position()
		t.spend()
		context := t.found.context
		t.step(s)
		if len(t.nest) == 0 && t.now != nil && !context.SubsetOf(t.found.context) {
			t.now.domain = t.plain(t.now.domain)
			t.unify()
		}
	}
}

func (t *translator) step(s Statement) {
	switch s := s.(type) {
	case *Assign:
		t.assign(s)
	case *Allocate:
		t.allocate(s)
	case *Append:
		value, length := t.value(s.Value), s.Target.Length(0)
		end := t.now.values[length.Name]
		t.set(length.Name, t.value(updates(s)[0].value))
		t.store(s.Target, []*ir.Expr{end}, value).appends = true
	case *If:
		t.branch(t.withoutShortcut(s, t.value(s.Condition)), s.Then, s.Else)
	case *Loop:
		t.inside(s, func() { t.loop(s) })
	case *Block:
		t.inside(s, func() { t.run(s.Body) })
	case *Break:
		t.jump(t.find(s.Label, false))
	case *Continue:
		t.jump(t.find(s.Label, true))
	case *Return:
		t.jump(target{})
	case *Require:
		condition := t.value(s.Condition)
		if t.demand(condition, s.Otherwise); condition == no {
			t.now = nil
		}
	}
}

func (t *translator) assign(s *Assign) {
	value := t.value(s.Value)
	switch {
	case len(s.Subscripts) > 0:
		t.store(s.Target, ir.Map(s.Subscripts, t.subscript), value).equation.label(s.Label)
		return
	case s.Label != "" && len(t.now.path) > 0:
		t.byKey[s.Target.key].label = s.Label
	case s.Label != "" && closed(value) == nil:
		value = t.define(s.Target.Name, value).label(s.Label).here()
	}
	t.set(s.Target.key, value)
}

func (t *translator) set(key string, value *ir.Expr) {
	t.byKey[key].pos = t.pos
	t.bind(t.byKey[key], value)
}

func (t *translator) branch(condition *ir.Expr, then, otherwise []Statement) {
	base, pending := *t.now, len(t.exits)
	sides := []*state{t.where(condition), t.where(not(condition))}
	for k, statements := range [][]Statement{then, otherwise} {
		t.now = sides[k]
		t.run(statements)
		sides[k] = t.now
	}
	t.merge(&base, sides, len(t.exits) == pending)
}

// inside runs a statement that a Break can leave.
func (t *translator) inside(s Statement, run func()) {
	base, pending := *t.now, len(t.exits)
	t.enclosing = append(t.enclosing, s)
	run()
	t.enclosing = t.enclosing[:len(t.enclosing)-1]
	t.land(&base, pending, target{statement: s})
}

// find returns the target of a Break or Continue. Only in a loop taken alone can that lie outside the function.
func (t *translator) find(label string, isPost bool) target {
	for _, s := range slices.Backward(t.enclosing) {
		switch s := s.(type) {
		case *Loop:
			if label == "" || label == s.Label {
				return target{s, isPost}
			}
		case *Block:
			if label != "" && label == s.Label && !isPost {
				return target{statement: s}
			}
		}
	}
	return target{}
}

func (t *translator) jump(to target) {
	t.exits, t.now = append(t.exits, exit{t.now, to}), nil
}

// land merges into the present state the jumps to a target, among the exits from first on.
func (t *translator) land(base *state, first int, here target) {
	var states []*state
	pending := t.exits[:first:first]
	for _, e := range t.exits[first:] {
		if e.target == here {
			states = append(states, e.state)
		} else {
			pending = append(pending, e)
		}
	}
	if t.exits = pending; len(states) > 0 {
		t.merge(base, append(states, t.now), len(pending) == first)
	}
}

package algebra

import (
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// search is the step s' = if found then value else s. The value is nil if nothing is ever found.
type search struct{ found, value *ir.Expr }

// fitSearch finds steps that either keep the state or replace it with data.
func fitSearch(step *Step) (*Fit, *Obstacle) {
	if len(step.Next) > 1 {
		return nil, nil
	}
	searches, obstacle := Family[search]{
		Data:   func(e *ir.Expr) search { return search{ir.Truth(true), e} },
		State:  func(int) search { return search{found: ir.Truth(false)} },
		Choose: chooseSearch,
		Operate: func(e *ir.Expr, _ func(*ir.Expr) search) (search, *Obstacle) {
			return search{}, &Obstacle{Term: e}
		},
	}.Evaluate(step)
	if obstacle != nil {
		return nil, obstacle
	}
	s, t := searches[0], step.Next[0].Type
	if s.value == nil {
		s.value = expr.Zero(t)
	}
	keep := monoid{operator: "search", name: "keep", identity: expr.Zero(t),
		op: func(a, _ *ir.Expr) *ir.Expr { return a }}
	found := keep.fit(s.found, s.value)
	if s.found != ir.Truth(false) {
		found.Scan.Name, found.Scan.Builtin = "search", true
	}

	latest := newLanes()
	at := latest.offset(s.found)
	value := latest.payload(step.Recurrence, s, at, ir.Binary(ir.OpGt, at.later, at.earlier))
	latest.Combine[0] = ir.Binary(ir.OpMax, at.earlier, at.later)
	latest.Apply = expr.List(expr.Choose(at.taken(), value, step.State[0]))
	found.Unordered = latest.Summary
	return found, nil
}

func chooseSearch(test *ir.Expr, yes, no search) search {
	chosen := search{found: expr.Choose(test, yes.found, no.found)}
	// A value counts only where it is found, so it needs the test only to guard against a fault.
	orOther := func(value, other *ir.Expr) *ir.Expr {
		switch {
		case value != nil:
			return value
		case other.CanFault():
			return expr.Zero(other.Type)
		}
		return other
	}
	if yes.value != nil || no.value != nil {
		chosen.value = expr.Choose(test, orOther(yes.value, no.value), orOther(no.value, yes.value))
	}
	return chosen
}

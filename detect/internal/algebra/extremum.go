package algebra

import (
	"math"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// extremum is the step s' = if restart then x else winner(s, x).
type extremum struct{ restart, x *ir.Expr }

// extrema evaluates a step as an extremum under one rule, which the first contest fixes.
type extrema struct {
	step    *Step
	rule    *rule
	nothing *ir.Expr // stands for the identity, which depends on the rule
	splits  int      // how many contests were split on a condition
	plain   *ir.Expr // the challenger, if the whole step is one contest with the state
}

// fitExtremum finds minima and maxima in any spelling, and keeps their treatment of ties and NaN.
func fitExtremum(step *Step) (*Fit, *Obstacle) {
	t := step.Next[0].Type
	if len(step.Next) > 1 || t == ir.Bool {
		return nil, nil
	}
	family := &extrema{step: step, nothing: ir.Hole(ir.Later, 0, t)}
	members, obstacle := Family[extremum]{
		Data:    func(e *ir.Expr) extremum { return extremum{ir.Truth(true), e} },
		State:   func(int) extremum { return extremum{ir.Truth(false), family.nothing} },
		Choose:  chooseExtremum,
		Operate: family.operate,
	}.Evaluate(step)
	if obstacle != nil || family.rule == nil {
		return nil, obstacle
	}
	found := family.fit(members[0])
	found.Selects = true
	return found, nil
}

func chooseExtremum(test *ir.Expr, yes, no extremum) extremum {
	return extremum{expr.Choose(test, yes.restart, no.restart), expr.Choose(test, yes.x, no.x)}
}

func (f *extrema) operate(e *ir.Expr, of func(*ir.Expr) extremum) (extremum, *Obstacle) {
	refusal := &Obstacle{Term: e}
	c := findContest(f.step, e)
	if c == nil {
		return extremum{}, refusal
	}
	abstract := c.abstract(e)
	if len(c.conditions) > 0 && f.splits < 1<<maxAtoms {
		f.splits++
		test := c.conditions[0]
		yes, no := f.step.assume(e, test, ir.Truth(true)), f.step.assume(e, test, ir.Truth(false))
		return chooseExtremum(test, of(yes), of(no)), nil
	}
	if abstract == nil || len(c.conditions) > 0 {
		return extremum{}, refusal
	}
	held := of(c.holder)
	r, ok := c.play(abstract, 0).pickRule(e.Type)
	if !ok || f.rule != nil && *f.rule != r {
		return extremum{}, refusal
	}
	f.rule = &r
	if e == f.step.Next[0] && c.holder == f.step.State[0] {
		f.plain = c.challenger
	}
	next := extremum{held.restart, c.challenger}
	if held.x != f.nothing {
		next.x = r.winner(r.admit(held), c.challenger)
	}
	if r.takesNaN && r.dropsNaN {
		next.restart = expr.Or(next.restart, expr.IsNaN(c.challenger))
	}
	return next, nil
}

// associative returns the rule that composes runs. Where a NaN both wins and then loses, it is a restart, and what
// is left is the rule that ignores NaN.
func (r rule) associative() rule {
	r.takesNaN = r.takesNaN && !r.dropsNaN
	return r
}

// identity is NaN under a rule by which a NaN holder loses, since any other value would replace it.
func (r rule) identity(t ir.Type) *ir.Expr {
	if r.dropsNaN {
		return expr.Real(t, math.NaN())
	}
	return r.worst(t)
}

// admit returns an extremum's operand as a holder. Under `x > s` a NaN never wins, yet once it holds it never loses.
func (r rule) admit(e extremum) *ir.Expr {
	if t := e.x.Type; t.IsReal() && !r.takesNaN && !r.dropsNaN {
		return expr.Choose(e.restart, e.x, r.winner(r.identity(t), e.x))
	}
	return e.x
}

func (f *extrema) fit(e extremum) *Fit {
	r, t := *f.rule, e.x.Type
	e.x = expr.Fill(expr.List(e.x), ir.Later, expr.List(r.identity(t)))[0]
	m := primitive(r.op, r.identity(t))
	m.op = r.associative().winner
	if t.IsReal() && r != (rule{op: r.op, takesNaN: true}) {
		m.name, m.builtin = map[ir.Op]string{ir.OpMin: "lesser", ir.OpMax: "greater"}[r.op], false
	}
	found := m.fitCommuting(e.restart, r.admit(e))

	earlier := ir.Holes(ir.Earlier, found.Summary.Lift)
	value := earlier[len(earlier)-1]
	advance := expr.Choose(e.restart, e.x, m.op(value, e.x))
	if f.plain != nil {
		advance = r.winner(value, e.x)
		found.Scan = monoid{name: m.name, builtin: m.builtin, op: r.winner}.fit(ir.Truth(false), e.x).Scan
	}
	if e.restart != ir.Truth(false) {
		found.Summary.Advance = expr.List(expr.Or(earlier[0], e.restart), advance)
	} else {
		found.Summary.Advance, found.Scan.Data = expr.List(advance), expr.List(e.x)
	}
	if !m.builtin && (e.restart == ir.Truth(false) || f.plain != nil) {
		found.Unordered = f.unordered(e)
	}
	return found
}

// unordered returns the summary of a conditional extremum of reals. The order of its points matters only if zeros of
// opposite signs tie or a NaN restarts it, and then it is not safe.
func (f *extrema) unordered(e extremum) *ir.Summary {
	r, t := *f.rule, e.x.Type
	l := newLanes()
	best := l.add(r.identity(t), func(earlier *ir.Expr) *ir.Expr { return r.winner(earlier, e.x) })
	l.Combine[0] = r.associative().winner(best.earlier, best.later)
	l.Apply = expr.List(r.associative().winner(f.step.State[0], best.earlier))
	l.Safe = expr.Not(l.doubt(e.restart, best.signsDiffer()))
	return l.Summary
}

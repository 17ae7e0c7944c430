package algebra

// This file tells the spellings of a minimum or maximum apart. An expression that only compares two values and picks
// one of them is known by what it picks in each of the few ways that two values can be ordered.

import (
	"math"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// tieRule says which of two equal values wins. Only zeros of opposite signs, and positions, can tell.
type tieRule uint8

const (
	signedTies tieRule = iota // -0 ranks below +0, as in the builtin
	firstTies
	lastTies
)

// rule is one kind of minimum or maximum between a holder and a challenger.
type rule struct {
	op       ir.Op // OpMin or OpMax
	ties     tieRule
	takesNaN bool // a NaN challenger wins
	dropsNaN bool // a NaN holder loses
}

// beats reports whether a is strictly better than b, or with orTies no worse.
func (r rule) beats(a, b *ir.Expr, orTies bool) *ir.Expr {
	strict, loose := ir.OpGt, ir.OpGe
	if r.op == ir.OpMin {
		strict, loose = ir.OpLt, ir.OpLe
	}
	if orTies {
		return expr.Binary(loose, a, b)
	}
	return expr.Binary(strict, a, b)
}

// winner spells the rule in the fewest operations.
func (r rule) winner(holder, challenger *ir.Expr) *ir.Expr {
	if r.ties == signedTies {
		winner := ir.Binary(r.op, holder, challenger)
		if holder.Type.IsReal() && !r.takesNaN {
			winner = expr.Choose(expr.IsNaN(challenger), holder, winner)
		}
		if r.dropsNaN {
			winner = expr.Choose(expr.IsNaN(holder), challenger, winner)
		}
		return winner
	}
	wins := r.beats(challenger, holder, r.ties == lastTies)
	switch {
	case r.takesNaN && r.dropsNaN:
		wins = expr.Not(r.beats(holder, challenger, r.ties == firstTies))
	case r.takesNaN:
		wins = expr.Or(wins, expr.IsNaN(challenger))
	case r.dropsNaN:
		wins = expr.Or(wins, expr.IsNaN(holder))
	}
	return expr.Choose(wins, challenger, holder)
}

// worst returns the value that every other beats or ties with.
func (r rule) worst(t ir.Type) *ir.Expr {
	if r.op == ir.OpMin {
		return ir.Const(t, t.Highest())
	}
	return ir.Const(t, t.Lowest())
}

// contest is a set of expressions over a holder, a challenger and conditions on other data.
type contest struct {
	step               *Step
	holder, challenger *ir.Expr
	conditions         []*ir.Expr
	abstracted         map[*ir.Expr]*ir.Expr
}

// findContest takes the outermost comparison, minimum or maximum of state and data in e. It returns nil if none.
func findContest(step *Step, e *ir.Expr) *contest {
	var c *contest
	expr.Walk(expr.List(e), func(e *ir.Expr) []*ir.Expr {
		if c != nil || !step.DependsOnState(e) {
			return nil
		}
		if (e.Op.IsComparison() || e.Op == ir.OpMin || e.Op == ir.OpMax) && e.Args[0].Type == step.Next[0].Type {
			for k, arg := range e.Args {
				if !step.DependsOnState(arg) {
					c = &contest{step: step, holder: e.Args[1-k], challenger: arg}
				}
			}
		}
		return e.Args
	})
	if c != nil {
		t := c.holder.Type
		c.abstracted = map[*ir.Expr]*ir.Expr{c.holder: ir.Hole(ir.Earlier, 0, t), c.challenger: ir.Hole(ir.Later, 0, t)}
	}
	return c
}

// abstract returns e with an Earlier slot for the holder, a Later slot for the challenger and a State slot for each
// condition, or nil if e does more with them than compare and pick.
func (c *contest) abstract(e *ir.Expr) *ir.Expr {
	if known, ok := c.abstracted[e]; ok {
		return known
	}
	var result *ir.Expr
	tests := isConnective(e) || e.Op.IsComparison() || e.Op == ir.OpIsNaN || e.Op == ir.OpConst
	picks := e.Type == ir.Bool && tests || e.Op == ir.OpSelect || e.Op == ir.OpMin || e.Op == ir.OpMax
	if picks && (c.step.DependsOnState(e) || c.onlyTestsChallenger(e)) {
		if args := ir.Map(e.Args, c.abstract); !expr.SetOf(args)[nil] {
			result = e.WithArgs(args...)
		}
	} else if e.Type == ir.Bool && !c.step.DependsOnState(e) {
		result = ir.Hole(ir.State, len(c.conditions), ir.Bool)
		c.conditions = append(c.conditions, e)
	}
	c.abstracted[e] = result
	return result
}

// onlyTestsChallenger reports whether data is a constant truth, or a test such as isnan(x) or x != x.
func (c *contest) onlyTestsChallenger(e *ir.Expr) bool {
	if e.Op == ir.OpNot {
		return c.onlyTestsChallenger(e.Args[0])
	}
	operands := expr.SetOf(e.Args)
	delete(operands, c.challenger)
	return len(operands) == 0
}

// outcomes says whether the challenger wins in each way that it can be ordered against the holder.
type outcomes struct {
	above, below       bool
	tieAbove, tieBelow bool // +0 against -0, and the reverse; for integers, both are any tie
	isNaN, againstNaN  bool // the challenger is NaN; the holder is
}

// play runs an abstract expression, with bit k of conditions as condition k. The expression picks the winner, or is
// a bool that says whether the challenger wins.
func (c *contest) play(abstract *ir.Expr, conditions int) outcomes {
	t := c.holder.Type
	wins := func(holder, challenger *ir.Expr) bool {
		values, _ := ir.Evaluate(expr.List(abstract), func(leaf *ir.Expr) ir.Value { // comparing cannot fault
			switch leaf.Slot.Kind {
			case ir.Earlier:
				return holder.Value
			case ir.Later:
				return challenger.Value
			}
			return ir.Value(conditions >> leaf.Slot.Part & 1)
		})
		switch {
		case abstract.Type == ir.Bool:
			return values[0].Bool()
		case t.IsReal() && math.IsNaN(values[0].Real()):
			return math.IsNaN(challenger.Value.Real())
		}
		return values[0] != holder.Value
	}
	one, two := ir.Number(t, 1), ir.Number(t, 2)
	o := outcomes{above: wins(one, two), below: wins(two, one),
		tieAbove: wins(expr.AddsNothing(t), expr.Zero(t)), tieBelow: wins(expr.Zero(t), expr.AddsNothing(t))}
	if t.IsReal() {
		nan := expr.Real(t, math.NaN())
		o.isNaN, o.againstNaN = wins(one, nan), wins(nan, one)
	}
	return o
}

// rule returns the minimum or maximum that has these outcomes, if there is one.
func (o outcomes) rule() (rule, bool) {
	r := rule{op: ir.OpMin, takesNaN: o.isNaN, dropsNaN: o.againstNaN}
	if o.above {
		r.op = ir.OpMax
	}
	switch {
	case o.tieAbove && o.tieBelow:
		r.ties = lastTies
	case !o.tieAbove && !o.tieBelow:
		r.ties = firstTies
	case o.tieAbove != o.above:
		return r, false
	}
	return r, o.above != o.below
}

// pickRule is the rule of an expression that picks a value. Among integers every rule is the builtin.
func (o outcomes) pickRule(t ir.Type) (rule, bool) {
	r, ok := o.rule()
	if !t.IsReal() {
		r.ties = signedTies
	}
	return r, ok
}

package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// Step is what an algebra is asked about: the function from one state to the next.
type Step struct {
	Next  []*ir.Expr // the state after a point, over State and data
	State []*ir.Expr // the slots of the state before it

	// System and Recurrence say where the step runs, for an algebra that needs the start values or the range of its
	// data. They must not be changed.
	System     *ir.System
	Recurrence *ir.Recurrence

	variables map[string]*ir.Variable // of System, shared by all its steps
	stateful  map[*ir.Expr]bool
}

func NewStep(sys *ir.System, variables map[string]*ir.Variable, r *ir.Recurrence) *Step {
	return &Step{Next: r.Step, State: ir.Holes(ir.State, r.Step), System: sys, Recurrence: r,
		variables: variables, stateful: map[*ir.Expr]bool{}}
}

// DependsOnState reports whether e holds a slot of the state. Whatever does not is data.
func (s *Step) DependsOnState(e *ir.Expr) bool {
	depends, known := s.stateful[e]
	if !known {
		depends = e.Slot.Kind == ir.State || slices.ContainsFunc(e.Args, s.DependsOnState)
		s.stateful[e] = depends
	}
	return depends
}

// Invariant reports whether e is data that is the same at every point.
func (s *Step) Invariant(e *ir.Expr) bool {
	return !slices.ContainsFunc(ir.Nodes(e), func(part *ir.Expr) bool {
		return part.Op == ir.OpSlot || part.Op == ir.OpIndex && part.Affine.Depth() > 0
	})
}

// Type returns the type of the state, if all its parts have the same one.
func (s *Step) Type() (ir.Type, bool) {
	t := s.Next[0].Type
	return t, !slices.ContainsFunc(s.Next, func(e *ir.Expr) bool { return e.Type != t })
}

// withConstants returns the step with values in the place of named constants, such as a modulus.
func (s *Step) withConstants() *Step {
	return s.respelt(ir.Map(s.Next, ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if v := s.variables[e.Name]; v != nil && len(v.Branches) == 1 && !e.CanFault() {
			if value, constant := v.Branches[0].Value.Constant(); constant {
				return ir.Const(e.Type, value)
			}
		}
		return e
	})))
}

// misplacedFault finds data that can be a run-time error and that a summary would not evaluate just where the step
// does: because the state decides whether the step reaches it, or because the algebra has folded it away.
func (s *Step) misplacedFault(summary *ir.Summary) *Obstacle {
	if !slices.ContainsFunc(s.Next, (*ir.Expr).CanFault) {
		return nil
	}
	lifted := expr.SetOf(ir.Nodes(summary.Lift...))
	for _, e := range ir.Nodes(s.Next...) {
		if e.Faults() && !s.DependsOnState(e) && !lifted[e] {
			return &Obstacle{Term: e, Code: GuardedFault}
		}
	}
	for _, e := range ir.Nodes(s.Next...) {
		if !e.CanFault() || !expr.IsLazy(e) || !s.DependsOnState(e.Args[0]) {
			continue
		}
		// What the test has evaluated cannot fault again in a side.
		tested := alwaysEvaluated(e.Args[0])
		var guarded *ir.Expr
		expr.Walk(e.Args[1:], func(side *ir.Expr) []*ir.Expr {
			if tested[side] {
				return nil
			}
			if side.Faults() {
				guarded = side
			}
			return side.Args
		})
		if guarded != nil {
			return &Obstacle{Term: guarded, Code: GuardedFault}
		}
	}
	return nil
}

// alwaysEvaluated returns the nodes that every evaluation of the roots reaches.
func alwaysEvaluated(roots ...*ir.Expr) map[*ir.Expr]bool {
	reached := map[*ir.Expr]bool{}
	expr.Walk(roots, func(e *ir.Expr) []*ir.Expr {
		reached[e] = true
		if expr.IsLazy(e) {
			return e.Args[:1]
		}
		return e.Args
	})
	return reached
}

// A Family is a set of functions of the state, each held as an F, in which a step can be evaluated.
type Family[F any] struct {
	Data   func(e *ir.Expr) F               // the function that ignores the state and gives e
	State  func(part int) F                 // the function that gives a part of the state
	Choose func(test *ir.Expr, yes, no F) F // a conditional whose test is data

	// Operate evaluates any other expression that depends on the state, or returns an obstacle. It may call of, which
	// evaluates expressions of the same type.
	Operate func(e *ir.Expr, of func(*ir.Expr) F) (F, *Obstacle)
}

// Evaluate returns each part of the step as a member of the family, or the innermost term that is none. It evaluates
// a shared expression once.
func (f Family[F]) Evaluate(step *Step) ([]F, *Obstacle) {
	var obstacle *Obstacle
	done := map[*ir.Expr]F{}
	var of func(*ir.Expr) F
	operate := func(e *ir.Expr) F {
		for _, arg := range e.Args {
			if e.Op != ir.OpSelect && arg.Type == e.Type {
				of(arg)
			}
		}
		if obstacle == nil {
			member, met := f.Operate(e, of)
			if obstacle == nil && met == nil {
				return member
			} else if obstacle == nil {
				obstacle = met
			}
		}
		return f.Data(e) // a stand-in, so that no caller of `of` need test for failure
	}
	of = func(e *ir.Expr) F {
		member, known := done[e]
		switch {
		case known:
		case !step.DependsOnState(e):
			member = f.Data(e)
		case e.Op == ir.OpSlot:
			member = f.State(e.Slot.Part)
		case e.Op == ir.OpSelect && !step.DependsOnState(e.Args[0]):
			member = f.Choose(e.Args[0], of(e.Args[1]), of(e.Args[2]))
		default:
			member = operate(e)
		}
		done[e] = member
		return member
	}
	members := make([]F, len(step.Next))
	for k, e := range step.Next {
		members[k] = of(e)
	}
	return members, obstacle
}

// assume returns the parts of e that depend on the state with one node replaced by a constant, and folded.
func (s *Step) assume(e, node, constant *ir.Expr) *ir.Expr {
	done := map[*ir.Expr]*ir.Expr{node: constant}
	var rebuild func(*ir.Expr) *ir.Expr
	rebuild = func(e *ir.Expr) *ir.Expr {
		if done[e] == nil {
			done[e] = e
			if s.DependsOnState(e) {
				done[e] = expr.Fold(e.WithArgs(ir.Map(e.Args, rebuild)...))
			}
		}
		return done[e]
	}
	return rebuild(e)
}

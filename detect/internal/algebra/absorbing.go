package algebra

// This file handles the minimum and maximum of Go's math package, in which the infinity that wins also beats a NaN:
//
//	if a = inf or b = inf then inf else max(a, b)
//
// They differ from the builtins only where those give NaN, so the builtins predict them.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// absorbing returns a builtin minimum or maximum of reals in the form where its winning infinity absorbs everything.
func absorbing(e *ir.Expr) *ir.Expr {
	if e.Op != ir.OpMin && e.Op != ir.OpMax || !e.Type.IsReal() {
		return e
	}
	best := ir.Const(e.Type, e.Type.Highest())
	if e.Op == ir.OpMin {
		best = ir.Const(e.Type, e.Type.Lowest())
	}
	either := ir.Binary(ir.OpOr, ir.Binary(ir.OpEq, e.Args[0], best), ir.Binary(ir.OpEq, e.Args[1], best))
	return ir.Select(either, best, e)
}

// IsAbsorbing reports whether e is the absorbing form of its last argument. The test of a constant may be folded away.
func IsAbsorbing(e *ir.Expr) bool {
	if e.Op != ir.OpSelect {
		return false
	}
	full := absorbing(e.Args[2])
	if full == e.Args[2] || full.Args[1] != e.Args[1] {
		return false
	}
	return e.Args[0] == full.Args[0] || slices.Contains(full.Args[0].Args, e.Args[0])
}

// fitAbsorbing fits a step that has absorbing forms as if they were the builtins, and lets the seams prove it.
func fitAbsorbing(step *Step) (*Fit, *Obstacle) {
	relaxed := ir.Map(step.Next, ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if IsAbsorbing(e) && step.DependsOnState(e) {
			return e.Args[2]
		}
		return e
	}))
	if slices.Equal(relaxed, step.Next) {
		return nil, nil
	}
	found, obstacle := Find(step.respelt(relaxed))
	if found == nil || !found.Summary.Exact && !found.Summary.Seams {
		return nil, obstacle
	}
	lanes := found.Unordered
	found.Summary.Seams, found.Unordered, found.Scan = true, nil, InOrder(step)
	if state, data, ok := step.operands(relaxed[0]); ok && len(relaxed) == 1 && state == step.State[0] &&
		absorbing(relaxed[0]) == step.Next[0] && lanes != nil {
		// The step is nothing but the extremum, so a NaN that any point met is still there at the end.
		lanes.Safe, found.Unordered = expr.Not(expr.IsNaN(lanes.Apply[0])), lanes
		earlier, later := ir.Hole(ir.Earlier, 0, data.Type), ir.Hole(ir.Later, 0, data.Type)
		found.Scan = &ScanForm{Name: "absorbing",
			Combine: expr.List(absorbing(ir.Binary(relaxed[0].Op, earlier, later))),
			Data:    expr.List(data), Init: expr.List(state), Result: expr.List(earlier)}
	}
	return found, nil
}

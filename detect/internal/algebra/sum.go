package algebra

import (
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// fitSum finds the affine steps whose coefficient is 1, or 0 where they restart.
func fitSum(step *Step) (*Fit, *Obstacle) {
	if len(step.Next) > 1 {
		return nil, nil
	}
	rows, obstacle := evaluateLinear(step)
	if rows == nil || rows[0].entries[0] == nil || rows[0].constant() == nil {
		return nil, obstacle
	}
	t, term := step.Next[0].Type, rows[0].constant()
	restart := expr.WhereZero(rows[0].entries[0], map[*ir.Expr]*ir.Expr{})
	// A real that is multiplied by zero passes NaN on, so it is no restart.
	if restart == nil || t.IsReal() && restart != rows[0].restart {
		return nil, nil
	}
	found := primitive(ir.OpAdd, expr.AddsNothing(t)).fitCommuting(restart, term)
	if t.IsReal() {
		guardSum(found.Summary, term)
		if found.Unordered != nil {
			guardSum(found.Unordered, ir.Hole(ir.Earlier, 0, t))
		}
	} else if small := smallTerm(term); small != nil && found.Unordered != nil && t.Bits() > 32 {
		// A count or a sum of bytes cannot leave 32 bits within one block, so twice as many lanes can take it.
		found.Unordered = primitive(ir.OpAdd, expr.Zero(ir.Int32)).fit(restart, small).Summary
		found.Unordered.Apply = expr.List(expr.Plus(step.State[0], ir.Convert(t, ir.Hole(ir.Earlier, 0, ir.Int32))))
	}
	return found, nil
}

// smallTerm returns an integer as an int32 if it plainly has the range of an int16 at most, or else nil.
func smallTerm(e *ir.Expr) *ir.Expr {
	if value, constant := e.Constant(); constant && int64(int16(value.Int())) == value.Int() {
		return ir.Number(ir.Int32, value.Int())
	} else if e.Op == ir.OpConvert && (e.Args[0].Type.Bits() == 8 || e.Args[0].Type == ir.Int16) {
		return ir.Convert(ir.Int32, e.Args[0])
	} else if e.Op == ir.OpSelect {
		if yes := smallTerm(e.Args[1]); yes != nil {
			if no := smallTerm(e.Args[2]); no != nil {
				return ir.Select(e.Args[0], yes, no)
			}
		}
	}
	return nil
}

// guardSum trusts a block that is far from overflow and whose total is not much smaller than what went into it.
func guardSum(summary *ir.Summary, watched *ir.Expr) {
	t := watched.Type
	limits, out := expr.LimitsOf(t), expr.Norm(summary.Apply...)
	largest := ir.Binary(ir.OpMax, expr.Norm(ir.Hole(ir.State, 0, t)), ir.Hole(ir.Peak, 0, t))
	accurate := expr.Within(largest, limits.Cancellation, out)
	if restarted := ir.Hole(ir.Earlier, 0, ir.Bool); len(summary.Lift) > 1 {
		// The total is then only that of the last group, which is often small or empty with nothing having cancelled.
		accurate = expr.Choose(restarted, expr.Or(expr.IsZero(out), expr.Within(largest, limits.AcrossRestarts, out)),
			accurate)
	}
	summary.Exact, summary.Watch, summary.Safe = false, expr.List(watched),
		expr.And(expr.Below(largest, limits.Huge), accurate)
}

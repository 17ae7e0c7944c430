package detect

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// fitAffine finds the steps s' = A*s + b. A restart is a zero in A: if that lets a NaN through, the seams disagree.
func fitAffine(step *Step) (*Fit, *Obstacle) {
	rows, obstacle := evaluateLinear(step)
	if rows == nil {
		return nil, obstacle
	}
	t, m := step.Next[0].Type, matrixOf(rows)
	ring := arithmetic(t)
	parts := ring.shapeOf(m)
	summary := parts.summary(step, m)
	if summary.Exact = t.IsInteger(); !summary.Exact {
		guardAffine(step, parts, summary)
	}
	return &Fit{Operator: "affine", Summary: summary, Scan: ring.scanForm("affine", step, rows)}, nil
}

// guardAffine trusts a block that does not amplify the incoming state, and with it the error in that state.
func guardAffine(step *Step, parts shape, summary *ir.Summary) {
	t, earlier := parts.one.Type, parts.holes(ir.Earlier)
	linearPart := newMatrix(parts.order, func(i, j int) *ir.Expr {
		if j == parts.order {
			return nil
		}
		return earlier[i][j]
	})
	limits, in, out := limitsOf(t), norm(step.State...), norm(summary.Apply...)
	largest := ir.Binary(ir.OpMax, ir.Binary(ir.OpMax, in, out), ir.Hole(ir.Peak, 0, t))
	summary.Seams = true
	summary.Safe = and(finite(largest), within(norm(parts.apply(linearPart, step.State)...), limits.growth, largest))

	summary.Normalise = parts.flatten(earlier)
	conditional := false
	for k, at := range parts.parts {
		if at[1] < parts.order {
			summary.Normalise[k] = flushed(summary.Normalise[k])[0]
			conditional = conditional || slices.ContainsFunc(ir.Nodes(summary.Lift[k]), func(e *ir.Expr) bool {
				return e.Op == ir.OpSelect || e.Type == ir.Bool
			})
		}
	}
	// A state that all but vanishes may owe that to a flushed coefficient. Under conditions it more likely restarted.
	if !conditional {
		summary.Safe = and(summary.Safe, or(within(in, limits.decay, out), below(in, limits.subnormal)))
	}
}

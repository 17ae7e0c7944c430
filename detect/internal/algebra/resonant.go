package algebra

// This file summarises y = a*y[i-1] + b*y[i-2] + x for fixed a and b. In a filter of low frequency the two parts of the
// state are nearly equal, so that the powers of its matrix have large entries that cancel, and lose more bits with each
// squaring. They are held instead as acting on the latest value and its difference from the one before.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// isResonant reports whether a real step has that form.
func isResonant(step *Step, ring semiring, m matrix) bool {
	return len(m) == 2 && slices.Equal(m[1], expr.List(ring.one, nil, nil)) &&
		!slices.ContainsFunc(m[0][:2], func(e *ir.Expr) bool { return e == nil || !step.Invariant(e) })
}

// resonant returns the summary of such a step. Its constant terms are still those of the state itself.
func resonant(step *Step, parts shape, m matrix) *ir.Summary {
	minus := func(a, b *ir.Expr) *ir.Expr { return expr.Binary(ir.OpSub, a, b) }
	apply := func(f matrix, state []*ir.Expr) []*ir.Expr {
		before := expr.List(minus(f[0][0], f[1][0]), minus(f[0][1], f[1][1]), f[1][2])
		return parts.apply(matrix{f[0], before}, expr.List(state[0], minus(state[0], state[1])))
	}
	gain, damping := expr.Plus(m[0][0], m[0][1]), expr.Negated(m[0][1])
	lifted := matrix{{gain, damping, m[0][2]}, {minus(gain, parts.one), damping, nil}}
	earlier, later := parts.holes(ir.Earlier), parts.holes(ir.Later)
	combined, advanced := parts.compose(earlier, later), parts.compose(earlier, lifted)
	if constants := expr.List(earlier[0][2], earlier[1][2]); m[0][2] != nil {
		for i := range m {
			combined[i][2], advanced[i][2] = apply(later, constants)[i], parts.apply(m, constants)[i]
		}
	}
	summary := parts.summary(step, lifted)
	summary.Combine, summary.Advance = parts.flatten(combined), parts.flatten(advanced)
	summary.Apply = apply(earlier, step.State)

	guardAffine(step, parts, summary)
	if damping.Type == ir.Real32 {
		// A swing that hardly dies away would gather the rounding of the powers, which errs the same way each time.
		summary.Safe = expr.And(summary.Safe, expr.Below(expr.Norm(damping), 1-0x1p-11))
	}
	return summary
}

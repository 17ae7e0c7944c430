package algebra

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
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
	switch {
	case t.IsInteger():
		summary.Exact = true
	case t == ir.Real32 && len(m) == 1 && !slices.Contains(m[0], nil) && step.Invariant(m[0][0]):
		summary = slowAffine(step, m[0][0], m[0][1])
	case isResonant(step, ring, m):
		summary = resonant(step, parts, m)
	default:
		guardAffine(step, parts, summary)
		widen(step, summary, parts.flatten(linearPart(m)))
	}
	return &Fit{Operator: "affine", Summary: summary, Scan: ring.scanForm("affine", step, rows)}, nil
}

// linearPart returns a map without its constant terms.
func linearPart(m matrix) matrix {
	return newMatrix(len(m), func(i, j int) *ir.Expr {
		if j == len(m) {
			return nil
		}
		return m[i][j]
	})
}

// guardAffine flushes the coefficients that vanish, and guards the range of the state.
func guardAffine(step *Step, parts shape, summary *ir.Summary) {
	earlier := parts.holes(ir.Earlier)
	summary.Normalise = parts.flatten(earlier)
	conditional := false
	for k, at := range parts.parts {
		if at[1] < parts.order {
			summary.Normalise[k] = flushed(summary.Normalise[k])[0]
			conditional = conditional || isConditional(summary.Lift[k])
		}
	}
	summary.Seams, summary.Safe = true, inRange(step, summary, conditional)
}

// slowAffine summarises a real32 step whose coefficient is the same at every point. Rounding a coefficient near 1, or
// its powers, would move the level that the state settles on. So it is held as a whole part, 1 or 0, and the rest.
func slowAffine(step *Step, coefficient, constant *ir.Expr) *ir.Summary {
	split := func(t ir.Type, whole, rest *ir.Expr) []*ir.Expr {
		small := expr.Below(expr.Plus(whole, rest), 0.5)
		return expr.List(expr.Converted(t, expr.Choose(small, expr.Zero(whole.Type), whole)),
			expr.Converted(t, expr.Choose(small, expr.Plus(whole, rest), rest)))
	}
	apply := func(f []*ir.Expr, x *ir.Expr) *ir.Expr {
		return expr.Plus(expr.Times(f[0], x), expr.Plus(expr.Times(f[1], x), f[2]))
	}

	t, one := constant.Type, ir.Number(ir.Real, 1)
	coefficient = cmp.Or(preciseCoefficient(step), expr.Converted(ir.Real, coefficient))
	lift := append(split(t, one, expr.Binary(ir.OpSub, coefficient, one)), constant)
	earlier, later := ir.Holes(ir.Earlier, lift), ir.Holes(ir.Later, lift)
	rest := expr.Plus(expr.Times(earlier[0], later[1]), expr.Times(earlier[1], expr.Plus(later[0], later[1])))
	resplit := split(t, earlier[0], earlier[1])
	summary := &ir.Summary{Lift: lift, Identity: expr.List(ir.Number(t, 1), expr.Zero(t), expr.AddsNothing(t)),
		Seams:     true,
		Combine:   expr.List(expr.Times(earlier[0], later[0]), rest, apply(later, earlier[2])),
		Apply:     expr.List(apply(earlier, step.State[0])),
		Normalise: expr.List(resplit[0], flushed(resplit[1])[0], earlier[2])}
	// Advance runs only along one lane's stretch, which is too short for the rounded coefficient to matter.
	summary.Advance = ir.Fill(summary.Combine, map[ir.SlotKind][]*ir.Expr{ir.Later: lift})
	summary.Advance[2] = expr.Plus(expr.Times(expr.Converted(t, coefficient), earlier[2]), constant)
	summary.Safe = inRange(step, summary, false)
	return summary
}

// preciseCoefficient returns the coefficient of a scalar real32 step as a real, with only its data rounded,
// or nil if it cancels at that precision.
func preciseCoefficient(step *Step) *ir.Expr {
	wide := map[*ir.Expr]*ir.Expr{}
	of := func(e *ir.Expr) *ir.Expr { return cmp.Or(wide[e], expr.Converted(ir.Real, e)) }
	for _, e := range ir.Nodes(step.Next...) {
		switch {
		case !step.DependsOnState(e):
		case e.Op == ir.OpSlot:
			wide[e] = ir.Hole(ir.State, 0, ir.Real)
		case e.Op == ir.OpSelect:
			wide[e] = ir.Select(e.Args[0], of(e.Args[1]), of(e.Args[2]))
		case e.Op == ir.OpNeg:
			wide[e] = ir.Unary(e.Op, of(e.Args[0]))
		default:
			wide[e] = ir.Binary(e.Op, of(e.Args[0]), of(e.Args[1]))
		}
	}
	rows, _ := evaluateLinear(step.respelt(ir.Map(step.Next, of)))
	if rows == nil {
		return nil
	}
	return rows[0].entries[0]
}

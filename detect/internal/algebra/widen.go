package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// widen holds a real32 summary as reals, if its coefficients are the same at every point. Each rounded power of those
// would otherwise err the same way at every use, and a state that does not decay, such as a rotating one, would drift
// in proportion to the length of the line.
func widen(step *Step, summary *ir.Summary, coefficients []*ir.Expr) {
	varies := func(e *ir.Expr) bool { return e != nil && !step.Invariant(e) }
	if step.Next[0].Type != ir.Real32 || slices.ContainsFunc(coefficients, varies) {
		return
	}
	narrow := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Slot.Kind == ir.Earlier {
			return expr.Converted(ir.Real32, ir.Hole(ir.Earlier, e.Slot.Part, ir.Real))
		}
		return e
	})
	wide := map[*ir.Expr]*ir.Expr{}
	widened := func(exprs []*ir.Expr) []*ir.Expr {
		of := func(e *ir.Expr) *ir.Expr {
			if known := wide[e]; known != nil {
				return known
			} else if e.Type == ir.Real32 {
				return expr.Converted(ir.Real, e)
			}
			return e
		}
		for _, e := range ir.Nodes(exprs...) {
			args := ir.Map(e.Args, of)
			switch {
			case e.Slot.Kind == ir.Earlier || e.Slot.Kind == ir.Later:
				wide[e] = ir.Hole(e.Slot.Kind, e.Slot.Part, ir.Real)
			case !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return wide[arg] != nil }):
			case e.Op == ir.OpSelect:
				wide[e] = ir.Select(args[0], args[1], args[2])
			case len(args) == 1:
				wide[e] = ir.Unary(e.Op, args[0])
			default:
				wide[e] = ir.Binary(e.Op, args[0], args[1])
			}
		}
		return ir.Map(exprs, of)
	}
	summary.Safe = narrow(summary.Safe)
	summary.Apply = ir.Map(widened(summary.Apply), func(e *ir.Expr) *ir.Expr { return expr.Converted(ir.Real32, e) })
	for _, parts := range []*[]*ir.Expr{
		&summary.Lift, &summary.Identity, &summary.Combine, &summary.Advance, &summary.Normalise,
	} {
		if *parts != nil {
			*parts = widened(*parts)
		}
	}
}

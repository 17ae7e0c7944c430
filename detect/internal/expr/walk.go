package expr

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

func SetOf[T comparable](members []T) map[T]bool {
	set := make(map[T]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

// Walk visits each node once, from the roots down, going on to the nodes that visit returns.
func Walk(roots []*ir.Expr, visit func(*ir.Expr) []*ir.Expr) {
	seen := map[*ir.Expr]bool{}
	var enter func([]*ir.Expr)
	enter = func(nodes []*ir.Expr) {
		for _, e := range nodes {
			if !seen[e] {
				seen[e] = true
				enter(visit(e))
			}
		}
	}
	enter(roots)
}

// IsLazy reports whether e's first argument decides which of the others are evaluated.
func IsLazy(e *ir.Expr) bool { return e.Op == ir.OpSelect || e.Op == ir.OpAnd || e.Op == ir.OpOr }

// Rounds reports whether e's own operation can round a real.
func Rounds(e *ir.Expr) bool {
	exact := []ir.Op{ir.OpSelect, ir.OpMin, ir.OpMax, ir.OpNeg, ir.OpAbs, ir.OpRead}
	return e.Type.IsReal() && len(e.Args) > 0 && !slices.Contains(exact, e.Op)
}

// MostTests is how many conditions may choose among the coefficients of a step that count as fixed.
const MostTests = 4

// OutcomesOf returns the fixed values among which up to that many tests choose e, or nil if it varies otherwise.
func OutcomesOf(e *ir.Expr, tests int) []*ir.Expr {
	if IsFixed(e) {
		return List(e)
	}
	for _, part := range slices.Backward(ir.Nodes(e)) {
		if tests > 0 && part.Type == ir.Bool && !IsFixed(part) {
			given := func(outcome bool) []*ir.Expr {
				decided := ir.Replacer(map[*ir.Expr]*ir.Expr{part: ir.Truth(outcome)})(e)
				return OutcomesOf(ir.Rewriter(Fold)(decided), tests-1)
			}
			if yes, no := given(true), given(false); yes != nil && no != nil {
				return append(yes, no...)
			}
			break
		}
	}
	return nil
}

// IsFixed reports whether e is the same at every point, and can be computed even if there is none.
func IsFixed(e *ir.Expr) bool {
	return !e.CanFault() && !slices.ContainsFunc(ir.Nodes(e), func(part *ir.Expr) bool {
		return part.Op == ir.OpRead && len(part.Args) > 0 || part.Op == ir.OpIndex && part.Affine.Depth() > 0
	})
}

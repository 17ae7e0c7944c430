package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// mayApproximate reports whether an exp or log may come from the vector series instead of Go's own function, which can
// differ in the last bit. It may if it only feeds regrouped arithmetic, or is itself computed from that.
func (b *Body) mayApproximate(e *ir.Expr) bool {
	if b.pinned == nil {
		b.pinned = b.findPinned()
	}
	return !b.pinned[e]
}

// findPinned returns the expressions that must have the bits of plain evaluation: those that are kept, that decide
// something, that an exact stage takes, or whose last bit some operation on the data could magnify.
func (b *Body) findPinned() map[*ir.Expr]bool {
	pinned := map[*ir.Expr]bool{}
	var pin func(...*ir.Expr)
	pin = func(exprs ...*ir.Expr) {
		for _, e := range exprs {
			if pinned[e] {
				continue
			}
			pinned[e] = true
			pin(e.Args...)
			if b.inRegister(e) && b.stageOf[e.Name] == nil {
				pin(b.owner[e.Name].Value)
			}
		}
	}
	for _, statement := range b.Statements {
		name := statement.Variable.Name
		switch s := b.stageOf[name]; {
		case s == nil && (statement.Store || b.Line.Carried(name) != nil):
			pin(statement.Value)
		case s != nil && s.finishing().Exact:
			pin(s.Step...)
		}
	}
	stateful := map[*ir.Expr]bool{}
	for _, e := range ir.Nodes(b.Values()...) {
		// The body is in order, so a statement comes before those that read it at the same point.
		stateful[e] = slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return stateful[arg] }) ||
			b.inRegister(e) && (b.stageOf[e.Name] != nil || stateful[b.owner[e.Name].Value])
		if !e.Type.IsReal() || e.Op == ir.OpFloor || !stateful[e] && !keepsRelativeError(e) {
			pin(e.Args...)
		}
	}
	return pinned
}

// keepsRelativeError reports whether an operation leaves the relative errors of its arguments small. An exponential
// multiplies them by its argument, which is at most some hundreds.
func keepsRelativeError(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpAdd:
		return isAtLeast(e, 0)
	case ir.OpLog:
		return isAtLeast(e.Args[0], 1)
	}
	return slices.Contains([]ir.Op{
		ir.OpMul, ir.OpDiv, ir.OpNeg, ir.OpAbs, ir.OpSqrt, ir.OpExp, ir.OpMin, ir.OpMax, ir.OpSelect, ir.OpConvert,
	}, e.Op)
}

// isAtLeast reports whether a real is plainly no less than a limit that is not negative.
func isAtLeast(e *ir.Expr, limit float64) bool {
	if value, constant := e.Constant(); constant {
		return value.Real() >= limit
	}
	switch e.Op {
	case ir.OpAdd:
		return isAtLeast(e.Args[0], limit) && isAtLeast(e.Args[1], 0) ||
			limit > 0 && isAtLeast(e.Args[1], limit) && isAtLeast(e.Args[0], 0)
	case ir.OpMul, ir.OpDiv:
		return limit == 0 && isAtLeast(e.Args[0], 0) && isAtLeast(e.Args[1], 0)
	}
	return limit == 0 && (e.Op == ir.OpExp || e.Op == ir.OpAbs || e.Op == ir.OpSqrt)
}

package codegen

import (
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/schedule"
)

// mayApproximate reports whether an exp or log may come from the vector series instead of Go's own function, which can
// differ in the last bit. It may if it only feeds regrouped arithmetic, or is itself computed from that.
func (k *kernel) mayApproximate(e *ir.Expr) bool {
	if k.pinned == nil {
		k.pinned = k.findPinned()
	}
	return !k.pinned[e]
}

// findPinned returns the expressions that must have the bits of plain evaluation: those that are kept, that decide
// something, or that an exact stage takes.
func (k *kernel) findPinned() map[*ir.Expr]bool {
	pinned := map[*ir.Expr]bool{}
	var pin func(...*ir.Expr)
	pin = func(exprs ...*ir.Expr) {
		for _, e := range exprs {
			if pinned[e] {
				continue
			}
			pinned[e] = true
			pin(e.Args...)
			if _, inRegister := k.segment.Registers[e]; inRegister && k.stageOf[e.Name] == nil {
				pin(k.owner[e.Name].Value)
			}
		}
	}
	for _, statement := range k.body {
		name := statement.Variable.Name
		switch s := k.stageOf[name]; {
		case s == nil && (statement.Store || k.line.Carried(name) != nil):
			pin(statement.Value)
		case s != nil && s.finishing().Exact:
			pin(s.Step...)
		}
	}
	for _, e := range ir.Nodes(schedule.Values(k.body)...) {
		if !e.Type.IsReal() || e.Op == ir.OpFloor {
			pin(e.Args...)
		}
	}
	return pinned
}

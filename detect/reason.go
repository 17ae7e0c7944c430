package detect

import (
	"fmt"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// explanations continue a sentence whose subject is the offending term.
var explanations = map[algebra.Code]string{
	algebra.Nonlinear:     "is not linear in the carried value",
	algebra.Truncation:    "discards part of the carried value",
	algebra.Condition:     "branches on the carried value, and spells no minimum or maximum",
	algebra.MixedOperator: "mixes operations that have no common algebra",
	algebra.Conversion:    "changes the type of the carried value",
	algebra.Lookup:        "uses the carried value as a subscript",
	algebra.Cancellation:  "cancels the carried value, so that only rounding is left of it",
	algebra.GuardedFault:  "can fail at run time, and the carried value decides whether that matters",
	algebra.LargeState:    "carries too many values from one point to the next",
	algebra.NoDirection:   "does not lie at a fixed distance along one direction with the other reads of its cycle",
	algebra.Misaligned:    "cannot be brought onto one domain with the rest of its cycle",
	algebra.PassDisabled:  "needs the pass " + passMerge + ", which is disabled",
}

// Reason says why a recurrence is sequential.
type Reason struct {
	Code    algebra.Code `json:"code"`
	Message string       `json:"message"` // a sentence about Term
	Term    string       `json:"term"`    // in the syntax of the source
}

// explain turns an algebra's obstacle into a reason about an equation of v.
func (d *detector) explain(step *algebra.Step, obstacle *algebra.Obstacle, v *ir.Variable) *Reason {
	term, code := obstacle.Term, obstacle.Code
	if code == "" {
		if code = algebra.Classify(step, term); term.Op == ir.OpSelect {
			term = term.Args[0]
		}
	}
	return d.reason(code, expr.Fill(expr.List(term), ir.State, expr.StateReads(step.Recurrence))[0], v)
}

// termDepth is how deep a term is quoted. Substitution can make it exponentially long.
const termDepth = 5

// reason blames a term in an equation of v.
func (d *detector) reason(code algebra.Code, term *ir.Expr, v *ir.Variable) *Reason {
	var shorten func(e *ir.Expr, depth int) *ir.Expr
	shorten = func(e *ir.Expr, depth int) *ir.Expr {
		if depth <= 0 && len(e.Args) > 0 && (e.Op != ir.OpRead || e.Faults()) {
			return ir.Hole(ir.Peak, 0, e.Type)
		}
		shortened := e.WithArgs(ir.Map(e.Args, func(arg *ir.Expr) *ir.Expr { return shorten(arg, depth-1) })...)
		if e.Op == ir.OpRead {
			return ir.Lookup(d.variables[e.Name].Source, e.Type, shortened.Args...)
		}
		return shortened
	}
	text := shorten(term, termDepth).Format(ir.Names{Indices: v.Indices, Leaf: func(e *ir.Expr) (string, bool) {
		return "...", e.Op == ir.OpSlot
	}})
	explanation, known := explanations[code]
	if !known {
		explanation = "fits no algebra"
	}
	return &Reason{Code: code, Message: fmt.Sprintf("`%s` %s", text, explanation), Term: text}
}

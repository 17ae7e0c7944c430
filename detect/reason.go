package detect

import (
	"fmt"

	"github.com/scandetect/scandetect/lang/ir"
)

// Code is the stable name of a reason for staying sequential. docs/detection.md gives an example of each.
type Code string

// The reasons.
const (
	Nonlinear     Code = "nonlinear"
	Truncation    Code = "truncation"
	Condition     Code = "condition"
	MixedOperator Code = "mixed-operators"
	Conversion    Code = "conversion"
	Lookup        Code = "lookup"
	Cancellation  Code = "cancellation"
	GuardedFault  Code = "guarded-fault"
	LargeState    Code = "large-state"
	NoDirection   Code = "no-direction"
	Misaligned    Code = "misaligned"
	PassDisabled  Code = "disabled"
)

// explanations continue a sentence whose subject is the offending term.
var explanations = map[Code]string{
	Nonlinear:     "is not linear in the carried value",
	Truncation:    "discards part of the carried value",
	Condition:     "branches on the carried value, and spells no minimum or maximum",
	MixedOperator: "mixes operations that have no common algebra",
	Conversion:    "changes the type of the carried value",
	Lookup:        "uses the carried value as a subscript",
	Cancellation:  "cancels the carried value, so that only rounding is left of it",
	GuardedFault:  "can fail at run time, and the carried value decides whether that matters",
	LargeState:    "carries too many values from one point to the next",
	NoDirection:   "does not lie at a fixed distance along one direction with the other reads of its cycle",
	Misaligned:    "cannot be brought onto one domain with the rest of its cycle",
	PassDisabled:  "needs the pass " + passMerge + ", which is disabled",
}

// Reason says why a recurrence is sequential.
type Reason struct {
	Code    Code   `json:"code"`
	Message string `json:"message"` // a sentence about Term
	Term    string `json:"term"`    // in the syntax of the source
}

// classify gives the code that a term's own operation suggests.
func classify(step *Step, term *ir.Expr) Code {
	switch term.Op {
	case ir.OpSelect:
		return Condition
	case ir.OpConvert:
		return Conversion
	case ir.OpRead:
		return Lookup
	case ir.OpFloor, ir.OpShr, ir.OpRem:
		return Truncation
	case ir.OpDiv:
		if term.Type.IsInteger() && !step.DependsOnState(term.Args[1]) {
			return Truncation
		}
		return Nonlinear
	case ir.OpMul:
		if step.DependsOnState(term.Args[0]) && step.DependsOnState(term.Args[1]) {
			return Nonlinear
		}
	case ir.OpAbs, ir.OpSqrt, ir.OpExp, ir.OpLog, ir.OpSin, ir.OpCos, ir.OpTanh, ir.OpPow:
		return Nonlinear
	}
	if term.Op.IsComparison() {
		return Condition
	}
	return MixedOperator
}

// explain turns an algebra's obstacle into a reason about an equation of v.
func (d *detector) explain(step *Step, obstacle *Obstacle, v *ir.Variable) *Reason {
	term, code := obstacle.Term, obstacle.Code
	if code == "" {
		if code = classify(step, term); term.Op == ir.OpSelect {
			term = term.Args[0]
		}
	}
	return d.reason(code, fill(exprs(term), ir.State, stateReads(step.Recurrence))[0], v)
}

// termDepth is how deep a term is quoted. Substitution can make it exponentially long.
const termDepth = 5

// reason blames a term in an equation of v.
func (d *detector) reason(code Code, term *ir.Expr, v *ir.Variable) *Reason {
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

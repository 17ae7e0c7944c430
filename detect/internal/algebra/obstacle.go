package algebra

import "github.com/scandetect/scandetect/lang/ir"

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

// Obstacle is the part of a step that lies outside an algebra.
type Obstacle struct {
	Term *ir.Expr
	Code Code // optional: by default it follows from the term's operation
}

// Classify gives the code that a term's own operation suggests.
func Classify(step *Step, term *ir.Expr) Code {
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

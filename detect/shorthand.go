package detect

import "github.com/scandetect/scandetect/detect/internal/expr"

// Short names for the formulas of the audit.
var (
	and       = expr.And
	binary    = expr.Binary
	choose    = expr.Choose
	converted = expr.Converted
	exprs     = expr.List
	finite    = expr.Finite
	fold      = expr.Fold
	joined    = expr.Joined
	limitsOf  = expr.LimitsOf
	negated   = expr.Negated
	norm      = expr.Norm
	plus      = expr.Plus
	realConst = expr.Real
	times     = expr.Times
	whereZero = expr.WhereZero
	zero      = expr.Zero
	isFixed   = expr.IsFixed
)

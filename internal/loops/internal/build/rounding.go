package build

// Functions of reals that every front end models: those that round to a whole number, and hypot.

import "github.com/scandetect/scandetect/lang/ir"

// Spelling chooses between expressions that have the same bits. Fingerprints hold the choice that each front end makes.
type Spelling uint8

// The spellings. Fortran has that of C.
const (
	C Spelling = iota
	Go
)

func (s Spelling) pick(inC, inGo *ir.Expr) *ir.Expr {
	if s == Go {
		return inGo
	}
	return inC
}

func floor(x *ir.Expr) *ir.Expr { return ir.Unary(ir.OpFloor, x) }

// Ceil rounds a real up.
func Ceil(x *ir.Expr) *ir.Expr { return negate(floor(negate(x))) }

// Trunc rounds a real towards zero.
func Trunc(x *ir.Expr) *ir.Expr { return ir.Select(Against(ir.OpLt, x, 0), Ceil(x), floor(x)) }

// Round takes halves away from zero. The fraction x - trunc(x) is exact, which x + 0.5 is not.
func (s Spelling) Round(x *ir.Expr) *ir.Expr {
	whole := Trunc(x)
	fraction, half := abs(ir.Binary(ir.OpSub, x, whole)), ir.Const(x.Type, x.Type.Round(0.5))
	goesAway := s.pick(Against(ir.OpGe, Against(ir.OpMul, fraction, 2), 1), ir.Binary(ir.OpGe, fraction, half))
	below, above := s.pick(Against(ir.OpSub, whole, 1), floor(x)), s.pick(Against(ir.OpAdd, whole, 1), Ceil(x))
	return ir.Select(goesAway, ir.Select(Against(ir.OpLt, x, 0), below, above), whole)
}

// Hypot scales by the larger operand, as package math does, so that it overflows only if its result does.
func (s Spelling) Hypot(x, y *ir.Expr) *ir.Expr {
	large, small := ir.Binary(ir.OpMax, abs(x), abs(y)), ir.Binary(ir.OpMin, abs(x), abs(y))
	ratio, one := ir.Binary(ir.OpDiv, small, large), ir.Number(x.Type, 1)
	square := ir.Binary(ir.OpMul, ratio, ratio)
	sum := s.pick(ir.Binary(ir.OpAdd, square, one), ir.Binary(ir.OpAdd, one, square))
	scaled := ir.Binary(ir.OpMul, large, ir.Unary(ir.OpSqrt, sum))
	finite := ir.Select(Against(ir.OpEq, large, 0), s.pick(large, ir.Number(x.Type, 0)), scaled)
	infinite := ir.Binary(ir.OpOr, magnitudeAgainstInfinity(ir.OpEq, x), magnitudeAgainstInfinity(ir.OpEq, y))
	return ir.Select(infinite, ir.Const(x.Type, x.Type.Highest()), finite)
}

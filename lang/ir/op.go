package ir

// Op is the operation of an expression.
type Op uint8

// The operations. They mean what they mean in Go, and each real operation rounds on its own.
const (
	OpConst Op = iota + 1 // Value
	OpIndex               // Affine, as an int
	OpRead                // the variable Name at the subscripts Args; an affine subscript is an OpIndex
	OpSlot                // a placeholder in a Recurrence or a Summary

	OpNeg
	OpNot
	OpAbs
	OpSqrt
	OpExp
	OpLog
	OpSin
	OpCos
	OpTanh
	OpFloor
	OpIsNaN
	OpConvert
	OpOnesCount // of an unsigned integer, in its type; the language spells it as Spelt does

	OpAdd
	OpSub
	OpMul
	OpDiv
	OpRem
	OpPow
	OpMin
	OpMax
	OpBitAnd
	OpBitOr
	OpXor // on integers and bools
	OpShl // the count may have any integer type
	OpShr
	OpAnd // the right side is evaluated only when needed
	OpOr

	OpEq
	OpNe
	OpLt
	OpLe
	OpGt
	OpGe
	OpSame // equal bits, so that zeros of opposite signs differ; the language cannot spell it

	// OpCheck is the integer Args[0] where Args[1] holds, and elsewhere a run-time error with the expression's Reason.
	OpCheck

	// OpComputed is the int Args[0] as a subscript that is checked at run time, even if it is or becomes affine.
	OpComputed

	// OpTie is Args[0]. The read Args[1] is never made, but counts as a dependence, so a ring of ties keeps variables in
	// one loop.
	OpTie

	OpSelect // if Args[0] then Args[1] else Args[2]; only the chosen side is evaluated

	// These stand for Go's x*y + z, x*y - z and z - x*y on the reals Args, whose product is rounded or not as the
	// platform has it. Compute rounds it. The language cannot spell them.
	OpMulAdd
	OpMulSub
	OpSubMul

	// OpPeak is the larger of x, which is not negative, and |y|, within a part in a million. Only an Unordered summary
	// may hold it.
	OpPeak
)

var opNames = [...]string{
	OpConst: "const", OpIndex: "index", OpRead: "read", OpSlot: "slot",
	OpNeg: "-", OpNot: "not", OpAbs: "abs", OpSqrt: "sqrt", OpExp: "exp", OpLog: "log", OpSin: "sin", OpCos: "cos",
	OpTanh: "tanh", OpFloor: "floor", OpIsNaN: "isnan", OpConvert: "convert",
	OpAdd: "+", OpSub: "-", OpMul: "*", OpDiv: "/", OpRem: "%", OpPow: "pow", OpMin: "min", OpMax: "max",
	OpBitAnd: "&", OpBitOr: "|", OpXor: "^", OpShl: "<<", OpShr: ">>", OpAnd: "and", OpOr: "or",
	OpEq: "=", OpNe: "!=", OpLt: "<", OpLe: "<=", OpGt: ">", OpGe: ">=", OpSame: "same", OpSelect: "if",
	OpOnesCount: "onescount", OpMulAdd: "muladd", OpMulSub: "mulsub", OpSubMul: "submul",

	OpCheck: "check", OpComputed: "computed", OpTie: "tie", OpPeak: "peak",
}

// String returns the operation's spelling in the language.
func (op Op) String() string { return opNames[op] }

// IsComparison reports whether op compares two values of one type.
func (op Op) IsComparison() bool { return OpEq <= op && op <= OpSame }

// MayFuse reports whether op is a product and a sum that some platforms round only once.
func (op Op) MayFuse() bool { return OpMulAdd <= op && op <= OpSubMul }

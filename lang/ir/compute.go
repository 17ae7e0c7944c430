package ir

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// The faults of an operation on scalars.
var (
	ErrDivisionByZero = errors.New("integer division by zero")
	ErrNegativeShift  = errors.New("negative shift count")
)

// Compute returns the result of e's own operation on the values of all its arguments. It is the one definition of
// every operation; reads, indices and slots are not operations.
func Compute(e *Expr, args ...Value) (Value, error) {
	switch e.Op {
	case OpConst:
		return e.Value, nil
	case OpIndex, OpRead, OpSlot:
		panic(fmt.Sprintf("ir: %v is not an operation", e.Op))
	case OpSelect:
		if args[0].Bool() {
			return args[1], nil
		}
		return args[2], nil
	case OpCheck:
		if !args[1].Bool() {
			return 0, errors.New(e.Reason)
		}
		return args[0], nil
	case OpComputed, OpTie:
		return args[0], nil
	case OpConvert:
		return convert(e.Type, e.Args[0].Type, args[0]), nil
	case OpOnesCount:
		return Value(bits.OnesCount64(uint64(args[0]))), nil
	case OpMulAdd, OpMulSub, OpSubMul:
		constant := func(k int) *Expr { return Const(e.Type, args[k]) }
		return e.WithArgs(constant(0), constant(1), constant(2)).Spelt().folded, nil
	}
	t, x, y := e.Args[0].Type, args[0], args[len(args)-1]
	switch {
	case e.Op.IsComparison():
		return BoolValue(compareValues(e.Op, t, x, y)), nil
	case e.Op == OpIsNaN:
		return BoolValue(t.IsReal() && math.IsNaN(x.Real())), nil
	case t.IsReal():
		return t.Round(computeReal(e.Op, x.Real(), y.Real())), nil
	case (e.Op == OpDiv || e.Op == OpRem) && y == 0:
		return 0, ErrDivisionByZero
	case (e.Op == OpShl || e.Op == OpShr) && e.Args[1].Type.IsSigned() && y.Int() < 0:
		return 0, ErrNegativeShift
	case t.IsSigned():
		return t.Wrap(computeInteger(e.Op, x.Int(), y.Int())), nil
	}
	return t.Wrap(int64(computeInteger(e.Op, uint64(x), uint64(y)))), nil
}

// computeReal serves real32 too: a float64 is so much wider that rounding + - * / and sqrt twice changes nothing.
func computeReal(op Op, x, y float64) float64 {
	switch op {
	case OpAdd:
		return x + y
	case OpSub:
		return x - y
	case OpMul:
		return float64(x * y)
	case OpDiv:
		return x / y
	case OpMin:
		return min(x, y)
	case OpMax:
		return max(x, y)
	case OpPow:
		return math.Pow(x, y)
	case OpNeg:
		return -x
	case OpAbs:
		return math.Abs(x)
	case OpSqrt:
		return math.Sqrt(x)
	case OpExp:
		return math.Exp(x)
	case OpLog:
		return math.Log(x)
	case OpSin:
		return math.Sin(x)
	case OpCos:
		return math.Cos(x)
	case OpTanh:
		return math.Tanh(x)
	case OpFloor:
		return math.Floor(x)
	}
	panic(fmt.Sprintf("ir: %v of a real", op))
}

// computeInteger works at 64 bits, from which a narrower result wraps. A bool is the integer 0 or 1.
func computeInteger[T int64 | uint64](op Op, x, y T) T {
	switch op {
	case OpAdd:
		return x + y
	case OpSub:
		return x - y
	case OpMul:
		return x * y
	case OpDiv:
		return x / y
	case OpRem:
		return x % y
	case OpMin:
		return min(x, y)
	case OpMax:
		return max(x, y)
	case OpBitAnd, OpAnd:
		return x & y
	case OpBitOr, OpOr:
		return x | y
	case OpXor:
		return x ^ y
	case OpShl:
		return x << uint64(y)
	case OpShr:
		return x >> uint64(y)
	case OpNot:
		return x ^ 1
	case OpNeg:
		return -x
	case OpAbs:
		if x < 0 {
			return -x
		}
		return x
	}
	panic(fmt.Sprintf("ir: %v of an integer", op))
}

func compareValues(op Op, t Type, x, y Value) bool {
	switch {
	case op == OpSame:
		return x == y
	case t.IsReal():
		return compareOrdered(op, x.Real(), y.Real())
	case t.IsSigned():
		return compareOrdered(op, x.Int(), y.Int())
	}
	return compareOrdered(op, x, y)
}

func compareOrdered[T cmp.Ordered](op Op, x, y T) bool {
	switch op {
	case OpEq:
		return x == y
	case OpNe:
		return x != y
	case OpLt:
		return x < y
	case OpLe:
		return x <= y
	case OpGt:
		return x > y
	}
	return x >= y
}

func convert(to, from Type, x Value) Value {
	switch {
	case from.IsReal() && to.IsReal():
		return to.Round(x.Real())
	case from.IsReal():
		return truncate(to, x.Real())
	case !to.IsReal():
		return to.Wrap(x.Int())
	case from.IsSigned():
		return integerToReal(to, x.Int())
	}
	return integerToReal(to, uint64(x))
}

// integerToReal rounds once; going to real32 by way of a float64 would round twice.
func integerToReal[T int64 | uint64](to Type, x T) Value {
	if to == Real32 {
		return to.Round(float64(float32(x)))
	}
	return to.Round(float64(x))
}

// truncate defines what Go leaves to the platform: NaN gives 0, and a real beyond int, unless it is to be a uint and
// fits one, gives the nearest int. The result then wraps to its type.
func truncate(to Type, x float64) Value {
	switch {
	case math.IsNaN(x):
		return 0
	case to == Uint && 0 <= x && x < 1<<64:
		return Value(uint64(x))
	case x >= 1<<63:
		return to.Wrap(math.MaxInt64)
	case x < -(1 << 63):
		return to.Wrap(math.MinInt64)
	}
	return to.Wrap(int64(x))
}

// Evaluate returns the values of expressions, given those of their reads, indices and slots. It visits a shared node
// once, and an operand of if, and or or only if it is needed.
func Evaluate(exprs []*Expr, leaf func(*Expr) Value) ([]Value, error) {
	ev := evaluation{leaf: leaf, known: map[*Expr]Value{}}
	values := make([]Value, len(exprs))
	for k, e := range exprs {
		values[k] = ev.value(e)
	}
	if ev.fault != nil {
		return nil, ev.fault
	}
	return values, nil
}

type evaluation struct {
	leaf  func(*Expr) Value
	known map[*Expr]Value
	fault error // the first, after which nothing more is evaluated
}

func (ev *evaluation) value(e *Expr) Value {
	value, ok := ev.known[e]
	if ok || ev.fault != nil {
		return value
	}
	switch e.Op {
	case OpIndex, OpRead, OpSlot:
		value = ev.leaf(e)
	case OpSelect:
		if ev.value(e.Args[0]).Bool() {
			value = ev.value(e.Args[1])
		} else {
			value = ev.value(e.Args[2])
		}
	case OpTie:
		value = ev.value(e.Args[0])
	case OpAnd:
		value = BoolValue(ev.value(e.Args[0]).Bool() && ev.value(e.Args[1]).Bool())
	case OpOr:
		value = BoolValue(ev.value(e.Args[0]).Bool() || ev.value(e.Args[1]).Bool())
	default:
		var args [2]Value
		for k, arg := range e.Args {
			args[k] = ev.value(arg)
		}
		if ev.fault == nil {
			value, ev.fault = Compute(e, args[:len(e.Args)]...)
		}
	}
	ev.known[e] = value
	return value
}

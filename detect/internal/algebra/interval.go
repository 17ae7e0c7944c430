package algebra

// This file bounds the values of integer expressions.

import (
	"math/big"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// interval holds the integers from low to high, inclusive.
type interval struct{ low, high *big.Int }

func between(low, high int64) interval { return interval{big.NewInt(low), big.NewInt(high)} }

func hull(values ...*big.Int) interval {
	return interval{slices.MinFunc(values, (*big.Int).Cmp), slices.MaxFunc(values, (*big.Int).Cmp)}
}

func bigValue(t ir.Type, v ir.Value) *big.Int {
	if t.IsSigned() {
		return big.NewInt(v.Int())
	}
	return new(big.Int).SetUint64(uint64(v))
}

func wholeType(t ir.Type) interval {
	return interval{bigValue(t, t.Lowest()), bigValue(t, t.Highest())}
}

func (x interval) inside(y interval) bool { return x.low.Cmp(y.low) >= 0 && x.high.Cmp(y.high) <= 0 }

func (x interval) holds(n int64) bool { return between(n, n).inside(x) }

func (x interval) union(y interval) interval { return hull(x.low, x.high, y.low, y.high) }

func (x interval) natural() bool { return x.low.Sign() >= 0 }

// corners bounds an operation that is monotone in each operand.
func (x interval) corners(op func(result, a, b *big.Int) *big.Int, y interval) interval {
	at := func(a, b *big.Int) *big.Int { return op(new(big.Int), a, b) }
	return hull(at(x.low, y.low), at(x.low, y.high), at(x.high, y.low), at(x.high, y.high))
}

// ranges bounds the integers and bools of one step, following its reads to their equations.
type ranges struct {
	variables map[string]*ir.Variable
	known     map[*ir.Expr]interval
	named     map[string]interval
	wraps     map[*ir.Expr]bool
	depth     int // the equations with cases that are being followed

	// hopeful takes data that nothing bounds to be 0 or 1, which shows whether a step suits any data at all.
	hopeful bool
}

func newRanges(step *Step) *ranges {
	return &ranges{variables: step.variables, known: map[*ir.Expr]interval{}, named: map[string]interval{},
		wraps: map[*ir.Expr]bool{}}
}

func (r *ranges) unknown(t ir.Type) interval {
	if r.hopeful {
		return between(0, 1)
	}
	return wholeType(t)
}

func (r *ranges) of(e *ir.Expr) interval {
	x, ok := r.known[e]
	if !ok {
		if x = r.unwrapped(e); !x.inside(wholeType(e.Type)) {
			x, r.wraps[e] = wholeType(e.Type), true
		}
		r.known[e] = x
	}
	return x
}

// maxRangeDepth keeps each step in a long chain of recurrences from following all those before it.
const maxRangeDepth = 12

func (r *ranges) ofVariable(v *ir.Variable) interval {
	if _, ok := r.named[v.Name]; !ok {
		x := r.unknown(v.Type)
		if len(v.Branches) > 1 {
			if r.depth == maxRangeDepth {
				return x
			}
			r.depth++
			defer func() { r.depth-- }()
		}
		r.named[v.Name] = x // for the reads within its own cycle
		for k, branch := range v.Branches {
			if k == 0 {
				x = r.of(branch.Value)
			}
			x = x.union(r.of(branch.Value))
		}
		r.named[v.Name] = x
	}
	return r.named[v.Name]
}

// unwrapped bounds the result of e's operation before it wraps to e's type.
func (r *ranges) unwrapped(e *ir.Expr) interval {
	switch {
	case e.Op == ir.OpConst:
		return hull(bigValue(e.Type, e.Value))
	case e.Type == ir.Bool:
		return between(0, 1)
	case e.Op == ir.OpIndex:
		if low, high, hasLow, hasHigh := poly.Where(e.Affine.Depth()).Range(e.Affine); hasLow && hasHigh {
			return between(low, high)
		}
	case e.Op == ir.OpRead && r.variables[e.Name] != nil:
		return r.ofVariable(r.variables[e.Name])
	case e.Op == ir.OpSelect:
		return r.ofConditional(e)
	case e.Op == ir.OpConvert && !e.Args[0].Type.IsReal():
		return r.of(e.Args[0])
	case e.Op == ir.OpNeg:
		return between(0, 0).corners((*big.Int).Sub, r.of(e.Args[0]))
	case e.Op != ir.OpRead && len(e.Args) == 2:
		return r.ofBinary(e, r.of(e.Args[0]), r.of(e.Args[1]))
	}
	return r.unknown(e.Type)
}

// ofConditional knows that `if t >= m then t - m else t` is below m if t is below 2m.
func (r *ranges) ofConditional(e *ir.Expr) interval {
	if operand, modulus := subtractsOnce(e); operand != nil && r.of(operand).inside(between(0, 2*modulus-1)) {
		return between(0, modulus-1)
	}
	return r.of(e.Args[1]).union(r.of(e.Args[2]))
}

func (r *ranges) ofBinary(e *ir.Expr, x, y interval) interval {
	one, positive := big.NewInt(1), y.low.Sign() > 0
	power := func(count *big.Int) *big.Int { return new(big.Int).Lsh(one, uint(count.Uint64())) }
	switch shifts := y.inside(between(0, 64)); {
	case e.Op == ir.OpAdd:
		return x.corners((*big.Int).Add, y)
	case e.Op == ir.OpSub:
		return x.corners((*big.Int).Sub, y)
	case e.Op == ir.OpMul:
		return x.corners((*big.Int).Mul, y)
	case e.Op == ir.OpDiv && positive:
		return x.corners((*big.Int).Quo, y)
	case e.Op == ir.OpShl && shifts:
		return x.corners((*big.Int).Mul, interval{power(y.low), power(y.high)})
	case e.Op == ir.OpShr && shifts:
		return x.corners((*big.Int).Div, interval{power(y.low), power(y.high)})
	case e.Op == ir.OpMin:
		return x.corners(func(_, a, b *big.Int) *big.Int { return hull(a, b).low }, y)
	case e.Op == ir.OpMax:
		return x.corners(func(_, a, b *big.Int) *big.Int { return hull(a, b).high }, y)
	case e.Op == ir.OpRem && positive:
		largest := new(big.Int).Sub(y.high, one)
		if x.natural() {
			return hull(new(big.Int), largest)
		}
		return hull(new(big.Int).Neg(largest), largest)
	case e.Op == ir.OpBitAnd && x.natural() && (!y.natural() || x.high.Cmp(y.high) < 0):
		return hull(new(big.Int), x.high)
	case e.Op == ir.OpBitAnd && y.natural():
		return hull(new(big.Int), y.high)
	case (e.Op == ir.OpBitOr || e.Op == ir.OpXor) && x.natural() && y.natural():
		limit := power(big.NewInt(int64(x.union(y).high.BitLen())))
		return hull(new(big.Int), limit.Sub(limit, one))
	}
	return wholeType(e.Type)
}

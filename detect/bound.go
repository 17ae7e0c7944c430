package detect

// This file bounds the error of an expression, to first order, given the errors of what it reads.

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// A bound says how far a real may be from its value in plain evaluation: by one unit of the sum of its parts. A unit
// is as many roundings as the drift, of the coarsest type that is regrouped. An exact value has the zero bound.
type bound struct {
	share float64 // a multiple of the value's own magnitude
	terms []term

	// slopes are the derivatives by the reads of the value's own cycle, each with its read as the scale. They keep
	// their signs for as long as they can, so that y + k*(x - y) is seen to shrink an error.
	slopes []term

	// doubts must stay small for the rest to hold. Each is the relative error of a divisor, or the like.
	doubts []term
}

// A term is a weight, which may differ from point to point, times a scale that is known only once some loop has ended.
// Keeping the two apart lets the weight be measured in that same loop.
type term struct {
	scale  *ir.Expr // nil for 1
	weight *ir.Expr
}

func (b bound) isExact() bool { return b.share == 0 && len(b.terms) == 0 && len(b.slopes) == 0 }

// merged joins the terms that have the same scale. A weight that one side lacks is given to join as nil.
func merged(a, b []term, join func(x, y *ir.Expr) *ir.Expr) (all []term) {
	for _, t := range slices.Concat(a, b) {
		if weightAt(all, t.scale) == nil {
			all = append(all, term{t.scale, join(weightAt(a, t.scale), weightAt(b, t.scale))})
		}
	}
	return all
}

func weightAt(terms []term, scale *ir.Expr) *ir.Expr {
	if k := slices.IndexFunc(terms, func(t term) bool { return t.scale == scale }); k >= 0 {
		return terms[k].weight
	}
	return nil
}

func termsBesides(terms []term, scale *ir.Expr) []term {
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t.scale == scale })
}

func reweighted(terms []term, f func(*ir.Expr) *ir.Expr) (all []term) {
	for _, t := range terms {
		all = append(all, term{t.scale, f(t.weight)})
	}
	return all
}

// added and greater take nil for zero.
func added(x, y *ir.Expr) *ir.Expr { return joined(plus, x, y) }

func greater(x, y *ir.Expr) *ir.Expr {
	if x == y {
		return x
	}
	return joined(func(x, y *ir.Expr) *ir.Expr { return binary(ir.OpMax, x, y) }, x, y)
}

// magnitude is norm with no needless operation.
func magnitude(e *ir.Expr) *ir.Expr {
	switch e.Op {
	case ir.OpAbs, ir.OpExp, ir.OpSqrt:
		return e
	case ir.OpNeg:
		return magnitude(e.Args[0])
	}
	return fold(ir.Unary(ir.OpAbs, e))
}

func multiplier(factor *ir.Expr) func(*ir.Expr) *ir.Expr {
	return func(weight *ir.Expr) *ir.Expr { return times(weight, factor) }
}

func divider(divisor *ir.Expr) func(*ir.Expr) *ir.Expr {
	return func(weight *ir.Expr) *ir.Expr {
		if weight == divisor {
			return ir.Number(weight.Type, 1)
		}
		return binary(ir.OpDiv, weight, divisor)
	}
}

// absolute returns the bound of a value with its share as one more term.
func (b bound) absolute(value *ir.Expr) bound {
	if b.share > 0 {
		own := times(realConst(value.Type, b.share), magnitude(value))
		b.share, b.terms = 0, merged(b.terms, []term{{nil, own}}, added)
	}
	return b
}

// scaled returns the bound of a value that an exact one multiplies or divides.
func (b bound) scaled(by func(*ir.Expr) func(*ir.Expr) *ir.Expr, factor *ir.Expr) bound {
	b.terms, b.slopes = reweighted(b.terms, by(magnitude(factor))), reweighted(b.slopes, by(factor))
	return b
}

func (b bound) plus(c bound) bound {
	return bound{b.share + c.share, merged(b.terms, c.terms, added), merged(b.slopes, c.slopes, added),
		merged(b.doubts, c.doubts, greater)}
}

// bounder bounds the expressions of one branch.
type bounder struct {
	read        func(*ir.Expr) bound
	nonNegative func(*ir.Expr) bool
	narrowing   float64 // the share that a conversion to real32 adds

	// carried returns the term that stands for a read of the cycle with a slope of that magnitude.
	carried func(read, slope *ir.Expr) term

	known   map[*ir.Expr]bound
	crooked bool // some slope has lost its sign
}

// unsigned returns a bound with its slopes as terms.
func (f *bounder) unsigned(b bound) bound {
	for _, slope := range b.slopes {
		b.terms = merged(b.terms, []term{f.carried(slope.scale, magnitude(slope.weight))}, added)
	}
	b.slopes = nil
	return b
}

// of returns the bound of an expression. What is not real is exact, as nothing that decides it is regrouped.
func (f *bounder) of(e *ir.Expr) bound {
	b, known := f.known[e]
	switch {
	case known, !e.Type.IsReal():
		return b
	case e.Op == ir.OpRead:
		b = f.read(e)
	case slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !f.of(arg).isExact() }):
		if b = f.operate(e); f.canTip(e) {
			b.share = max(b.share, f.rounding(e.Type))
		}
	}
	f.known[e] = b
	return b
}

// canTip reports whether an operation may give a value whose rounding is far larger than the error that reaches it, as
// m + 1e12 does. The least error can tip that to the next real. A cycle accounts for the rounding of its own steps.
func (f *bounder) canTip(e *ir.Expr) bool {
	return slices.Contains([]ir.Op{ir.OpAdd, ir.OpSub, ir.OpExp, ir.OpCos, ir.OpPow}, e.Op) &&
		!slices.ContainsFunc(ir.Reads(e), func(read *ir.Expr) bool { return len(f.of(read).slopes) > 0 })
}

// rounding returns the share of one rounding in a type.
func (f *bounder) rounding(t ir.Type) float64 {
	if t == ir.Real32 {
		return f.narrowing
	}
	return 1
}

// bent returns the bound of the argument of an operation whose slope is known only in magnitude.
func (f *bounder) bent(arg *ir.Expr) bound {
	b := f.of(arg)
	f.crooked = f.crooked || len(b.slopes) > 0
	return f.unsigned(b)
}

// gentle is the share of an error that counts as a doubt, for a function that has no pole or edge to come near.
const gentle = 0x1p-8

func (f *bounder) operate(e *ir.Expr) bound {
	x, y := e.Args[0], e.Args[len(e.Args)-1]
	switch e.Op {
	case ir.OpNeg:
		return f.of(x).scaled(multiplier, ir.Number(e.Type, -1))
	case ir.OpConvert:
		b, convert := f.of(x), func(weight *ir.Expr) *ir.Expr { return converted(e.Type, weight) }
		if e.Type == ir.Real32 && x.Type == ir.Real {
			b.share += f.narrowing // the least error can tip it to the next real32
		}
		return bound{b.share, reweighted(b.terms, convert), reweighted(b.slopes, convert),
			reweighted(b.doubts, convert)}
	case ir.OpAbs:
		return f.bent(x)
	case ir.OpAdd:
		if a, b := f.of(x), f.of(y); f.nonNegative(x) && f.nonNegative(y) {
			sum := a.plus(b)
			sum.share = max(a.share, b.share)
			return sum
		}
		return f.of(x).absolute(x).plus(f.of(y).absolute(y))
	case ir.OpSub:
		return f.of(x).absolute(x).plus(f.of(y).absolute(y).scaled(multiplier, ir.Number(e.Type, -1)))
	case ir.OpMul:
		return f.of(x).scaled(multiplier, y).plus(f.of(y).scaled(multiplier, x))
	case ir.OpDiv:
		return f.of(x).scaled(divider, y).plus(f.relative(f.of(y), y).scaled(multiplier, negated(e)))
	case ir.OpMin, ir.OpMax:
		return f.extremum(x, y)
	case ir.OpSelect:
		return f.choice(e)
	case ir.OpSqrt:
		return f.relative(f.bent(x), x).scaled(multiplier, e)
	case ir.OpLog:
		return f.relative(f.bent(x), x).absolute(ir.Number(e.Type, 1))
	case ir.OpExp:
		return exponent(f.bent(x).absolute(x)).scaled(multiplier, e)
	case ir.OpMulAdd, ir.OpMulSub, ir.OpSubMul:
		return f.of(e.Spelt())
	case ir.OpPow:
		return f.power(e, x, y)
	}
	return f.bent(x).absolute(x) // the slopes of sin, cos and tanh are at most 1
}

// relative returns a bound as a share of its value, and doubts it.
func (f *bounder) relative(b bound, value *ir.Expr) bound {
	b = b.scaled(divider, value)
	b.doubts = merged(b.doubts, f.unsigned(b).terms, greater)
	return b
}

// exponent doubts the bound of an exponent.
func exponent(b bound) bound {
	b.doubts = merged(b.doubts, reweighted(b.terms, func(weight *ir.Expr) *ir.Expr {
		return times(weight, realConst(weight.Type, gentle))
	}), greater)
	return b
}

func (f *bounder) power(e, base, degree *ir.Expr) bound {
	if degree == ir.Number(e.Type, 2) {
		return f.of(ir.Binary(ir.OpMul, base, base))
	}
	b := f.relative(f.bent(base), base)
	if value, constant := degree.Constant(); constant {
		b.share *= math.Abs(value.Real())
	} else {
		b = b.absolute(ir.Number(e.Type, 1))
	}
	b = b.scaled(multiplier, degree)
	if own := f.bent(degree).absolute(degree); !own.isExact() {
		// A negative base has only whole powers, and its logarithm fails the check.
		b = b.plus(exponent(own.scaled(multiplier, ir.Unary(ir.OpLog, base))))
	}
	return b.scaled(multiplier, e)
}

// extremum returns the bound of the lesser or greater of two values, of which rounding may choose either.
func (f *bounder) extremum(x, y *ir.Expr) bound {
	a, b := f.bent(x), f.bent(y)
	return bound{share: max(a.share, b.share), terms: merged(a.terms, b.terms, greater),
		doubts: merged(a.doubts, b.doubts, greater)}
}

// sways reports whether rounding can change the outcome of a test.
func (f *bounder) sways(test *ir.Expr) bool {
	return slices.ContainsFunc(ir.Nodes(test), func(part *ir.Expr) bool { return !f.of(part).isExact() })
}

func (f *bounder) choice(e *ir.Expr) bound {
	test, yes, no := e.Args[0], e.Args[1], e.Args[2]
	if !e.CanFault() && f.sways(test) {
		return f.extremum(yes, no) // checkSwitches sees that they meet; any other such test is a decision
	}
	either := func(x, y *ir.Expr) *ir.Expr { return choose(test, orZero(x, e.Type), orZero(y, e.Type)) }
	a, b := f.of(yes), f.of(no)
	return bound{max(a.share, b.share), merged(a.terms, b.terms, either), merged(a.slopes, b.slopes, either),
		merged(a.doubts, b.doubts, either)}
}

func orZero(e *ir.Expr, t ir.Type) *ir.Expr {
	if e == nil {
		return zero(t)
	}
	return e
}

package verify

// This file evaluates a system with about 100 bits of precision. Each real becomes a pair of float64 whose sum is its
// value (Dekker), in equations beside its own, so that the evaluator does the work. Whatever is not real, such as the
// test of a conditional, keeps its value from plain evaluation.

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// pair is a real as its nearest float64, and the rest.
type pair [2]*ir.Expr

// pairSuffixes name the variables that hold the parts of another.
var pairSuffixes = [2]string{".high", ".low"}

func number(x float64) *ir.Expr  { return ir.Const(ir.Real, ir.Real.Round(x)) }
func add(a, b *ir.Expr) *ir.Expr { return ir.Binary(ir.OpAdd, a, b) }
func sub(a, b *ir.Expr) *ir.Expr { return ir.Binary(ir.OpSub, a, b) }
func mul(a, b *ir.Expr) *ir.Expr { return ir.Binary(ir.OpMul, a, b) }
func div(a, b *ir.Expr) *ir.Expr { return ir.Binary(ir.OpDiv, a, b) }

func exactly(x *ir.Expr) pair { return pair{ir.Convert(ir.Real, x), number(0)} }

func either(test *ir.Expr, yes, no pair) pair {
	return pair{ir.Select(test, yes[0], no[0]), ir.Select(test, yes[1], no[1])}
}

// corrected adds a small correction to a value, unless an infinity on the way has spoilt it.
func corrected(value, correction *ir.Expr) pair {
	sum := twoSum(value, correction)
	return either(ir.Unary(ir.OpIsNaN, sum[1]), exactly(value), sum)
}

// twoSum and twoProduct return a rounded result and its exact error.
func twoSum(a, b *ir.Expr) pair {
	sum := add(a, b)
	fromB := sub(sum, a)
	return pair{sum, add(sub(a, sub(sum, fromB)), sub(b, fromB))}
}

func twoProduct(a, b *ir.Expr) pair {
	halves := func(x *ir.Expr) pair {
		scaled := mul(number(1<<27+1), x)
		high := sub(scaled, sub(scaled, x))
		return pair{high, sub(x, high)}
	}
	product, x, y := mul(a, b), halves(a), halves(b)
	return pair{product, add(add(add(sub(mul(x[0], y[0]), product), mul(x[0], y[1])), mul(x[1], y[0])), mul(x[1], y[1]))}
}

func (x pair) negated() pair { return pair{ir.Unary(ir.OpNeg, x[0]), ir.Unary(ir.OpNeg, x[1])} }

func (x pair) plus(y pair) pair {
	sum := twoSum(x[0], y[0])
	return corrected(sum[0], add(sum[1], add(x[1], y[1])))
}

func (x pair) times(y pair) pair {
	product := twoProduct(x[0], y[0])
	return corrected(product[0], add(product[1], add(mul(x[0], y[1]), mul(x[1], y[0]))))
}

func (x pair) over(y pair) pair {
	quotient := div(x[0], y[0])
	return corrected(quotient, div(x.plus(y.times(exactly(quotient)).negated())[0], y[0]))
}

func (x pair) below(y pair) *ir.Expr { return ir.Binary(ir.OpLt, x.plus(y.negated())[0], number(0)) }

// operate returns an operation on pairs. The elementary functions keep the library's error, of about 2^-53.
func operate(op ir.Op, x, y pair) pair {
	of := func(op ir.Op) *ir.Expr { return ir.Unary(op, x[0]) }
	switch op {
	case ir.OpAdd:
		return x.plus(y)
	case ir.OpSub:
		return x.plus(y.negated())
	case ir.OpMul:
		return x.times(y)
	case ir.OpDiv:
		return x.over(y)
	case ir.OpNeg:
		return x.negated()
	case ir.OpAbs:
		return either(ir.Binary(ir.OpLt, x[0], number(0)), x.negated(), x)
	case ir.OpMin:
		return either(x.below(y), x, y)
	case ir.OpMax:
		return either(x.below(y), y, x)
	case ir.OpSqrt:
		root := exactly(of(op))
		return corrected(root[0], div(x.plus(root.times(root).negated())[0], add(root[0], root[0])))
	case ir.OpExp:
		return corrected(of(op), mul(of(op), x[1]))
	case ir.OpLog:
		return corrected(of(op), div(x[1], x[0]))
	case ir.OpPow:
		return exactly(ir.Binary(op, x[0], y[0]))
	}
	return exactly(of(op))
}

// operatePlainly returns the operation of e on other arguments.
func operatePlainly(e, x, y *ir.Expr) *ir.Expr {
	if len(e.Args) == 1 {
		return ir.Unary(e.Op, x)
	}
	return ir.Binary(e.Op, x, y)
}

// widened returns a system that also has a pair of variables for each real that it computes. If they are all real32, one
// float64 is precise enough, and much quicker.
func widened(source *ir.System) *ir.System {
	sys := expand.Reduces(source)
	variables, pairs := sys.ByName(), map[*ir.Expr]pair{}
	isNarrow := !slices.ContainsFunc(sys.Variables, func(v *ir.Variable) bool { return v.Type == ir.Real })
	widen := func(e *ir.Expr) pair {
		switch {
		case e.Op == ir.OpRead && variables[e.Name].Role != ir.Input:
			part := func(k int) *ir.Expr { return ir.Lookup(e.Name+pairSuffixes[k], ir.Real, e.Args...) }
			return pair{part(0), part(1)}
		case e.Op == ir.OpSelect:
			return either(e.Args[0], pairs[e.Args[1]], pairs[e.Args[2]])
		case e.Op == ir.OpRead, e.Op == ir.OpConst, e.Op == ir.OpFloor, !e.Args[0].Type.IsReal():
			return exactly(e)
		case e.Op == ir.OpConvert:
			return pairs[e.Args[0]]
		}
		x, y := pairs[e.Args[0]], pairs[e.Args[len(e.Args)-1]]
		if e.Type == ir.Real32 && isNarrow {
			return pair{operatePlainly(e, x[0], y[0]), number(0)}
		}
		return operate(e.Op, x, y)
	}
	for _, v := range sys.Variables {
		if !v.Type.IsReal() || v.Role == ir.Input {
			continue
		}
		for _, e := range ir.Nodes(v.Values()...) {
			if e.Type.IsReal() {
				pairs[e] = widen(e)
			}
		}
		for k, suffix := range pairSuffixes {
			part := &ir.Variable{Name: v.Name + suffix, Source: v.Source, Role: v.Role, Type: ir.Real,
				Indices: v.Indices, Domain: v.Domain, Pos: v.Pos}
			for _, b := range v.Branches {
				part.Branches = append(part.Branches, &ir.Branch{Domain: b.Domain, Value: pairs[b.Value][k], Pos: b.Pos})
			}
			sys.Variables = append(sys.Variables, part)
		}
	}
	return sys
}

// truth holds each real that a system computes, as in plain evaluation and as its two parts.
type truth struct {
	system    *ir.System
	values    map[string]eval.Array
	variables map[string]*ir.Variable
}

func evaluatePrecisely(args *driver.Arguments) (truth, error) {
	sys := widened(sample.Exposed(args.System))
	values, err := eval.Run(sys, args.Params, args.Inputs)
	return truth{sys, values, sys.ByName()}, err
}

// ownErrors is how many times its own error plain evaluation may be from a result that is as good.
const ownErrors = 8

// doubt returns how far plain evaluation's own errors may put an output from a result that is as good.
func (t truth) doubt(name string) float64 {
	largest := t.plainError(name)
	// The errors of two sums may cancel by luck, in a quotient or a difference.
	for _, v := range upstream(t.system, t.variables[name]) {
		readsItself := slices.ContainsFunc(ir.Reads(v.Values()...), func(read *ir.Expr) bool { return read.Name == v.Name })
		if values := t.values[v.Name]; readsItself && v.Type.IsReal() {
			largest = max(largest, t.distance(v.Name, values)/Magnitude(values)*Magnitude(t.values[name]))
		}
	}
	return ownErrors * largest
}

// plainError returns the largest error of plain evaluation in a variable, or in those of which it is a copy. At a
// single point, such as the last of a sum, that error may be small by luck.
func (t truth) plainError(name string) (largest float64) {
	for pending, k := []string{name}, 0; k < len(pending); k++ {
		largest = max(largest, t.distance(pending[k], t.values[pending[k]]))
		for _, value := range t.variables[pending[k]].Values() {
			for value.Op == ir.OpNeg || value.Op == ir.OpAbs || value.Op == ir.OpConvert {
				value = value.Args[0]
			}
			if _, computed := t.values[value.Name+pairSuffixes[0]]; computed && !slices.Contains(pending, value.Name) {
				pending = append(pending, value.Name)
			}
		}
	}
	return largest
}

// distance returns the largest error in an output, where both it and the truth are finite.
func (t truth) distance(name string, got eval.Array) (largest float64) {
	high, low := t.values[name+pairSuffixes[0]], t.values[name+pairSuffixes[1]]
	for k := range got.Len() {
		if apart := math.Abs(got.At(k).Real() - high.At(k).Real() - low.At(k).Real()); apart <= math.MaxFloat64 {
			largest = max(largest, apart)
		}
	}
	return largest
}

package gotext

import (
	"go/token"
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// Indices spells affine expressions, sets and bounds as Go on ints.
type Indices struct {
	Counters []string
	Param    func(name string) string

	// If set, these hear of each counter that is spelt, and of each constant that a 32-bit int cannot hold.
	OnCounter func(depth int)
	OnWide    func()
}

// Affine returns the value of e.
func (x Indices) Affine(e poly.Expr) Operand {
	return x.sum(e, func(term string) string { return term }, x.intConstant)
}

// intConstant wraps a wide constant in a call, so that it still compiles where int has 32 bits.
func (x Indices) intConstant(c int64) string {
	if c == int64(int32(c)) {
		return Int(c)
	}
	if x.OnWide != nil {
		x.OnWide()
	}
	return Call("scan.Wide", Int(c))
}

// Wide returns the value of e as an int64, or as a bare constant, that is right where int has 32 bits too.
func (x Indices) Wide(e poly.Expr) Operand {
	return x.sum(e, func(term string) string { return Call("int64", term) }, Int[int64])
}

func (x Indices) sum(e poly.Expr, convert func(string) string, constant func(int64) string) Operand {
	var sum Operand
	add := func(coefficient int64, factor string) {
		operator := token.ADD
		if coefficient < 0 && coefficient != math.MinInt64 && sum.Text != "" {
			operator, coefficient = token.SUB, -coefficient
		}
		term := Atom(constant(coefficient))
		switch {
		case factor == "":
		case coefficient == 1:
			term = Atom(factor)
		case coefficient == -1:
			term = Prefix("-", Atom(factor))
		default:
			term = Infix(term, token.MUL, Atom(factor))
		}
		if sum.Text != "" {
			term = Infix(sum, operator, term)
		}
		sum = term
	}
	terms := e.Terms()
	for _, positive := range []bool{true, false} {
		for _, term := range terms {
			if term.Coeff > 0 == positive {
				add(term.Coeff, convert(x.factor(term)))
			}
		}
	}
	if c := e.Constant(); c != 0 || sum.Text == "" {
		add(c, "")
	}
	return sum
}

func (x Indices) factor(term poly.Term) string {
	switch term.Kind {
	case poly.DimTerm:
		if x.OnCounter != nil {
			x.OnCounter(term.Dim)
		}
		return x.Counters[term.Dim]
	case poly.ParamTerm:
		return x.Param(term.Param)
	}
	return Call("scan.FloorDiv", x.Affine(term.Numerator).Text, x.intConstant(term.Divisor))
}

// Condition returns the test for membership of a set, or nothing for a set without constraints.
func (x Indices) Condition(set poly.Set) string {
	var choices []Operand
	for _, piece := range set.Pieces() {
		if len(piece) == 0 {
			return ""
		}
		tests := make([]Operand, len(piece))
		for k, c := range piece {
			tests[k] = x.constraint(c)
		}
		choices = append(choices, join(tests, token.LAND))
	}
	if len(choices) == 0 {
		return "false"
	}
	return join(choices, token.LOR).Text
}

func join(operands []Operand, operator token.Token) Operand {
	all := operands[0]
	for _, next := range operands[1:] {
		all = Infix(all, operator, next)
	}
	return all
}

// constraint puts each term on the side where it is positive.
func (x Indices) constraint(c poly.Constraint) Operand {
	var left poly.Expr
	for _, term := range c.Expr.Terms() {
		if term.Coeff > 0 {
			left = left.Add(term.Atom().Scale(term.Coeff))
		}
	}
	right := left.Sub(c.Expr)
	operator, mirrored := token.GEQ, token.LEQ
	if c.Equality {
		operator, mirrored = token.EQL, token.EQL
	} else if right.Constant() == 1 {
		operator, mirrored, right = token.GTR, token.LSS, right.Plus(-1)
	}
	spell := x.Affine
	if constant := c.Expr.Constant(); max(constant, -constant) >= math.MaxInt32 {
		spell = x.Wide
	}
	if left.Depth() < right.Depth() || len(left.Terms()) == 0 {
		shift := -right.Constant()
		return Infix(spell(right.Plus(shift)), mirrored, spell(left.Plus(shift)))
	}
	return Infix(spell(left), operator, spell(right))
}

// Span returns the first value of an interval and the one past its last.
func (x Indices) Span(bounds poly.Interval) (lo, hi string) {
	return x.bound(bounds.Lower, "min", "max", 0), x.bound(bounds.Upper, "max", "min", 1)
}

// Length returns that of a span.
func Length(lo, hi string) string {
	if lo == "0" {
		return hi
	}
	return hi + " - (" + lo + ")"
}

func (x Indices) bound(rows [][]poly.Expr, outer, inner string, shift int64) string {
	extreme := func(function string, args []string) string {
		if args = slices.Compact(args); len(args) == 1 {
			return args[0]
		}
		return Call(function, args...)
	}
	if len(rows) == 0 {
		return "0"
	}
	var choices []string
	for _, row := range rows {
		var terms []string
		for _, e := range row {
			terms = append(terms, x.Affine(e.Plus(shift)).Text)
		}
		choices = append(choices, extreme(inner, terms))
	}
	return extreme(outer, choices)
}

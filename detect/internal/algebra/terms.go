package algebra

// This file sees through the spelling of a sum.

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// terms is a sum: a constant, and whole multiples of atoms, which are not themselves sums.
type terms struct {
	constant *ir.Expr
	atoms    []*ir.Expr // in order of first use
	counts   map[*ir.Expr]int64
}

// termsOf takes a sum apart.
func termsOf(e *ir.Expr) terms {
	known := map[*ir.Expr]terms{}
	var of func(*ir.Expr) terms
	of = func(e *ir.Expr) terms {
		sum, ok := known[e]
		switch {
		case ok:
		case e.Op == ir.OpConst:
			sum = terms{constant: e}
		case e.Op == ir.OpNeg:
			sum = of(e.Args[0]).negated()
		case e.Op == ir.OpAdd:
			sum = of(e.Args[0]).plus(of(e.Args[1]))
		case e.Op == ir.OpSub:
			sum = of(e.Args[0]).minus(of(e.Args[1]))
		default:
			sum = terms{expr.Zero(e.Type), expr.List(e), map[*ir.Expr]int64{e: 1}}
		}
		known[e] = sum
		return sum
	}
	return of(e)
}

func isSum(e *ir.Expr) bool { return e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpNeg }

func difference(a, b *ir.Expr) terms { return termsOf(a).minus(termsOf(b)) }

// plusTimes returns s + count*other.
func (s terms) plusTimes(count int64, other terms) terms {
	added := expr.Binary(ir.OpMul, ir.Number(s.constant.Type, count), other.constant)
	sum := terms{constant: expr.Binary(ir.OpAdd, s.constant, added), counts: map[*ir.Expr]int64{}}
	for _, atom := range slices.Concat(s.atoms, other.atoms) {
		if total := s.counts[atom] + count*other.counts[atom]; total != 0 && sum.counts[atom] == 0 {
			sum.atoms, sum.counts[atom] = append(sum.atoms, atom), total
		}
	}
	return sum
}

func (s terms) plus(other terms) terms { return s.plusTimes(1, other) }

func (s terms) minus(other terms) terms { return s.plusTimes(-1, other) }

func (s terms) negated() terms { return terms{constant: expr.Zero(s.constant.Type)}.minus(s) }

func (s terms) offset(n int64) terms { return s.plus(terms{constant: ir.Number(s.constant.Type, n)}) }

func (s terms) equal(other terms) bool {
	return maps.Equal(s.counts, other.counts) && expr.Binary(ir.OpEq, s.constant, other.constant) == ir.Truth(true)
}

// where returns the atoms that pass a test.
func (s terms) where(test func(*ir.Expr) bool) []*ir.Expr {
	return slices.DeleteFunc(slices.Clone(s.atoms), func(atom *ir.Expr) bool { return !test(atom) })
}

// without returns s less all its multiples of an atom.
func (s terms) without(atom *ir.Expr) terms { return s.plusTimes(-s.counts[atom], termsOf(atom)) }

// expr spells the sum.
func (s terms) expr() *ir.Expr {
	t := s.constant.Type
	total := expr.AddsNothing(t)
	for _, atom := range s.atoms {
		if term := expr.Times(ir.Number(t, s.counts[atom]), atom); total == expr.AddsNothing(t) {
			total = term
		} else {
			total = expr.Plus(total, term)
		}
	}
	if len(s.atoms) == 0 {
		return s.constant
	} else if expr.Fold(expr.IsZero(s.constant)) == ir.Truth(true) {
		return total
	}
	return expr.Plus(total, s.constant)
}

// addedTo returns e plus the sum, as one addition at most.
func (s terms) addedTo(e *ir.Expr) *ir.Expr {
	if s.equal(termsOf(expr.Zero(e.Type))) {
		return e
	}
	return ir.Binary(ir.OpAdd, e, s.expr())
}

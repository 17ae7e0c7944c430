package detect

// This file checks a real reduce that was regrouped to share work among its ranges. Such a reduce has no blocks that
// could be redone in order, so the whole run computes one verdict, and is made again as written if that is false. That
// is slow, so the tests must almost never fail by chance.

import (
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// verdictName names the verdict, and is the Source of each variable that is there only to compute it.
const verdictName = "regrouping.safe"

// Fallback is a pair of systems that together keep the promise about results, where a real reduce was regrouped.
type Fallback struct {
	Checked   *ir.System // has one more output, a bool that says whether the others can be trusted
	AsWritten *ir.System // keeps the order of those terms
}

// treatment says what becomes of a reduce that can share work only by rounding differently.
type treatment int

const (
	regroup treatment = iota
	regroupAndCheck
	keepOrder
)

// check adds the tests for a reduce whose result now comes from some scans, if they round differently.
func (w *sweep) check(scans ...[]*ir.Variable) {
	if w.treatment != regroupAndCheck || w.Operator.Declared {
		return
	}
	here := poly.Identity(w.terms.Dims())
	for k, part := range w.parts {
		switch limits := limitsOf(part.Type); {
		case !rounds(w.Operator.Combine[k]):
		case w.Operator.Name == "+":
			// Short of overflow, any order meets the same infinities and NaN.
			size := norm(w.data[k])
			w.demand(part, piece{w.terms, exprs(or(below(size, limits.huge/limits.swallowing), not(finite(size))))})
			w.demand(part, w.keepsSmallTerms(k)...)
		default:
			// A product from the left is a product or quotient of a few values of the scans.
			for _, scan := range scans {
				size := norm(ir.Read(scan[k].Name, part.Type, here...))
				w.demand(part, piece{w.terms, exprs(and(below(size, limits.factors), not(below(size, 1/limits.factors))))})
			}
		}
	}
}

// keepsSmallTerms tests each range of a sum. Any grouping errs by rounding of the largest partial sum. The written one
// does far better only if large terms at the start cancel, and leave small ones. A small total alone is ordinary for
// terms of both signs, so the last term must be small too; both are so by chance less than once in 2^32 ranges.
func (w *sweep) keepsSmallTerms(part int) (tests []piece) {
	v := w.parts[part]
	total := norm(ir.Read(v.Name, v.Type, poly.Identity(w.terms.Dims())...))
	term := func(position poly.Expr) *ir.Expr { return norm(ir.Mover(w.at(position))(w.data[part])) }
	for _, p := range w.spans {
		first, last := term(p.lo), term(p.hi)
		if w.descending {
			first, last = last, first
		}
		factor := limitsOf(v.Type).swallowing
		swallowed := func(x *ir.Expr) *ir.Expr { return ir.Binary(ir.OpLt, times(realConst(v.Type, factor), x), first) }
		tests = w.include(tests, p.domain, exprs(not(and(and(swallowed(total), swallowed(last)), not(isZero(last))))))
	}
	return tests
}

// demand makes the verdict depend on some tests, each at every point of its domain.
func (s *simplifier) demand(checked *ir.Variable, tests ...piece) {
	for _, test := range tests {
		all := &ir.Variable{Name: verdictName + "." + strconv.Itoa(len(s.demands)), Source: verdictName, Type: ir.Bool,
			Domain: poly.Where(0), Pos: checked.Pos}
		both := and(ir.Hole(ir.Earlier, 0, ir.Bool), ir.Hole(ir.Later, 0, ir.Bool))
		all.Reduce = &ir.Reduce{Parts: []string{all.Name}, Indices: checked.Indices, Range: test.domain,
			Operator: ir.Operator{Name: "and", Combine: exprs(both)}, Data: test.values, Empty: exprs(ir.Truth(true))}
		s.demands = append(s.demands, all)
	}
}

// addVerdict adds the output that says whether all that was demanded holds.
func (s *simplifier) addVerdict() {
	verdict := &ir.Variable{Name: verdictName, Source: verdictName, Role: ir.Output, Type: ir.Bool,
		Domain: poly.Where(0), Pos: s.demands[0].Pos}
	holds := ir.Truth(true)
	for _, demanded := range ir.ReadAll(s.demands, nil) {
		holds = and(holds, demanded)
	}
	redefine([]*ir.Variable{verdict}, []piece{{verdict.Domain, exprs(holds)}})
	s.sys.Variables = slices.Concat(s.sys.Variables, s.demands, []*ir.Variable{verdict})
}

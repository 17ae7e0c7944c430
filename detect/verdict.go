package detect

// This file checks what no block can: a real reduce that was regrouped to share work among its ranges, and whatever an
// audit demands. The whole run computes one verdict, and is made again if that is false. That is slow, so the tests
// must almost never fail by chance.

import (
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// verdictName names the verdict, and is the Source of each variable that is there only to compute it.
const verdictName = "regrouping.safe"

// An Attempt is a system whose results may be used only on some conditions.
type Attempt struct {
	System  *ir.System
	Premise *ir.Expr // a bool over the scalar inputs, without which it need not be tried; or nil
	Checked bool     // it has one more output, the last: a bool that says whether the others can be trusted

	// Delicate says that the checks weigh errors point by point, and so rest on the exact start of each recurrence.
	Delicate bool
}

// treatment says what becomes of a reduce that can share work only by rounding differently.
type treatment int

const (
	regroup treatment = iota
	regroupAndCheck
	keepOrder
)

// check adds the tests for a reduce whose result now comes from some scans, if they round differently.
// Given the size of a term, largest returns the greatest that a range starting there combines out of order.
func (w *sweep) check(largest func(size *ir.Expr) *ir.Expr, scans ...[]*ir.Variable) {
	if w.treatment != regroupAndCheck || w.Operator.Declared {
		return
	}
	here := poly.Identity(w.terms.Dims())
	for k, part := range w.parts {
		switch limits := expr.LimitsOf(part.Type); {
		case !expr.Rounds(w.Operator.Combine[k]):
		case w.Operator.Name == "+":
			// Short of overflow, any order meets the same infinities and NaN.
			size := expr.Norm(w.data[k])
			w.demand(part, piece{w.terms,
				expr.List(expr.Or(expr.Below(size, limits.Huge/limits.Swallowing), expr.Not(expr.Finite(size))))})
			w.demand(part, w.keepsSmallTerms(part, largest(size), size)...)
		default:
			// A product from the left is a product or quotient of a few values of the scans.
			for _, scan := range scans {
				size := expr.Norm(ir.Read(scan[k].Name, part.Type, here...))
				w.demand(part, piece{w.terms,
					expr.List(expr.And(expr.Below(size, limits.Factors),
						expr.Not(expr.Below(size, 1/limits.Factors))))})
			}
		}
	}
}

// keepsSmallTerms tests each range of a sum. Any grouping errs by rounding of the largest partial sum. The written one
// does far better only if large terms cancel, and small ones follow. A small total alone is ordinary for terms of both
// signs, so the last term that is not zero must be small too; both are so by chance less than once in 2^32 ranges.
func (w *sweep) keepsSmallTerms(v *ir.Variable, largest, size *ir.Expr) (tests []piece) {
	total := expr.Norm(ir.Read(v.Name, v.Type, poly.Identity(w.terms.Dims())...))
	earlier, later := ir.Hole(ir.Earlier, 0, v.Type), ir.Hole(ir.Later, 0, v.Type)
	keepsNonzero := ir.Operator{Name: "search", Declared: true,
		Combine: expr.List(ir.Select(expr.IsZero(later), earlier, later))}
	latest := w.witness(w.accumulate(&semigroup{keepsNonzero, expr.List(size)}, w.inOrder()))
	for _, p := range w.spans {
		start, end := p.lo, p.hi
		if w.descending {
			start, end = end, start
		}
		limit := expr.Times(expr.Real(v.Type, 1/expr.LimitsOf(v.Type).Swallowing), ir.Mover(w.at(start))(largest))
		swallowed := func(x *ir.Expr) *ir.Expr { return ir.Binary(ir.OpLt, x, limit) }
		tests = w.include(tests, p.domain,
			expr.List(expr.Not(expr.And(swallowed(total), swallowed(ir.Mover(w.at(end))(latest))))))
	}
	return tests
}

// witness marks a scan as being there only for the verdict, and returns a read of it.
func (w *sweep) witness(scan []*ir.Variable) *ir.Expr {
	for _, v := range scan {
		v.Source = verdictName
	}
	return ir.Read(scan[0].Name, scan[0].Type, poly.Identity(w.terms.Dims())...)
}

// demand makes the verdict depend on some tests, each at every point of its domain.
func (s *simplifier) demand(checked *ir.Variable, tests ...piece) {
	for _, test := range tests {
		s.demands = append(s.demands, s.gather(ir.OpAnd, checked, test))
	}
}

// gather adds a scalar that combines a value at all the points of its domain, by and, + or max.
func (s *simplifier) gather(op ir.Op, checked *ir.Variable, value piece) *ir.Variable {
	// Each row has an answer of its own, so that rows stay independent.
	if rows := value.domain.Dims() - 1; rows > 0 {
		all := s.gatherRows(op, checked, value, rows)
		value = piece{all.Domain, expr.List(current(all))}
	}
	return s.gatherRows(op, checked, value, 0)
}

// gatherRows adds a variable over the first indices of a value, which combines it along the others.
func (s *simplifier) gatherRows(op ir.Op, checked *ir.Variable, value piece, kept int) *ir.Variable {
	t := value.values[0].Type
	all := s.newCheck(checked, t, poly.Where(0))
	if kept > 0 {
		all.Indices, all.Domain = checked.Indices[:kept:kept], value.domain.Project(kept)
	}
	empty := expr.List(expr.Zero(t))
	if op == ir.OpAnd {
		empty = expr.List(ir.Truth(true))
	}
	if others := checked.Indices[kept:value.domain.Dims()]; len(others) == 0 {
		redefine([]*ir.Variable{all}, s.include([]piece{value}, all.Domain.Subtract(value.domain), empty))
	} else {
		combined := ir.Binary(op, ir.Hole(ir.Earlier, 0, t), ir.Hole(ir.Later, 0, t))
		all.Reduce = &ir.Reduce{Parts: []string{all.Name}, Indices: others, Range: value.domain,
			Operator: ir.Operator{Name: op.String(), Combine: expr.List(combined)}, Data: value.values, Empty: empty}
	}
	return all
}

// newCheck adds a variable that serves the verdict, over the first indices of another.
func (s *simplifier) newCheck(checked *ir.Variable, t ir.Type, domain poly.Set) *ir.Variable {
	v := &ir.Variable{Name: verdictName + "." + strconv.Itoa(len(s.sys.Variables)), Source: verdictName, Type: t,
		Indices: slices.Clip(checked.Indices[:domain.Dims()]), Domain: domain, Pos: checked.Pos}
	s.sys.Variables = append(s.sys.Variables, v)
	return v
}

// addVerdict adds the output that says whether all that was demanded holds.
func (s *simplifier) addVerdict() {
	verdict := &ir.Variable{Name: verdictName, Source: verdictName, Role: ir.Output, Type: ir.Bool,
		Domain: poly.Where(0), Pos: s.demands[0].Pos}
	holds := ir.Truth(true)
	for _, demanded := range ir.ReadAll(s.demands, nil) {
		holds = expr.And(holds, demanded)
	}
	redefine([]*ir.Variable{verdict}, []piece{{verdict.Domain, expr.List(holds)}})
	s.sys.Variables = append(s.sys.Variables, verdict)
}

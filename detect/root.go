package detect

// This file guards the square root of a regrouped real. Where the loop's value is exactly zero, ours may be just below,
// and make NaN of a result that is finite and accurate. No other operation is finite at the edge of its domain.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// fragileRoots returns the variables of the source that take the root of a regrouped real that may be negative.
func fragileRoots(source *ir.System, findings []Finding) map[string]bool {
	isRoot := func(e *ir.Expr) bool { return e.Op == ir.OpSqrt }
	if !slices.ContainsFunc(source.Variables, func(v *ir.Variable) bool {
		return slices.ContainsFunc(ir.Nodes(v.Values()...), isRoot)
	}) {
		return nil
	}
	sys, inexact := ir.ExpandReduce(source), map[string]bool{}
	for _, finding := range findings {
		for _, name := range finding.Variables {
			inexact[name] = inexact[name] || !finding.Exact
		}
	}
	regrouped := spread(sys, func(v *ir.Variable, known map[string]bool) bool {
		return v.Type.IsReal() && (inexact[v.Source] || readsAny(known, v.Values()...))
	})
	signed := spread(sys, func(v *ir.Variable, known map[string]bool) bool {
		return v.Role == ir.Input || slices.ContainsFunc(v.Branches, func(b *ir.Branch) bool {
			return signs(sys, b, known)[b.Value]
		})
	})
	fragile, needed := map[string]bool{}, sys.Needed()
	for _, v := range sys.Variables {
		for _, b := range v.Branches {
			for e, negative := range signs(sys, b, signed) {
				if needed[v.Name] && v.Type.IsReal() && negative && isRoot(e) && readsAny(regrouped, e) {
					fragile[v.Source] = true
				}
			}
		}
	}
	return fragile
}

func readsAny(names map[string]bool, values ...*ir.Expr) bool {
	return slices.ContainsFunc(ir.Reads(values...), func(read *ir.Expr) bool { return names[read.Name] })
}

// spread returns the least set of variables that holds each of which a test is true, given the set.
func spread(sys *ir.System, holds func(v *ir.Variable, known map[string]bool) bool) map[string]bool {
	readers := map[string][]*ir.Variable{}
	for _, v := range sys.Variables {
		for _, read := range ir.Reads(v.Values()...) {
			readers[read.Name] = append(readers[read.Name], v)
		}
	}
	known := map[string]bool{}
	for pending := slices.Clone(sys.Variables); len(pending) > 0; pending = pending[1:] {
		if v := pending[0]; !known[v.Name] && holds(v, known) {
			known[v.Name], pending = true, append(pending, readers[v.Name]...)
		}
	}
	return known
}

// signs says of each part of a branch whether it may be negative, or be the root of what may be.
func signs(sys *ir.System, b *ir.Branch, signed map[string]bool) map[*ir.Expr]bool {
	negative := map[*ir.Expr]bool{}
	some := func(args []*ir.Expr) bool {
		return slices.ContainsFunc(args, func(arg *ir.Expr) bool { return negative[arg] })
	}
	for _, e := range ir.Nodes(b.Value) {
		value, constant := e.Constant()
		switch {
		case e.Op == ir.OpIndex:
			negative[e] = !sys.Allowed(b.Domain.With(poly.Lt(e.Affine, poly.Const(0)))).IsEmpty()
		case !e.Type.IsReal():
			negative[e] = true
		case constant:
			negative[e] = value.Real() < 0
		case e.Op == ir.OpRead:
			negative[e] = signed[e.Name]
		case e.Op == ir.OpAbs, e.Op == ir.OpExp, e.Op == ir.OpMul && e.Args[0] == e.Args[1]:
			negative[e] = false
		case e.Op == ir.OpMax:
			negative[e] = negative[e.Args[0]] && negative[e.Args[1]]
		case e.Op == ir.OpSelect:
			negative[e] = some(e.Args[1:])
		default:
			keeps := []ir.Op{ir.OpAdd, ir.OpMul, ir.OpDiv, ir.OpMin, ir.OpSqrt, ir.OpConvert}
			negative[e] = !slices.Contains(keeps, e.Op) || some(e.Args)
		}
	}
	return negative
}

// demandNumbers makes the verdict fail if one of some variables of the source is NaN.
func (s *simplifier) demandNumbers(names map[string]bool) {
	for _, v := range s.sys.Variables {
		if names[v.Source] && v.Type.IsReal() {
			value := ir.Read(v.Name, v.Type, poly.Identity(v.Domain.Dims())...)
			s.demand(v, piece{v.Domain, exprs(ir.Binary(ir.OpEq, value, value))})
		}
	}
}

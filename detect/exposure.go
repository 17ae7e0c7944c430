package detect

// This file finds how much is done with the values of a cycle, and so how closely their errors must be known.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

type exposure int

const (
	copied   exposure = iota // they reach the outputs as they are, or times a fixed factor
	compared                 // they are added, selected or left out, so an output may be far smaller than they are
	weighed                  // they meet factors that vary, or functions, so small values count as much as large
)

// expose returns the exposure of a component, given those of its readers.
func (a *audit) expose(c *depend.Graph) (most exposure) {
	for _, node := range c.Nodes {
		for _, dep := range a.flow.uses[node] {
			if reader := a.component[dep.Reader]; reader != nil && reader != c {
				most = max(most, a.exposures[reader], a.exposureTo(dep))
			}
		}
	}
	return most
}

func (a *audit) exposureTo(dep *depend.Dependence) exposure {
	from, to := dep.Writer.Variable, dep.Reader.Variable
	if from.Written != nil && from.Written.IsReduce && to.Written == nil && from.Source == to.Source {
		return copied // a reduce gives its result, or joins the two parts of a window, which have a check of their own
	}
	exposures := map[*ir.Expr]exposure{dep.Read: copied} // of the parts that hold the read
	for _, e := range ir.Nodes(dep.Reader.Value()) {
		for k, arg := range e.Args {
			if below, holds := exposures[arg]; holds {
				exposures[e] = max(exposures[e], below, a.exposureIn(e, k))
			}
		}
	}
	if most := exposures[dep.Reader.Value()]; most > copied || !a.flow.cyclic[dep.Reader] && a.keepsSize(dep) {
		return most
	}
	return compared
}

// exposureIn returns what an operation does with one of its arguments.
func (a *audit) exposureIn(e *ir.Expr, arg int) exposure {
	switch e.Op {
	case ir.OpConvert:
		if e.Type == ir.Real && e.Args[0].Type == ir.Real32 && a.meter.narrowRounding() > 1 {
			return compared // it was narrowed before, which shows in a real
		}
		return copied
	case ir.OpNeg, ir.OpAbs:
		return copied
	case ir.OpMul, ir.OpDiv:
		if isFixed(e.Args[1-arg]) && (e.Op == ir.OpMul || arg == 0) {
			return copied
		}
	case ir.OpAdd, ir.OpSub, ir.OpMin, ir.OpMax, ir.OpSelect:
		return compared
	}
	if e.Type.IsReal() {
		return weighed
	}
	return compared
}

// keepsSize reports whether a copy takes all the points of what it reads. It need not take all those of a sum, whose
// total is measured against its partial sums, nor those of a stream, whose last point is the carry.
func (a *audit) keepsSize(dep *depend.Dependence) bool {
	if a.meter.options.Calls == Resumed || a.totals(dep.Writer) {
		return true
	}
	written, reading := len(dep.Point), dep.Where.Dims()
	later := poly.Identity(written + reading)[written:]
	pairs := dep.Where.Preimage(written+reading, later)
	for k, subscript := range dep.Point {
		pairs = pairs.With(poly.Eq(poly.Dim(k), subscript.Subst(later)))
	}
	return !dep.Read.Faults() && dep.Writer.Domain.SubsetOf(pairs.Project(written))
}

// totals reports whether the regrouped values of a branch are those of running sums.
func (a *audit) totals(node *depend.Node) bool {
	c := a.component[node]
	if len(c.Dependences) == 0 {
		return !slices.ContainsFunc(a.flow.reads[node], func(dep *depend.Dependence) bool {
			return a.component[dep.Writer] != nil && a.flow.stage[dep.Writer] > 0 && !a.totals(dep.Writer)
		})
	}
	return !slices.ContainsFunc(c.Nodes, func(node *depend.Node) bool {
		r := branchOf(node).Recurrence
		return r != nil && r.Operator != "+"
	})
}

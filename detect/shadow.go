package detect

// This file follows the error of a cycle from point to point, in a recurrence beside it: its shadow. That costs about
// as much as the cycle. As it is ordinary equations, it sees every point, whichever loop, thread or rank runs that.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// pointwise returns the sum of some terms, or nil.
func pointwise(terms []term) (sum *ir.Expr) {
	for _, t := range terms {
		if t.scale != nil {
			t.weight = times(t.weight, converted(t.weight.Type, t.scale))
		}
		sum = added(sum, t.weight)
	}
	return sum
}

// shadowStarts puts the whole error of the points that the cycle starts from in their shadows.
func (f *feedback) shadowStarts() {
	for _, start := range f.starts {
		e, v := f.estimates[start], start.Variable
		terms := bound{share: e.share}.absolute(current(v)).terms
		if e.spread != nil {
			terms = append(terms, term{e.spread, ir.Number(v.Type, 1)})
		}
		f.estimates[start] = estimate{local: added(e.local, pointwise(terms))}
	}
}

func (f *feedback) shadowTerm(read, slope *ir.Expr) term {
	return term{nil, ir.Rewriter(distributed)(times(slope, f.shadow(read)))}
}

// distributed moves a factor into a choice between 0 and 1, so that the shadow of a sum restarts where the sum does.
func distributed(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpMul && e.Args[0].Op == ir.OpAbs {
		if restart := whereZero(e.Args[0].Args[0], map[*ir.Expr]*ir.Expr{}); restart != nil {
			return choose(restart, zero(e.Type), e.Args[1])
		}
	}
	return e
}

// shadowStep returns the error that a step makes of those of its state and its data, and checks its doubts.
func (f *feedback) shadowStep(node *depend.Node) *ir.Expr {
	bounder := f.bounder(node, unitSeed, f.shadowTerm)
	b := bounder.unsigned(bounder.of(node.Value())).absolute(current(node.Variable))
	f.checkDoubts(node, b.doubts)
	return orZero(pointwise(b.terms), node.Variable.Type)
}

// traceTotal bounds the partial sums of any grouping by the sum of the magnitudes, which is itself only a total.
// The value that it starts from is one of them.
func (f *feedback) traceTotal() {
	f.shadowStarts()
	for _, node := range f.cycle.Nodes {
		starts, _ := f.writers(node, f.ownReads(node, node.Value())[0])
		for _, start := range starts {
			if f.estimates[start].isExact() {
				f.responses[start] = magnitude(start.Value())
			}
		}
		f.estimates[node] = estimate{local: plus(f.shadowStep(node), magnitude(f.inflow(node)))}
	}
}

// trace gives each point the greater of the error that reaches it and its own rounding.
func (f *feedback) trace() {
	f.shadowStarts()
	signed := !f.chain && !slices.ContainsFunc(f.cycle.Nodes,
		func(node *depend.Node) bool { return f.steps[node].slopes == nil })
	if signed {
		f.traceSigned()
		return
	}
	for _, node := range f.cycle.Nodes {
		f.estimates[node] = estimate{local: greater(f.shadowStep(node), f.rounding(node))}
	}
}

// rounding returns the size of the error that regrouping adds at a point, or nil. Where seams are not measured against
// the state there, that is no less than what a coefficient that was flushed to zero leaves out.
func (f *feedback) rounding(node *depend.Node) *ir.Expr {
	if !f.regrouped {
		return nil
	}
	size, t := magnitude(current(node.Variable)), node.Variable.Type
	if r := branchOf(node).Recurrence; isRegrouped(r) && r.Summary.Normalise != nil && !r.Summary.Relative {
		size = greater(size, converted(t, times(realConst(ir.Real, 1/limitsOf(t).Decay), f.largest())))
	}
	return size
}

// traceSigned takes a step that reads several points. Errors without their signs would grow there even if the step
// damps them. So the shadow is the response to errors of the right size and of random signs, which stir every mode.
func (f *feedback) traceSigned() {
	var spread *ir.Expr
	for k, node := range f.cycle.Nodes {
		step, v := f.steps[node], node.Variable
		fresh := added(pointwise(step.fresh.absolute(current(v)).terms), f.rounding(node))
		response := times(orZero(fresh, v.Type), noise(v, k))
		for _, slope := range step.slopes {
			response = plus(response, times(slope.weight, f.shadow(slope.scale)))
		}
		f.responses[node] = response
		spread = greater(spread, f.meter.peak(v, v.Domain, f.shadow(current(v))))
	}
	f.spreadOver(greater(spread, f.largest()))
}

// noise returns a real between -2 and 2 that looks random, from the indices of a variable and a salt.
func noise(v *ir.Variable, salt int) *ir.Expr {
	position := poly.Const(int64(salt) * 7919)
	for k := range v.Domain.Dims() {
		position = position.Add(poly.Dim(k).Scale(1 + 2*int64(k)*101))
	}
	odd := func(n int64) *ir.Expr { return ir.Number(ir.Int32, n) }
	mixed := times(ir.Convert(ir.Int32, ir.Index(position)), odd(0x2c1b3c6d))
	mixed = times(ir.Binary(ir.OpXor, mixed, ir.Binary(ir.OpShr, mixed, odd(15))), odd(0x297a2d39))
	return times(ir.Convert(v.Type, mixed), realConst(v.Type, 0x1p-30))
}

const shadowSuffix = ".error"

// shadow returns a read of the shadow of a variable, given one of the variable.
func (a *audit) shadow(read *ir.Expr) *ir.Expr {
	return ir.Lookup(read.Name+shadowSuffix, read.Type, read.Args...).At(read.Site)
}

// shadows returns the shadow of each variable that has one.
func (a *audit) shadows() (all []*ir.Variable) {
	for _, v := range a.meter.audited.Variables {
		shadow := &ir.Variable{Name: v.Name + shadowSuffix, Source: verdictName, Type: v.Type, Indices: v.Indices,
			Domain: v.Domain, Pos: v.Pos}
		for _, branch := range v.Branches {
			node := a.flow.nodes[branch]
			value := orZero(greater(a.responses[node], a.estimates[node].local), v.Type)
			shadow.Branches = append(shadow.Branches, &ir.Branch{Domain: branch.Domain, Value: value, Pos: branch.Pos})
		}
		all = append(all, shadow)
	}
	return all
}

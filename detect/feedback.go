package detect

// This file estimates the errors of a cycle, which feeds them back into itself. The loop may make none at all, as
// y = 2*y - 1 does on 1, while one that regrouping makes grows without bound.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
)

// fedBack is the scale of the term that stands for the error of a cycle's own earlier points.
var fedBack = ir.Hole(ir.State, 0, ir.Real)

// feedback is a cycle of reals that is regrouped, or that reads what is.
type feedback struct {
	*audit
	cycle     *depend.Graph
	exposure  exposure
	regrouped bool
	line      *scan          // set if the cycle is one scan and nothing else
	chain     bool           // each point reads one other, as along the rows of a table
	starts    []*depend.Node // the inexact branches that it starts from
	steps     map[*depend.Node]stepBound
}

// stepBound is what one step does to the errors.
type stepBound struct {
	slopes []term   // nil unless the step is smooth
	gain   *ir.Expr // multiplies the largest error among the points that it reads
	fresh  bound    // from its data
}

func (a *audit) followCycle(c *depend.Graph) {
	f := &feedback{audit: a, cycle: c, exposure: a.exposures[c], steps: map[*depend.Node]stepBound{}}
	if f.survey(); !f.regrouped && f.isClean() {
		return
	}
	if f.ownErrorCounts() {
		f.noteDrift()
	}
	switch {
	case f.line == nil && !f.chain:
		f.followAcrossLines()
	case f.exposure > copied && f.keepsSign(), f.keepsShare():
	case f.isSum():
		f.followSum()
	case !f.isStablePair() && !f.contracts():
		f.trace()
	}
	f.noteStall()
}

func unitSeed(read *ir.Expr) *ir.Expr { return ir.Number(read.Type, 1) }

func largestFedBack(_, slope *ir.Expr) term { return term{fedBack, slope} }

func (f *feedback) survey() {
	first := branchOf(f.cycle.Nodes[0]).Recurrence
	isLine, summarised := first != nil && first.Summary != nil, false
	f.chain = true
	for _, node := range f.cycle.Nodes {
		r, own := branchOf(node).Recurrence, f.ownReads(node, node.Value())
		f.regrouped, summarised = f.regrouped || isRegrouped(r), summarised || r != nil && r.Summary != nil
		f.chain = f.chain && len(own) == 1
		isLine = isLine && r == first && len(f.ownReads(node, r.Step...)) == 0
		for _, read := range own {
			outside, _ := f.writers(node, read)
			for _, writer := range outside {
				if !f.estimates[writer].isExact() && !slices.Contains(f.starts, writer) {
					f.starts = append(f.starts, writer)
				}
			}
		}
		bounder := f.bounder(node, unitSeed, largestFedBack)
		signed := bounder.of(node.Value())
		step := stepBound{fresh: bounder.unsigned(signed)}
		step.gain = orZero(weightAt(step.fresh.terms, fedBack), node.Value().Type)
		if step.fresh.terms = termsBesides(step.fresh.terms, fedBack); !bounder.crooked {
			step.slopes = signed.slopes
		}
		if s := f.scans[r]; s != nil && s.fit.Contracts {
			step.gain, step.fresh.doubts = ir.Number(step.gain.Type, 1), termsBesides(step.fresh.doubts, fedBack)
		}
		f.steps[node] = step
	}
	if f.chain = f.chain && summarised; isLine {
		f.line = f.scans[first]
	}
}

// ownReads returns the reads of the cycle among some expressions of a node.
func (f *feedback) ownReads(node *depend.Node, values ...*ir.Expr) []*ir.Expr {
	return slices.DeleteFunc(ir.Reads(values...), func(read *ir.Expr) bool {
		_, inside := f.writers(node, read)
		return !inside
	})
}

func (f *feedback) hasExactData() bool {
	return !slices.ContainsFunc(f.cycle.Nodes, func(node *depend.Node) bool { return !f.steps[node].fresh.isExact() })
}

// isClean reports whether no error comes in.
func (f *feedback) isClean() bool { return len(f.starts) == 0 && f.hasExactData() }

func (f *feedback) settle(e estimate) {
	e.spread = f.meter.named(f.cycle.Nodes[0].Variable, e.spread)
	for _, node := range f.cycle.Nodes {
		f.estimates[node] = e
	}
}

func (f *feedback) refuse(why string) {
	f.refusals = append(f.refusals, refusal{f.cycle.Nodes, fmt.Sprintf(why, f.cycle.Nodes[0].Variable.Source)})
}

// followAcrossLines takes a cycle that is no scan, or more than one. It would gain less from regrouping than a check
// would cost, so it must need none.
func (f *feedback) followAcrossLines() {
	if test, _ := f.fixedGains(); f.isClean() && f.exposure == copied && test != nil && test != ir.Truth(false) {
		f.meter.require(f.cycle.Nodes[0].Variable, test)
	} else {
		f.refuse("the recurrence of %s could magnify its rounding")
	}
}

// startShare returns the relative error with which the cycle starts, if it starts with no other.
func (f *feedback) startShare() (share float64, ok bool) {
	for _, start := range f.starts {
		e := f.estimates[start]
		if share = max(share, e.share); e.spread != nil || e.local != nil {
			return 0, false
		}
	}
	return share, true
}

// inflow returns what a linear step gives from a state of zero.
func (f *feedback) inflow(node *depend.Node) *ir.Expr {
	own := f.ownReads(node, node.Value())
	return ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		none := zero(e.Type)
		switch k := slices.Index(e.Args, none); {
		case slices.Contains(own, e):
			return none
		case k < 0:
		case e.Op == ir.OpMul, e.Op == ir.OpNeg, e.Op == ir.OpDiv && k == 0:
			return none
		case e.Op == ir.OpAdd, e.Op == ir.OpSub && k == 1:
			return e.Args[1-k]
		}
		return e
	})(node.Value())
}

// keepsSign takes a linear step whose coefficient, data and start are not negative. Nothing cancels in any grouping, so
// each value keeps its relative error, however far it falls or rises.
func (f *feedback) keepsSign() bool {
	share, ok := f.startShare()
	signs := unless()
	for _, node := range f.cycle.Nodes {
		slopes, prover := f.steps[node].slopes, f.inductiveProver(node)
		if !ok || !f.chain || len(slopes) != 1 || len(f.ownReads(node, slopes[0].weight)) > 0 {
			return false
		}
		inflow, bounder := f.inflow(node), f.bounder(node, unitSeed, largestFedBack)
		data := bounder.of(inflow)
		share, ok = max(share, data.share), len(data.terms) == 0 && bounder.of(slopes[0].weight).isExact()
		signs = both(both(signs, prover.of(slopes[0].scale)), both(prover.of(slopes[0].weight), prover.of(inflow)))
	}
	if !ok || signs == nil {
		return false
	}
	for _, fixed := range *signs {
		f.assumed[fixed] = true
		f.meter.require(f.cycle.Nodes[0].Variable, binary(ir.OpGe, fixed, zero(fixed.Type)))
	}
	for _, node := range f.cycle.Nodes {
		if r := branchOf(node).Recurrence; isRegrouped(r) {
			r.Summary.Relative = true // or a coefficient that was flushed to zero could pass
		}
		f.signs[node] = signs
	}
	f.settle(estimate{share: share + 1})
	return true
}

// keepsShare takes the steps whose relative error does not grow: products, and fractions that do not cancel.
func (f *feedback) keepsShare() bool {
	share, ok := f.startShare()
	if !ok || f.line == nil || !f.hasExactData() {
		return false
	}
	node := f.cycle.Nodes[0]
	switch operator := f.line.fit.Operator; {
	case operator == "*" && len(f.cycle.Nodes) > 1:
		// Either part of a complex number errs by the size of both.
		f.settle(estimate{spread: times(realConst(ir.Real, share+1), f.largest())})
		return true
	case operator == "mobius" && !f.careful:
		bounder := f.bounder(node, func(read *ir.Expr) *ir.Expr { return read }, largestFedBack)
		moved := weightAt(bounder.unsigned(bounder.of(node.Value())).terms, fedBack)
		f.hasty = true
		f.meter.expect(node.Variable, pointsOf(node), binary(ir.OpLe, moved, magnitude(current(node.Variable))))
	case operator != "*":
		return false
	}
	f.settle(estimate{share: share + 1})
	return true
}

// largest returns the largest magnitude in the variables of the cycle.
func (f *feedback) largest() (size *ir.Expr) {
	for _, v := range variablesOf(f.cycle.Nodes) {
		size = greater(size, f.meter.size(v))
	}
	return size
}

// ownErrorCounts reports whether regrouping the cycle adds a rounding that is not just that of the outputs.
func (f *feedback) ownErrorCounts() bool {
	return f.regrouped && (f.exposure > copied || len(variablesOf(f.cycle.Nodes)) > 1)
}

// ownError returns the size of that rounding, or nil.
func (f *feedback) ownError() *ir.Expr {
	if !f.ownErrorCounts() {
		return nil
	}
	return f.largest()
}

func (f *feedback) startError() (size *ir.Expr) {
	for _, start := range f.starts {
		size = greater(size, f.whole(start))
	}
	return size
}

// freshError returns the most that the data of one step adds to the error, or nil.
func (f *feedback) freshError() (size *ir.Expr) {
	for _, node := range f.cycle.Nodes {
		size = greater(size, f.worst(node, f.steps[node].fresh.absolute(current(node.Variable)).terms))
	}
	return size
}

// spreadOver gives every point of the cycle one error, which may be nil.
func (f *feedback) spreadOver(spread *ir.Expr) {
	f.settle(estimate{spread: spread})
	for _, node := range f.cycle.Nodes {
		doubts := f.steps[node].fresh.doubts
		if weight := weightAt(doubts, fedBack); weight != nil {
			doubts = append(termsBesides(doubts, fedBack), term{greater(spread, f.largest()), weight})
		}
		f.checkDoubts(node, doubts)
	}
}

func (f *feedback) isSum() bool {
	test, _ := f.fixedGains()
	return f.chain && f.regrouped && test == ir.Truth(true) && f.totals(f.cycle.Nodes[0])
}

// followSum takes a running sum or a total, which neither magnifies an error nor forgets it.
func (f *feedback) followSum() {
	isTotal := !slices.ContainsFunc(f.cycle.Nodes, func(node *depend.Node) bool {
		s := f.scans[branchOf(node).Recurrence]
		return s != nil && s.finding.Kind != Reduction
	})
	switch {
	case isTotal && f.exposure > copied && f.reusesData():
		f.refuse("checking what is made of %s would cost more than regrouping saves")
	case isTotal && f.exposure > copied:
		f.traceTotal()
	case f.exposure == weighed:
		f.trace()
	default:
		spread := added(f.ownError(), f.startError())
		for _, node := range f.cycle.Nodes {
			fresh := f.steps[node].fresh.absolute(current(node.Variable))
			spread = added(spread, f.meter.discounted(f.gathered(ir.OpAdd, node.Variable, pointsOf(node), fresh.terms)))
		}
		f.spreadOver(spread)
	}
}

// reusesData reports whether the rows of a sum share all that they read, as in a product of matrices. Such rows run
// side by side as written, at full speed.
func (f *feedback) reusesData() bool {
	return !slices.ContainsFunc(f.cycle.Nodes, func(node *depend.Node) bool {
		return slices.ContainsFunc(ir.Reads(f.inflow(node)), func(read *ir.Expr) bool {
			return len(read.Args) >= node.Domain.Dims()
		}) || node.Domain.Dims() < 2
	})
}

package detect

// This file follows the rounding of regrouped reals through a system, to the outputs. Each use of one is harmless by
// its signs, or adds a check that it did no harm, or has it computed as written.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// An estimate bounds the error of a branch at each point, by one unit of the sum of its parts.
type estimate struct {
	share  float64  // a multiple of the value's own magnitude
	spread *ir.Expr // one real for all the points, or nil
	local  *ir.Expr // the branch of the variable's shadow, or nil
}

func (e estimate) isExact() bool { return e == estimate{} }

// audit is the state of one pass over a detected system.
type audit struct {
	flow   *flow
	meter  *meter
	scans  map[*ir.Recurrence]*scan
	needed map[string]bool

	// careful follows an error from point to point, where a quicker test could fail on harmless data. Hasty says that
	// such a test has been used.
	careful, hasty bool

	component map[*depend.Node]*depend.Graph
	exposures map[*depend.Graph]exposure
	disturbed map[*depend.Graph]bool // it is regrouped, or reads an error
	signs     map[*depend.Node]proof
	assumed   map[*ir.Expr]bool // the fixed values that are taken not to be negative
	estimates map[*depend.Node]estimate
	responses map[*depend.Node]*ir.Expr // the shadows that are no estimates: signed ones, and the starts of totals
	inexact   map[*depend.Node]poly.Set // the points that may have an error
	piles     map[*ir.Expr]bool         // those that the drift has taken in
	refusals  []refusal
}

// A refusal says that a cycle and all that it reads must be computed as written.
type refusal struct {
	nodes []*depend.Node
	why   string
}

// audit follows the errors of a system whose recurrences are the detector's.
func (d *detector) audit(sys *ir.System, careful bool) *audit {
	a := &audit{meter: newMeter(sys, d.Options), scans: map[*ir.Recurrence]*scan{}, needed: sys.Needed(),
		careful: careful, component: map[*depend.Node]*depend.Graph{}, exposures: map[*depend.Graph]exposure{},
		signs: map[*depend.Node]proof{}, assumed: map[*ir.Expr]bool{}, estimates: map[*depend.Node]estimate{},
		inexact: map[*depend.Node]poly.Set{}, responses: map[*depend.Node]*ir.Expr{},
		disturbed: map[*depend.Graph]bool{},
		piles:     map[*ir.Expr]bool{}}
	for _, s := range d.scans {
		a.scans[s.recurrence] = s
		if isRegrouped(s.recurrence) {
			a.meter.allowFor(s)
		}
	}
	if a.meter.limit == 0 {
		return a
	}
	a.flow = newFlow(depend.NewGraph(sys))
	components := slices.DeleteFunc(slices.Clone(a.flow.components), func(c *depend.Graph) bool {
		return !slices.ContainsFunc(c.Nodes, a.matters)
	})
	for _, c := range components {
		for _, node := range c.Nodes {
			a.component[node] = c
		}
	}
	for _, c := range slices.Backward(components) {
		a.exposures[c] = a.expose(c)
	}
	for _, c := range components {
		a.disturbed[c] = slices.ContainsFunc(c.Nodes, a.takesError)
		if a.proveSigns(c.Nodes); len(c.Dependences) > 0 {
			a.followCycle(c)
		} else {
			a.followBranch(c.Nodes[0])
		}
		if a.disturbed[c] {
			for _, node := range c.Nodes {
				a.checkSwitches(node)
			}
		}
	}
	for _, v := range sys.WithRole(ir.Output) {
		a.checkOutput(v)
	}
	return a
}

func isRegrouped(r *ir.Recurrence) bool { return r != nil && r.Summary != nil && !r.Summary.Exact }

// matters reports whether a branch is a real that the outputs depend on.
func (a *audit) matters(node *depend.Node) bool {
	v := node.Variable
	return a.needed[v.Name] && v.Type.IsReal() && v.Source != verdictName
}

// takesError reports whether a branch is regrouped, or reads one that is known to be inexact.
func (a *audit) takesError(node *depend.Node) bool {
	return isRegrouped(branchOf(node).Recurrence) ||
		slices.ContainsFunc(a.flow.reads[node], func(dep *depend.Dependence) bool {
			return !a.estimates[dep.Writer].isExact()
		})
}

// writers returns the branches outside a node's cycle that a read reaches, and whether it reaches any within.
func (a *audit) writers(node *depend.Node, read *ir.Expr) (outside []*depend.Node, inside bool) {
	for _, dep := range a.flow.reads[node] {
		if dep.Read == read && a.component[dep.Writer] == a.component[node] {
			inside = true
		} else if dep.Read == read {
			outside = append(outside, dep.Writer)
		}
	}
	return outside, inside
}

// bounder returns one for a node. Seed gives the error, with its sign, of a read of the node's own cycle.
func (a *audit) bounder(node *depend.Node, seed func(*ir.Expr) *ir.Expr,
	carried func(read, slope *ir.Expr) term) *bounder {
	var narrowing float64
	if a.disturbed[a.component[node]] {
		narrowing = a.meter.narrowRounding()
	}
	return &bounder{nonNegative: a.prover(node).holds, narrowing: narrowing, carried: carried,
		known: map[*ir.Expr]bound{},
		read: func(read *ir.Expr) (b bound) {
			outside, inside := a.writers(node, read)
			if inside {
				return bound{slopes: []term{{read, seed(read)}}}
			}
			var all estimate
			for _, writer := range outside {
				e := a.estimates[writer]
				b.share, all.spread = max(b.share, e.share), greater(all.spread, e.spread)
				if e.local != nil {
					all.local = a.shadow(read)
				}
			}
			if all.spread != nil {
				b.terms = append(b.terms, term{all.spread, ir.Number(read.Type, 1)})
			}
			if all.local != nil {
				b.terms = append(b.terms, term{nil, all.local})
			}
			return b
		}}
}

// followBranch estimates a branch that is on no cycle.
func (a *audit) followBranch(node *depend.Node) {
	b := a.bounder(node, nil, nil).of(node.Value())
	if b.isExact() {
		return
	}
	if len(b.doubts) > 0 {
		// The weights are then quotients, which would be NaN at an exact zero that no error reaches.
		b.terms = reweighted(b.terms, func(weight *ir.Expr) *ir.Expr {
			return a.meter.padded(node.Variable, a.reached(node), weight, zero(weight.Type))
		})
	}
	e := estimate{share: b.share, local: weightAt(b.terms, nil)}
	e.spread = a.meter.named(node.Variable, a.worst(node, termsBesides(b.terms, nil)))
	a.estimates[node] = e
	a.checkDoubts(node, b.doubts)
}

// reached returns the points of a branch that read an inexact value. The start of a line is often not one, and may well
// take the root of an exact zero.
func (a *audit) reached(node *depend.Node) poly.Set {
	if points, known := a.inexact[node]; known {
		return points
	} else if a.flow.cyclic[node] {
		return pointsOf(node)
	}
	exact := node.Domain
	for _, dep := range a.flow.reads[node] {
		if !a.estimates[dep.Writer].isExact() {
			readers := dep.Where.Intersect(a.reached(dep.Writer).Preimage(dep.Where.Dims(), dep.Point))
			exact = exact.Subtract(readers.Project(exact.Dims()))
		}
	}
	if a.inexact[node] = pointsOf(node); !exact.IsEmpty() {
		a.inexact[node] = a.meter.tidy(node.Domain.Subtract(exact))
	}
	return a.inexact[node]
}

func pointsOf(node *depend.Node) poly.Set { return branchOf(node).Domain }

// worst returns the most that some terms add up to in a branch, or nil if there are none.
func (a *audit) worst(node *depend.Node, terms []term) *ir.Expr {
	return a.gathered(ir.OpMax, node.Variable, pointsOf(node), terms)
}

// gathered returns the sum of some terms, with the weight of each at its largest, or summed, over some points.
func (a *audit) gathered(op ir.Op, v *ir.Variable, points poly.Set, terms []term) (sum *ir.Expr) {
	for _, t := range terms {
		sum = added(sum, joined(times, t.scale, a.meter.measure(op, v, points, t.weight)))
	}
	return sum
}

// whole returns the most that the error of a branch can be, or nil if it has none.
func (a *audit) whole(node *depend.Node) *ir.Expr { return a.most(node, a.estimates[node]) }

func (a *audit) most(node *depend.Node, e estimate) *ir.Expr {
	b := bound{share: e.share}
	if e.local != nil {
		b.terms = []term{{nil, a.shadow(current(node.Variable))}}
	}
	return added(e.spread, a.worst(node, b.absolute(current(node.Variable)).terms))
}

func current(v *ir.Variable) *ir.Expr {
	return ir.Read(v.Name, v.Type, poly.Identity(v.Domain.Dims())...)
}

func (a *audit) checkDoubts(node *depend.Node, doubts []term) {
	if len(doubts) > 0 {
		v := node.Variable
		a.meter.require(v, binary(ir.OpLt, a.gathered(ir.OpMax, v, a.reached(node), doubts), a.meter.allowed(v.Type)))
		a.hasty = a.hasty || slices.ContainsFunc(doubts, func(t term) bool { return t.scale != nil })
	}
}

// checkSwitches demands that each clamp which rounding can switch does not jump there.
func (a *audit) checkSwitches(node *depend.Node) {
	v, bounder := node.Variable, a.bounder(node, unitSeed, largestFedBack)
	for _, e := range ir.Nodes(node.Value()) {
		switch l, ok := limiterOf(e); {
		case !ok, l.meets == ir.Truth(true), !bounder.sways(e.Args[0]):
		case !l.mayMeet(), a.meter.inline(l.meets) == ir.Truth(false):
			a.refusals = append(a.refusals, refusal{[]*depend.Node{node}, "its rounding decides a jump in " + v.Source})
		case isFixed(l.meets):
			a.meter.require(v, l.meets)
		default:
			a.meter.expect(v, pointsOf(node), l.meets)
		}
	}
}

// checkOutput demands that the error of an output is small beside its own largest value.
func (a *audit) checkOutput(v *ir.Variable) {
	var largest *ir.Expr
	var share float64 // needs no measuring, and leaves that much less of the limit
	for _, branch := range v.Branches {
		if node := a.flow.nodes[branch]; node != nil {
			e := a.estimates[node]
			if e.share >= a.meter.limitFor(v.Type) {
				a.refusals = append(a.refusals, refusal{[]*depend.Node{node}, v.Source + " could magnify its rounding"})
			}
			share, e.share = max(share, e.share), 0
			largest = greater(largest, a.most(node, e))
		}
	}
	spare := binary(ir.OpSub, a.meter.allowed(v.Type), realConst(ir.Real, share))
	if share >= a.meter.leastLimitFor(v.Type) {
		a.meter.require(v, binary(ir.OpGt, spare, zero(ir.Real)))
	} else if share > 0 && a.meter.stall != nil {
		a.meter.require(v, binary(ir.OpLt, realConst(ir.Real, share), a.meter.allowedStalls(v.Type)))
	}
	if largest == nil {
		return
	}
	size := a.meter.size
	if a.hasty && !a.careful && a.meter.options.Calls == Whole {
		size = a.meter.sampledSize // if that misses the few values that count, the careful attempt will see them
	}
	own := size(v)
	a.meter.require(v, and(finite(own), binary(ir.OpLe, binary(ir.OpDiv, largest, spare), own)))
}

package chunk

// A plan gives each point its step, and finds what must be kept from earlier steps.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// timing says when a variable is computed.
type timing uint8

const (
	fixed    timing = iota // whole, in every block, as it needs no stream
	streamed               // a row at each step
	early                  // whole, in every block from some step on, as streams need it
	final                  // whole, in the last block
)

// node is a variable in a plan.
type node struct {
	*ir.Variable
	timing      timing
	first, last poly.Expr // its rows
	delay       poly.Expr
	depth       poly.Expr // how many steps before a block it is read
	windows     []window
}

// window is a fixed range of steps, whose rows are kept to the end.
type window struct{ first, last poly.Expr }

// equation is a branch or a reduce.
type equation struct {
	owner  *node
	points poly.Set // those that are allowed
	values []*ir.Expr
	pos    ir.Pos
}

// use is a read in an equation.
type use struct {
	equation
	read    *ir.Expr
	of      *node
	window  int // which of those of the variable it reads, counted from 1; 0 for its latest rows
	ordinal int // of the branch
}

type plan struct {
	sizes
	length      string
	sign        int64
	base, steps poly.Expr
	nodes       []*node
	named       map[string]*node
	uses        []*use
	needsLength error
}

// newPlan streams each variable that grows with the length. If that fails, it keeps those of fewer indices whole.
func newPlan(source *ir.System, length string, sign int64) (*plan, *Refusal) {
	s := newSizes(source, length)
	s.sys = prepare(source, s)
	streams, rank := map[string]bool{}, 0
	for _, v := range s.sys.Variables {
		if streams[v.Name] = s.grows(v.Domain, 0); streams[v.Name] {
			rank = max(rank, v.Domain.Dims())
		}
	}
	for {
		p := &plan{sizes: s, length: length, sign: sign, named: map[string]*node{}}
		refusal := p.make(streams)
		if refusal == nil {
			return p, nil
		}
		k := slices.IndexFunc(refusal.culprits, func(v *ir.Variable) bool {
			return streams[v.Name] && v.Domain.Dims() < rank
		})
		if k < 0 {
			return nil, refusal
		}
		if streams[refusal.culprits[k].Name] = false; refusal.culprits[k].Reduce != nil {
			for _, part := range refusal.culprits[k].Reduce.Parts {
				streams[part] = false
			}
		}
	}
}

func (p *plan) make(streams map[string]bool) *Refusal {
	for _, v := range p.sys.Variables {
		n := &node{Variable: v}
		if p.nodes, p.named[v.Name] = append(p.nodes, n), n; streams[v.Name] {
			n.timing = streamed
		}
	}
	if len(p.with(streamed)) == 0 {
		return &Refusal{Reason: "none of its results has rows"}
	}
	p.findUses()
	p.findTimings()
	if refusal := p.findRows(); refusal != nil {
		return refusal
	}
	p.needsLength = p.leaveOpen()
	if refusal := p.findDelays(); refusal != nil {
		return refusal
	}
	for _, n := range p.with(streamed) {
		p.steps = p.larger(p.steps, p.lag(n).Add(n.rows()))
	}
	return p.findKept()
}

func (p *plan) with(t timing) []*node {
	return slices.DeleteFunc(slices.Clone(p.nodes), func(n *node) bool { return n.timing != t })
}

func (p *plan) equations(n *node) (list []equation) {
	if r := n.Reduce; r != nil {
		return []equation{{n, p.sys.Allowed(r.Range), slices.Concat(r.Data, r.Operator.Combine), n.Pos}}
	}
	for _, branch := range n.Branches {
		list = append(list, equation{n, p.sys.Allowed(branch.Domain), []*ir.Expr{branch.Value}, branch.Pos})
	}
	return list
}

func (p *plan) findUses() {
	for _, n := range p.nodes {
		for k, e := range p.equations(n) {
			if e.points.IsEmpty() {
				continue
			}
			for _, read := range ir.Reads(e.values...) {
				p.uses = append(p.uses, &use{equation: e, read: read, of: p.named[read.Name], ordinal: k})
			}
		}
	}
}

// A stratum is the uses within some variables, which may read one another.
type stratum struct {
	variables int
	uses      []*use
}

// strata groups the uses by the cycle that makes them, producers first, so that one sweep settles a chain.
func (p *plan) strata() (strata []stratum) {
	number := map[*node]int{}
	for k, n := range p.nodes {
		number[n] = k
	}
	needs := make([][]int, len(p.nodes))
	for _, u := range p.uses {
		needs[number[u.owner]] = append(needs[number[u.owner]], number[u.of])
	}
	home := make([]int, len(p.nodes))
	for _, members := range depend.Components(len(p.nodes), func(k int) []int { return needs[k] }) {
		for _, k := range members {
			home[k] = len(strata)
		}
		strata = append(strata, stratum{variables: len(members)})
	}
	for _, u := range p.uses {
		s := &strata[home[number[u.owner]]]
		s.uses = append(s.uses, u)
	}
	return strata
}

// settle applies a step to each use until it reports no change.
func (s stratum) settle(step func(*use) bool) {
	for changed := true; changed; {
		changed = false
		for _, u := range s.uses {
			changed = step(u) || changed
		}
	}
}

func (p *plan) findTimings() {
	strata := p.strata()
	for _, s := range strata {
		s.settle(func(u *use) (changed bool) {
			if changed = u.owner.timing == fixed && u.of.timing != fixed; changed {
				u.owner.timing = final
			}
			return changed
		})
	}
	for _, s := range slices.Backward(strata) {
		s.settle(func(u *use) (changed bool) {
			if changed = u.of.timing == final && u.owner.timing != final; changed {
				u.of.timing = early
			}
			return changed
		})
	}
}

// findRows starts each input at step 0, and any other stream no sooner.
func (p *plan) findRows() *Refusal {
	var leader *node
	for _, n := range p.with(streamed) {
		var ok bool
		if n.first, n.last, ok = p.ends(n.Domain.Box()[0]); !ok {
			return &Refusal{Pos: n.Pos, culprits: []*ir.Variable{n.Variable},
				Reason: "no one expression gives the first or the last row of " + n.Source}
		}
		if leader == nil || n.Role == ir.Input && leader.Role != ir.Input {
			leader = n
		}
	}
	p.base = p.start(leader).Scale(-p.sign)
	for _, n := range p.with(streamed) {
		if n.delay = p.lag(n).Neg(); p.isLong(n.delay) {
			return &Refusal{Pos: n.Pos, culprits: []*ir.Variable{n.Variable, leader.Variable},
				Reason: fmt.Sprintf("the rows of %s start far from those of %s", n.Source, leader.Source)}
		} else if n.Role != ir.Input {
			n.delay = p.larger(poly.Const(0), n.delay)
		}
	}
	return nil
}

func (n *node) rows() poly.Expr { return n.last.Sub(n.first).Plus(1) }

func (p *plan) start(n *node) poly.Expr {
	if p.sign < 0 {
		return n.last
	}
	return n.first
}

func (p *plan) lag(n *node) poly.Expr { return p.step(n, p.start(n)) }

// time returns the step of a row, were it not delayed.
func (p *plan) time(n *node, row poly.Expr) poly.Expr {
	if n.timing != streamed {
		return poly.Const(0)
	}
	return row.Scale(p.sign).Add(p.base)
}

func (p *plan) step(n *node, row poly.Expr) poly.Expr { return p.time(n, row).Add(n.delay) }

// row returns the first subscript of a read of a stream.
func (u *use) row() poly.Expr {
	if u.of.timing != streamed {
		return poly.Const(0)
	}
	return u.read.Args[0].Affine
}

func (u *use) refuse(why string) *Refusal {
	indices := u.owner.Indices
	if u.owner.Reduce != nil {
		indices = slices.Concat(indices, u.owner.Reduce.Indices)
	}
	read := u.of.Source
	if u.of.Name == u.of.Source {
		read = u.read.Format(ir.Names{Indices: indices})
	}
	return &Refusal{Pos: u.pos, Reason: u.owner.Source + " reads " + read + why,
		culprits: []*ir.Variable{u.of.Variable, u.owner.Variable}}
}

// findDelays runs each variable late enough for the rows that it reads ahead.
func (p *plan) findDelays() *Refusal {
	ahead := map[*use]poly.Expr{}
	for _, u := range p.uses {
		if u.of.timing == streamed && u.read.Args[0].Op != ir.OpIndex {
			return u.refuse(", which could be any row")
		} else if u.of.timing == fixed || u.owner.timing == final {
			continue
		}
		var ok bool
		if ahead[u], ok = p.most(u.points, p.time(u.of, u.row()).Sub(p.time(u.owner, poly.Dim(0)))); !ok {
			refusal := u.refuse(", which can lie any number of rows ahead")
			if u.owner.timing == early {
				refusal = p.streamThatNeeds(u.owner).refuse(", which is not known until far later in the data")
				refusal.culprits = []*ir.Variable{u.of.Variable}
			}
			return refusal
		}
	}
	strata := []stratum{{len(p.nodes), p.uses}}
	if p.anyOrderServes(ahead) {
		strata = p.strata()
	}
	for _, s := range strata {
		if refusal := p.raiseDelays(s, ahead); refusal != nil {
			return refusal
		}
	}
	return nil
}

// anyOrderServes reports whether the plan is the same however its delays are raised, as saved streams need. The order
// decides what bounds two parameters, and which variable of fewer indices a refusal keeps whole.
func (p *plan) anyOrderServes(ahead map[*use]poly.Expr) bool {
	for _, distance := range ahead {
		if _, constant := distance.AsConst(); !constant {
			return false
		}
	}
	streams := p.with(streamed)
	return !slices.ContainsFunc(streams, func(n *node) bool {
		_, constant := n.delay.AsConst()
		return !constant || n.Domain.Dims() != streams[0].Domain.Dims()
	})
}

func (p *plan) raiseDelays(s stratum, ahead map[*use]poly.Expr) *Refusal {
	// A delay that still grows after as many rounds as there are variables lies on a cycle that runs the other way.
	for round := 0; ; round++ {
		var raised *use
		for _, u := range s.uses {
			if distance, ok := ahead[u]; ok && !p.atLeast(u.owner.delay, u.of.delay.Add(distance)) {
				u.owner.delay = p.larger(u.owner.delay, u.of.delay.Add(distance))
				if raised == nil || !p.atLeast(poly.Const(0), distance) && u.owner == u.of {
					raised = u
				}
			}
		}
		if raised == nil {
			return nil
		} else if round > s.variables {
			refusal := raised.refuse(map[int64]string{1: ", running backwards", -1: ", running forwards"}[p.sign])
			refusal.opposed = true
			return refusal
		}
	}
}

// streamThatNeeds returns the read through which a stream needs an early variable.
func (p *plan) streamThatNeeds(n *node) *use {
	for needing := []*node{n}; ; needing = needing[1:] {
		for _, u := range p.uses {
			if u.of == needing[0] && u.owner.timing == streamed {
				return u
			} else if u.of == needing[0] && u.owner.timing == early {
				needing = append(needing, u.owner)
			}
		}
	}
}

// findKept finds, for each read of a stream, the latest rows or the window that holds it.
func (p *plan) findKept() *Refusal {
	for _, u := range p.uses {
		if u.of.timing != streamed {
			continue
		}
		written, now := p.step(u.of, u.row()), p.step(u.owner, poly.Dim(0))
		if u.owner.timing == final {
			now = p.steps
		}
		if back, ok := p.most(u.points, now.Sub(written)); ok && u.owner.timing != early {
			u.of.depth = p.larger(u.of.depth, back)
			continue
		}
		w := window{written, written}
		if written.Depth() > 0 {
			var ok bool
			if w.last, ok = p.most(u.points, written); !ok {
				return u.refuse(", which can lie any number of rows back")
			}
			w = window{poly.Const(0), p.larger(poly.Const(0), w.last)}
		} else if p.isLong(written) && p.needsLength == nil {
			p.needsLength = u.refuse(", a row that depends on " + p.length)
		}
		isSame := func(o window) bool { return o.first.Equal(w.first) && o.last.Equal(w.last) }
		if !slices.ContainsFunc(u.of.windows, isSame) {
			u.of.windows = append(u.of.windows, w)
		}
		u.window = 1 + slices.IndexFunc(u.of.windows, isSame)
	}
	return nil
}

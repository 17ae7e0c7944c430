package detect

// This file joins a minimum or maximum with the searches for its position. Apart, the searches need every value of
// the extremum; together they are one reduction.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// joinPositions gives each extremum whose values serve only to find positions one Recurrence with those searches.
func (d *detector) joinPositions(u usage) {
	searches := map[*ir.Branch]*scan{}
	for _, s := range d.scans {
		if s.fit.Operator == "search" && s.isSimple() && !u.usesInterior(s, nil, 0) {
			searches[s.branches[0]] = s
		}
	}
	for _, best := range d.scans {
		if best.fit.Operator != "min" && best.fit.Operator != "max" || !best.isSimple() {
			continue
		}
		var joined []*scan
		for _, dep := range u.uses[u.nodes[best.branches[0]]] {
			if s := searches[branchOf(dep.Reader)]; s != nil && !slices.Contains(joined, s) && d.canJoin(best, s) {
				joined = append(joined, s)
			}
		}
		if len(joined) == 0 || u.usesInterior(best, joined, 0) {
			continue
		}
		if r := d.join(best, joined); r != nil {
			for _, s := range append(joined, best) {
				s.branches[0].Recurrence = r
			}
		}
	}
}

// isSimple reports whether a scan is proved exact and carries one value, outside any sequential loop.
func (s *scan) isSimple() bool {
	proved := s.fit.Summary.Exact && !s.fit.Summary.Seams
	return proved && len(s.recurrence.State) == 1 && len(s.outer) == 0
}

// canJoin reports whether a search runs on the lines of an extremum, and all else that it reads is ready before both.
func (d *detector) canJoin(best, search *scan) bool {
	a, b := best.recurrence, search.recurrence
	if lag, along := lagOf(b.Directions[0], a.Directions[0]); !along || lag != 1 ||
		!d.sys.Allowed(a.Domain).Equal(d.sys.Allowed(b.Domain)) {
		return false
	}
	holder, searcher := d.graph.nodes[best.branches[0]], d.graph.nodes[search.branches[0]]
	return !slices.ContainsFunc(d.graph.reads[searcher], func(dep *ir.Dependence) bool {
		return dep.Writer != holder && dep.Writer != searcher && d.graph.stage[dep.Writer] >= d.graph.stage[holder]
	})
}

// join returns the joint recurrence, or nil if a search does more than follow the extremum's own comparison.
func (d *detector) join(best *scan, joined []*scan) *ir.Recurrence {
	r := &ir.Recurrence{Operator: best.fit.Operator, Domain: best.recurrence.Domain,
		Directions: best.recurrence.Directions, State: slices.Clone(best.recurrence.State),
		Step: slices.Clone(best.recurrence.Step)}
	before := stateReads(r)[0]
	after := ir.Read(before.Name, before.Type, stepsBack(r.Directions[0], 0)...)
	inJoint := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		switch e {
		case before:
			return best.step.State[0]
		case after:
			return best.step.Next[0]
		}
		return e
	})
	var searches []search
	for _, s := range joined {
		slot := ir.Hole(ir.State, len(r.State), s.step.State[0].Type)
		r.State = append(r.State, s.recurrence.State...)
		r.Step = append(r.Step, inJoint(fill(s.step.Next, ir.State, exprs(slot))[0]))
		lift := ir.Map(s.fit.Summary.Lift, inJoint)
		if len(lift) != 2 {
			return nil
		}
		searches = append(searches, search{found: lift[0], value: lift[1]})
	}
	step := newStep(d.sys, d.variables, r)
	if slices.ContainsFunc(ir.Reads(r.Step...), func(read *ir.Expr) bool { return read.Name == before.Name }) {
		return nil
	}
	if p := judgePositions(step, searches); p != nil {
		if r.Unordered = p.summary(); step.misplacedFault(r.Unordered) == nil {
			return r
		}
	}
	return nil
}

// positions is an extremum, part 0 of a step, with the searches that are the other parts.
type positions struct {
	step       *Step
	rule       rule
	challenger *ir.Expr
	searches   []search
	ties       []tieRule // of each search

	// These say that a NaN does more than lose as the challenger, or stay unbeaten as the holder.
	nanChallenges, nanYields bool
}

// judgePositions plays the extremum and the searches under each combination of their conditions. Either all must skip
// the point, or each search must find just when the challenger wins, whatever it does on a tie.
func judgePositions(step *Step, searches []search) *positions {
	c := findContest(step, step.Next[0])
	if c == nil || c.holder != step.State[0] {
		return nil
	}
	abstracts := exprs(c.abstract(step.Next[0]))
	for _, s := range searches {
		if step.DependsOnState(s.value) {
			return nil
		}
		abstracts = append(abstracts, c.abstract(s.found))
	}
	if slices.Contains(abstracts, nil) || len(c.conditions) > maxAtoms {
		return nil
	}
	var played []outcomes
	for conditions := range 1 << len(c.conditions) {
		round := make([]outcomes, len(abstracts))
		for k, abstract := range abstracts {
			round[k] = c.play(abstract, conditions)
		}
		if slices.Equal(round, make([]outcomes, len(round))) {
			continue
		}
		if played != nil && !slices.Equal(played, round) {
			return nil
		}
		played = round
	}
	p := &positions{step: step, challenger: c.challenger, searches: searches}
	for k, o := range played {
		r, ok := o.rule()
		if k == 0 {
			r, ok = o.pickRule(c.holder.Type)
			p.rule = r
		} else {
			ok = ok && r.op == p.rule.op && r.ties != signedTies
			p.ties = append(p.ties, r.ties)
		}
		if !ok {
			return nil
		}
		p.nanChallenges, p.nanYields = p.nanChallenges || r.takesNaN, p.nanYields || r.dropsNaN
	}
	if played == nil || p.nanChallenges && len(c.conditions) > 0 && c.challenger.CanFault() {
		return nil
	}
	return p
}

// summary has each lane run the step itself from the worst value, and note the offset of its find for each tie rule.
func (p *positions) summary() *ir.Summary {
	state, l := p.step.State, newLanes()
	held := ir.Holes(ir.Earlier, state[:1])
	inLane := func(e *ir.Expr) *ir.Expr { return fill(exprs(e), ir.State, held)[0] }
	best := l.add(p.rule.worst(state[0].Type), func(*ir.Expr) *ir.Expr { return inLane(p.step.Next[0]) })

	offsets, laterWins := map[tieRule]lanePart{}, map[tieRule]*ir.Expr{}
	track := func(ties tieRule, found *ir.Expr) {
		if laterWins[ties] != nil {
			return
		}
		at, preferred := l.offset(inLane(found)), ir.OpLt
		if ties == lastTies {
			preferred = ir.OpGt
		}
		tied := and(ir.Binary(ir.OpEq, best.later, best.earlier), ir.Binary(preferred, at.later, at.earlier))
		offsets[ties], laterWins[ties] = at, or(p.rule.beats(best.later, best.earlier, false), tied)
		l.pick(at, laterWins[ties])
	}
	l.Apply = exprs(p.rule.winner(state[0], best.earlier))
	for k, s := range p.searches {
		ties := p.ties[k]
		track(ties, s.found)
		wins := p.rule.beats(best.earlier, state[0], ties == lastTies)
		if ties == lastTies {
			wins = and(offsets[ties].taken(), wins)
		}
		value := l.payload(p.step.Recurrence, search{inLane(s.found), s.value}, offsets[ties], laterWins[ties])
		l.Apply = append(l.Apply, choose(wins, value, state[k+1]))
	}

	var doubts []*ir.Expr
	switch {
	case laterWins[p.rule.ties] != nil:
		l.pick(best, laterWins[p.rule.ties])
	case p.rule.ties == signedTies:
		l.Combine[0] = ir.Binary(p.rule.op, best.earlier, best.later)
	default: // no offset says which of two zeros came first
		l.Combine[0] = p.rule.winner(best.earlier, best.later)
		doubts = append(doubts, l.doubt(ir.Truth(false), best.signsDiffer()))
	}
	if p.nanChallenges {
		doubts = append(doubts, l.doubt(isNaN(p.challenger), ir.Truth(false)))
	}
	if p.nanYields {
		doubts = append(doubts, isNaN(state[0]))
	}
	if len(doubts) > 0 {
		l.Safe = ir.Truth(true)
		for _, doubt := range doubts {
			l.Safe = and(l.Safe, not(doubt))
		}
	}
	return l.Summary
}

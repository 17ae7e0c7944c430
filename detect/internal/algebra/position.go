package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// This file summarises a minimum or maximum together with the searches for its position.

// FitPositions returns the Unordered summary of a step whose part 0 is an extremum and whose other parts are searches,
// each given by its Lift. It returns nil if a search does more than follow the extremum's own comparison.
func FitPositions(step *Step, lifts [][]*ir.Expr) *ir.Summary {
	var searches []search
	for _, lift := range lifts {
		if len(lift) != 2 {
			return nil
		}
		searches = append(searches, search{found: lift[0], value: lift[1]})
	}
	if p := judgePositions(step, searches); p != nil {
		if summary := p.summary(); step.misplacedFault(summary) == nil {
			return summary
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
	abstracts := expr.List(c.abstract(step.Next[0]))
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
	inLane := func(e *ir.Expr) *ir.Expr { return expr.Fill(expr.List(e), ir.State, held)[0] }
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
		tied := expr.And(ir.Binary(ir.OpEq, best.later, best.earlier), ir.Binary(preferred, at.later, at.earlier))
		offsets[ties], laterWins[ties] = at, expr.Or(p.rule.beats(best.later, best.earlier, false), tied)
		l.pick(at, laterWins[ties])
	}
	l.Apply = expr.List(p.rule.winner(state[0], best.earlier))
	for k, s := range p.searches {
		ties := p.ties[k]
		track(ties, s.found)
		wins := p.rule.beats(best.earlier, state[0], ties == lastTies)
		if ties == lastTies {
			wins = expr.And(offsets[ties].taken(), wins)
		}
		value := l.payload(p.step.Recurrence, search{inLane(s.found), s.value}, offsets[ties], laterWins[ties])
		l.Apply = append(l.Apply, expr.Choose(wins, value, state[k+1]))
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
		doubts = append(doubts, l.doubt(expr.IsNaN(p.challenger), ir.Truth(false)))
	}
	if p.nanYields {
		doubts = append(doubts, expr.IsNaN(state[0]))
	}
	if len(doubts) > 0 {
		l.Safe = ir.Truth(true)
		for _, doubt := range doubts {
			l.Safe = expr.And(l.Safe, expr.Not(doubt))
		}
	}
	return l.Summary
}

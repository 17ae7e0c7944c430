package loops

// This file models a loop that data can end. It runs to its bound all the same, with a flag that says whether the
// source has left. Scalars run on, so a sum stays a sum; their values at the exit are caught by a search. Stores and
// faults are guarded by the flag.

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

type search struct {
	*looping
	left    *equation // whether control has left, in this iteration or before
	hadLeft *ir.Expr  // the same, before this iteration
}

func (w *looping) beginSearch() *search {
	s := &search{looping: w, left: w.walk.newEquation("left", ir.Bool, w.reached)}
	s.hadLeft = w.previous(s.left, no)
	w.walk.now.path = append(slices.Clip(w.walk.now.path), not(s.hadLeft))
	return s
}

// finish defines the flag from the exits that depend on data. It returns one exit for each of their targets, which is
// taken at the head of an iteration if the source has left before.
func (s *search) finish(exits []exit, continuing poly.Set) []exit {
	head := &state{domain: s.reached, path: append(slices.Clip(s.base.path), not(s.hadLeft))}
	var targets []target
	for _, e := range exits {
		if !slices.Contains(targets, e.target) {
			targets = append(targets, e.target)
		}
	}
	catch := func(name string, value *ir.Expr) *ir.Expr {
		q := s.walk.newEquation(name, value.Type, continuing)
		before := s.previous(q, zero(q.typ))
		q.value = choose(s.hadLeft, before, value)
		return before
	}
	var late []exit
	leaves := no
	for _, to := range targets {
		var states []*state
		for _, e := range exits {
			if e.target == to {
				states = append(states, e.state)
			}
		}
		s.walk.merge(head, states, false)
		inside := s.walk.member(s.walk.now.domain, continuing)
		taken := and(inside, and(s.walk.now.path[len(head.path):]...))
		leaves = or(leaves, taken)
		caught := &state{s.reached, append(slices.Clip(s.base.path), s.hadLeft), maps.Clone(s.walk.now.values)}
		if len(targets) > 1 {
			caught.path = append(caught.path, catch("way", taken))
		}
		for _, changed := range s.changed {
			if value := s.walk.now.values[changed.key]; usesIndices(value, s.depth) {
				caught.values[changed.key] = catch(changed.name, choose(inside, value, zero(value.Type)))
			}
		}
		late = append(late, exit{caught, to})
	}
	s.left.domain, s.left.value = continuing, or(s.hadLeft, leaves)
	return late
}

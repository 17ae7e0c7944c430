package ir

import (
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// Direction is the step from one point of a line to the next: for each index a constant, or a parameter with a sign.
type Direction []poly.Expr

// Recurrence is a set of branches, one for each variable of its state, that run along lines as s' = Step(s, data).
// All those branches have exactly its Domain and point to it.
//
// Data is whatever does not depend on the state: indices, and reads of variables that are not in the state or of
// points that an outer index has already passed. Data is written as in the branches, at the current point.
type Recurrence struct {
	Operator   string // the name that reports give it, such as "+" or "affine"
	Domain     poly.Set
	Directions []Direction // outermost first; the last is the one along a line
	State      []Carried

	// Step gives the state after a point, over State slots and data. It is the branches as written: part k of it has
	// the bits of State[k].Variable at the point State[k].Lag-1 steps back.
	Step []*Expr

	// Summary is nil if the step may not be regrouped; it then runs in order.
	Summary *Summary

	// Unordered, if not nil, is a summary whose Combine commutes, for when only the last state is wanted. Each lane
	// takes any subsequence of a block's points, in order, by Advance from Identity; the lanes are then combined in any
	// order. It may use the Offset slot, and data in its Apply and Safe stands for that of the block's first point.
	Unordered *Summary
}

// Carried is one scalar of the state before a point: the value of Variable at the point Lag steps back. A variable
// that is carried at some lag is carried at each smaller one, down to 1.
type Carried struct {
	Variable string
	Lag      int
}

// Variables returns the variables of the state, once each.
func (r *Recurrence) Variables() []string {
	var names []string
	for _, carried := range r.State {
		if !slices.Contains(names, carried.Variable) {
			names = append(names, carried.Variable)
		}
	}
	return names
}

// Unread returns the parts of the state that the step does not use. Without substitution, the state holds every
// variable of the cycle, even those that are read only at their own point.
func (r *Recurrence) Unread() (unread []Carried) {
	nodes := Nodes(r.Step...)
	for k, carried := range r.State {
		if !slices.Contains(nodes, Hole(State, k, r.Step[k].Type)) {
			unread = append(unread, carried)
		}
	}
	return unread
}

// MaxBlock is the most points that one Summary is asked to describe.
const MaxBlock = 1 << 16

// Summary describes the effect of a run of points on the state as a few scalars, its parts. It is all that the code
// generator knows of an algebra. Combine and Apply may read data only if it is the same at every point.
//
// A block of points is trusted if its seams agree, where Seams asks for that, and Safe holds. Any other block is
// redone in order.
type Summary struct {
	Lift      []*Expr // the summary of one point, over data
	Identity  []*Expr // the summary of no points, as constants
	Combine   []*Expr // the summary of Earlier, then Later
	Apply     []*Expr // the state after the run Earlier, from State
	Advance   []*Expr // optional: Combine of Earlier and Lift, where that can be had more cheaply
	Normalise []*Expr // optional: an equivalent of Earlier that keeps clear of overflow and subnormals

	// Rescale says that summaries grow so fast that even those of a few dozen points need Normalise.
	Rescale bool

	// Exact says that a trusted block has the bits of plain evaluation. Real sums and products in an inexact summary,
	// and in the step that goes with it, may be fused.
	Exact bool

	// Seams says that Apply is only a prediction. Each stretch then runs the Step from its predicted start, and must
	// end on the prediction for the next: with the same bits if Exact, which proves the result whatever the algebra
	// assumed, and otherwise within rounding of the largest state so far.
	//
	// An inexact summary without Seams never runs the Step: each value is Apply of a prefix that was grouped by halves,
	// which keeps a sum of non-negative values from stepping down.
	Seams bool

	// Rough says that the result is itself only a prediction, which the caller tests. The Step may then run along
	// stretches with no seams between them.
	Rough bool

	// Relative measures an inexact seam against the state there instead. It is for steps that can make a large state
	// of a small one, as a product or a quotient can, and for states whose small values count as much as the large.
	Relative bool

	// Infinities says that an infinite state is ordinary, so that an inexact seam accepts one that was predicted.
	Infinities bool

	// Light says that an Unordered summary takes in a point so quickly that one accumulator keeps up with any loop.
	// Sampled lets vectors pass over most of its points.
	Light, Sampled bool

	// Watch lists reals of one type whose largest magnitude over a block is the Peak slot: data, or for an Unordered
	// summary also Earlier, a lane's summary after each point. With Seams the state is watched instead.
	Watch []*Expr

	// Safe is optional: a bool over Earlier (the whole block), State (before it) and Peak. It must fail on NaN.
	Safe *Expr
}

// SlotKind says what a placeholder stands for.
type SlotKind uint8

// The kinds of slot.
const (
	State   SlotKind = iota + 1 // a part of the state before a point or a run
	Earlier                     // a part of a summary, or of an operator's left side
	Later                       // a part of the summary that follows, or of an operator's right side
	Peak                        // the largest watched magnitude in a block, within a part in a million
	Offset                      // the number of steps from the start of the block to the point, as an int32
)

// Slot is a placeholder for one part of a state or a summary.
type Slot struct {
	Kind SlotKind
	Part int
}

// Hole returns the placeholder for a part, as an expression of type t.
func Hole(kind SlotKind, part int, t Type) *Expr {
	return share(Expr{Op: OpSlot, Type: t, Slot: Slot{kind, part}})
}

// Holes returns a placeholder for each of the parts, with its type.
func Holes(kind SlotKind, parts []*Expr) []*Expr {
	holes := make([]*Expr, len(parts))
	for k, part := range parts {
		holes[k] = Hole(kind, k, part.Type)
	}
	return holes
}

// Guarded reports whether a block can fail to be trusted. A nil summary has no guard.
func (s *Summary) Guarded() bool { return s != nil && (s.Seams || s.Safe != nil) }

// Rewrite returns a copy of r with f applied to each of its expressions.
func (r *Recurrence) Rewrite(f func(*Expr) *Expr) *Recurrence {
	rewritten := *r
	rewritten.Step = Map(r.Step, f)
	rewritten.Summary, rewritten.Unordered = r.Summary.rewrite(f), r.Unordered.rewrite(f)
	return &rewritten
}

func (s *Summary) rewrite(f func(*Expr) *Expr) *Summary {
	if s == nil {
		return nil
	}
	rewritten := *s
	lists := []*[]*Expr{
		&rewritten.Lift, &rewritten.Combine, &rewritten.Apply, &rewritten.Advance, &rewritten.Normalise, &rewritten.Watch,
	}
	for _, exprs := range lists {
		if *exprs != nil {
			*exprs = Map(*exprs, f)
		}
	}
	if s.Safe != nil {
		rewritten.Safe = f(s.Safe)
	}
	return &rewritten
}

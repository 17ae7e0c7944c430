// Package distribute shares a detected system among ranks, each of which holds one block of every large array.
//
// It splits the system into phases, and writes for each the ordinary systems, or kernels, that a rank runs on its
// block. Whatever crosses from one block to the next is a further input and a further output of those.
package distribute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Ends names the parameters that a kernel may have after those of its source: the first position of a block and the
// one past its last, and the same for a strip.
var Ends = []string{"block.lo", "block.hi", "strip.lo", "strip.hi"}

// Options steer a distribution.
type Options struct {
	// Redistribute gives a sweep an index along which it needs no carry, and moves whole arrays to suit, where it would
	// otherwise be a pipeline.
	Redistribute bool

	// Margin is the points at each end of a layout that the runtime leaves out of every summary.
	Margin int64

	// Checked says that the last output is no result, but a bool that says whether regrouped reals can be trusted.
	Checked bool
}

// Plan is a system in phases.
type Plan struct {
	System  *ir.System
	Layouts []Layout
	Arrays  []*Array // the inputs, the outputs, and then what one phase leaves for another
	Phases  []*Phase

	// Checked says that the array after the outputs is a verdict. If that is false, the phases must run again InOrder.
	Checked bool
}

// Whole is the layout of an array or a phase that every rank has all of.
const Whole = -1

// Layout is a range of positions that is cut into blocks or strips. They count from the index Origin, as a parameter
// cannot be negative.
type Layout struct {
	Origin    poly.Expr
	Positions poly.Interval
}

// Array is a variable that is kept outside the kernels, over the box of its Domain.
type Array struct {
	*ir.Variable
	Layout int
	Axis   int   // the index that is cut
	Shift  int64 // added to that index, gives its place in the layout
}

// Kind says how the ranks share a phase.
type Kind int

// The kinds, best first.
const (
	Independent Kind = iota // no block needs another
	Summarised              // the carries are predicted from summaries
	Pipelined               // the true carry passes on a strip at a time
	InOrder                 // each rank waits for the one before
	Repeated                // every rank computes it all
)

// Phase is the variables that a rank computes together.
type Phase struct {
	Kind     Kind
	Layout   int
	Backward bool
	Slots    []*Slot
	Carry    []int // the slots that go from rank to rank

	Strips         *Layout
	StripsBackward bool

	Finish  *ir.System
	InOrder *ir.System // regroups no reals; nil if Finish serves

	Levels  []*Level
	Reduces bool // only the last Margin points are wanted, and the summaries of the last level need no seams

	group  *group
	slotOf map[string]int
}

// Loose is the array of a slot that only passes values from one kernel to the next.
const Loose = -1

// Slot is what the kernels of a phase read or write.
type Slot struct {
	Array  int
	Type   ir.Type
	Wanted *poly.Set // by a whole block, if the phase reads it from an array
	Held   bool      // the caller's part of an input includes what is wanted
}

// Level is the scans whose data depends only on those of earlier levels.
type Level struct {
	Summarise *ir.System // gives the Summary of a block, and the carries of earlier levels if the phase Reduces
	Apply     *ir.System // moves the states of the Scans on by one Summary
	Summary   []int
	Scans     []Scan
	Safe      int // the slot of a bool from Apply: a summary that needs no seams can be trusted
}

// Scan is the carry of one recurrence.
type Scan struct {
	State []int // slots
	Exact bool
	Rough bool // it serves only the verdict, for which the prediction is good enough
	First int  // for a running sum, the slot of its value after a block's first point; otherwise Loose
}

// Slot returns the slot of an input or an output of a kernel.
func (p *Phase) Slot(v *ir.Variable) int { return p.slotOf[strings.TrimSuffix(v.Name, next)] }

// Refusal says why a system cannot be distributed.
type Refusal struct {
	Pos    ir.Pos
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// New distributes a system that has no Reduce. If it cannot, the error is a *Refusal or a *poly.LimitError.
func New(sys *ir.System, options Options) (plan *Plan, err error) {
	defer poly.Catch(&err)
	p := newPlanner(sys, options)
	if err := p.place(); err != nil {
		return nil, err
	}
	p.group()
	p.findLayouts()
	p.findArrays()
	for _, phase := range p.Phases {
		p.writeKernels(phase)
	}
	p.placeInputs()
	if p.Plan.Checked = options.Checked; options.Checked {
		p.verdict.Role = ir.Local
		for _, phase := range p.Phases {
			phase.InOrder = ungrouped(phase.Finish)
		}
	}
	return p.Plan, nil
}

// Waiting describes the phases that ranks do not speed up.
func (p *Plan) Waiting() (lines []string) {
	for _, phase := range p.Phases {
		if phase.Kind == InOrder {
			lines = append(lines, phase.Describe())
		}
	}
	return lines
}

// Describe says in a line how a phase is shared.
func (p *Phase) Describe() string {
	g := p.group
	var names []string
	for _, v := range g.members {
		if !slices.Contains(names, v.Source) {
			names = append(names, v.Source)
		}
	}
	subject := strings.Join(names, ", ")
	if p.Kind == Repeated {
		return subject + ": on every rank"
	}
	subject += ": blocks of " + g.blocks.index(g.members[0])
	switch p.Kind {
	case Summarised:
		return subject + ", from summaries"
	case Pipelined:
		return fmt.Sprintf("%s, as a pipeline in strips of %s", subject, g.strips.index(g.members[0]))
	case InOrder:
		return subject + ", one rank after another, since " + g.why
	}
	return subject + ", independently"
}

package schedule

import (
	"iter"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Node is a *Loop, a *Line or a *Statement. Sets and expressions within it are over the counters of the loops around
// it, outermost first.
type Node interface {
	// Statements yields the statements under the node, in order.
	Statements() iter.Seq[*Statement]
}

// Counter is the index of a loop.
type Counter struct {
	Depth    int // the counter is poly.Dim(Depth)
	Name     string
	Backward bool
}

// Threading says how the iterations of a loop are shared among threads.
type Threading uint8

// The ways to share a loop.
const (
	Serial Threading = iota

	// Parallel iterations are independent.
	Parallel

	// Wavefront gives the tiles of a loop to threads, each of which waits only for its neighbours.
	Wavefront
)

// Loop is a loop that holds other loops. Its iterations are rows, and those of a loop within it columns.
type Loop struct {
	Counter
	Bounds    poly.Interval
	Body      []Node
	Columns   []poly.Interval // for each stage, bounds on its counter that hold in every row
	Tiling    *Tiling         // nil if the rows run whole
	Threading Threading
	Private   []string // the variables of which each thread needs its own cells

	// Jammed says that several rows may be unrolled and jammed into the gangs of the one loop within this one.
	Jammed bool
}

// Stage is a *Loop or a *Line within a loop, with the statements that follow it. The first has those before it too.
type Stage struct {
	Before, After []Node
	Inner         Node
}

// Stages divides the body of a loop.
func (l *Loop) Stages() []Stage {
	stages := []Stage{{}}
	for _, node := range l.Body {
		last := &stages[len(stages)-1]
		switch _, single := node.(*Statement); {
		case single && last.Inner == nil:
			last.Before = append(last.Before, node)
		case single:
			last.After = append(last.After, node)
		case last.Inner == nil:
			last.Inner = node
		default:
			stages = append(stages, Stage{Inner: node})
		}
	}
	return stages
}

// Line is an innermost loop, cut into segments in each of which the same statements run at every point.
type Line struct {
	Counter
	Bounds   poly.Interval
	Segments []*Segment // in the order of running
	Carry    []*Carried
	Gang     *Gang // nil if it must run one row at a time

	// Interleaved says that a statement may read from memory what another has written at the same point, so each
	// stores its value at once. Otherwise all the loads of a point come before its stores.
	Interleaved bool

	statements []*Statement
	context    poly.Set // what is known of the outer counters
}

// Carried is a variable whose latest values a Line keeps in registers.
type Carried struct {
	Variable *ir.Variable
	Depth    int // how many values

	// Preload is set if some values before its one segment come from memory, because another loop computed them.
	Preload   *Statement
	Preloaded int // how many

	// Last is set if only the line's last value is stored, once the line is done, where Guard holds.
	Last  *Statement
	Guard poly.Set
}

// Segment is a stretch of a line.
type Segment struct {
	Domain poly.Set
	Guard  poly.Set // over the outer counters: the segment runs only there
	Bounds poly.Interval
	Single bool         // it has exactly one point where Guard holds
	Body   []*Statement // in an order that suits the dependences within a point

	// Guards is set if the statements alternate along the line, and gives where each one runs.
	Guards map[*Statement]poly.Set

	// Registers gives, for each read that does not touch memory, how many points back its value was computed.
	Registers map[*ir.Expr]int

	// Reach lists how many points back the segment reads its own results from memory. InOrder says that some such
	// distance varies along the line.
	Reach   []poly.Expr
	InOrder bool

	Scans []*Scan // the recurrences that run along the segment
}

// Scan is a recurrence in the counters of a line.
type Scan struct {
	*ir.Recurrence
	Lines int // its step goes back this many points, so that as many independent lines are interleaved
}

// Statement computes a branch of a variable at one point.
type Statement struct {
	Variable *ir.Variable
	Branch   int
	Domain   poly.Set
	Point    []poly.Expr // the variable's indices
	Value    *ir.Expr
	Guard    poly.Set // outside a Line: it runs only where this holds
	Store    bool     // the value goes to memory at once
	Base     int      // its time base

	counters []poly.Expr // over the variable's indices
	loops    []*Counter  // outermost first
	line     *Line
	rank     int // its place in the text of the whole schedule
}

// Recurrence returns the recurrence whose step the statement is, or nil.
func (s *Statement) Recurrence() *ir.Recurrence { return s.Variable.Branches[s.Branch].Recurrence }

// Counters returns the counters of the loops around the statement, outermost first, over its variable's indices.
func (s *Statement) Counters() []poly.Expr { return s.counters }

// Values returns what the statements compute.
func Values(statements []*Statement) []*ir.Expr {
	values := make([]*ir.Expr, len(statements))
	for k, s := range statements {
		values[k] = s.Value
	}
	return values
}

// Statements yields s.
func (s *Statement) Statements() iter.Seq[*Statement] {
	return func(yield func(*Statement) bool) { yield(s) }
}

// Statements yields the statements of all the segments, once each.
func (l *Line) Statements() iter.Seq[*Statement] {
	return func(yield func(*Statement) bool) {
		for _, s := range l.statements {
			if !yield(s) {
				return
			}
		}
	}
}

// Statements yields the statements of the body.
func (l *Loop) Statements() iter.Seq[*Statement] {
	return func(yield func(*Statement) bool) {
		for _, node := range l.Body {
			for s := range node.Statements() {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// Carried returns the line's record of a variable, or nil if none of its values outlive their point.
func (l *Line) Carried(name string) *Carried {
	for _, carried := range l.Carry {
		if carried.Variable.Name == name {
			return carried
		}
	}
	return nil
}

// Sign is 1 for a loop that counts up and -1 for one that counts down.
func (c *Counter) Sign() int64 {
	if c.Backward {
		return -1
	}
	return 1
}

// Package schedule decides when each point of a system is computed and where its value lives. It gives each branch a
// time base, nests the branches in loops, fuses loops that share data, keeps in memory only what a later loop reads,
// and finds the rows that can share vectors, tiles and threads. Every choice is proved on the integer sets.
package schedule

import (
	"errors"
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// ErrNoOrder is wrapped by the error for a system whose points could not be put in loops. Only the evaluator runs it.
var ErrNoOrder = errors.New("no order of loops was found")

// Options turn the optional passes off.
type Options struct {
	NoSplit       bool // a reduction over several indices stays one chain
	NoFuse        bool // one step after another over whole arrays, as in Redon's thesis
	NoInterchange bool // loops nest as the indices are written
	NoReverse     bool // a loop runs backwards only if its own recurrence does
	NoScalars     bool // every value that is read comes from memory
	NoContract    bool // whatever is stored is stored whole
	NoSkew        bool // tiles and gangs are rectangles
	NoAcross      bool // the lanes of a vector are never in different rows
	NoJam         bool // nor are different vectors
	NoTile        bool
	NoThreads     bool
	NoWidths      bool
}

// Schedule is a system in loops.
type Schedule struct {
	System  *ir.System
	Options Options
	Root    []Node
	Storage map[string]*Storage // for each variable that is ever in memory

	// InPlace holds the pairs of an output and an input that may be the same memory, because the input is read only at
	// the point being written.
	InPlace map[Alias]bool

	bases       []timeBase
	dependences []*dependence
}

// New schedules a system that has no Reduce, such as the result of detection.
func New(sys *ir.System, options Options) (s *Schedule, err error) {
	defer poly.Catch(&err)
	sys = sys.Clone()
	needed := sys.Needed()
	sys.Variables = slices.DeleteFunc(sys.Variables, func(v *ir.Variable) bool {
		return v.Role == ir.Local && !needed[v.Name]
	})
	if !options.NoSplit && !options.NoFuse {
		splitTotals(sys)
	}
	graph := depend.NewGraph(sys)
	s = &Schedule{System: sys, Options: options, bases: timeBases(graph)}
	if options.NoFuse {
		s.storeOperands()
		graph = depend.NewGraph(sys)
	}

	nester := newNester(s, graph)
	if s.Root, err = nester.root(); err != nil {
		return nil, err
	}
	s.dependences = placeDependences(graph, nester.statements)
	flow := newFlow(s.dependences)
	for _, line := range nester.lines {
		flow.assignRegisters(line, !options.NoScalars)
	}
	s.assignStorage(flow)
	s.assignGangs(flow, s.Root)
	s.reorder(flow, s.Root, !options.NoThreads)
	s.findInPlace()
	return s, nil
}

// statements returns every statement, in order.
func (s *Schedule) statements() []*Statement {
	return slices.Collect((&Loop{Body: s.Root}).Statements())
}

// proves runs a test that an optimisation needs. One that is too complex to decide counts as failed.
func proves(test func() bool) bool {
	var tooComplex error
	defer poly.Catch(&tooComplex)
	return test()
}

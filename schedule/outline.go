// Package schedule puts the points of a system in loops, and shows the outline of those loops.
package schedule

import (
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// ErrNoOrder is wrapped by the error for a system whose points could not be put in loops. Only the evaluator runs it.
var ErrNoOrder = schedule.ErrNoOrder

// Options turn the optional passes off. Each has a bool, such as NoFuse or NoThreads.
type Options = schedule.Options

// Schedule is a system in loops.
type Schedule struct {
	Root []Node

	whole *schedule.Schedule
}

// New schedules a system that has no Reduce, such as the result of detection.
func New(sys *ir.System, options Options) (*Schedule, error) {
	whole, err := schedule.New(sys, options)
	if err != nil {
		return nil, err
	}
	return Outline(whole), nil
}

// Outline returns what other programs see of one of the compiler's own schedules.
func Outline(whole *schedule.Schedule) *Schedule {
	return &Schedule{each(whole.Root, outline), whole}
}

// String returns the time bases, loops and storage as text.
func (s *Schedule) String() string { return s.whole.String() }

// Node is a *Loop, a *Line or a *Statement.
type Node interface{ node() }

// Loop is a loop that holds other loops.
type Loop struct {
	Name      string // of its counter
	Threading Threading
	Body      []Node
}

// Threading says how the iterations of a loop are shared among threads.
type Threading = schedule.Threading

// The ways to share a loop.
const (
	Serial    = schedule.Serial
	Parallel  = schedule.Parallel  // its iterations are independent
	Wavefront = schedule.Wavefront // threads take its tiles, and each waits only for its neighbours
)

// Line is an innermost loop.
type Line struct {
	Name     string     // of its counter
	Segments []*Segment // in the order of running
}

// Segment is a stretch of a line in which the same statements run at every point.
type Segment struct {
	Body  []*Statement
	Scans []*ir.Recurrence // those that run along it
}

// Statement computes a variable at one point.
type Statement struct{ Variable *ir.Variable }

func (*Loop) node()      {}
func (*Line) node()      {}
func (*Statement) node() {}

func outline(node schedule.Node) Node {
	switch node := node.(type) {
	case *schedule.Loop:
		return &Loop{node.Name, node.Threading, each(node.Body, outline)}
	case *schedule.Line:
		return &Line{node.Name, each(node.Segments, outlineSegment)}
	default:
		return outlineStatement(node.(*schedule.Statement))
	}
}

func outlineSegment(s *schedule.Segment) *Segment {
	recurrence := func(scan *schedule.Scan) *ir.Recurrence { return scan.Recurrence }
	return &Segment{each(s.Body, outlineStatement), each(s.Scans, recurrence)}
}

func outlineStatement(s *schedule.Statement) *Statement { return &Statement{s.Variable} }

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for k, element := range list {
		converted[k] = convert(element)
	}
	return converted
}

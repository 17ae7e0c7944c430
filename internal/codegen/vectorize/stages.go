package vectorize

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/runtime/scan"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// Stage is a recurrence that a loop regroups.
type Stage struct {
	*schedule.Scan

	// Reduces says that only its last state is wanted, and that it commutes.
	Reduces bool

	// Level counts the scans that must be known before this one can be summarised.
	Level int
}

// Name returns its first variable.
func (s *Stage) Name() string { return s.State[0].Variable }

// Settles reports whether the state after a block comes from the block's summary. That makes it the same whether or
// not threads had to predict it.
func (s *Stage) Settles() bool { return s.Reduces || !s.Summary.Exact || s.Summary.Safe != nil }

// BlockSummary returns the summary that stands for a whole block.
func (s *Stage) BlockSummary() *ir.Summary {
	if s.Reduces || !s.Settles() && s.Unordered != nil && s.Lines == 1 {
		return s.Unordered
	}
	return s.Summary
}

// finishing returns the summary that the main loop uses.
func (s *Stage) finishing() *ir.Summary {
	if s.Reduces {
		return s.Unordered
	}
	return s.Summary
}

// PeakType returns the type of the peak that settling the stage reads, or 0.
func (s *Stage) PeakType() ir.Type {
	if safe := s.BlockSummary().Safe; safe != nil && s.Settles() {
		for _, e := range ir.Nodes(safe) {
			if e.Slot.Kind == ir.Peak {
				return e.Type
			}
		}
	}
	return 0
}

// part returns where a variable's value that many steps back is in the state, or -1.
func (s *Stage) part(name string, lag int) int {
	return slices.Index(s.State, ir.Carried{Variable: name, Lag: lag})
}

// holding is part for a number of points, on whichever of the interleaved lines that falls. The stage may be nil.
func (s *Stage) holding(name string, lag int) int {
	if s == nil {
		return -1
	}
	return s.part(name, (lag+s.Lines-1)/s.Lines)
}

// exprs returns all that running the stage evaluates.
func (s *Stage) exprs() (all []*ir.Expr) {
	for _, summary := range []*ir.Summary{s.finishing(), s.BlockSummary()} {
		all = slices.Concat(all, summary.Lift, summary.Advance, summary.Combine, summary.Normalise, summary.Watch)
	}
	if !s.Reduces {
		all = append(all, s.Summary.Apply...)
	}
	return all
}

// chain is what the dependences along a line allow. Analyse fills it in.
type chain struct {
	Stages     []*Stage // producers first
	Levels     int
	Summarised bool // the whole carry at any point follows from summaries
	LaneBits   int

	stageOf map[string]*Stage

	// A back end needs between these many lanes: one for each interleaved line, and no more than the distance of a
	// cycle that is not regrouped.
	minLanes, maxLanes int
}

// Analyse finds the stages, and reports whether lanes can take points of one line at all.
func (b *Body) Analyse() bool {
	b.chain = chain{stageOf: map[string]*Stage{}, minLanes: 1, maxLanes: math.MaxInt}
	if b.Segment.InOrder || len(b.Statements) == 0 || len(b.owner) < len(b.Statements) {
		return false
	}
	readers := map[string][]string{}
	for _, statement := range b.Statements {
		if statement.Store && !b.canStore(statement) {
			return false
		}
		for _, read := range b.registerReads(statement.Value) {
			if b.owner[read.Name] == nil {
				return false
			}
			readers[read.Name] = append(readers[read.Name], statement.Variable.Name)
		}
	}
	var candidates []*Stage
	var roots []*ir.Expr
	reduced := map[string]bool{}
	for _, found := range b.Segment.Scans {
		if s := (&Stage{Scan: found, Reduces: b.reduces(found, readers)}); (s.Reduces || s.Summary != nil) && keepsFaults(s) {
			candidates, roots = append(candidates, s), append(roots, s.exprs()...)
			for _, name := range s.Variables() {
				reduced[name] = s.Reduces
			}
		}
	}
	for _, statement := range b.Statements {
		if !reduced[statement.Variable.Name] {
			roots = append(roots, statement.Value)
		}
	}
	b.LaneBits = b.widest(roots)
	lanes := lir.AVX2.Lanes(b.LaneBits)
	for _, s := range candidates {
		if s.Lines == 1 || s.Lines < lanes && (lanes%s.Lines == 0 || !s.Settles()) || s.Lines == lanes {
			b.minLanes = max(b.minLanes, s.Lines)
			for _, name := range s.Variables() {
				b.stageOf[name] = s
			}
		}
	}
	return b.order()
}

// canStore reports whether each point has a cell of its own, a constant apart. What a block overwrites in an input
// must be one slice, so that it can be put back.
func (b *Body) canStore(s *schedule.Statement) bool {
	at := b.Destination(s)
	stride, constant := at.Stride(b.Line.Depth)
	return constant && stride != 0 && (abs(stride) == 1 || !at.Array.InPlace)
}

func abs(n int) int { return max(n, -n) }

func (b *Body) reduces(found *schedule.Scan, readers map[string][]string) bool {
	state := found.Variables()
	for _, name := range state {
		if statement := b.owner[name]; statement != nil && (statement.Store ||
			!slices.Contains(found.State, ir.Carried{Variable: name, Lag: b.Line.Carried(name).Depth})) {
			return false
		}
		if slices.ContainsFunc(readers[name], func(reader string) bool { return !slices.Contains(state, reader) }) {
			return false
		}
	}
	return found.Unordered != nil && found.Lines == 1
}

// keepsFaults reports whether running a stage meets every run-time error that its step would.
func keepsFaults(s *Stage) bool {
	summary := s.finishing()
	lifted := ir.Nodes(summary.Lift...)
	return summary.Seams || !slices.ContainsFunc(ir.Nodes(s.Step...), func(e *ir.Expr) bool {
		return e.Faults() && !slices.Contains(lifted, e)
	})
}

// order sorts the stages, gives them their levels, and finds what the other cycles demand.
func (b *Body) order() bool {
	place := map[string]int{}
	for v, statement := range b.Statements {
		place[statement.Variable.Name] = v
	}
	// A stage is one vertex, that of its first variable.
	vertex := func(name string) int {
		if s := b.stageOf[name]; s != nil {
			name = s.Name()
		}
		return place[name]
	}
	reads := make([][]*ir.Expr, len(b.Statements))
	for v, statement := range b.Statements {
		if s := b.stageOf[statement.Variable.Name]; s == nil {
			reads[v] = b.registerReads(statement.Value)
		} else if vertex(statement.Variable.Name) == v {
			reads[v] = b.registerReads(s.Step...)
		}
	}
	b.Summarised = len(b.Segment.Reach) == 0
	known := make([]int, len(b.Statements)) // the levels that each vertex needs
	for _, component := range depend.Components(len(b.Statements), func(v int) (successors []int) {
		for _, read := range reads[v] {
			successors = append(successors, vertex(read.Name))
		}
		return successors
	}) {
		for _, v := range component {
			s := b.stageOf[b.Statements[v].Variable.Name]
			for _, read := range reads[v] {
				lag := b.Segment.Registers[read]
				known[v] = max(known[v], known[vertex(read.Name)])
				if lag > 0 && b.stageOf[read.Name].holding(read.Name, lag) < 0 {
					b.Summarised = false
				}
				if cyclic := slices.Contains(component, vertex(read.Name)); cyclic && s != nil {
					return false
				} else if cyclic && lag > 0 {
					b.maxLanes = min(b.maxLanes, lag)
				}
			}
			if s != nil && vertex(b.Statements[v].Variable.Name) == v {
				b.Stages, s.Level = append(b.Stages, s), known[v]
				known[v]++
				if !s.Reduces {
					b.Levels = max(b.Levels, known[v])
				}
				b.Summarised = b.Summarised && s.Lines&(s.Lines-1) == 0
			}
		}
	}
	b.Summarised = b.Summarised && b.Levels <= scan.MaxLevels
	return true
}

// Suits reports whether a target's lanes can take points of one line.
func (b *Body) Suits(target lir.Target) bool {
	lanes := target.Lanes(b.LaneBits)
	return b.minLanes <= lanes && lanes <= b.maxLanes && (target != lir.Portable || !b.CanFault())
}

// Scans returns the stages of a level all of whose values are wanted.
func (b *Body) Scans(level int) []*Stage {
	return slices.DeleteFunc(slices.Clone(b.Stages), func(s *Stage) bool { return s.Reduces || s.Level != level })
}

// Fallible reports whether a block can fail on one thread.
func (b *Body) Fallible() bool {
	return b.CanFault() || slices.ContainsFunc(b.Stages, func(s *Stage) bool { return s.finishing().Guarded() })
}

// MayMispredict reports whether a block can fail on several threads.
func (b *Body) MayMispredict() bool {
	return b.Fallible() || slices.ContainsFunc(b.Stages, func(s *Stage) bool { return s.BlockSummary().Guarded() })
}

// Exact reports whether every way of running has the plain loop's bits.
func (b *Body) Exact() bool {
	return !slices.ContainsFunc(b.Stages, func(s *Stage) bool { return !s.finishing().Exact })
}

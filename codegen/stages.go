package codegen

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/runtime/scan"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// stage is a recurrence that a kernel regroups.
type stage struct {
	*schedule.Scan

	// reduces says that only its last state is wanted, and that it commutes.
	reduces bool

	// level counts the scans that must be known before this one can be summarised.
	level int

	// The fields of the kernel's summaries: for each interleaved line the parts, and the peak.
	parts [][]string
	peak  string
}

// settles reports whether the state after a block comes from the block's summary. That makes it the same whether or
// not threads had to predict it.
func (s *stage) settles() bool { return s.reduces || !s.Summary.Exact || s.Summary.Safe != nil }

// blockSummary returns the summary that stands for a whole block.
func (s *stage) blockSummary() *ir.Summary {
	if s.reduces || !s.settles() && s.Unordered != nil && s.Lines == 1 {
		return s.Unordered
	}
	return s.Summary
}

// finishing returns the summary that the kernel's main loop uses.
func (s *stage) finishing() *ir.Summary {
	if s.reduces {
		return s.Unordered
	}
	return s.Summary
}

// stages is what a kernel's dependences allow.
type stages struct {
	list     []*stage // producers first
	stageOf  map[string]*stage
	laneBits int

	// A back end needs between these many lanes: one for each interleaved line, and no more than the distance of a
	// cycle that is not regrouped.
	minLanes, maxLanes int

	levels     int
	summarised bool // the whole carry at any point follows from summaries
}

// analyse reports whether the kernel can be vectorised at all.
func (k *kernel) analyse() bool {
	k.stages = stages{stageOf: map[string]*stage{}, minLanes: 1, maxLanes: math.MaxInt}
	if k.Plain || k.segment.InOrder || len(k.body) == 0 || len(k.owner) < len(k.body) ||
		k.segment.IsShort(k.line, minStretch) {
		return false
	}
	for _, statement := range k.body {
		if statement.Store {
			if stride, regular := k.destination(statement).stride(k.line.Depth); !regular || stride == 0 {
				return false
			}
		}
		for _, read := range k.registerReads(statement.Value) {
			if k.owner[read.Name] == nil {
				return false
			}
		}
	}
	var candidates []*stage
	for _, found := range k.segment.Scans {
		if s := (&stage{Scan: found, reduces: k.reduces(found)}); (s.reduces || s.Summary != nil) && keepsFaults(s) {
			candidates = append(candidates, s)
		}
	}
	k.laneBits = k.widestType(candidates)
	lanes := lir.AVX2.Lanes(k.laneBits)
	for _, s := range candidates {
		if s.Lines == 1 || s.Lines < lanes && (lanes%s.Lines == 0 || !s.settles()) || s.Lines == lanes {
			k.minLanes = max(k.minLanes, s.Lines)
			for _, name := range s.Variables() {
				k.stageOf[name] = s
			}
		}
	}
	return k.order()
}

func (k *kernel) registerReads(exprs ...*ir.Expr) []*ir.Expr {
	return slices.DeleteFunc(ir.Reads(exprs...), func(read *ir.Expr) bool {
		_, inRegister := k.segment.Registers[read]
		return !inRegister
	})
}

func (k *kernel) reduces(found *schedule.Scan) bool {
	state := found.Variables()
	for _, statement := range k.body {
		name := statement.Variable.Name
		if slices.Contains(state, name) {
			if statement.Store || !slices.Contains(found.State, ir.Carried{Variable: name, Lag: k.line.Carried(name).Depth}) {
				return false
			}
		} else if slices.ContainsFunc(k.registerReads(statement.Value), func(read *ir.Expr) bool {
			return slices.Contains(state, read.Name)
		}) {
			return false
		}
	}
	return found.Unordered != nil && found.Lines == 1
}

// keepsFaults reports whether running a stage meets every run-time error that its step would.
func keepsFaults(s *stage) bool {
	summary := s.finishing()
	lifted := ir.Nodes(summary.Lift...)
	return summary.Seams || !slices.ContainsFunc(ir.Nodes(s.Step...), func(e *ir.Expr) bool {
		return e.Faults() && !slices.Contains(lifted, e)
	})
}

// order sorts the stages, gives them their levels, and finds what the other cycles demand.
func (k *kernel) order() bool {
	// A stage is one vertex, that of its first variable.
	vertex := func(name string) int {
		if s := k.stageOf[name]; s != nil {
			name = s.State[0].Variable
		}
		return slices.Index(k.body, k.owner[name])
	}
	reads := make([][]*ir.Expr, len(k.body))
	for v, statement := range k.body {
		if s := k.stageOf[statement.Variable.Name]; s == nil {
			reads[v] = k.registerReads(statement.Value)
		} else if vertex(statement.Variable.Name) == v {
			reads[v] = k.registerReads(s.Step...)
		}
	}
	k.summarised = len(k.segment.Reach) == 0
	known := make([]int, len(k.body)) // the levels that each vertex needs
	for _, component := range depend.Components(len(k.body), func(v int) (successors []int) {
		for _, read := range reads[v] {
			successors = append(successors, vertex(read.Name))
		}
		return successors
	}) {
		for _, v := range component {
			s := k.stageOf[k.body[v].Variable.Name]
			for _, read := range reads[v] {
				lag, source := k.segment.Registers[read], k.stageOf[read.Name]
				known[v] = max(known[v], known[vertex(read.Name)])
				if lag > 0 && (source == nil || source.part(read.Name, (lag+source.Lines-1)/source.Lines) < 0) {
					k.summarised = false
				}
				if cyclic := slices.Contains(component, vertex(read.Name)); cyclic && s != nil {
					return false
				} else if cyclic && lag > 0 {
					k.maxLanes = min(k.maxLanes, lag)
				}
			}
			if s != nil && vertex(k.body[v].Variable.Name) == v {
				k.list, s.level = append(k.list, s), known[v]
				known[v]++
				if !s.reduces {
					k.levels = max(k.levels, known[v])
				}
				k.summarised = k.summarised && s.Lines&(s.Lines-1) == 0
			}
		}
	}
	k.summarised = k.summarised && k.levels <= scan.MaxLevels
	return true
}

// part returns where a variable's value that many steps back is in the state, or -1.
func (s *stage) part(name string, lag int) int {
	return slices.Index(s.State, ir.Carried{Variable: name, Lag: lag})
}

// widestType returns the bits of the widest value that has to be in a vector.
func (k *kernel) widestType(candidates []*stage) int {
	var roots []*ir.Expr
	regrouped := map[string]bool{}
	for _, s := range candidates {
		for _, summary := range []*ir.Summary{s.finishing(), s.blockSummary()} {
			roots = slices.Concat(roots, summary.Lift, summary.Advance, summary.Combine, summary.Normalise, summary.Watch)
		}
		if !s.reduces {
			roots = append(roots, s.Summary.Apply...)
		}
		for _, name := range s.Variables() {
			regrouped[name] = s.reduces
		}
	}
	for _, statement := range k.body {
		if !regrouped[statement.Variable.Name] {
			roots = append(roots, statement.Value)
		}
	}
	widest := 8
	seen := map[*ir.Expr]bool{}
	var visit func(*ir.Expr)
	visit = func(e *ir.Expr) {
		if seen[e] {
			return
		}
		seen[e], widest = true, max(widest, e.Type.Bits())
		if !k.varies(e) || k.isRamp(e) {
			return
		}
		for place, arg := range e.Args {
			_, constant := arg.Constant()
			count := constant && place == 1 && (e.Op == ir.OpShl || e.Op == ir.OpShr)
			if !count && (e.Op != ir.OpRead || arg.Op != ir.OpIndex) {
				visit(arg)
			}
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return widest
}

// isRamp reports whether an integer goes up by a constant from point to point.
func (k *kernel) isRamp(e *ir.Expr) bool {
	if e.Op == ir.OpConvert && e.Type.IsInteger() {
		e = e.Args[0]
	}
	return e.Op == ir.OpIndex && e.Affine.Linear(k.line.Depth)
}

// shareable reports whether threads may share the kernel's blocks.
func (k *kernel) shareable() bool { return k.summarised && !k.inTile && !k.schedule.Options.NoThreads }

// canFault reports whether any point can be a run-time error.
func (k *kernel) canFault() bool {
	return slices.ContainsFunc(k.body, func(s *schedule.Statement) bool { return s.Value.CanFault() })
}

// fallible reports whether a block can fail on one thread.
func (k *kernel) fallible() bool {
	return k.canFault() || slices.ContainsFunc(k.list, func(s *stage) bool { return s.finishing().Guarded() })
}

// mayMispredict reports whether a block can fail on several threads.
func (k *kernel) mayMispredict() bool {
	return k.fallible() || slices.ContainsFunc(k.list, func(s *stage) bool { return s.blockSummary().Guarded() })
}

// exact reports whether every way of running has the plain loop's bits.
func (k *kernel) exact() bool {
	return !slices.ContainsFunc(k.list, func(s *stage) bool { return !s.finishing().Exact })
}

package dropin

// What the cost model expects of a drop-in, and the calls that it therefore leaves to the original.

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/lang/ir"
)

// The cycles that an adapter takes for each element of an array.
const (
	copyCycles   = 0.3
	commitCycles = 2   // to store it only if it has changed
	splitCycles  = 1.5 // to part or to join a complex number
)

// worthwhile returns the least estimated gain for which generated code runs. The model overrates portable code, which
// gains only by hiding latency.
func worthwhile(b codegen.BackEndEstimate) float64 {
	if b.Name == "Portable" {
		return 1.6
	}
	return 1.2
}

// overhead returns the adapter's cycles for each point of the deepest loops.
func (in *instance) overhead(depth int) (cycles float64) {
	for _, value := range slices.Concat(in.adapter.Arguments, in.adapter.Results) {
		b := in.binding(value.Parts[0])
		if box := boxOf(b); box == nil || len(box.Indices) < depth {
			continue
		}
		isComplex := len(value.Parts) > 1
		if isComplex {
			cycles += splitCycles
		}
		switch {
		case !isComplex && !in.adapter.Staged[b.Variable] || b.Output == nil:
		case in.adapter.Keeps[b.Variable]:
			cycles += copyCycles + commitCycles
		case isComplex:
			cycles += splitCycles
		default:
			cycles += copyCycles
		}
	}
	return cycles
}

// gainOn returns how many times as fast as the original a back end is expected to be, on some threads.
func (in *instance) gainOn(e codegen.Estimate, b codegen.BackEndEstimate, threads float64) float64 {
	if e.Plain == 0 {
		return 1
	}
	return e.Plain / (b.Cycles/threads + in.overhead(e.Depth))
}

// gain returns the best of those on one thread, and at least 1.
func (in *instance) gain(e codegen.Estimate) float64 {
	best := 1.0
	for _, b := range e.BackEnds {
		best = max(best, in.gainOn(e, b, 1))
	}
	return best
}

// chooseBackEnds has the adapter decline wherever no gain is expected, and fails if that is everywhere.
func (in *instance) chooseBackEnds(program *compiler.Program, e codegen.Estimate) error {
	if doesLessWork(program) {
		return nil
	}
	var idle []string
	for _, b := range e.BackEnds {
		switch {
		case in.gainOn(e, b, 1) >= worthwhile(b):
		case b.Threads && in.gainOn(e, b, 2) >= worthwhile(b):
			in.adapter.OnlyOnThreads = append(in.adapter.OnlyOnThreads, b.Name)
		default:
			idle = append(idle, "scan.Active == scan."+b.Name)
		}
	}
	if len(idle) == len(e.BackEnds) {
		return futile("%s", whyNoGain(program, in.regrouped == nil))
	}
	in.adapter.LeastShared = codegen.DefaultTuning.MinShared
	in.decline(strings.Join(idle, " || "))
	return nil
}

func (in *instance) decline(condition string) {
	if in.adapter.Declines != "" && condition != "" {
		in.adapter.Declines += " || "
	}
	in.adapter.Declines += condition
}

// doesLessWork reports whether detection has shared the terms of some reduce among its ranges.
func doesLessWork(program *compiler.Program) bool {
	deepest := 0
	for _, v := range program.Schedule.System.Variables {
		deepest = max(deepest, v.Domain.Dims())
	}
	return slices.ContainsFunc(program.Source.Variables, func(v *ir.Variable) bool {
		return v.Reduce != nil && v.Reduce.Range.Dims() > deepest
	})
}

func whyNoGain(program *compiler.Program, strict bool) string {
	// Detection does not look into fused operations, so it is asked about the source's own.
	detected, err := compiler.Detect(unfuseAll(program.Source), compiler.Options{Strict: strict})
	if err != nil {
		detected = program.Detection
	}
	for _, f := range detected.Findings {
		if f.Kind == detect.Sequential {
			return "the recurrence of " + strings.Join(f.Variables, ", ") + " stays " + f.Verdict()
		} else if f.Note != "" && !strict {
			return "the recurrence of " + strings.Join(f.Variables, ", ") + " " + f.Note
		} else if f.Note != "" {
			return "the recurrence of " + strings.Join(f.Variables, ", ") + " must run in order to keep its bits"
		}
	}
	return "neither vectors nor threads are expected to gain"
}

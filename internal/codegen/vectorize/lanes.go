package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
)

// inLanes puts consecutive points in consecutive lanes. A scan takes log steps across them.
type inLanes struct{}

func init() { Ways = append(Ways, inLanes{}) }

func (inLanes) Traits() Traits { return Traits{Method: "lanes"} }

func (inLanes) Sizes(b *Body, target lir.Target) []int {
	// Where lanes can take stretches instead, long turns pay only if the scans read no data.
	readsData := func(s *Stage) bool { return !s.Reduces && slices.ContainsFunc(s.Summary.Lift, b.Varies) }
	if len(raking{}.Sizes(b, target)) > 0 && slices.ContainsFunc(b.Stages, readsData) {
		return laneSizes[:2:2]
	}
	return laneSizes
}

var laneSizes = []int{1, 2, 4, 8}

// Accumulating returns the plans for summaries that need no order, and so nothing transposed.
func Accumulating(target lir.Target) (plans []Plan) {
	for _, vectors := range laneSizes {
		plans = append(plans, Plan{Way: inLanes{}, Target: target, Vectors: vectors})
	}
	return plans
}

func (inLanes) begin(k *kernel, p Plan) runner {
	l := k.outerLine(consecutive(p.Vectors, k.b.Lanes), p.Eager)
	l.summaries = algebra.lifts
	return logSteps{l}
}

// lifts returns the summary of each vector's own points.
func (a algebra) lifts() (summaries []parts) {
	for v := range a.lanes.vectors {
		summaries = append(summaries, a.lift(v))
	}
	return summaries
}

type logSteps struct{ *line }

func (l logSteps) name() string {
	switch {
	case l.body.Levels > 0:
		return "log-step scan"
	case len(l.body.Stages) > 0:
		return "several accumulators"
	}
	return "independent points"
}

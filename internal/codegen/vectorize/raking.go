package vectorize

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
)

// raking gives each lane a few consecutive points, one in each vector, and runs the step along them.
//
// In vectors it goes in passes over a strip of turns. Each level of a chain has three: they summarise each lane's
// points, scan across the lanes, and carry the result from turn to turn. The steps follow in the next pass. Memory is
// still read and written in order.
type raking struct{}

func init() { Ways = append(Ways, raking{}) }

func (raking) Traits() Traits { return Traits{Method: "raking"} }

func (raking) Sizes(b *Body, target lir.Target) []int {
	switch {
	case !b.canRake() || b.maxLanes < math.MaxInt && target != lir.Portable:
		return nil
	case inPasses(b, target):
		return slices.DeleteFunc([]int{2, 4, 8}, func(vectors int) bool { return vectors*target.Bits < 1024 })
	}
	return []int{4, 8}
}

// canRake reports whether lanes may take stretches of their own and run the step along them.
func (b *Body) canRake() bool {
	return b.Levels > 0 && b.minLanes == 1 && !slices.ContainsFunc(b.Stages, func(s *Stage) bool {
		return !s.Reduces && !s.Summary.Exact && !s.Summary.Seams && !s.Summary.Rough
	})
}

func inPasses(b *Body, target lir.Target) bool {
	return target != lir.Portable && len(b.Segment.Reach) == 0
}

// stripVectors is the length of a strip. The reads and the writes of a longer one would take turns at memory.
const stripVectors = 32

func (raking) begin(k *kernel, p Plan) runner {
	l := k.outerLine(shape{lane: offset{step: p.Vectors}, vectors: p.Vectors, pitch: 1, advance: p.Vectors * k.b.Lanes}, p.Eager)
	if inPasses(k.body, p.Target) {
		l.strip, l.eager = stripVectors/p.Vectors, true
	}
	l.summaries = func(a algebra) []parts {
		summary := a.lift(0)
		for v := 1; v < p.Vectors; v++ {
			summary = a.advance(summary, v)
		}
		summary = a.rescale(summary)
		a.due(a.stage.pass(alongLanes), summary)
		return []parts{summary}
	}
	return rake{l}
}

type rake struct{ *line }

func (rake) name() string { return "raking" }

func (r rake) finish() {
	r.line.finish()
	r.distribute(passesInLevel*r.body.Levels+1, passesInLevel)
}

func (r rake) summarise(level int) {
	r.line.summarise(level)
	r.distribute(passesInLevel*(level+1), math.MaxInt)
}

// distribute splits the loop, if it has strips. A level has that many passes.
func (r rake) distribute(passes, inLevel int) {
	if r.strip == 0 {
		return
	}
	levels := make([]int, passes)
	for pass := range levels {
		levels[pass] = pass / inLevel
	}
	r.b.Distribute(levels, r.strip)
}

// The passes of one level.
const (
	alongLanes = iota
	acrossLanes
	alongTurns
	passesInLevel
)

func (s *Stage) pass(which int) int { return passesInLevel*s.Level + which }

// due asks for values by the end of a pass, in case there are passes.
func (l *line) due(pass int, values ...parts) {
	for _, value := range values {
		l.b.Due(pass, value...)
	}
}

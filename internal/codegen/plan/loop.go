package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/cost"
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/runtime/scan"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
)

// Loop is how one segment of a line runs.
type Loop struct {
	Body      *vectorize.Body
	Counters  []string // as the schedule names them; the last is the line's
	Choices   [len(BackEnds)]Choice
	Shares    bool        // threads may share its blocks
	Cuts      *Cuts       // if set, this loop serves only where none of their forms does
	Weighings []*Weighing // its own, and those of its gangs

	price price
}

// Title names the loop for a reader.
func (l *Loop) Title() string {
	return Subject(l.Body.Segment.Body) + " for " + l.Body.Segment.Where(l.Body.Line, l.Counters)
}

// IsPlain reports whether every back end keeps the plain loop.
func (l *Loop) IsPlain() bool {
	return !slices.ContainsFunc(l.Choices[:], func(c Choice) bool { return len(c.Loops()) > 0 })
}

// Choice is how one back end runs a loop.
type Choice struct {
	Way    scan.Way // as the runtime reads it
	Target lir.Target

	// The loops for long and for short stretches. Either may be nil, and if both are, the plain loop is kept.
	Long, Short *vectorize.Loop
	Summaries   []*vectorize.Loop // for each level: one of its own, or one of those, which then stops short

	cost   priced  // of the loop that a row of a nest takes
	near   float64 // the cycles for each point of the long loop, if that serves only in the cache
	memory float64 // the cycles that a point takes to stream
}

// Loops returns those that finish a block, the longer first.
func (c Choice) Loops() []*vectorize.Loop {
	return slices.DeleteFunc([]*vectorize.Loop{c.Long, c.Short}, func(l *vectorize.Loop) bool { return l == nil })
}

// String says in a few words how it runs.
func (c Choice) String() string {
	var methods []string
	for _, l := range c.Loops() {
		methods = append(methods, fmt.Sprintf("%s in %d x %d lanes", l.Name, l.Plan.Vectors, c.Way.Lanes))
	}
	text := strings.Join(methods, ", then ")
	if text == "" || c.Way.OnlyShared && c.Long == nil {
		text = "the plain loop"
	}
	if c.Way.Threads > 0 {
		text += fmt.Sprintf(", threaded from %d threads", c.Way.Threads)
	}
	return text
}

// priced is a loop with its estimated cycles for each point: in itself, and on a line of typical length.
type priced struct {
	loop            *vectorize.Loop
	cycles          cost.Estimate
	perPoint, score float64
}

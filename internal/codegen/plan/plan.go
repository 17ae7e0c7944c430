// Package plan decides how each loop of a schedule runs on each back end. It builds the candidates in the loop IR, prices
// them, and keeps the cheapest. Nothing is printed until all is decided.
package plan

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/schedule"
)

// Options say what a plan may use.
type Options struct {
	Plain           bool // nothing but plain loops
	AlwaysVectorise bool // a vector loop is kept even where the plain loop would be faster
	Weigh           bool // fills in the weighings

	Omits  [len(BackEnds)]bool // those that get no loops of their own
	Tuning Tuning              // with every size filled in
}

// Function is how one schedule runs.
type Function struct {
	Schedule *schedule.Schedule
	Memory   *memory.Layout
	Shifts   []Shift

	Ways       []string // for each loop, how it runs on each back end
	Weighings  []*Weighing
	Vectorised map[string]bool // the variables of the source whose recurrences run on some vector back end
	Estimate   Estimate

	options Options
	loops   map[*schedule.Segment]*Loop
	gangs   map[gangsKey]*Gangs
}

type gangsKey struct {
	line   *schedule.Line
	jammed bool
}

// New plans a schedule.
func New(s *schedule.Schedule, options Options) *Function {
	f := &Function{
		Schedule: s, Memory: memory.New(s), Vectorised: map[string]bool{},
		options: options, loops: map[*schedule.Segment]*Loop{}, gangs: map[gangsKey]*Gangs{},
	}
	f.nodes(s.Root, nil, nil)
	f.Estimate = f.estimate()
	return f
}

// Loop returns how a segment runs. One of a single point, or whose statements have guards, has no loop.
func (f *Function) Loop(segment *schedule.Segment) *Loop { return f.loops[segment] }

// Gangs returns those of a stage of a loop, or nil if none is worth it.
func (f *Function) Gangs(stage schedule.Stage) *Gangs {
	line, _ := stage.Inner.(*schedule.Line)
	return f.gangs[gangsKey{line, false}]
}

// Jammed returns the gangs that take several rows of a loop and several of the loop within it, or nil.
func (f *Function) Jammed(loop *schedule.Loop) *Gangs {
	if !loop.Jammed {
		return nil
	}
	line, _ := loop.Body[0].(*schedule.Loop).Stages()[0].Inner.(*schedule.Line)
	return f.gangs[gangsKey{line, true}]
}

// nodes plans the body of a loop, or with none the root. Counters names those around it.
func (f *Function) nodes(nodes []schedule.Node, around *schedule.Loop, counters []string) {
	for _, node := range nodes {
		switch node := node.(type) {
		case *schedule.Line:
			inTile := around != nil && around.Tiling != nil
			for _, segment := range node.Segments {
				if !segment.Single && segment.Guards == nil {
					f.loops[segment] = f.segment(node, segment, append(slices.Clip(counters), node.Name), inTile)
				}
			}
			if around != nil {
				f.formGangs(around, node, false)
			}
		case *schedule.Loop:
			if f.nodes(node.Body, node, append(slices.Clip(counters), node.Name)); around != nil && around.Jammed {
				line, _ := node.Stages()[0].Inner.(*schedule.Line)
				f.formGangs(node, line, true)
			}
		}
	}
}

func (f *Function) segment(line *schedule.Line, segment *schedule.Segment, counters []string, inTile bool) *Loop {
	newLoop := func(segment *schedule.Segment) *Loop {
		return &Loop{Body: vectorize.NewBody(f.Memory, line, segment), Counters: counters}
	}
	general, when := newLoop(segment), ""
	if general.Cuts = f.cut(general, newLoop); general.Cuts != nil {
		for _, form := range general.Cuts.Forms {
			f.choose(form.Loop, inTile, "")
		}
		when = "if a subscript may be out of range, "
	}
	f.choose(general, inTile, when)
	return general
}

// Subject lists the variables of some statements.
func Subject(statements []*schedule.Statement) string {
	var names []string
	listed := map[string]bool{}
	for _, statement := range statements {
		if name := statement.Variable.Name; !listed[name] {
			names, listed[name] = append(names, name), true
		}
	}
	return strings.Join(names, ", ")
}

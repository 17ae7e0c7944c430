package codegen

// The summaries of a block, and how they give the carry after it.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// sums is the struct that holds the summaries of one block.
type sums struct {
	name   string
	stages []*vectorize.Stage

	// By the name of the stage: for each interleaved line the fields of the parts, and that of the peak.
	parts map[string][][]string
	peaks map[string]string
}

func (f *function) newSums(stages []*vectorize.Stage) *sums {
	s := &sums{name: "scan.None", stages: stages, parts: map[string][][]string{}, peaks: map[string]string{}}
	if len(stages) > 0 {
		s.name = f.global("Sums")
	}
	scope := newScope()
	for _, stage := range stages {
		name, parts := stage.Name(), make([][]string, stage.Lines)
		for line := range parts {
			for range stage.BlockSummary().Identity {
				parts[line] = append(parts[line], scope.Name(name))
			}
		}
		if s.parts[name] = parts; stage.PeakType() != 0 {
			s.peaks[name] = scope.Name(name + "Peak")
		}
	}
	return s
}

func (s *sums) declare(w *gotext.Writer, loop string) {
	if len(s.stages) == 0 {
		return
	}
	w.Line()
	w.Comment(fmt.Sprintf("%s holds the summaries of one block of %s.", s.name, loop))
	w.Block("type "+s.name+" struct", func() {
		for _, stage := range s.stages {
			for _, fields := range s.parts[stage.Name()] {
				for k, field := range fields {
					w.Line(field, " ", stage.BlockSummary().Identity[k].Type.GoName())
				}
			}
			if peak := s.peaks[stage.Name()]; peak != "" {
				w.Line(peak, " ", stage.PeakType().GoName())
			}
		}
	})
}

// stateFields returns the fields of the carry that hold a stage's state on one of its interleaved lines.
func (c *carry) stateFields(s *vectorize.Stage, line int) []string {
	fields := make([]string, len(s.State))
	for k, carried := range s.State {
		fields[k] = c.field(carried.Variable, carried.Lag*s.Lines-line)
	}
	return fields
}

// applySums sets the state of some stages in out from the block's summaries, and returns the tests of their guards.
func (d *driver) applySums(s site, stages []*vectorize.Stage, guarded bool) (safe []string) {
	if s = s.at("lo"); d.loop.Body.Line.Backward {
		s = s.at("(hi - 1)")
	}
	for _, stage := range stages {
		summary := stage.BlockSummary()
		for line, parts := range d.sums.parts[stage.Name()] {
			scalar := s.scalar()
			var targets []string
			for k, field := range d.carry.stateFields(stage, line) {
				scalar.Know(ir.Hole(ir.State, k, stage.Step[k].Type), gotext.Atom("in."+field))
				targets = append(targets, "out."+field)
			}
			for k, field := range parts {
				scalar.Know(ir.Hole(ir.Earlier, k, summary.Identity[k].Type), gotext.Atom("sums."+field))
			}
			if peak := d.sums.peaks[stage.Name()]; peak != "" {
				scalar.Know(ir.Hole(ir.Peak, 0, stage.PeakType()), gotext.Atom("sums."+peak))
			}
			exprs := slices.Clip(summary.Apply)
			if guarded && summary.Safe != nil {
				exprs = append(exprs, summary.Safe)
			}
			values := scalar.Values(exprs...)
			s.w.Assign(targets, "=", values[:len(targets)])
			for _, test := range values[len(targets):] {
				name := s.scope.Name(stage.Name() + "Holds")
				s.w.Line(name, " := ", test)
				safe = append(safe, name)
			}
		}
	}
	return safe
}

func (d *driver) writeSettle() {
	if !d.settles() {
		return
	}
	name := d.methods.settle
	doc := name + " applies a block's summaries to the carry before it, and says whether it is safe."
	d.w.Func(doc, d.frame.method(d.signature(name, "in, out", "("+d.carry.name+", bool)", "sums *"+d.sums.name)), func() {
		settling := slices.DeleteFunc(slices.Clone(d.loop.Body.Stages), func(s *vectorize.Stage) bool { return !s.Settles() })
		d.w.Line("return ", gotext.List("out", all(d.applySums(d.detached(d.w), settling, true))))
	})
}

func all(tests []string) string {
	if len(tests) == 0 {
		return "true"
	}
	return strings.Join(tests, " && ")
}

package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// stateFields returns the fields of the carry that hold a stage's state on one of its interleaved lines.
func (d *driver) stateFields(s *stage, line int) []string {
	fields := make([]string, len(s.State))
	for k, carried := range s.State {
		fields[k] = d.carry.fields[carried.Variable][carried.Lag*s.Lines-line-1]
	}
	return fields
}

// applySums sets the state of the stages in out from the block's summaries, and returns the tests of their guards.
func (d *driver) applySums(w *gotext.Writer, list []*stage, guarded bool) (safe []string) {
	var body gotext.Writer
	s := d.detached(&body)
	for _, stage := range list {
		summary := stage.blockSummary()
		for line, parts := range stage.parts {
			scalar := s.scalar()
			var targets []string
			for k, field := range d.stateFields(stage, line) {
				scalar.Know(ir.Hole(ir.State, k, stage.Step[k].Type), gotext.Atom("in."+field))
				targets = append(targets, "out."+field)
			}
			for k, field := range parts {
				scalar.Know(ir.Hole(ir.Earlier, k, summary.Identity[k].Type), gotext.Atom("sums."+field))
			}
			exprs := slices.Clip(summary.Apply)
			if guarded && stage.peak != "" {
				scalar.Know(ir.Hole(ir.Peak, 0, stage.peakType()), gotext.Atom("sums."+stage.peak))
			}
			if guarded && summary.Safe != nil {
				exprs = append(exprs, summary.Safe)
			}
			values := scalar.Values(exprs...)
			body.Assign(targets, "=", values[:len(targets)])
			for _, test := range values[len(targets):] {
				name := s.scope.Name(stage.State[0].Variable + "Holds")
				body.Line(name, " := ", test)
				safe = append(safe, name)
			}
		}
	}
	if gotext.Mentions(body.String(), d.counter()) {
		w.Line(d.counter(), " := ", d.firstPoint())
	}
	w.Append(&body)
	return safe
}

func (k *kernel) firstPoint() string {
	if k.line.Backward {
		return "hi - 1"
	}
	return "lo"
}

func (d *driver) writeSettle() {
	w := &d.common
	if d.settles() {
		doc := d.settle + " applies a block's summaries to the carry before it, and says whether it is safe."
		w.Func(doc, d.signature(d.settle, "in, out", "("+d.carry.name+", bool)", "sums *"+d.sums), func() {
			settling := slices.DeleteFunc(slices.Clone(d.list), func(s *stage) bool { return !s.settles() })
			safe := d.applySums(w, settling, true)
			w.Line("return ", gotext.List("out", all(safe)))
		})
	}
}

func all(tests []string) string {
	if len(tests) == 0 {
		return "true"
	}
	return strings.Join(tests, " && ")
}

// writeJob writes the type through which the runtime runs the kernel in blocks.
func (d *driver) writeJob() {
	w, j, c := &d.common, d.job, d.carry.name
	j.declare(w, d.frame, "runs "+d.name+" in blocks.", fmt.Sprintf("scan.Kernel[%s, %s]", c, d.sums))
	method := func(signature string, body ...string) {
		signature = strings.NewReplacer("$C", c, "$S", d.sums).Replace(signature)
		w.Func("", j.method(signature), func() {
			for _, line := range body {
				w.Line(strings.TrimSuffix(line, "\n"))
			}
		})
	}
	method("Plain(lo, hi int, in $C) $C", "return "+j.call("job.f."+inBuild+d.plain, "lo", "hi", "in"))
	method("Finish(lo, hi int, in $C) ($C, $S, bool)", "return "+j.call("job.f."+inBuild+d.finish, "lo", "hi", "in"))
	settled, summarised := "out, true", d.sums+"{}"
	if d.settles() {
		settled = j.call("job.f."+inBuild+d.settle, "lo", "hi", "in", "out", "&sums")
	}
	if d.sharedLevels() > 0 {
		summarised = j.call("job.f."+inBuild+d.summarise, "lo", "hi", "in", "level")
	}
	method("Settle(lo, hi int, sums $S, in, out $C) ($C, bool)", "return "+settled)
	method("Summarise(level, lo, hi int, in $C) $S", "return "+summarised)

	var predict, keep gotext.Writer
	var agree []string
	for level := range d.sharedLevels() {
		scans := slices.DeleteFunc(slices.Clone(d.list), func(s *stage) bool { return s.reduces || s.level != level })
		predict.Block("if level == "+gotext.Int(level), func() { d.applySums(&predict, scans, false) })
		for _, s := range scans {
			if s.Summary.Guarded() || s.blockSummary().Guarded() {
				agree = append(agree, d.sameState(s)...)
			}
		}
	}
	if d.mayMispredict() && len(d.overwritten()) > 0 {
		keep.If("f.inPlace", func() {
			for _, statement := range d.overwritten() {
				keep.Line("scan.Keep(undo, ", d.slice(d.destination(statement)), ")")
			}
		})
	}
	predict.Line("return out")
	method("Predict(level, lo, hi int, sums $S, in, out $C) $C", d.unpackJob(&predict))
	method("Agree(in, out $C) bool", "return "+all(agree))
	method("Keep(undo *scan.Undo, lo, hi int)", d.unpackJob(&keep))
	method("Fetch(lo, hi int)", d.unpackJob(d.touches()))
}

// touches reads through each array once, if some back end needs that.
func (d *driver) touches() *gotext.Writer {
	var w gotext.Writer
	if slices.ContainsFunc(d.ways[:], func(w way) bool { return w.Scattered || w.Bursts }) {
		touched := map[*array]bool{}
		for _, at := range d.walked() {
			if !touched[at.array] {
				touched[at.array] = true
				w.Line("scan.Touch(", d.slice(at), ")")
			}
		}
	}
	return &w
}

func (d *driver) sameState(s *stage) (tests []string) {
	for line := range s.Lines {
		for k, field := range d.stateFields(s, line) {
			hole := ir.Hole(ir.State, 0, s.Step[k].Type)
			same := gotext.Apply(ir.Binary(ir.OpSame, hole, hole), gotext.Atom("in."+field), gotext.Atom("out."+field))
			tests = append(tests, same.Text)
		}
	}
	return tests
}

// unpackJob returns a body after the declarations that give it the job's frame and counters.
func (d *driver) unpackJob(body *gotext.Writer) string {
	var names, values []string
	if gotext.Mentions(body.String(), "f") {
		names, values = []string{"f"}, []string{"&job.f"}
	}
	for _, name := range d.outer() {
		if gotext.Mentions(body.String(), name) {
			names, values = append(names, name), append(values, "job."+name)
		}
	}
	var w gotext.Writer
	w.Assign(names, ":=", values)
	w.Append(body)
	return w.String()
}

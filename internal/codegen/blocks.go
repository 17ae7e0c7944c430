package codegen

// The job through which the runtime runs a loop in blocks.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

func (d *driver) writeJob() {
	w, j, m, types := d.w, d.job, d.methods, [2]string{d.carry.name, d.sums.name}
	j.declare(w, d.frame, "runs "+m.entry+" in blocks.", fmt.Sprintf("scan.Kernel[%s, %s]", types[0], types[1]))
	method := func(signature string, body func()) { w.Func("", j.method(signature), body) }
	typed := func(format string) string { return fmt.Sprintf(format, types[0], types[1]) }
	returns := func(signature, value string) { w.Line("\nfunc ", j.method(signature), " { return ", value, " }") }

	returns(typed("Plain(lo, hi int, in %[1]s) %[1]s"), j.call("job.f."+m.plain, "lo", "hi", "in"))
	returns(typed("Finish(level, lo, hi int, in %[1]s) (%[1]s, %[2]s, bool)"), j.call("job.f."+inBuild+m.finish, "lo", "hi", "in", "level"))
	settled := "out, true"
	if d.settles() {
		settled = j.call("job.f."+m.settle, "lo", "hi", "in", "out", "&sums")
	}
	returns(typed("Settle(lo, hi int, sums %[2]s, in, out %[1]s) (%[1]s, bool)"), settled)
	returns(typed("Agree(in, out %[1]s) bool"), all(d.agreement()))

	s := d.detached(w)
	s.self, s.counters = "job.f", append(j.fields(), d.counter())
	method(typed("Predict(level, lo, hi int, sums %[2]s, in, out %[1]s) %[1]s"), func() {
		for level := range d.sharedLevels() {
			w.If("level == "+gotext.Int(level), func() { d.applySums(s, d.loop.Body.Scans(level), false) })
		}
		w.Line("return out")
	})
	method("Keep(undo *scan.Undo, lo, hi int)", func() {
		if body := d.loop.Body; body.MayMispredict() && len(body.Overwriting()) > 0 {
			w.If("job.f.inPlace", func() {
				for _, statement := range body.Overwriting() {
					w.Line("scan.Keep(undo, ", s.slice(d.destination(statement)), ")")
				}
			})
		}
	})
	method("Fetch(lo, hi int)", func() { d.touch(s) })
}

// agreement returns the tests that two carries have the same state, in each scan that can be mispredicted.
func (d *driver) agreement() (tests []string) {
	for _, s := range d.loop.Body.Stages {
		if s.Reduces || d.sharedLevels() == 0 || !s.Summary.Guarded() && !s.BlockSummary().Guarded() {
			continue
		}
		for line := range s.Lines {
			for k, field := range d.carry.stateFields(s, line) {
				hole := ir.Hole(ir.State, 0, s.Step[k].Type)
				same := gotext.Apply(ir.Binary(ir.OpSame, hole, hole), gotext.Atom("in."+field), gotext.Atom("out."+field))
				tests = append(tests, same.Text)
			}
		}
	}
	return tests
}

// touch reads through each array once, if some back end needs that.
func (d *driver) touch(s site) {
	if !slices.ContainsFunc(d.loop.Choices[:], func(c plan.Choice) bool { return c.Way.Scattered || c.Way.Bursts }) {
		return
	}
	touched := map[*memory.Array]bool{}
	for _, at := range d.walked() {
		if !touched[at.Array] {
			touched[at.Array] = true
			s.w.Line("scan.Touch(", s.slice(at), ")")
		}
	}
}

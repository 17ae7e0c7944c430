package codegen

// This file follows the ir.Drift of a scan: from run to run within a block, and in the carry from block to block. Where
// it fails, the kernel gives up, and the function runs again with every inexact kernel in order.

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// probe tests each stretch of a partitioned group. A group in registers is short enough to be tested as one run.
func (g *guard) probe() {
	s, scan := g.stage, g.scans[g.stage]
	runs, starts, peak := g.summaries[s], scan.starts, parts{g.peak}
	if g.stretch > 0 {
		peak = g.fold(peak, g.higher)
	} else {
		prefixes, total := g.prefixes(s), make(parts, len(scan.total))
		for k, carried := range scan.total {
			total[k] = carried.Now
		}
		runs, starts = prefixes[len(prefixes)-1:], []parts{g.apply(total, g.start(s))}
	}
	none := each(starts[0], func(value vector.Value) vector.Value { return g.b.Splat(ir.Number(value.Type, 0)) })
	carried, errors := g.carryAll(g.name+"Error", none, false)
	steady := g.b.Carry(g.name+"Steady", g.b.Splat(ir.Truth(true)))
	holds := parts{steady.Now}
	for v, run := range runs {
		eval := func(before parts, exprs ...*ir.Expr) parts {
			return g.eval(exprs, 0, slots{ir.Earlier: run, ir.State: starts[v], ir.Error: before, ir.Peak: peak})
		}
		before := errors
		if g.stretch > 0 {
			// Each round passes the errors on to one more stretch.
			for range g.b.Lanes - 1 {
				before = g.shiftIn(errors, eval(before, g.Drift.Error...), 1)
			}
		}
		after := eval(before, append([]*ir.Expr{g.Drift.Probe}, g.Drift.Error...)...)
		holds, errors = g.both(holds, after), g.spreadLast(after[1:], s.Lines)
	}
	then(carried, errors)
	steady.Then(holds[0])
	g.outputs = append(g.outputs, output{"sums." + s.steady, g.b.Extract(g.fold(parts{steady.Final()}, g.both)[0], 0)})
}

func (s *stage) drift() *ir.Drift { return s.finishing().Drift }

// drifts returns those of the kernel's stages.
func (k *kernel) drifts() (drifts []*ir.Drift) {
	for _, s := range k.list {
		if s.drift() != nil {
			drifts = append(drifts, s.drift())
		}
	}
	return drifts
}

// errorField is a field of a carry that holds the error in another.
type errorField struct {
	name, of string
	t        ir.Type
}

// errorFields returns the fields of the carry for the errors in a stage's state, and adds those that it lacks.
func (d *driver) errorFields(s *stage, line int) (names []string) {
	c := d.carry
	for k, field := range d.stateFields(s, line) {
		at := slices.IndexFunc(c.errors, func(e errorField) bool { return e.of == field })
		if at < 0 {
			at, c.errors = len(c.errors), append(c.errors, errorField{c.scope.Name(field + "Error"), field, s.Step[k].Type})
		}
		names = append(names, c.errors[at].name)
	}
	return names
}

// followDrift declares what a kernel that is regrouped needs in order to follow its errors.
func (d *driver) followDrift() {
	for _, s := range d.list {
		for line := range s.Lines {
			if s.drift() != nil {
				d.errorFields(s, line)
			}
		}
	}
	d.frame.drifts = append(d.frame.drifts, d.drifts()...)
}

// amplifies returns the test that some drift is not calm.
func amplifies(drifts []*ir.Drift) *ir.Expr {
	calm := drifts[0].Calm
	for _, drift := range drifts {
		if drift.Calm == ir.Truth(false) {
			return ir.Truth(true)
		} else if !slices.Contains(ir.Nodes(calm), drift.Calm) {
			calm = ir.Binary(ir.OpAnd, calm, drift.Calm)
		}
	}
	return ir.Unary(ir.OpNot, calm)
}

// mayRestart reports whether any recurrence of a system has a drift.
func mayRestart(sys *ir.System) bool {
	return slices.ContainsFunc(sys.Variables, func(v *ir.Variable) bool {
		return slices.ContainsFunc(v.Branches, func(b *ir.Branch) bool {
			return b.Recurrence != nil && b.Recurrence.Summary != nil && b.Recurrence.Summary.Drift != nil
		})
	})
}

// keepInputs copies the inputs that would be overwritten in place, unless the scalar inputs rule out a restart.
func (e *entry) keepInputs(w *gotext.Writer) {
	var copying gotext.Writer
	e.copyOverwritten(&copying, "f.", e.direct)
	if len(e.frame.drifts) == 0 || copying.String() == "" {
		return
	}
	w.If("f.inPlace", func() {
		needed := ""
		if test := e.fromInputs(amplifies(e.frame.drifts)); test != ir.Truth(true) && test != nil {
			needed = e.frame.scalar(w, e.frame.members.Inner(), nil).Values(test)[0]
		}
		w.If(needed, func() {
			w.Append(&copying)
			w.Line("f.inPlace = false")
		})
	})
}

// keepOrderIfResumed starts in order wherever a later call could need a restart.
func (e *entry) keepOrderIfResumed() {
	if !e.Resumed || len(e.frame.drifts) == 0 {
		return
	}
	test := cmp.Or(e.fromInputs(amplifies(e.frame.drifts)), ir.Truth(true))
	e.w.Line("f.inOrder = ", e.frame.scalar(e.w, e.frame.members.Inner(), nil).Values(test)[0])
}

// fromInputs spells an expression over the scalar inputs alone, or returns nil.
func (e *entry) fromInputs(value *ir.Expr) *ir.Expr {
	variables := e.sys.ByName()
	var inline func(*ir.Expr) *ir.Expr
	inline = ir.Rewriter(func(part *ir.Expr) *ir.Expr {
		if v := variables[part.Name]; part.Op == ir.OpRead && len(v.Indices) == 0 && len(v.Branches) == 1 {
			return inline(v.Branches[0].Value)
		}
		return part
	})
	value = inline(value)
	if value.CanFault() || slices.ContainsFunc(ir.Reads(value), func(read *ir.Expr) bool {
		return variables[read.Name].Role != ir.Input || len(read.Args) > 0
	}) {
		return nil
	}
	return value
}

// restart makes the call again in order, if a kernel has asked for that.
func (e *entry) restart() {
	if len(e.frame.drifts) > 0 {
		e.w.If("f.fault.Restarts()", func() {
			e.w.Line("scan.Restarted()")
			e.w.Line("f.fault, f.inOrder = scan.Fault{}, true")
			e.w.Line("f.run()")
		})
	}
}

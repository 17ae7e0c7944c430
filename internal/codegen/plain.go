package codegen

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// writePlain writes the loop that runs the points one at a time, with the bits of plain evaluation.
func (d *driver) writePlain(doc, name string) {
	w, line := d.w, d.loop.Body.Line
	w.Func(doc, d.frame.method(d.signature(name, "c", d.carry.name)), func() {
		w.If("lo >= hi", func() { w.Line("return c") })
		s, counts := d.detached(w).watched()
		held := map[string][]string{}
		var registers, fields []string
		for _, carried := range line.Carry {
			name := carried.Variable.Name
			for lag := 1; lag <= carried.Depth; lag++ {
				held[name] = append(held[name], s.scope.Name(fmt.Sprintf("%s.back%d", name, lag)))
				registers, fields = append(registers, held[name][lag-1]), append(fields, "c."+d.carry.field(name, lag))
			}
		}
		w.Assign(registers, ":=", fields)

		scalar := s.scalar()
		hoist(d.loop.Body, scalar)
		walked := &stretches{s: s, index: s.scope.Name("k")}
		var body gotext.Writer
		s.w, scalar.Writer = &body, &body
		s.point(scalar, line, d.loop.Body.Segment, func(name string, lag int) string { return held[name][lag-1] }, walked.cell)
		w.Block(walked.header(line.Backward), func() {
			if *counts && len(walked.names) > 0 {
				w.Line(s.counter(), " := lo + ", walked.index)
			}
			w.Append(&body)
		})
		w.Assign(fields, "=", registers)
		w.Line("return c")
	})
}

// hoist computes before the loop whatever is the same at every point.
func hoist(body *vectorize.Body, scalar *gotext.Scalar) {
	var invariants []*ir.Expr
	listed := map[*ir.Expr]bool{}
	for _, e := range ir.Nodes(body.Values()...) {
		if !body.Varies(e) || e.Op == ir.OpRead && !e.Faults() {
			continue
		}
		for _, arg := range e.Args {
			if _, constant := arg.Constant(); !body.Varies(arg) && !constant && arg.Op != ir.OpIndex && !listed[arg] {
				invariants, listed[arg] = append(invariants, arg), true
			}
		}
	}
	scalar.Plan(invariants...)
	for _, e := range invariants {
		hint := "fixed"
		if e.Op == ir.OpRead {
			hint = e.Name
		}
		scalar.Bind(e, hint)
	}
}

// stretches holds the stretch of each array that a loop walks, cut to one length, so that Go drops the bounds checks.
type stretches struct {
	s      site // before the loop
	index  string
	starts []memory.Address
	names  []string
}

func (r *stretches) cell(at memory.Address) string {
	s := r.s
	if stride, constant := at.Stride(len(s.counters) - 1); stride != 1 || !constant {
		return s.cell(at)
	}
	k := slices.IndexFunc(r.starts, at.Equal)
	if s.onCounter = nil; k < 0 {
		stretch := s.slice(at)
		if k = len(r.names); k > 0 {
			stretch += "[:len(" + r.names[0] + ")]"
		}
		r.starts, r.names = append(r.starts, at), append(r.names, s.scope.Name(s.frame.fields[at.Array]+"Row"))
		s.w.Line(r.names[k], " := ", stretch)
	}
	return r.names[k] + "[" + r.index + "]"
}

func (r *stretches) header(backward bool) string {
	switch {
	case len(r.names) == 0:
		return loopHeader(r.s.counter(), span{"lo", "hi"}, backward)
	case backward:
		return loopHeader(r.index, span{"0", "len(" + r.names[0] + ")"}, true)
	}
	return "for " + r.index + " := range " + r.names[0]
}

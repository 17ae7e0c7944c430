package codegen

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// writePlain writes the loop that runs a kernel's points one at a time, with the bits of plain evaluation.
func (k *kernel) writePlain(doc, name string) {
	s := k.detached(&k.common)
	s.w.Func(doc, k.signature(name, "c", k.carry.name), func() {
		s.w.If("lo >= hi", func() { s.w.Line("return c") })
		var prelude, body gotext.Writer
		s.w = &prelude
		latest := history{}
		var registers, fields []string
		for _, carried := range k.line.Carry {
			for back, field := range k.carry.fields[carried.Variable.Name] {
				register := s.scope.Name(fmt.Sprintf("%s.back%d", carried.Variable.Name, back+1))
				latest[carried.Variable.Name] = append(latest[carried.Variable.Name], register)
				registers, fields = append(registers, register), append(fields, "c."+field)
			}
		}
		prelude.Assign(registers, ":=", fields)

		scalar := s.scalar()
		k.hoist(scalar)
		walked := &stretches{site: s, kernel: k, prelude: &prelude, index: s.scope.Name("k"), names: map[string]string{}}
		scalar.Read = func(_ *gotext.Scalar, read *ir.Expr) gotext.Operand {
			return gotext.Atom(walked.cell(k.address(read)))
		}
		s.w, scalar.Writer = &body, &body
		s.point(scalar, k.line, k.segment, latest, func(statement *schedule.Statement) string {
			return walked.cell(k.destination(statement))
		})

		w := &k.common
		w.Append(&prelude)
		w.Block(walked.header(), func() {
			if gotext.Mentions(body.String(), k.counter()) && walked.first != "" {
				w.Line(k.counter(), " := lo + ", walked.index)
			}
			w.Append(&body)
		})
		w.Assign(fields, "=", registers)
		w.Line("return c")
	})
}

// hoist computes before the loop whatever is the same at every point.
func (k *kernel) hoist(scalar *gotext.Scalar) {
	var invariants []*ir.Expr
	for _, e := range ir.Nodes(schedule.Values(k.body)...) {
		if !k.varies(e) || e.Op == ir.OpRead && !e.Faults() {
			continue
		}
		for _, arg := range e.Args {
			_, constant := arg.Constant()
			if !k.varies(arg) && !constant && arg.Op != ir.OpIndex && !slices.Contains(invariants, arg) {
				invariants = append(invariants, arg)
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
	site
	kernel  *kernel
	prelude *gotext.Writer
	index   string
	first   string
	names   map[string]string
}

func (r *stretches) cell(at address) string {
	x := r.indices()
	if stride, regular := at.stride(r.kernel.line.Depth); stride != 1 || !regular {
		return at.cell(x)
	}
	stretch := r.kernel.slice(at)
	if r.names[stretch] == "" {
		name := r.scope.Name(at.array.field + "Row")
		r.names[stretch] = name
		if r.first == "" {
			r.prelude.Line(name, " := ", stretch)
			r.first = name
		} else {
			r.prelude.Line(name, " := ", stretch, "[:len(", r.first, ")]")
		}
	}
	return r.names[stretch] + "[" + r.index + "]"
}

func (r *stretches) header() string {
	switch backward := r.kernel.line.Backward; {
	case r.first == "":
		return loopHeader(r.kernel.counter(), "lo", "hi", backward)
	case backward:
		return loopHeader(r.index, "0", "len("+r.first+")", true)
	}
	return "for " + r.index + " := range " + r.first
}

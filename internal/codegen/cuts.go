package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// runInForms cuts some points into stretches, and runs each in the form that is valid there. One for which none is runs
// in the general loop, which checks each subscript and reports the errors.
func (r row) runInForms(general *plan.Loop, points span) {
	r.scope = r.scope.Inner()
	w, cuts := r.w, general.Cuts
	left, own := span{r.scope.Name("first"), r.scope.Name("end")}, span{r.scope.Name("start"), r.scope.Name("stop")}
	moved, past := own.hi, left.lo
	if r.line.Backward {
		moved, past = own.lo, left.hi
	}
	w.If(fmt.Sprintf("%[1]s, %[2]s := %[3]s, %[4]s; %[1]s < %[2]s", left.lo, left.hi, points.lo, points.hi), func() {
		small := r.writeShifts(cuts.Shifts)
		w.Block(fmt.Sprintf("for %s < %s", left.lo, left.hi), func() {
			w.Assign([]string{own.lo, own.hi}, ":=", []string{left.lo, left.hi})
			name := r.scope.Name("cut")
			for _, cut := range cuts.At {
				within := fmt.Sprintf("%[1]s := %[2]s; %[3]s < %[1]s && %[1]s < %[4]s", name, r.indices().Affine(cut).Text, own.lo, own.hi)
				w.If(within, func() { w.Line(moved, " = ", name) })
			}
			ends := r.indices()
			ends.Counters = append(slices.Clip(r.counters), own.lo, own.hi)
			w.Block("switch", func() {
				for _, form := range cuts.Forms {
					var tests []string
					for _, valid := range form.Valid {
						tests = append(tests, cmp.Or(both(ends.Condition(valid), small), "true"))
					}
					w.Line("case ", gotext.List(tests...), ":")
					r.run(form.Loop, own)
				}
				w.Line("default:")
				r.run(general, own)
			})
			w.Line(past, " = ", moved)
		})
	})
}

// writeShifts stores the shifts, and returns a test that they are as small as parameters, or "" if there are none.
func (s site) writeShifts(shifts []plan.Shift) string {
	if len(shifts) == 0 {
		return ""
	}
	var values []*ir.Expr
	for _, shift := range shifts {
		values = append(values, ir.Convert(ir.Int, shift.Value))
	}
	var magnitudes []string
	for k, text := range s.scalar().Values(values...) {
		field := s.indices().Param(shifts[k].Param)
		s.w.Line(field, " = ", gotext.Call("scan.Subscript", text))
		magnitudes = append(magnitudes, field, "-"+field)
	}
	small := s.scope.Name("small")
	s.w.Line(small, " := ", gotext.Call("max", magnitudes...), " < scan.MaxCells/2")
	return small
}

package codegen

// A segment that has forms is cut at run time wherever one of their comparisons changes. Each stretch runs in the
// kernel of the form that is valid at both its ends, and so throughout. A stretch for which none is valid runs in the
// general kernel, which checks each subscript and reports the errors.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// shift is a field of the frame that holds a value which does not change along a line. Each thread has its own frame.
type shift struct {
	value *ir.Expr
	param string
}

// shiftParam returns the parameter that stands for a value. It is spelt like a short value, to read well in comments.
func (k *kernel) shiftParam(value *ir.Expr) string {
	f := k.frame
	if known := slices.IndexFunc(f.shifts, func(s shift) bool { return s.value == value }); known >= 0 {
		return f.shifts[known].param
	}
	const longest = 8 // nodes
	field := f.members.Name("shift")
	param := field
	if len(ir.Nodes(value)) <= longest {
		if param = value.Format(ir.Names{Indices: k.names}); value.Op != ir.OpRead && value.Op != ir.OpConvert {
			param = "(" + param + ")"
		}
	}
	for f.params[param] != "" {
		param += "'"
	}
	f.params[param], f.shifts = field, append(f.shifts, shift{value, param})
	return param
}

// run writes the code that runs a kernel from lo to hi.
func (k *kernel) run(lo, hi, carry string) {
	forms := k.forms()
	if len(forms) == 0 {
		k.scheduledDriver().writeCall(k.w, lo, hi, carry)
		return
	}
	w := k.w
	first, end, start, stop := k.scope.Name("first"), k.scope.Name("end"), k.scope.Name("start"), k.scope.Name("stop")
	moved, past := stop, first
	if k.line.Backward {
		moved, past = start, end
	}
	w.If(fmt.Sprintf("%[1]s, %[2]s := %[3]s, %[4]s; %[1]s < %[2]s", first, end, lo, hi), func() {
		small := k.writeShifts(forms)
		w.Block(fmt.Sprintf("for %s < %s", first, end), func() {
			w.Assign([]string{start, stop}, ":=", []string{first, end})
			name := k.scope.Name("cut")
			for _, cut := range k.cuts(forms) {
				within := fmt.Sprintf("%[1]s := %[2]s; %[3]s < %[1]s && %[1]s < %[4]s",
					name, k.indices().Affine(cut).Text, start, stop)
				w.If(within, func() { w.Line(moved, " = ", name) })
			}
			w.Block("switch", func() {
				for _, alike := range groupForms(forms) {
					var tests []string
					for _, f := range alike {
						tests = append(tests, f.validBetween(small, start, stop))
					}
					w.Line("case ", gotext.List(tests...), ":")
					k.kernelFor(alike).scheduledDriver().writeCall(w, start, stop, carry)
				}
				w.Line("default:")
				k.scheduledDriver().writeCall(w, start, stop, carry)
				k.ways[len(k.ways)-1] = "if a subscript may be out of range, " + k.ways[len(k.ways)-1]
			})
			w.Line(past, " = ", moved)
		})
	})
}

// scheduledDriver returns the kernel's driver, whose methods will follow the present one.
func (k *kernel) scheduledDriver() *driver {
	d := k.newDriver()
	k.afterwards(d.write)
	return d
}

// writeShifts stores the shifts, and returns a test that they are as small as parameters, or "" if there are none.
func (k *kernel) writeShifts(forms []*form) string {
	var values []*ir.Expr
	var fields, magnitudes []string
	for _, s := range k.frame.shifts {
		if slices.ContainsFunc(forms, func(f *form) bool { return slices.Contains(f.shifts, s.value) }) {
			field := k.indices().Param(s.param)
			values, fields = append(values, ir.Convert(ir.Int, s.value)), append(fields, field)
			magnitudes = append(magnitudes, field, "-"+field)
		}
	}
	if len(values) == 0 {
		return ""
	}
	for index, text := range k.scalar().Values(values...) {
		k.w.Line(fields[index], " = ", gotext.Call("scan.Subscript", text))
	}
	small := k.scope.Name("small")
	k.w.Line(small, " := ", gotext.Call("max", magnitudes...), " < scan.MaxCells/2")
	return small
}

// cuts returns, for each comparison, the first value of the counter past its change.
func (k *kernel) cuts(forms []*form) (cuts []poly.Expr) {
	for _, f := range forms {
		for _, c := range f.decided {
			if cut, _, ok := k.cut(c); ok && !slices.ContainsFunc(cuts, cut.Equal) {
				cuts = append(cuts, cut)
			}
		}
	}
	return cuts
}

// cut returns where an inequality changes, and whether it holds from there on, if it depends on the counter.
func (k *kernel) cut(c poly.Constraint) (cut poly.Expr, rises, ok bool) {
	slope := c.Expr.Coeff(k.line.Depth)
	rest := c.Expr.Sub(poly.Dim(k.line.Depth).Scale(slope))
	switch {
	case slope > 0:
		return rest.Neg().Plus(slope - 1).FloorDiv(slope), true, true
	case slope < 0:
		return rest.FloorDiv(-slope).Plus(1), false, true
	}
	return cut, false, false
}

// validBetween tests each constraint of the form at the end of a stretch where it is tightest.
func (f *form) validBetween(small, start, stop string) string {
	k := f.general
	depth := k.line.Depth
	first := append(poly.Identity(depth), poly.Dim(depth))
	last := append(poly.Identity(depth), poly.Dim(depth+1).Plus(-1))
	valid := poly.Where(depth + 2)
	for _, c := range f.valid {
		for sign, end := range [][]poly.Expr{last, first} {
			if slope := c.Expr.Coeff(depth); c.Equality || (slope > 0) == (sign > 0) {
				valid = valid.With(poly.Constraint{Expr: c.Expr.Subst(end), Equality: c.Equality})
			}
		}
	}
	ends := k.segment.Domain.Preimage(depth+2, first).Intersect(k.segment.Domain.Preimage(depth+2, last))
	tests := []string{small, k.frame.indices(append(k.outer(), start, stop)).Condition(valid.Gist(ends))}
	if tests = slices.DeleteFunc(tests, func(test string) bool { return test == "" }); len(tests) == 0 {
		return "true"
	}
	return strings.Join(tests, " && ")
}

// groupForms puts together the forms that compute the same values.
func groupForms(forms []*form) (groups [][]*form) {
	for _, f := range forms {
		k := slices.IndexFunc(groups, func(group []*form) bool {
			return len(f.segment.Scans) == 0 && slices.EqualFunc(f.segment.Body, group[0].segment.Body,
				func(a, b *schedule.Statement) bool { return a.Value == b.Value })
		})
		if k < 0 {
			k, groups = len(groups), append(groups, nil)
		}
		groups[k] = append(groups[k], f)
	}
	return groups
}

// kernelFor returns the one kernel of some forms that are alike.
func (k *kernel) kernelFor(alike []*form) *kernel {
	segment := *alike[0].segment
	for _, f := range alike[1:] {
		segment.Domain = segment.Domain.Union(f.segment.Domain)
	}
	if len(alike) == 1 {
		segment.Bounds = k.narrowed(alike[0].decided)
	}
	return k.site.newKernel(k.line, &segment)
}

// narrowed returns the segment's bounds where some inequalities hold.
func (k *kernel) narrowed(decided []poly.Constraint) poly.Interval {
	bounds := poly.Interval{Lower: slices.Clone(k.segment.Bounds.Lower), Upper: slices.Clone(k.segment.Bounds.Upper)}
	for _, c := range decided {
		cut, rises, ok := k.cut(c)
		if !ok {
			continue
		}
		rows := bounds.Lower
		if !rises {
			rows, cut = bounds.Upper, cut.Plus(-1)
		}
		for index, row := range rows {
			rows[index] = append(slices.Clip(row), cut)
		}
	}
	return bounds
}

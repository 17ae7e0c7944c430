package plan

import (
	"slices"

	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Cuts is how a segment that has forms runs. It is cut wherever one of their comparisons changes. Each stretch takes
// the form that is valid at both its ends, and so throughout.
type Cuts struct {
	Shifts []Shift
	At     []poly.Expr // for each comparison, the first value of the counter past its change
	Forms  []Form
}

// Form is a loop that can stand for the segment on some stretches.
type Form struct {
	Loop *Loop

	// Any of these makes it valid, if the shifts are as small as parameters. After the outer counters, they have the first
	// point of the stretch and the one past its last.
	Valid []poly.Set
}

// Shift is a further parameter, which holds a value that does not change along a line.
type Shift struct {
	Value *ir.Expr
	Param string
}

// shift returns the one for a value. It is spelt like a short value, to read well in comments.
func (f *Function) shift(value *ir.Expr, counters []string) Shift {
	if known := slices.IndexFunc(f.Shifts, func(s Shift) bool { return s.Value == value }); known >= 0 {
		return f.Shifts[known]
	}
	const longest = 8 // nodes
	param := "shift"
	if len(ir.Nodes(value)) <= longest {
		if param = value.Format(ir.Names{Indices: counters}); value.Op != ir.OpRead && value.Op != ir.OpConvert {
			param = "(" + param + ")"
		}
	}
	for slices.Contains(f.Schedule.System.Params, param) || slices.ContainsFunc(f.Shifts, func(s Shift) bool { return s.Param == param }) {
		param += "'"
	}
	f.Shifts = append(f.Shifts, Shift{value, param})
	return Shift{value, param}
}

// cut returns the cuts of a loop, or nil if it has no forms.
func (f *Function) cut(general *Loop, newLoop func(*schedule.Segment) *Loop) *Cuts {
	forms := f.forms(general)
	if len(forms) == 0 {
		return nil
	}
	cuts, depth := &Cuts{}, general.Body.Line.Depth
	for _, form := range forms {
		for _, shift := range form.shifts {
			if !slices.Contains(cuts.Shifts, shift) {
				cuts.Shifts = append(cuts.Shifts, shift)
			}
		}
		for _, c := range form.decided {
			if at, _, ok := change(c, depth); ok && !slices.ContainsFunc(cuts.At, at.Equal) {
				cuts.At = append(cuts.At, at)
			}
		}
	}
	for _, alike := range groupForms(forms) {
		segment := *alike[0].segment
		valid := []poly.Set{alike[0].validBetween()}
		for _, other := range alike[1:] {
			segment.Domain, valid = segment.Domain.Union(other.segment.Domain), append(valid, other.validBetween())
		}
		if len(alike) == 1 {
			segment.Bounds = narrowed(segment.Bounds, alike[0].decided, depth)
		}
		cuts.Forms = append(cuts.Forms, Form{newLoop(&segment), valid})
	}
	return cuts
}

// change returns where an inequality changes, and whether it holds from there on, if it depends on a counter.
func change(c poly.Constraint, depth int) (at poly.Expr, rises, ok bool) {
	slope := c.Expr.Coeff(depth)
	rest := c.Expr.Sub(poly.Dim(depth).Scale(slope))
	switch {
	case slope > 0:
		return rest.Neg().Plus(slope - 1).FloorDiv(slope), true, true
	case slope < 0:
		return rest.FloorDiv(-slope).Plus(1), false, true
	}
	return at, false, false
}

// validBetween tests each constraint of the form at the end of a stretch where it is tightest.
func (f *form) validBetween() poly.Set {
	depth, domain := f.general.Line.Depth, f.general.Segment.Domain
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
	return valid.Gist(domain.Preimage(depth+2, first).Intersect(domain.Preimage(depth+2, last)))
}

// groupForms puts together the forms that compute the same values.
func groupForms(forms []*form) (groups [][]*form) {
	for _, f := range forms {
		k := slices.IndexFunc(groups, func(group []*form) bool {
			return len(f.segment.Scans) == 0 && slices.Equal(schedule.Values(f.segment.Body), schedule.Values(group[0].segment.Body))
		})
		if k < 0 {
			k, groups = len(groups), append(groups, nil)
		}
		groups[k] = append(groups[k], f)
	}
	return groups
}

// narrowed returns the bounds of a counter where some inequalities hold.
func narrowed(whole poly.Interval, decided []poly.Constraint, depth int) poly.Interval {
	bounds := poly.Interval{Lower: slices.Clone(whole.Lower), Upper: slices.Clone(whole.Upper)}
	for _, c := range decided {
		at, rises, ok := change(c, depth)
		if !ok {
			continue
		}
		rows := bounds.Lower
		if !rises {
			rows, at = bounds.Upper, at.Plus(-1)
		}
		for index, row := range rows {
			rows[index] = append(slices.Clip(row), at)
		}
	}
	return bounds
}

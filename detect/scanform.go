package detect

// This file prints a recurrence as a Scan.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// printsWhole reports whether the scan prints as one Scan in several directions, and not row by row.
func (s *scan) printsWhole() bool {
	return s.raster != nil && s.raster.uniform && s.form().Name != algebra.KeepsLater
}

// form returns how the scan prints. One that may not be regrouped keeps its operator only if that, applied in order,
// rounds as the step does; otherwise its data is the step itself.
func (s *scan) form() *algebra.ScanForm {
	form := s.fit.Scan
	if form == nil {
		form = s.sideBySide()
	}
	applied := expr.Fill(form.Result, ir.Earlier, expr.Combine(form.Combine, form.Init, form.Data))
	if s.recurrence.Summary != nil || slices.EqualFunc(applied, s.step.Next, roundsAlike) {
		return form
	}
	return algebra.InOrder(s.step)
}

// sideBySide is the form that any summary has: a tuple of a state and a summary, which moves the state on.
func (s *scan) sideBySide() *algebra.ScanForm {
	summary, state := s.fit.Summary, s.step.State
	init := slices.Concat(state, summary.Identity)
	earlier, later, n := ir.Holes(ir.Earlier, init), ir.Holes(ir.Later, init), len(state)
	moved := ir.Fill(summary.Apply, map[ir.SlotKind][]*ir.Expr{ir.State: earlier, ir.Earlier: later[n:]})
	return &algebra.ScanForm{Name: s.fit.Operator, Init: init, Result: earlier[:n],
		Combine: append(moved, expr.Combine(summary.Combine, earlier[n:], later[n:])...),
		Data:    append(ir.Map(state, func(e *ir.Expr) *ir.Expr { return expr.Zero(e.Type) }), summary.Lift...)}
}

// roundsAlike reports whether two expressions differ at most in the order of the operands of their outer sums and
// products, and in writing a - b as a + -b.
func roundsAlike(a, b *ir.Expr) bool {
	const depth = 4
	var alike func(a, b *ir.Expr, depth int) bool
	alike = func(a, b *ir.Expr, depth int) bool {
		if a == b || depth == 0 {
			return a == b
		}
		if a.Op == ir.OpAdd && b.Op == ir.OpSub {
			b = ir.Binary(ir.OpAdd, b.Args[0], expr.Negated(b.Args[1]))
		}
		same := func(i, j int) bool { return alike(a.Args[i], b.Args[j], depth-1) }
		commutes := a.Op == ir.OpAdd || a.Op == ir.OpMul
		return a.Op == b.Op && (commutes || a.Op == ir.OpSub) &&
			(same(0, 0) && same(1, 1) || commutes && same(0, 1) && same(1, 0))
	}
	return alike(a, b, depth)
}

// scanBranch spells a variable's branch of a scan: as the Scan itself, or as a part of a variable that holds it.
func (p *printer) scanBranch(v *ir.Variable, s *scan, in space) string {
	form := s.form()
	result := form.Result[slices.Index(s.recurrence.State, ir.Carried{Variable: v.Name, Lag: 1})]
	if len(s.branches) == 1 && result.Op == ir.OpSlot {
		return projection(p.scanText(v, s, form, in), result.Slot.Part, len(form.Data))
	}
	if p.scanHomes[s] == "" {
		name := v.Source + "_scan"
		if len(s.branches) == 2 && v.Name == v.Source {
			name = strings.Join(s.recurrence.Variables(), "_")
		}
		p.scanHomes[s] = p.fresh(name)
		types := make([]ir.Type, len(form.Data))
		for k, part := range form.Data {
			types[k] = part.Type
		}
		p.declare(ir.Local, p.scanHomes[s], in, types...)
		p.define(p.scanHomes[s], in, p.scanText(v, s, form, in))
	}
	return p.format(result, in.indices, func(e *ir.Expr) string {
		if e.Op != ir.OpSlot {
			return ""
		}
		return projection(in.at(p.scanHomes[s]), e.Slot.Part, len(form.Data))
	})
}

// fromBefore returns the domain of a Scan whose lines start at the point before the recurrence, as in the thesis, and
// the state after that point. It fails where such a domain would join two lines.
func (p *printer) fromBefore(r *ir.Recurrence) (poly.Set, []*ir.Expr, bool) {
	sys, dims := p.System, r.Domain.Dims()
	previous, next := expr.StepsBack(r.Directions[0], 1), expr.StepsBack(r.Directions[0], -1)
	relaxed := poly.Empty(dims)
	for _, piece := range r.Domain.Pieces() {
		constraints := slices.Clone(piece)
		for k, c := range piece {
			if moved := c.Expr.Subst(next); sys.Allowed(poly.Where(dims, poly.Lt(moved, c.Expr))).IsEmpty() {
				constraints[k].Expr = moved
			}
		}
		relaxed = relaxed.Union(poly.Where(dims, constraints...))
	}
	state := ir.Map(expr.StateReads(r), ir.Mover(next))
	for _, domain := range []poly.Set{relaxed, r.Domain.Union(r.Domain.Preimage(dims, next))} {
		steps := sys.Allowed(domain.Intersect(domain.Preimage(dims, previous)))
		if steps.Equal(sys.Allowed(r.Domain)) && !slices.ContainsFunc(state, func(read *ir.Expr) bool {
			return !staysInside(sys, p.variables, read, domain.Subtract(r.Domain))
		}) {
			return domain, state, true
		}
	}
	return poly.Set{}, nil, false
}

// extent returns the domain and directions of a Scan, and the state after each of its first points.
func (p *printer) extent(s *scan) (poly.Set, []ir.Direction, []*ir.Expr) {
	r := s.recurrence
	if s.printsWhole() {
		return s.raster.domain, s.raster.directions,
			ir.Map(expr.StateReads(r), ir.Mover(expr.StepsBack(r.Directions[0], -1)))
	}
	if domain, first, ok := p.fromBefore(r); ok {
		return domain, r.Directions, first
	}
	return r.Domain, r.Directions, expr.Fill(r.Step, ir.State, expr.StateReads(r))
}

func (p *printer) scanText(v *ir.Variable, s *scan, form *algebra.ScanForm, in space) string {
	domain, directions, first := p.extent(s)
	if s.finding.Note != "" {
		p.equations = append(p.equations, fmt.Sprintf("# The Scan of %s %s.", p.spelt[v.Name], s.finding.Note))
	}
	indices, n := p.indices(in.indices, in.indices), len(form.Data)
	texts := p.spell(v, in, indices, slices.Concat(form.Data, expr.Fill(form.Init, ir.State, first))...)
	vectors := make([]string, len(directions))
	for k, direction := range directions {
		vectors[k] = formatVector(direction)
	}
	return fmt.Sprintf("Scan(%s, (%s), %s, %s, %s)", domain.Simplify().Format(indices), strings.Join(vectors, ", "),
		p.operator(form), tupleText(texts[:n]), tupleText(texts[n:]))
}

// operator returns the name of a form's operator, and declares it if need be.
func (p *printer) operator(form *algebra.ScanForm) string {
	if form.Builtin {
		return form.Name
	}
	sides := map[ir.SlotKind][]string{}
	for kind, letter := range map[ir.SlotKind]string{ir.Earlier: "a", ir.Later: "b"} {
		like := []string{letter}
		if len(form.Data) > 1 {
			like = make([]string, len(form.Data))
			for k := range like {
				like[k] = fmt.Sprint(letter, k+1)
			}
		}
		sides[kind] = p.indices(like, nil)
	}
	parts := make([]string, len(form.Combine))
	for k, part := range form.Combine {
		parts[k] = p.format(part, nil, func(e *ir.Expr) string {
			if e.Op != ir.OpSlot {
				return ""
			}
			return sides[e.Slot.Kind][e.Slot.Part]
		})
	}
	text := fmt.Sprintf("(%s, %s) = %s;", tupleText(sides[ir.Earlier]), tupleText(sides[ir.Later]), tupleText(parts))
	if p.declared[text] == "" {
		p.declared[text] = p.fresh(form.Name)
		p.operators = append(p.operators, "op "+p.declared[text]+text)
	}
	return p.declared[text]
}

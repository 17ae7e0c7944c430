package detect

// This file joins a minimum or maximum with the searches for its position. Apart, the searches need every value of
// the extremum; together they are one reduction.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
)

// joinPositions gives each extremum whose values serve only to find positions one Recurrence with those searches.
func (d *detector) joinPositions(u usage) {
	searches := map[*ir.Branch]*scan{}
	for _, s := range d.scans {
		if s.fit.Operator == "search" && s.isSimple() && !u.usesInterior(s, nil, 0) {
			searches[s.branches[0]] = s
		}
	}
	for _, best := range d.scans {
		if best.fit.Operator != "min" && best.fit.Operator != "max" || !best.isSimple() {
			continue
		}
		var joined []*scan
		for _, dep := range u.uses[u.nodes[best.branches[0]]] {
			if s := searches[branchOf(dep.Reader)]; s != nil && !slices.Contains(joined, s) && d.canJoin(best, s) {
				joined = append(joined, s)
			}
		}
		if len(joined) == 0 || u.usesInterior(best, joined, 0) {
			continue
		}
		if r := d.join(best, joined); r != nil {
			for _, s := range append(joined, best) {
				s.branches[0].Recurrence = r
			}
		}
	}
}

// isSimple reports whether a scan is proved exact and carries one value, outside any sequential loop.
func (s *scan) isSimple() bool {
	proved := s.fit.Summary.Exact && !s.fit.Summary.Seams
	return proved && len(s.recurrence.State) == 1 && len(s.outer) == 0
}

// canJoin reports whether a search runs on the lines of an extremum, and all else that it reads is ready before both.
func (d *detector) canJoin(best, search *scan) bool {
	a, b := best.recurrence, search.recurrence
	if lag, along := lagOf(b.Directions[0], a.Directions[0]); !along || lag != 1 ||
		!d.sys.Allowed(a.Domain).Equal(d.sys.Allowed(b.Domain)) {
		return false
	}
	holder, searcher := d.graph.nodes[best.branches[0]], d.graph.nodes[search.branches[0]]
	return !slices.ContainsFunc(d.graph.reads[searcher], func(dep *depend.Dependence) bool {
		return dep.Writer != holder && dep.Writer != searcher && d.graph.stage[dep.Writer] >= d.graph.stage[holder]
	})
}

// join returns the joint recurrence, or nil if a search does more than follow the extremum's own comparison.
func (d *detector) join(best *scan, joined []*scan) *ir.Recurrence {
	r := &ir.Recurrence{Operator: best.fit.Operator, Domain: best.recurrence.Domain,
		Directions: best.recurrence.Directions, State: slices.Clone(best.recurrence.State),
		Step: slices.Clone(best.recurrence.Step)}
	before := expr.StateReads(r)[0]
	after := ir.Read(before.Name, before.Type, expr.StepsBack(r.Directions[0], 0)...)
	inJoint := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		switch e {
		case before:
			return best.step.State[0]
		case after:
			return best.step.Next[0]
		}
		return e
	})
	var lifts [][]*ir.Expr
	for _, s := range joined {
		slot := ir.Hole(ir.State, len(r.State), s.step.State[0].Type)
		r.State = append(r.State, s.recurrence.State...)
		r.Step = append(r.Step, inJoint(expr.Fill(s.step.Next, ir.State, expr.List(slot))[0]))
		lifts = append(lifts, ir.Map(s.fit.Summary.Lift, inJoint))
	}
	if slices.ContainsFunc(ir.Reads(r.Step...), func(read *ir.Expr) bool { return read.Name == before.Name }) {
		return nil
	}
	if r.Unordered = algebra.FitPositions(algebra.NewStep(d.sys, d.variables, r), lifts); r.Unordered == nil {
		return nil
	}
	return r
}

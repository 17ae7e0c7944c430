package detect

// This file decides whether the terms of a reduce may be grouped in another way than from the left.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// semigroup is an associative operator and its operands. Their first parts are those of the reduce.
type semigroup struct {
	ir.Operator
	data []*ir.Expr
}

// reversed returns the semigroup that takes its operands the other way round.
func (g *semigroup) reversed() *semigroup {
	if !g.Declared && g.Name != "search" { // the other builtins commute
		return g
	}
	swapped := expr.Combine(g.Combine, ir.Holes(ir.Later, g.data), ir.Holes(ir.Earlier, g.data))
	return &semigroup{ir.Operator{Name: g.Name, Declared: true, Combine: swapped}, g.data}
}

// regrouped returns a semigroup that gives the reduce in any grouping. If there is none, it notes why.
func (w *sweep) regrouped() *semigroup {
	g, obstacle := &semigroup{w.Operator, w.data}, ""
	nodes := ir.Nodes(g.Combine...)
	switch {
	case slices.ContainsFunc(nodes, expr.IsLazy) && slices.ContainsFunc(g.data, (*ir.Expr).CanFault):
		obstacle = "the grouping decides which terms can fail"
	case g.Declared:
		if g = w.proved(); g == nil {
			obstacle = "its operator is not proved to be associative"
		}
	case !slices.ContainsFunc(nodes, expr.Rounds):
	case w.options.Strict:
		obstacle = "strict arithmetic is not regrouped"
	case w.treatment == keepOrder:
		obstacle = "a later recurrence could magnify the rounding of a range"
	case g.Name != "+" && len(g.data) > 1:
		obstacle = "a regrouped complex product could overflow or underflow"
	case w.decides():
		obstacle = "its rounding decides a comparison or an integer"
	default:
		w.regroupedParts = append(w.regroupedParts, w.Parts...)
	}
	if obstacle == "" {
		return g
	}
	for _, name := range w.Parts {
		w.notes[name] = fmt.Sprintf("combines each range anew, since %s", obstacle)
	}
	return nil
}

func (w *sweep) decides() bool {
	if w.deciding == nil {
		expanded := expand.Reduces(w.sys)
		w.deciding = (&detector{sys: expanded, variables: expanded.ByName()}).deciding(expanded.Needed())
	}
	return slices.ContainsFunc(w.Parts, func(name string) bool { return w.deciding[name] != nil })
}

// proved asks the algebras for an exact summary of a declared operator on arbitrary operands. The operator's own
// associativity is only a claim, and a window has no seam at which to check it; that of a summary is a fact. An operand
// is then the result of its run beside the run's summary, which moves on the result of the run before.
func (w *sweep) proved() *semigroup {
	if slices.ContainsFunc(w.Operator.Combine, (*ir.Expr).CanFault) {
		return nil
	}
	probe, inner := *w, *w.simplifier
	probe.simplifier, probe.scans, inner.sys = &inner, map[int64]int{}, w.sys.Clone()
	inputs := w.variables("operand", w.data)
	for _, v := range inputs {
		v.Role = ir.Input
	}
	inner.sys.Variables = append(inner.sys.Variables, inputs...)
	operands := ir.ReadAll(inputs, poly.Identity(w.terms.Dims()))
	running := probe.accumulate(&semigroup{w.Operator, operands}, 1)

	state := ir.Holes(ir.State, operands)
	r := &ir.Recurrence{Domain: w.terms.Intersect(w.holds(poly.Dim(w.axis).Plus(-1))),
		Directions: running[0].Written.Directions, Step: expr.Combine(w.Operator.Combine, state, operands)}
	meanings := map[*ir.Expr]*ir.Expr{}
	for k, v := range running {
		r.State, meanings[operands[k]] = append(r.State, ir.Carried{Variable: v.Name, Lag: 1}), w.data[k]
	}
	step := algebra.NewStep(inner.sys, inner.sys.ByName(), r)
	found, _ := algebra.Find(step)
	if found == nil || !found.Summary.Exact || found.Summary.Guarded() || found.Summary.Normalise != nil {
		return nil
	}
	form := (&scan{fit: found, step: step}).sideBySide()
	return &semigroup{ir.Operator{Name: w.Operator.Name, Declared: true, Combine: form.Combine},
		slices.Concat(w.data, ir.Map(found.Summary.Lift, ir.Replacer(meanings)))}
}

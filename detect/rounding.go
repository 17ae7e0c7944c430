package detect

// This file finds the reals that may not be regrouped at all: those whose rounding decides something, and those that an
// audit refuses. No guard can save a decision: once a carry has been regrouped, not even a replay has the bits of plain
// evaluation.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// keepRounding takes the summaries from the inexact scans that may not be regrouped.
func (d *detector) keepRounding(needed map[string]bool) {
	deciding := d.deciding(needed)
	for _, s := range d.scans {
		if s.finding.Exact {
			continue
		}
		if d.Strict {
			s.finding.Note = "runs in order, since strict arithmetic is not regrouped"
		}
		for _, name := range s.recurrence.Variables() {
			if decided := deciding[name]; decided != nil && s.finding.Note == "" {
				s.finding.Note = fmt.Sprintf("runs in order, since its rounding decides `%s`",
					d.reason("", decided.term, decided.in).Term)
			}
		}
		if s.finding.Note != "" {
			s.keepOrder()
		}
	}
}

func (s *scan) keepOrder() {
	s.finding.Exact, s.recurrence.Summary, s.recurrence.Unordered = true, nil, nil
}

// keepRefused takes the summaries from the scans that feed what an audit refuses, until it refuses nothing.
func (d *detector) keepRefused(source *ir.System) {
	d.refused = map[string]string{}
	for again := slices.ContainsFunc(d.scans, func(s *scan) bool { return isRegrouped(s.recurrence) }); again; {
		again = false
		for _, refusal := range d.audit(d.unfolded(source), false).refusals {
			for _, v := range variablesOf(refusal.nodes) {
				d.markSources(expr.List(current(v)), map[*ir.Expr]bool{}, func(name string) bool {
					first := !d.isRefused(name)
					d.refused[name] = cmp.Or(d.refused[name], refusal.why)
					return first
				})
			}
		}
		for _, s := range d.scans {
			names := s.recurrence.Variables()
			if k := slices.IndexFunc(names, d.isRefused); k >= 0 && isRegrouped(s.recurrence) {
				s.keepOrder()
				s.finding.Note, again = "runs in order, since "+d.refused[names[k]], true
			}
		}
	}
}

func (d *detector) isRefused(name string) bool { return d.refused[name] != "" }

// markSources calls mark for each variable whose rounding reaches some reals, and goes on from the new ones.
func (d *detector) markSources(parts []*ir.Expr, seen map[*ir.Expr]bool, mark func(name string) (isNew bool)) {
	for _, e := range parts {
		// What is not real is exact already, as the decisions within it are marked in their turn.
		if seen[e] || !e.Type.IsReal() {
			continue
		}
		seen[e] = true
		d.markSources(e.Args, seen, mark)
		if e.Op == ir.OpRead && mark(e.Name) {
			d.markSources(d.variables[e.Name].Values(), seen, mark)
		}
	}
}

// decision is a term that turns a small change of a real into a large one.
type decision struct {
	term *ir.Expr
	in   *ir.Variable
}

// deciding returns a decision for each variable that feeds one.
func (d *detector) deciding(needed map[string]bool) map[string]*decision {
	selecting := map[*ir.Branch]*scan{}
	for _, s := range d.scans {
		for _, branch := range s.branches {
			if s.fit.Selects {
				selecting[branch] = s
			}
		}
	}
	feeds, marked := map[string]*decision{}, map[*ir.Expr]bool{}
	for _, v := range d.sys.Variables {
		for _, branch := range v.Branches {
			if !needed[v.Name] || v.Source == verdictName {
				continue
			}
			values, exempt := expr.List(branch.Value), func(*ir.Expr) bool { return false }
			if s := selecting[branch]; s != nil {
				values, exempt = s.step.Next, s.step.DependsOnState
			}
			for _, term := range decisions(values, exempt) {
				d.markSources(term.Args, marked, func(name string) bool {
					first := feeds[name] == nil
					feeds[name] = cmp.Or(feeds[name], &decision{term, v})
					return first
				})
			}
		}
	}
	return feeds
}

// decisions returns the tests, floors and conversions to integers that take reals, except the comparisons that
// only spell a minimum, a maximum or a clamp.
func decisions(roots []*ir.Expr, exempt func(*ir.Expr) bool) []*ir.Expr {
	var found []*ir.Expr
	expr.Walk(roots, func(e *ir.Expr) []*ir.Expr {
		if l, ok := limiterOf(e); ok && l.mayMeet() {
			return expr.List(l.a, l.b)
		}
		decides := e.Op.IsComparison() || e.Op == ir.OpFloor || e.Op == ir.OpIsNaN ||
			e.Op == ir.OpConvert && !e.Type.IsReal()
		if decides && e.Args[0].Type.IsReal() && !exempt(e) {
			found = append(found, e)
		}
		return e.Args
	})
	return found
}

// A limiter is a minimum, maximum or clamp, in the spelling of a conditional too.
type limiter struct {
	a, b *ir.Expr

	// meets says that the two sides are equal where it switches between them, so that rounding may choose either.
	// `if x < lo then lo else min(x, hi)` jumps if hi < lo.
	meets *ir.Expr
}

func limiterOf(e *ir.Expr) (l limiter, ok bool) {
	if e.Op == ir.OpMin || e.Op == ir.OpMax {
		return limiter{e.Args[0], e.Args[1], ir.Truth(true)}, true
	}
	if algebra.IsAbsorbing(e) {
		return limiterOf(e.Args[2])
	}
	if e.Op != ir.OpSelect {
		return l, false
	}
	test, sides := e.Args[0], e.Args[1:]
	if test.Op == ir.OpNot {
		test = test.Args[0]
	}
	if !slices.Contains([]ir.Op{ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe}, test.Op) {
		return l, false
	}
	for k, side := range sides {
		if at := slices.Index(test.Args, side); at >= 0 {
			compared, other := test.Args[1-at], sides[1-k]
			if other == compared {
				return limiter{side, other, ir.Truth(true)}, true
			}
			if inner, nested := limiterOf(other); nested && (inner.a == compared || inner.b == compared) {
				// The two that are compared are equal at the switch, so either can stand for both.
				meets := ir.Binary(ir.OpEq, other, compared)
				if !expr.IsFixed(meets) {
					meets = ir.Binary(ir.OpEq, ir.Replacer(map[*ir.Expr]*ir.Expr{compared: side})(other), side)
				}
				return limiter{side, other, expr.And(ir.Rewriter(expr.Fold)(meets), inner.meets)}, true
			}
		}
	}
	return l, false
}

// mayMeet reports whether a limiter is continuous, or can be tested for that.
func (l limiter) mayMeet() bool { return l.meets != ir.Truth(false) && !l.meets.CanFault() }

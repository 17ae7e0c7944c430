package loops

// This file finds the integers that a loop changes by a fixed step, and chooses one of them as its index.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// induction is an integer that starts at a closed form and grows by another in each iteration.
type induction struct {
	*scalar
	start, step *ir.Expr
}

// level is one loop of a nest. Its index runs from an affine start by a constant step.
type level struct {
	name  string
	start *ir.Expr
	step  int64
}

// changedBy returns the scalars that a loop assigns, and which of them never take a value from an array or a real.
func (t *translator) changedBy(l *Loop) (changed []*scalar, integral map[string]bool) {
	integral = map[string]bool{}
	for s := range within(l) {
		for _, u := range updates(s) {
			if _, seen := integral[u.key]; !seen {
				changed, integral[u.key] = append(changed, t.byKey[u.key]), true
			}
			integral[u.key] = integral[u.key] && u.value.Type.IsInteger() && !holds(u.value, isElement)
		}
	}
	return changed, integral
}

// inductions finds the inductions of a loop by running one iteration in which each candidate is a parameter.
func (t *translator) inductions(l *Loop, changed []*scalar, integral map[string]bool) []induction {
	var candidates []induction
	for _, s := range changed {
		start := t.now.values[s.key]
		if integral[s.key] && t.sizes[s.key] {
			start = t.forcing(true, func() *ir.Expr { return t.again(start) })
		}
		if form := closed(start); form != nil && integral[s.key] {
			candidates = append(candidates, induction{scalar: s, start: t.prune(t.now.domain, form)})
		}
	}
	for len(candidates) > 0 {
		t.probe(l, changed, candidates)
		// One that turns out to be data may wrap around, so what was concluded from comparing it does not count.
		misleads := func(c induction) bool { return c.step == nil && t.trusted[t.symbol(c)] }
		misled := slices.ContainsFunc(candidates, misleads)
		if candidates = slices.DeleteFunc(candidates, func(c induction) bool { return c.step == nil }); !misled {
			break
		}
	}
	for _, c := range candidates {
		t.consulted[c.start] = true
	}
	return candidates
}

// symbol names the parameter that stands for a candidate, in a loop that is about to be entered.
func (t *translator) symbol(c induction) string { return fmt.Sprint(c.key, "@", len(t.nest)) }

// probe sets the step of each candidate, or leaves it nil.
func (t *translator) probe(l *Loop, changed []*scalar, candidates []induction) {
	base, before, pending := t.now, t.found, len(t.exits)
	defer func() { t.now, t.found, t.exits, t.nest = base, before, t.exits[:pending], t.nest[:len(t.nest)-1] }()
	t.now = &state{base.domain.Extend(len(t.nest) + 1), base.path, maps.Clone(base.values)}
	for _, s := range changed {
		t.now.values[s.key] = t.newEquation(s.name, s.typ, t.now.domain).here()
	}
	symbols := make([]string, len(candidates))
	for k, c := range candidates {
		symbols[k], candidates[k].step = t.symbol(c), nil
		t.now.values[c.key] = wrap(c.typ, ir.Index(poly.Param(symbols[k])))
		delete(t.trusted, symbols[k])
	}
	t.nest = append(t.nest, &level{})
	if t.iterate(l, true); t.now == nil {
		for k := range candidates {
			candidates[k].step = index(0) // there is no second iteration
		}
		return
	}
	varying := slices.Clone(t.found.parameters[len(before.parameters):])
	for _, symbol := range symbols {
		varying = append(varying, Parameter{Name: symbol})
	}
	for k, c := range candidates {
		step := t.combine(ir.OpSub, closed(t.now.values[c.key]), ir.Index(poly.Param(symbols[k])))
		if step != nil && !mentionsAny(step, varying) {
			candidates[k].step = step
		}
	}
}

// chooseIndex returns the level of a loop. Its index is the induction that makes the plainest subscripts and bounds,
// or else a count from 0.
func chooseIndex(l *Loop, inductions []induction) *level {
	tested, subscripting := map[string]bool{}, map[string]bool{}
	for _, read := range ir.Reads(l.tests()...) {
		tested[read.Name] = true
	}
	for s := range within(l) {
		for _, element := range ir.Reads(operands(s)...) {
			for _, read := range ir.Reads(element.Args...) {
				subscripting[read.Name] = true
			}
		}
	}
	best, bestScore := &level{"", index(0), 1}, 0
	for _, c := range inductions {
		value, isConstant := c.step.Constant()
		step, score := value.Int(), 0
		switch {
		case !isConstant || step == 0 || !isAffine(c.start):
		case tested[c.key] && subscripting[c.key]:
			score = 3
		case subscripting[c.key] && step*step == 1 && c.name != "" && !c.isLength():
			score = 2
		case tested[c.key]:
			score = 1
		}
		if score > bestScore {
			best, bestScore = &level{c.name, c.start, step}, score
		}
	}
	return best
}

// valueOf returns an induction in terms of the innermost index, or nil if that is too large for a closed form.
func (t *translator) valueOf(c induction) *ir.Expr {
	l := t.nest[len(t.nest)-1]
	travelled := t.combine(ir.OpSub, ir.Index(poly.Dim(len(t.nest)-1)), l.start)
	if step, ok := c.step.Constant(); ok && step.Int()%l.step == 0 {
		return t.combine(ir.OpAdd, c.start, t.combine(ir.OpMul, travelled, index(step.Int()/l.step)))
	}
	count := t.eachAffine(travelled, func(a poly.Expr) *ir.Expr {
		return ir.Index(a.Scale(l.sign()).FloorDiv(l.step * l.sign()))
	})
	return t.combine(ir.OpAdd, c.start, t.combine(ir.OpMul, count, c.step))
}

func (l *level) sign() int64 { return min(max(l.step, -1), 1) }

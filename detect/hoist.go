package detect

// This file keeps what an expression shares from being printed more than once.

import (
	"fmt"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// Limits on the nodes of a printed expression.
const (
	maxRepeated = 12      // in one that is spelt more than once
	maxInline   = 100     // in one that can have a variable of its own
	maxGuard    = 1000    // in the condition of one that can fault
	maxSpelt    = 1 << 20 // in any
)

// spell formats expressions of v that are evaluated throughout a space, under other names for its indices. A large
// node gets a variable of its own: if it can fault, under the condition on which the expressions reach it.
func (p *printer) spell(v *ir.Variable, s space, indices []string, parts ...*ir.Expr) []string {
	nodes, uses := ir.Nodes(parts...), map[*ir.Expr]int{}
	for _, e := range nodes {
		for _, arg := range e.Args {
			uses[arg]++
		}
	}
	for _, e := range parts {
		uses[e]++
	}
	hoisted, size := map[*ir.Expr]string{}, map[*ir.Expr]int{}
	format := func(e *ir.Expr, indices []string) string {
		return p.format(e, indices, func(e *ir.Expr) string {
			if hoisted[e] == "" {
				return ""
			}
			return space{indices: indices}.at(hoisted[e])
		})
	}
	for _, e := range nodes {
		size[e] = 1
		for _, arg := range e.Args {
			size[e] += size[arg]
		}
		if size[e] > maxSpelt {
			p.err = fmt.Errorf("%s:%d:%d: the equation of %s is too large to print",
				p.System.File, v.Pos.Line, v.Pos.Column, v.Source)
			return make([]string, len(parts))
		}
		if size[e] <= maxInline && (uses[e] == 1 || size[e] <= maxRepeated) {
			continue
		}
		value := e
		if e.CanFault() {
			guard := reachCondition(parts, e)
			if spellsWithin(guard, maxGuard, hoisted) < 0 {
				continue
			}
			value = expr.Choose(guard, e, expr.Zero(e.Type))
		}
		name := p.fresh(v.Source + "_term")
		p.declare(ir.Local, name, s, e.Type)
		p.define(name, s, format(value, s.indices))
		hoisted[e], size[e] = name, 1
	}
	texts := make([]string, len(parts))
	for k, e := range parts {
		texts[k] = format(e, indices)
	}
	return texts
}

// spellsWithin returns what is left of a budget of nodes after spelling e, which is negative if it does not suffice.
func spellsWithin(e *ir.Expr, budget int, hoisted map[*ir.Expr]string) int {
	budget--
	for _, arg := range e.Args {
		if budget >= 0 && hoisted[e] == "" {
			budget = spellsWithin(arg, budget, hoisted)
		}
	}
	return budget
}

// reachCondition returns the test that evaluating the roots evaluates a node that can fault.
func reachCondition(roots []*ir.Expr, node *ir.Expr) *ir.Expr {
	never := ir.Truth(false)
	reaches := map[*ir.Expr]*ir.Expr{}
	either := func(parts []*ir.Expr) *ir.Expr {
		test := never
		for _, part := range parts {
			if reaches[part] == ir.Truth(true) || test == never {
				test = reaches[part]
			} else if reaches[part] != test {
				test = expr.Or(test, reaches[part])
			}
		}
		return test
	}
	for _, e := range ir.Nodes(roots...) {
		switch {
		case e == node:
			reaches[e] = ir.Truth(true)
		case !expr.IsLazy(e) || e.Op == ir.OpSelect && reaches[e.Args[1]] == reaches[e.Args[2]]:
			reaches[e] = either(e.Args)
		default:
			test, yes, no := e.Args[0], reaches[e.Args[1]], never
			if e.Op == ir.OpSelect {
				no = reaches[e.Args[2]]
			} else if e.Op == ir.OpOr {
				yes, no = no, yes
			}
			if reaches[e] = reaches[test]; yes != no {
				reaches[e] = expr.Or(reaches[test], expr.Choose(test, yes, no))
			}
		}
	}
	return either(roots)
}

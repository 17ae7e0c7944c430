package ir

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// Nodes returns each node under the roots once, arguments before their users.
func Nodes(roots ...*Expr) []*Expr {
	var nodes []*Expr
	seen := map[*Expr]bool{}
	var visit func(*Expr)
	visit = func(e *Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		for _, arg := range e.Args {
			visit(arg)
		}
		nodes = append(nodes, e)
	}
	for _, root := range roots {
		visit(root)
	}
	return nodes
}

// Reads returns the distinct reads under the roots, in order of first use.
func Reads(roots ...*Expr) []*Expr {
	return slices.DeleteFunc(Nodes(roots...), func(e *Expr) bool { return e.Op != OpRead })
}

// Rewriter returns a function that rebuilds an expression from its leaves up. It gives replace each node, with its
// arguments already rewritten, and remembers the answer, so that what was shared stays shared.
func Rewriter(replace func(*Expr) *Expr) func(*Expr) *Expr {
	done := map[*Expr]*Expr{}
	var rewrite func(*Expr) *Expr
	rewrite = func(e *Expr) *Expr {
		if result, ok := done[e]; ok {
			return result
		}
		result := e
		if args := Map(e.Args, rewrite); !slices.Equal(args, e.Args) {
			result = e.WithArgs(args...)
		}
		done[e] = replace(result)
		return done[e]
	}
	return rewrite
}

// Map returns f of each expression.
func Map(exprs []*Expr, f func(*Expr) *Expr) []*Expr {
	results := make([]*Expr, len(exprs))
	for k, e := range exprs {
		results[k] = f(e)
	}
	return results
}

// Mover returns a function that evaluates an expression at another point: index k becomes point[k].
func Mover(point []poly.Expr) func(*Expr) *Expr {
	return Rewriter(func(e *Expr) *Expr {
		if e.Op == OpIndex {
			return Index(e.Affine.Subst(point))
		}
		return e
	})
}

// Fill returns the expressions with each slot of a kind that values lists replaced by its value.
func Fill(exprs []*Expr, values map[SlotKind][]*Expr) []*Expr {
	return Map(exprs, Rewriter(func(e *Expr) *Expr {
		if given, ok := values[e.Slot.Kind]; ok {
			return given[e.Slot.Part]
		}
		return e
	}))
}

// Replacer returns a function that replaces whole subexpressions, the largest first.
func Replacer(replacements map[*Expr]*Expr) func(*Expr) *Expr {
	done := maps.Clone(replacements)
	var replace func(*Expr) *Expr
	replace = func(e *Expr) *Expr {
		if _, ok := done[e]; !ok {
			done[e] = e.WithArgs(Map(e.Args, replace)...)
		}
		return done[e]
	}
	return replace
}

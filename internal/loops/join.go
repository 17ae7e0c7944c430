package loops

// This file simplifies the cases of an equation, and joins those that are alike.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// join simplifies the branches of an equation, and makes one of any two that have the same value.
func (d *tidier) join(q *equation) {
	var joined []*ir.Branch
	for _, b := range q.branches {
		b = &ir.Branch{Domain: b.Domain, Value: d.neaten(untangle(b.Value), b.Domain), Pos: b.Pos}
		k := slices.IndexFunc(joined, func(other *ir.Branch) bool { return d.agree(other.Value, b.Value, b.Domain) })
		if k < 0 {
			isSpecial := func(other *ir.Branch) bool { return d.agree(other.Value, b.Value, other.Domain) }
			if k = slices.IndexFunc(joined, isSpecial); k >= 0 {
				joined[k].Value, joined[k].Pos = b.Value, b.Pos
			}
		}
		if k < 0 {
			joined = append(joined, b)
		} else {
			joined[k].Domain = joined[k].Domain.Union(b.Domain)
		}
	}
	if len(joined) > maxBranches {
		d.refuse(codeTooComplex, "the value of "+q.name+" has too many cases")
	}
	for _, b := range joined {
		if len(joined) == 1 {
			b.Domain = q.domain
		} else {
			b.Domain = d.plain(b.Domain)
		}
	}
	q.branches = joined
}

// agree reports whether two values differ only in subscripts and indices that are equal throughout a domain.
func (d *tidier) agree(a, b *ir.Expr, domain poly.Set) bool {
	return d.match(a, b, domain, func(_, _ *ir.Expr) bool { return false })
}

// match is agree, except for the pairs of nodes that excuse accepts.
func (d *tidier) match(a, b *ir.Expr, domain poly.Set, excuse func(a, b *ir.Expr) bool) bool {
	var differences []poly.Expr
	seen := map[[2]*ir.Expr]bool{}
	var alike func(a, b *ir.Expr) bool
	alike = func(a, b *ir.Expr) bool {
		if a == b || seen[[2]*ir.Expr{a, b}] {
			return true
		}
		seen[[2]*ir.Expr{a, b}] = true
		if x, y := affineOf(a), affineOf(b); x != nil && y != nil && a.Type == b.Type {
			differences = append(differences, x.Affine.Sub(y.Affine))
			return x == y || len(differences[len(differences)-1].Terms()) > 0
		}
		if len(a.Args) > 0 && a.Op == b.Op && a.Type == b.Type && a.Name == b.Name {
			return slices.EqualFunc(a.Args, b.Args, alike)
		}
		return excuse(a, b)
	}
	return alike(a, b) && !slices.ContainsFunc(differences, func(difference poly.Expr) bool {
		return !d.covers(poly.Where(domain.Dims(), poly.Eq(difference, poly.Expr{})), domain)
	})
}

// affineOf returns the index that wraps around to e, or nil.
func affineOf(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpIndex || e.Op == ir.OpConst || e.Op == ir.OpConvert {
		if form := closed(e); form != nil && form.Op == ir.OpIndex {
			return form
		}
	}
	return nil
}

// neaten drops a choice between values that are the same in a domain, and spells one of the lesser or greater of two
// integers as min or max.
func (d *tidier) neaten(e *ir.Expr, domain poly.Set) *ir.Expr {
	return ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpAdd && e.Type.IsInteger() && e.Args[0] == zero(e.Type) && e.Args[1] != e.Args[0] {
			return e.Args[1]
		}
		if e.Op != ir.OpSelect {
			return e
		}
		c, a, b := e.Args[0], e.Args[1], e.Args[2]
		if !c.CanFault() && d.agree(a, b, domain) {
			return a
		}
		isLess := c.Op == ir.OpLt || c.Op == ir.OpLe
		if !e.Type.IsInteger() || !isLess && c.Op != ir.OpGt && c.Op != ir.OpGe {
			return e
		}
		switch x, y := c.Args[0], c.Args[1]; {
		case !(a == x && b == y || a == y && b == x):
			return e
		case isLess == (a == x):
			return ir.Binary(ir.OpMin, x, y)
		default:
			return ir.Binary(ir.OpMax, x, y)
		}
	})(e)
}

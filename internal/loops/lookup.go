package loops

// This file tidies the reads whose subscripts are computed from data.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// unmarked returns a subscript without its OpComputed, and without a conversion that keeps its value.
func unmarked(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpComputed {
		e = e.Args[0]
	}
	if e.Op == ir.OpConvert && e.Type == ir.Int && e.Args[0].Type.IsInteger() && e.Args[0].Type != ir.Uint {
		return e.Args[0]
	}
	return e
}

// uncheck removes the marks from the subscripts in q, but for affine ones that may be out of range.
func (d *tidier) uncheck(q *equation) {
	for _, b := range q.branches {
		if !b.Value.CanFault() {
			continue
		}
		b.Value = ir.Rewriter(func(e *ir.Expr) *ir.Expr {
			if !isRead(e) || !e.Faults() {
				return e
			}
			if read := d.element(e, ir.Map(e.Args, unmarked), b.Domain); read != nil {
				return read
			}
			if v := d.equation(e.Name).argument; v != nil && d.arrays[v.key].uncheckable != nil {
				d.refuseUncheckable(d.arrays[v.key].uncheckable)
			}
			return e.WithArgs(ir.Map(e.Args, func(subscript *ir.Expr) *ir.Expr {
				if bare := unmarked(subscript); bare.Op != ir.OpIndex {
					return bare
				}
				return subscript
			})...)
		})(b.Value)
	}
}

// element returns a read at other subscripts, if those are affine and in range throughout a domain, and otherwise nil.
func (d *tidier) element(read *ir.Expr, subscripts []*ir.Expr, domain poly.Set) *ir.Expr {
	var point []poly.Expr
	for _, subscript := range subscripts {
		form := affineOf(subscript)
		if form == nil || !d.staysWithin(form.Affine, subscript.Type, domain) {
			return nil
		}
		point = append(point, form.Affine)
	}
	if !d.covers(d.equation(read.Name).domain.Preimage(domain.Dims(), point), domain) {
		return nil
	}
	return ir.Read(read.Name, read.Type, point...)
}

// staysWithin reports whether an affine value fits a type, given the limit on the parameters.
func (d *tidier) staysWithin(value poly.Expr, typ ir.Type, domain poly.Set) bool {
	return typ == ir.Int || d.covers(rangeOf(typ, value, domain.Dims()), d.limited(domain))
}

// carryElements rewrites x[best], where best is chosen among the indices, as the same choice among the elements of x.
// That turns the usual search for the position of a minimum into a minimum.
func (d *tidier) carryElements(q *equation) {
	if !q.faults {
		return
	}
	for _, b := range q.branches {
		for _, read := range ir.Reads(b.Value) {
			k := slices.IndexFunc(read.Args, func(e *ir.Expr) bool { return e.Op != ir.OpIndex })
			if k < 0 || d.equation(read.Name).argument == nil {
				continue
			}
			count := len(d.found.equations)
			c := &carrier{d, read, k, map[*equation]*equation{}}
			if value := c.elementAt(unmarked(read.Args[k]), b.Domain); value != nil {
				b.Value = ir.Replacer(map[*ir.Expr]*ir.Expr{read: value})(b.Value)
			} else {
				d.found.equations = d.found.equations[:count]
			}
		}
	}
	q.faults = slices.ContainsFunc(q.branches, func(b *ir.Branch) bool { return b.Value.CanFault() })
}

// carrier follows one computed subscript of a read back to where it was chosen.
type carrier struct {
	*tidier
	read     *ir.Expr
	position int
	twins    map[*equation]*equation // for an equation of subscripts, that of the elements
}

// elementAt returns the read at a subscript, with no subscript left that is computed, or nil if it cannot.
func (c *carrier) elementAt(subscript *ir.Expr, domain poly.Set) *ir.Expr {
	if subscript.Op == ir.OpSelect {
		a, b := c.elementAt(subscript.Args[1], domain), c.elementAt(subscript.Args[2], domain)
		if a == nil || b == nil || subscript.Args[0].CanFault() {
			return nil
		}
		return choose(subscript.Args[0], a, b)
	}
	args := slices.Clone(c.read.Args)
	if args[c.position] = subscript; !isRead(subscript) {
		return c.element(c.read, args, domain)
	}
	q := c.equation(subscript.Name)
	point, isAffine := subscript.Point()
	for k, other := range args {
		if k != c.position && (other.Op != ir.OpIndex || !isAffine || other.Affine.Depth() > len(point) ||
			!other.Affine.Subst(point).Equal(other.Affine)) {
			return nil
		}
	}
	if !isAffine || q.argument != nil {
		return nil
	}
	if c.twins[q] == nil {
		twin := c.newEquation(c.equation(c.read.Name).name+"_"+q.name, c.read.Type, q.domain)
		twin.indices, twin.pos, c.twins[q] = q.indices, q.pos, twin
		for _, b := range q.branches {
			value := c.elementAt(b.Value, b.Domain)
			if value == nil {
				return nil
			}
			twin.branches = append(twin.branches, &ir.Branch{Domain: b.Domain, Value: value, Pos: b.Pos})
		}
	}
	return ir.Read(c.twins[q].key, c.read.Type, point...)
}

// inlineTable makes the lookups in a copy of a row read that row, if it has the same range.
func (d *tidier) inlineTable(table *equation) {
	if table.looksUp == 0 || len(table.branches) != 1 || !isRead(table.branches[0].Value) {
		return
	}
	copied := table.branches[0].Value
	point, _ := copied.Point()
	dims := table.domain.Dims()
	outer := dims - table.looksUp
	for k := outer; k < dims; k++ {
		uses := slices.DeleteFunc(slices.Clone(point), func(e poly.Expr) bool { return !e.Uses(k) })
		if len(uses) != 1 || !uses[0].Equal(poly.Dim(k)) {
			return
		}
	}
	rows := table.domain.Project(outer).Extend(dims)
	if !d.covers(table.domain, d.equation(copied.Name).domain.Preimage(dims, point).Intersect(rows)) {
		return
	}
	rewrite := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if !isRead(e) || e.Name != table.key {
			return e
		}
		iteration, _ := e.WithArgs(e.Args[:outer]...).Point()
		return copied.WithArgs(ir.Map(copied.Args, func(subscript *ir.Expr) *ir.Expr {
			if k := subscript.Affine.Depth() - 1; k >= outer {
				return e.Args[k]
			}
			return ir.Index(subscript.Affine.Subst(iteration))
		})...)
	})
	for _, q := range d.live {
		for _, b := range q.branches {
			b.Value = rewrite(b.Value)
		}
	}
}

package loops

// Inlining a copy such as y[0] = x[0] splits off the point that reads it, and in a nest such cases multiply. This file
// gives the read back to a case that differs from another only by having the copied value in its place. Where the copy
// lay just outside a local equation, that gets it as a border, which is how people write the start of a recurrence.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// generalise joins as many cases of q as it can.
func (d *tidier) generalise(q *equation) {
	d.join(q)
	for tries := len(q.branches); tries > 1 && d.generaliseOne(q); {
		tries--
	}
}

// generaliseOne gives one case of q the value of another, and reports whether it could. Edges come before corners, as
// they say more of what a border should hold.
func (d *tidier) generaliseOne(q *equation) bool {
	if len(q.branches) > maxBranches/4 || d.work > maxWork/2 {
		return false // neatness is not worth a refusal
	}
	branches := slices.Clone(q.branches)
	slices.SortStableFunc(branches, func(a, b *ir.Branch) int { return thinness(a.Domain) - thinness(b.Domain) })
	for _, special := range branches {
		for _, general := range branches {
			if special != general && d.canRead(q, general.Value, special) {
				special.Value = general.Value
				d.join(q)
				return true
			}
		}
	}
	return false
}

// thinness returns the least number of equalities that bind the indices in a piece of a set.
func thinness(set poly.Set) int {
	least := set.Dims()
	for _, piece := range set.Pieces() {
		binding := slices.DeleteFunc(slices.Clone(piece), func(c poly.Constraint) bool {
			return !c.Equality || c.Expr.Depth() == 0 || !c.Expr.Linear(c.Expr.Depth()-1)
		})
		least = min(least, len(binding))
	}
	return least
}

// canRead reports whether a branch of q can have a value that reads what it has copies of, and adds the borders that
// this takes.
func (d *tidier) canRead(q *equation, value *ir.Expr, b *ir.Branch) bool {
	var reads, copies []*ir.Expr
	if !d.match(value, b.Value, b.Domain, func(read, copied *ir.Expr) bool {
		reads, copies = append(reads, read), append(copies, copied)
		return isRead(read) && !read.Faults() && read.Type == copied.Type && isCopy(&ir.Branch{Value: copied})
	}) {
		return false
	}
	before := map[*equation]equation{}
	for k, read := range reads {
		source := d.equation(read.Name)
		if _, saved := before[source]; !saved {
			before[source] = *source
		}
		var shunned *equation
		if read == value {
			shunned = q // or a point might become a copy of itself
		}
		if !d.addBorder(source, read, b.Domain, copies[k]) || !d.leadsTo(read, copies[k], b.Domain, shunned, 3) {
			for source, saved := range before {
				*source = saved
			}
			return false
		}
	}
	return true
}

// leadsTo reports whether e is a value throughout a domain, by way of a few copies, none of them in one equation.
func (d *tidier) leadsTo(e, value *ir.Expr, domain poly.Set, shunned *equation, copies int) bool {
	if d.agree(e, value, domain) {
		return true
	}
	if !isRead(e) || e.Faults() || copies == 0 {
		return false
	}
	q := d.equation(e.Name)
	point, _ := e.Point()
	if q.argument != nil || q.reduce != nil || q == shunned {
		return false
	}
	return all(d.through(domain, point, q.branches), func(c *ir.Branch) bool {
		return d.leadsTo(c.Value, value, c.Domain, shunned, copies-1)
	})
}

// addBorder gives q a value wherever a read of it, from a domain, would fall outside. It does so only for a thin border
// at a fixed distance, and makes no index negative.
func (d *tidier) addBorder(q *equation, read *ir.Expr, from poly.Set, value *ir.Expr) bool {
	point, _ := read.Point()
	missing := from.Subtract(q.domain.Preimage(from.Dims(), point))
	if d.isEmpty(missing) {
		return true
	}
	dims := len(point)
	if q.role() != ir.Local || q.reduce != nil || dims != from.Dims() {
		return false
	}
	back, natural := poly.Identity(dims), poly.Where(dims)
	for k := range back {
		distance, isFixed := point[k].Sub(back[k]).AsConst()
		if !isFixed {
			return false
		}
		back[k], natural = back[k].Plus(-distance), natural.With(poly.Constraint{Expr: poly.Dim(k)})
	}
	needed := missing.Preimage(dims, back)
	wider, ok := d.widened(q.domain, needed)
	if !ok || !d.covers(natural, needed) {
		return false
	}
	// Most of the border is not read yet. It gets the same copy where that exists, and otherwise anything.
	value = mover(back)(value)
	border := wider.Subtract(q.domain)
	copied := border
	if isRead(value) {
		origin, _ := value.Point()
		if value.Name == q.key {
			copied = needed
		} else {
			copied = border.Intersect(d.equation(value.Name).domain.Preimage(dims, origin))
		}
	}
	q.domain, q.branches = wider, slices.Clip(q.branches)
	unread := &ir.Branch{Domain: border.Subtract(copied), Value: zero(q.typ)}
	for _, b := range []*ir.Branch{{Domain: copied, Value: value}, unread} {
		if b.Domain, b.Pos = d.plain(b.Domain), q.pos; !d.isEmpty(b.Domain) {
			q.branches = append(q.branches, b)
		}
	}
	return true
}

// widened returns a convex domain with its sides moved out a little, so that it holds more points.
func (d *tidier) widened(domain, more poly.Set) (poly.Set, bool) {
	const thickest = 4
	pieces := d.plain(domain).Pieces()
	if len(pieces) != 1 {
		return domain, false
	}
	wider := poly.Where(domain.Dims())
	for _, c := range pieces[0] {
		for moved := 0; !d.covers(poly.Where(domain.Dims(), c), more); moved++ {
			if c.Expr = c.Expr.Plus(1); c.Equality || moved == thickest || c.Expr.Depth() == 0 {
				return domain, false
			}
		}
		wider = wider.With(c)
	}
	return wider, true
}

package loops

// This file inlines the equations that are copies, and those that are used once.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const maxInlined = 200 // nodes in a value, spelt out

func isCopy(b *ir.Branch) bool {
	e := b.Value
	if e.Op == ir.OpConvert && e.Args[0].Op == ir.OpIndex {
		return true
	}
	_, isConstant := e.Constant()
	return isConstant || e.Op == ir.OpIndex || isRead(e) && !e.Faults()
}

// inlineCopy inlines an equation that computes nothing. A temporary takes the name of what keeps its value.
func (d *tidier) inlineCopy(q *equation) bool {
	if q.labelled || !all(q.branches, isCopy) {
		return false
	}
	d.skipCopies(q)
	users, affine := d.usersOf(q)
	if !affine || slices.Contains(users, q) || !d.inline(q, users) {
		return false
	}
	if q.lasting && len(q.branches) == 1 && isRead(q.branches[0].Value) {
		origin := d.equation(q.branches[0].Value.Name)
		if origin.here() == q.branches[0].Value && !origin.lasting && !origin.labelled && origin.role() == ir.Local {
			if origin.lasting = true; origin.name != q.name {
				origin.name, origin.pos = q.name, q.pos
			}
		}
	}
	return true
}

// skipCopies makes a value that is only handed on from one iteration to the next come from where it was made.
func (d *tidier) skipCopies(q *equation) {
	reads := q.readsOf(q)
	if len(reads) != 1 {
		return
	}
	point, _ := reads[0].Point()
	dims := len(point)
	step := make([]int64, dims)
	for k, subscript := range point {
		var isConstant bool
		if step[k], isConstant = subscript.Sub(poly.Dim(k)).AsConst(); !isConstant {
			return
		}
	}
	at := slices.IndexFunc(q.branches, func(b *ir.Branch) bool { return b.Value == reads[0] })
	copying, others := q.branches[at].Domain, slices.Concat(q.branches[:at], q.branches[at+1:])
	back := poly.Identity(dims) // after Dim(dims) steps
	for k := range back {
		back[k] = back[k].Add(poly.Dim(dims).Scale(step[k]))
	}
	made := q.domain.Subtract(copying).Preimage(dims+1, back)
	q.branches = slices.Clone(others)
	earlier := copying.Extend(dims + 1).With(poly.Gt(poly.Dim(dims), poly.Expr{}))
	for _, choice := range earlier.Intersect(made).LexMin(dims) {
		origin := poly.SubstAll(back, append(poly.Identity(dims), choice.Point...))
		q.branches = append(q.branches, d.through(choice.Where, origin, others)...)
	}
	d.join(q)
}

// through returns the cases of reading some branches at a point, from a domain.
func (d *tidier) through(domain poly.Set, point []poly.Expr, branches []*ir.Branch) []*ir.Branch {
	var cases []*ir.Branch
	move := mover(point)
	for _, b := range branches {
		if part := domain.Intersect(b.Domain.Preimage(domain.Dims(), point)); !d.isEmpty(part) {
			cases = append(cases, &ir.Branch{Domain: part, Value: move(b.Value), Pos: b.Pos})
		}
	}
	if len(cases) == 1 {
		cases[0].Domain = domain
	}
	return cases
}

// inlineSingleUse inlines an equation that one other reads, in the same iteration.
func (d *tidier) inlineSingleUse(q *equation) bool {
	users, _ := d.usersOf(q)
	if q.labelled || len(users) != 1 || users[0] == q {
		return false
	}
	user := users[0]
	if user.domain.Dims() != q.domain.Dims() || !slices.Equal(user.readsOf(q), []*ir.Expr{q.here()}) {
		return false
	}
	if q.faults && !all(q.branches, func(b *ir.Branch) bool { return d.keepsFaults(user, q, b) }) {
		return false
	}
	inlined := d.inline(q, users)
	user.faults = user.faults || inlined && q.faults
	return inlined
}

// keepsFaults reports whether user reads q whenever a branch of that can fault.
func (d *tidier) keepsFaults(user, q *equation, b *ir.Branch) bool {
	guard := yes
	if e := b.Value; e.Op == ir.OpSelect && !e.Args[0].CanFault() && !e.Args[2].CanFault() {
		guard = e.Args[0]
	} else if e.Op == ir.OpSelect && !e.Args[0].CanFault() && !e.Args[1].CanFault() {
		guard = not(e.Args[0])
	}
	certain := poly.Empty(q.domain.Dims())
	for _, use := range user.branches {
		if alwaysEvaluates(given(guard, use.Value), q.here()) {
			certain = certain.Union(use.Domain)
		}
	}
	return d.covers(certain, b.Domain)
}

// alwaysEvaluates reports whether evaluating e is sure to evaluate part, however its conditions are simplified.
func alwaysEvaluates(e, part *ir.Expr) bool {
	if e == part {
		return true
	}
	isLazy := e.Op == ir.OpSelect || e.Op == ir.OpAnd || e.Op == ir.OpOr
	return !isLazy && slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return alwaysEvaluates(arg, part) })
}

// inline replaces every read of q by its value, unless that would make an equation too large.
func (d *tidier) inline(q *equation, users []*equation) bool {
	copies := all(q.branches, isCopy)
	results := make([][]*ir.Branch, len(users))
	for k, user := range users {
		results[k] = user.branches
		for _, read := range user.readsOf(q) {
			if results[k] = d.substitute(results[k], read, q); len(results[k]) > maxBranches {
				return false
			}
		}
		if !copies && !all(results[k], func(b *ir.Branch) bool { return isSmall(b.Value, maxInlined) }) {
			return false
		}
	}
	for k, user := range users {
		if !copies && all(user.branches, isCopy) && user.result == nil {
			user.pos = q.pos
		}
		user.branches = results[k]
		d.join(user)
		d.noteReads(user)
	}
	return true
}

// substitute replaces one read of q in some branches.
func (d *tidier) substitute(branches []*ir.Branch, read *ir.Expr, q *equation) []*ir.Branch {
	point, _ := read.Point()
	var result []*ir.Branch
	for _, b := range branches {
		if !slices.Contains(ir.Reads(b.Value), read) {
			result = append(result, b)
			continue
		}
		for _, c := range d.through(b.Domain, point, q.branches) {
			value := ir.Replacer(map[*ir.Expr]*ir.Expr{read: c.Value})(b.Value)
			result = append(result, &ir.Branch{Domain: c.Domain, Value: value, Pos: b.Pos})
		}
	}
	return result
}

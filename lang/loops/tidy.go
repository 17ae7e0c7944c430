package loops

// This file turns one equation for each assignment and load into those that a person would write: copies and values
// that are used once are inlined, and cases that are alike are joined.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const maxInlined = 200 // nodes in a value, spelt out

// tidier holds the equations that are still needed.
type tidier struct {
	*translator
	live    []*equation
	readers map[*equation][]*equation // may also list some that no longer read it
	gone    map[*equation]bool
}

// tidy returns the equations of the system, with their branches.
func (t *translator) tidy() []*equation {
	d := &tidier{translator: t, gone: map[*equation]bool{}}
	d.collect(func(q *equation) {
		if t.pos = q.pos; q.value != nil && !t.isEmpty(q.domain) {
			q.branches = t.split(q.domain, q.value)
		}
		d.join(q)
	})
	// What can fault is inlined after the rest, as it would keep its user from being inlined under a condition.
	inlineSafe := func(q *equation) bool { return !q.faults && d.inlineSingleUse(q) }
	for _, pass := range []func(*equation) bool{
		d.inlineCopy, d.carryElements, inlineSafe, d.inlineSingleUse, d.moveIntoOutput, d.inlineSingleUse,
	} {
		for changed := true; changed; {
			changed = false
			for _, q := range d.live {
				if t.pos = q.pos; q.argument == nil && q.result == nil && (pass(q) || d.inlineCopy(q)) {
					d.gone[q], changed = true, true
				}
			}
			d.collect(func(*equation) {})
		}
	}
	for range 2 { // a border that one equation adds may serve an earlier one
		for _, q := range d.live {
			t.pos = q.pos
			d.join(q)
			for tries := len(q.branches); tries > 1 && d.generalise(q); {
				tries--
			}
		}
	}
	for _, q := range d.live {
		d.inlineTable(q)
	}
	d.collect(func(q *equation) {
		d.uncheck(q)
		if rest := poly.Where(0); q.domain.Dims() == 0 && q.argument == nil && !d.covers(q.domain, rest) {
			// The language gives a scalar no domain, so it needs a value even where nothing reads it.
			q.branches = append(q.branches, &ir.Branch{Domain: rest.Subtract(q.domain), Value: zero(q.typ), Pos: q.pos})
			q.domain = rest
		}
	})
	return d.live
}

// collect finds the equations that are needed and their readers. It calls prepare on each before it looks inside.
func (d *tidier) collect(prepare func(*equation)) {
	d.readers = map[*equation][]*equation{}
	needed := map[*equation]bool{}
	var need func(*equation)
	need = func(q *equation) {
		if !needed[q] {
			needed[q] = true
			prepare(q)
			for _, read := range d.noteReads(q) {
				need(read)
			}
		}
	}
	for _, q := range d.equations {
		if q.result != nil || q.faults && !d.gone[q] {
			need(q)
		}
	}
	d.live = slices.DeleteFunc(slices.Clone(d.equations), func(q *equation) bool { return !needed[q] })
}

// noteReads lists q among the readers of all that it reads, and returns those.
func (d *tidier) noteReads(q *equation) []*equation {
	var read []*equation
	for _, e := range q.reads() {
		if other := d.equation(e.Name); !slices.Contains(read, other) {
			if read = append(read, other); !slices.Contains(d.readers[other], q) {
				d.readers[other] = append(d.readers[other], q)
			}
		}
	}
	return read
}

func (q *equation) reads() []*ir.Expr {
	return ir.Reads((&ir.Variable{Branches: q.branches}).Values()...)
}

// readsOf returns the reads of other within q.
func (q *equation) readsOf(other *equation) []*ir.Expr {
	return slices.DeleteFunc(q.reads(), func(e *ir.Expr) bool { return e.Name != other.key })
}

// usersOf returns the equations that read q, and whether all do so at affine points.
func (d *tidier) usersOf(q *equation) (users []*equation, affine bool) {
	affine = true
	for _, reader := range d.readers[q] {
		if reads := reader.readsOf(q); len(reads) > 0 && !d.gone[reader] {
			users, affine = append(users, reader), affine && !slices.ContainsFunc(reads, (*ir.Expr).Faults)
		}
	}
	return users, affine
}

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
	for _, choice := range copying.Extend(dims + 1).With(poly.Gt(poly.Dim(dims), poly.Expr{})).Intersect(made).LexMin(dims) {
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

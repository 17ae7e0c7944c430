package loops

// This file runs a loop on symbols. Its index starts with no end. The last iteration is the first in which control is
// certain to leave, and what follows the loop is that iteration's exits.

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// looping is a loop that is being walked.
type looping struct {
	walk *translator
	*level
	source     *Loop
	base       *state // before the loop
	depth      int    // the dimension of its index
	changed    []*scalar
	inductions []induction
	lagging    map[*scalar]*ir.Expr // the scalars that end each iteration with a value made of indices alone

	isFirst *ir.Expr      // the condition that an iteration is the first
	reached poly.Set      // the iterations that begin, the last included
	last    []poly.Choice // the last iteration, for those of the enclosing loops in which there is one
}

func (t *translator) loop(l *Loop) {
	if len(t.nest) == maxDepth {
		t.refuse(codeTooComplex, "the loops are nested too deeply")
	}
	w := &looping{walk: t, source: l, base: t.now, depth: len(t.nest), lagging: map[*scalar]*ir.Expr{}}
	changed, integral := t.changedBy(l)
	w.changed, w.inductions = changed, t.inductions(l, changed, integral)
	w.level = chooseIndex(l, w.inductions)
	w.reached, w.isFirst = w.progression()
	t.nest = append(t.nest, w.level)
	exits := w.settle()
	t.nest, t.pos = t.nest[:w.depth], l.Pos

	endless := w.base.domain
	for _, choice := range w.last {
		endless = endless.Subtract(choice.Where)
	}
	const reason = "the loop has no bound that is known before it starts: " +
		"no counter with a constant step is compared with a size"
	if len(w.last) == 0 {
		t.refuse(codeUnbounded, reason)
	}
	t.require(endless, w.base.domain, codeUnbounded, reason)
	for _, e := range exits {
		for _, choice := range w.last {
			if after := w.after(e.state, choice); after != nil {
				t.exits = append(t.exits, exit{after, e.target})
			}
		}
	}
	t.now = nil
}

// progression returns the values of the index if the loop never ended, and the test for the first of them.
func (w *looping) progression() (set poly.Set, isFirst *ir.Expr) {
	set = poly.Empty(w.depth + 1)
	isFirst = w.walk.cases(w.base.domain, w.start, func(outer poly.Set, start *ir.Expr) *ir.Expr {
		travelled := poly.Dim(w.depth).Sub(closed(start).Affine).Scale(w.sign())
		onStep := poly.Eq(travelled.Mod(w.level.step*w.sign()), poly.Expr{})
		set = set.Union(outer.Extend(w.depth+1).With(poly.Constraint{Expr: travelled}, onStep))
		return test(poly.Le(travelled, poly.Expr{}))
	})
	return set, isFirst
}

// settle walks the loop until it has done so over the right iterations, and returns its exits. The first walk, of the
// condition alone, nearly always finds them.
func (w *looping) settle() []exit {
	before, pending := w.walk.found, len(w.walk.exits)
	whole, searching := false, false
	for {
		carried := w.begin()
		var left *search
		if searching {
			left = w.beginSearch()
		}
		w.walk.iterate(w.source, whole)
		exits := slices.Clone(w.walk.exits[pending:])
		w.walk.exits = w.walk.exits[:pending]
		continuing := poly.Empty(w.depth + 1)
		if w.walk.now != nil {
			continuing = w.walk.now.domain
		}
		isCertain := func(e exit) bool { return w.walk.isEmpty(e.domain.Intersect(continuing)) }
		onData := slices.DeleteFunc(slices.Clone(exits), isCertain)
		shortened := w.cut(continuing)
		if whole && w.findLagging(carried, before) {
			w.walk.found, searching = before, false
			continue
		}
		if whole && !shortened && (searching || len(onData) == 0) {
			for s, q := range carried {
				if q.domain, q.value, q.pos = continuing, zero(s.typ), s.pos; w.walk.now != nil {
					q.value = w.walk.now.values[s.key]
				}
			}
			w.walk.found.passes = append(w.walk.found.passes,
				pass{w.source.Pos, continuing, and(w.base.path...), searching})
			if searching {
				exits = append(left.finish(onData, continuing), exits...)
			}
			return exits
		}
		w.walk.found, whole, searching = before, true, len(onData) > 0
	}
}

// begin makes the state at the head of an iteration. It returns the equations of the scalars that are carried.
func (w *looping) begin() map[*scalar]*equation {
	w.walk.pos = w.source.Pos
	w.walk.now = &state{w.reached, w.base.path, maps.Clone(w.base.values)}
	carried := map[*scalar]*equation{}
	for _, s := range w.changed {
		if k := slices.IndexFunc(w.inductions, func(c induction) bool { return c.scalar == s }); k >= 0 {
			if form := w.walk.valueOf(w.inductions[k]); form != nil {
				w.walk.now.values[s.key] = wrap(s.typ, form)
				continue
			}
		}
		if value := w.lagging[s]; value != nil {
			w.walk.now.values[s.key] = choose(w.isFirst, w.base.values[s.key], mover(w.before())(value))
			continue
		}
		carried[s] = w.walk.newEquation(s.name, s.typ, w.reached)
		carried[s].lasting = true
		w.walk.now.values[s.key] = w.previous(carried[s], w.base.values[s.key])
		delete(w.walk.consulted, w.walk.now.values[s.key])
	}
	return carried
}

// previous returns the value of an equation in the iteration before, or initial in the first.
func (w *looping) previous(q *equation, initial *ir.Expr) *ir.Expr {
	return choose(w.isFirst, initial, ir.Read(q.key, q.typ, w.before()...))
}

// before returns the iteration before the present one.
func (w *looping) before() []poly.Expr {
	return append(poly.Identity(w.depth), poly.Dim(w.depth).Plus(-w.level.step))
}

// findLagging looks for scalars that need not be carried, such as previous = i or more = i < n, among those that an
// iteration reads before it assigns them. It reports whether there are any.
func (w *looping) findLagging(carried map[*scalar]*equation, before records) (found bool) {
	if w.walk.now == nil {
		return false
	}
	for s, q := range carried {
		value := w.walk.now.values[s.key]
		isSymbolic := closed(value) != nil || s.typ == ir.Bool && isStatic(value)
		isReadFirst := w.walk.consulted[w.previous(q, w.base.values[s.key])]
		if isSymbolic && isReadFirst && !mentionsAny(value, w.walk.found.parameters[len(before.parameters):]) {
			w.lagging[s], found = value, true
		}
	}
	return found
}

// iterate runs one iteration of a loop, or only its condition.
func (t *translator) iterate(l *Loop, whole bool) {
	if l.Condition != nil {
		t.pos = l.Pos
		condition := t.forcing(true, func() *ir.Expr { return t.value(l.Condition) })
		if leaving := t.where(not(condition)); leaving != nil {
			t.exits = append(t.exits, exit{leaving, target{statement: l}})
		}
		t.now = t.where(condition)
	}
	if t.now == nil || !whole {
		return
	}
	base, pending := *t.now, len(t.exits)
	t.run(l.Body)
	t.land(&base, pending, target{l, true})
	t.run(l.Post)
}

// cut ends the loop at the first iteration that cannot go on, and reports whether any came after that.
func (w *looping) cut(continuing poly.Set) bool {
	w.walk.pos = w.source.Pos
	w.walk.spend()
	leaving := w.walk.plain(w.reached.Subtract(continuing))
	if w.sign() > 0 {
		w.last = leaving.LexMin(w.depth)
	} else {
		w.last = leaving.LexMax(w.depth)
	}
	w.last = slices.DeleteFunc(w.last, func(c poly.Choice) bool { return w.walk.isEmpty(c.Where) })
	ends, beyond := poly.Empty(w.depth+1), poly.Empty(w.depth+1)
	for _, choice := range w.last {
		outer, past := choice.Where.Extend(w.depth+1), poly.Dim(w.depth).Sub(choice.Point[0]).Scale(w.sign())
		ends = ends.Union(outer.With(poly.Eq(past, poly.Expr{})))
		beyond = beyond.Union(outer.With(poly.Gt(past, poly.Expr{})))
	}
	if w.walk.isEmpty(w.reached.Intersect(beyond)) {
		return false
	}
	if !w.walk.isEmpty(continuing.Intersect(beyond)) {
		continuing = continuing.Subtract(beyond)
	}
	w.reached = continuing.Union(ends)
	return true
}

// after returns the state of an exit in the last iteration, as one outside the loop, or nil if it is not taken then.
func (w *looping) after(s *state, last poly.Choice) *state {
	point := append(poly.Identity(w.depth), last.Point...)
	domain := last.Where.Intersect(s.domain.Preimage(w.depth, point))
	move := mover(point)
	path := ir.Map(s.path[len(w.base.path):], move)
	if slices.Contains(path, no) || w.walk.isEmpty(domain) {
		return nil
	}
	moved := &state{w.walk.plain(domain), slices.Concat(w.base.path, path), maps.Clone(s.values)}
	for _, changed := range w.changed {
		moved.values[changed.key] = move(s.values[changed.key])
	}
	return moved
}

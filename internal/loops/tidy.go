package loops

// This file turns one equation for each assignment and load into those that a person would write: copies and values
// that are used once are inlined, and cases that are alike are joined.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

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
	d.eliminate(d.inlineCopy)
	d.each(d.carryElements)
	for _, pass := range []func(*equation) bool{inlineSafe, d.inlineSingleUse, d.moveIntoOutput, d.inlineSingleUse} {
		d.eliminate(func(q *equation) bool { return pass(q) || d.inlineCopy(q) })
	}
	d.each(d.reduceShared)
	d.each(d.generalise)
	d.each(d.generalise) // a border that one equation added may serve an earlier one
	d.each(d.inlineTable)
	d.each(d.uncheck)
	d.each(d.completeScalar)
	return d.live
}

// each applies a pass to every equation that is needed.
func (d *tidier) each(pass func(*equation)) {
	for _, q := range d.live {
		d.pos = q.pos
		pass(q)
	}
	d.collect(func(*equation) {})
}

// eliminate repeats a pass, which reports whether it has done away with a local equation, until it does so no more.
func (d *tidier) eliminate(pass func(*equation) bool) {
	for changed := true; changed; {
		changed = false
		d.each(func(q *equation) {
			if q.role() == ir.Local && pass(q) {
				d.gone[q], changed = true, true
			}
		})
	}
}

// completeScalar gives a scalar a value even where nothing reads it, since the language gives it no domain.
func (d *tidier) completeScalar(q *equation) {
	if always := poly.Where(0); q.domain.Dims() == 0 && !d.covers(q.domain, always) {
		q.branches = append(q.branches, &ir.Branch{Domain: always.Subtract(q.domain), Value: zero(q.typ), Pos: q.pos})
		q.domain = always
	}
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
	for _, q := range d.found.equations {
		if q.result != nil || q.checked || q.faults && !d.gone[q] {
			need(q)
		}
	}
	d.live = slices.DeleteFunc(slices.Clone(d.found.equations), func(q *equation) bool { return !needed[q] })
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
	return ir.Reads((&ir.Variable{Branches: q.branches, Reduce: q.reduce}).Values()...)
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

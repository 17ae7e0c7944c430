package loops

// This file models a load whose subscript is computed from data. It reads the input or, if the function writes the
// array, a copy of it as it stood before the loops in which it does not change.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func (t *translator) gather(load *access, stores []*access) {
	q := load.equation
	q.faults = true
	var value *ir.Expr
	mayPrecede := func(store *access) bool { return store.order < load.order || sharedLoops(load, store) > 0 }
	if load.input != nil && !slices.ContainsFunc(stores, mayPrecede) {
		value = t.lookup(load, load.input, nil, load.subscripts)
	} else {
		value = t.gatherFromCopy(load, stores)
	}
	q.value = choose(load.guard, value, zero(q.typ))
}

// lookup reads a table in an iteration. Its affine subscripts are checked now, as a system's must be.
func (t *translator) lookup(load *access, table *equation, iteration []poly.Expr, subscripts []*ir.Expr) *ir.Expr {
	for k, subscript := range load.subscripts {
		if form := closed(subscript); isAffine(form) {
			for _, b := range t.split(load.equation.domain, form) {
				outside := b.Domain.Subtract(t.inSpan(b.Domain, closed(b.Value).Affine, load.ranges[k]))
				t.require(outside, load.equation.domain, codeOutOfRange, "a subscript of "+load.Name+" is out of range")
			}
		}
	}
	args := ir.Read(table.key, table.typ, iteration...).Args
	for _, subscript := range subscripts {
		if !isAffine(closed(subscript)) {
			subscript = ir.Unary(ir.OpComputed, subscript) // inlining may make it affine
		}
		args = append(slices.Clip(args), subscript)
	}
	return ir.Lookup(table.key, table.typ, args...)
}

func (t *translator) gatherFromCopy(load *access, stores []*access) *ir.Expr {
	depth := 0
	for t.changesWithin(load, stores, depth) {
		depth++
	}
	if depth > 0 && depth == len(load.nest) {
		t.refuse(codeGather, load.Name+" is read at a subscript that depends on data, in a loop that also assigns it")
	}
	domain := load.equation.domain.Project(depth)
	var point []poly.Expr
	var computed []*ir.Expr
	for k, subscript := range load.subscripts {
		if isFixed(subscript, depth) {
			point = append(point, subscript.Affine)
			continue
		}
		s := load.ranges[k]
		if s.lower == nil || s.upper == nil || usesIndices(s.lower, 0) || usesIndices(s.upper, 0) {
			t.refuseUncheckable(load)
		}
		point, computed = append(point, poly.Dim(domain.Dims())), append(computed, subscript)
		domain = t.inSpan(domain.Extend(domain.Dims()+1), point[k], s)
	}
	table := t.newEquation(load.Name, load.Type, t.plain(domain))
	table.indices, table.looksUp = slices.Clone(load.equation.indices[:depth]), len(computed)
	value := t.lookup(load, table, poly.Identity(depth), computed)

	// The copy is made just before the loop at this depth, whose stores therefore do not count in this iteration.
	early := &access{array: load.array, order: load.order, nest: load.nest[:depth], equation: table}
	for _, x := range t.found.accesses {
		if depth < len(load.nest) && sharedLoops(load, x) > depth {
			early.order = min(early.order, x.order)
		}
	}
	early.places = []place{{table.domain, point}}
	t.resolve(early, stores)
	return value
}

func (t *translator) refuseUncheckable(load *access) {
	t.pos = load.pos
	t.refuse(codeGather, "a subscript of "+load.Name+" depends on data, and the array's length is not known")
}

// isFixed reports whether a subscript is affine in the outer indices alone.
func isFixed(subscript *ir.Expr, depth int) bool {
	return subscript.Op == ir.OpIndex && subscript.Affine.Depth() <= depth
}

// changesWithin reports whether, in one iteration of the outer loops, the loop at a depth can store what a load reads.
func (t *translator) changesWithin(load *access, stores []*access, depth int) bool {
	for _, store := range stores {
		if sharedLoops(load, store) <= depth {
			continue
		}
		for _, p := range store.places {
			clash := p.domain
			for k, subscript := range p.point {
				if isFixed(load.subscripts[k], depth) {
					clash = clash.With(poly.Eq(subscript, load.subscripts[k].Affine))
				}
			}
			if !t.isEmpty(clash) {
				return true
			}
		}
	}
	return false
}

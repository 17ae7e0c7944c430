package loops

// This file finds, for each load, the store that it sees: the last one to the same element, as in Feautrier's array
// dataflow analysis.

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// source is the store that a load sees in a part of its domain, and the iteration in which that ran.
type source struct {
	poly.Choice
	store *access
}

// connect defines each load, and adds the outputs.
func (t *translator) connect() {
	stores := map[*array][]*access{}
	for _, x := range t.found.accesses {
		if x.stores {
			stores[x.array] = append(stores[x.array], x)
		}
	}
	for _, a := range t.arraysInOrder() {
		if a.IsArgument() && a.box.Dims() > 0 {
			a.input = t.newInput(a.Variable, a.box)
			a.input.checked = t.function.StandsIn && len(stores[a]) == 0
		}
	}
	for _, x := range t.found.accesses {
		if t.pos = x.pos; x.places == nil {
			t.gather(x, stores[x.array])
		} else if !x.stores {
			t.resolve(x, stores[x.array])
		}
	}
	assigned := map[string]bool{}
	for v := range Written(&Block{Body: t.function.Body}) {
		assigned[v.key] = true
	}
	for _, v := range t.function.Variables {
		switch a := t.arrays[v.key]; {
		case v.Kind != Result && (v.Kind != Reference || !assigned[v.key]):
		case a == nil:
			t.pos = t.byKey[v.key].pos
			q := t.newEquation(v.Name, v.Type, poly.Where(0))
			q.value, q.result = t.now.values[v.key], v
		case v.Kind == Result || len(stores[a]) > 0:
			if t.pos = v.Pos; len(stores[a]) > 0 {
				t.pos = stores[a][len(stores[a])-1].pos
			}
			q := t.newEquation(v.Name, v.Type, a.box)
			q.result = v
			everywhere := []place{{a.box, poly.Identity(a.box.Dims())}}
			t.resolve(&access{array: a, order: math.MaxInt, equation: q, places: everywhere}, stores[a])
		}
	}
}

// resolve gives a load its branches. It tries the stores from the nearest in time: those earlier in the same iteration
// of all the loops, then those in an earlier iteration of the innermost, and so on outwards.
func (t *translator) resolve(load *access, stores []*access) {
	q := load.equation
	for _, p := range load.places {
		for rank := 2 * len(load.nest); rank >= 0 && !t.isEmpty(p.domain); rank-- {
			var found []source
			for _, store := range stores {
				shared := sharedLoops(load, store)
				if rank%2 == 0 && shared == rank/2 && store.order < load.order || rank%2 == 1 && shared > rank/2 {
					found = t.compete(found, t.lastStores(p, store, rank))
				}
			}
			for _, s := range found {
				value := ir.Read(s.store.equation.key, q.typ, s.Point...)
				q.branches = append(q.branches, &ir.Branch{Domain: s.Where, Value: value, Pos: s.store.pos})
				p.domain = p.domain.Subtract(s.Where)
			}
			if len(found) > 0 {
				p.domain = t.plain(p.domain)
			}
		}
		if !t.isEmpty(p.domain) {
			value := zero(q.typ)
			if load.input != nil {
				value = ir.Read(load.input.key, q.typ, p.point...)
			}
			q.branches = append(q.branches, &ir.Branch{Domain: p.domain, Value: value, Pos: q.pos})
		}
	}
}

func sharedLoops(a, b *access) int {
	k := 0
	for k < min(len(a.nest), len(b.nest)) && a.nest[k] == b.nest[k] {
		k++
	}
	return k
}

// lastStores returns the last iterations in which a store writes what a load reads, among those that have the same
// first rank/2 indices and, if the rank is odd, an earlier next one.
func (t *translator) lastStores(load place, store *access, rank int) []source {
	outer := load.domain.Dims()
	dims := outer + len(store.nest)
	iteration := poly.Identity(dims)[outer:] // in terms of times, which rise even in a loop that runs backwards
	for k, l := range store.nest {
		iteration[k] = iteration[k].Scale(l.sign())
	}
	before := load.domain.Extend(dims)
	for k := range rank / 2 {
		before = before.With(poly.Eq(iteration[k], poly.Dim(k)))
	}
	if k := rank / 2; rank%2 == 1 {
		before = before.With(poly.Lt(poly.Dim(outer+k), poly.Dim(k).Scale(store.nest[k].sign())))
	}
	pairs := poly.Empty(dims)
	for _, p := range store.places {
		same := before.Intersect(p.domain.Preimage(dims, iteration))
		for k, subscript := range p.point {
			same = same.With(poly.Eq(subscript.Subst(iteration), load.point[k]))
		}
		pairs = pairs.Union(same)
	}
	if t.isEmpty(pairs) {
		return nil
	}
	var sources []source
	for _, choice := range pairs.LexMax(outer) {
		for k, l := range store.nest {
			choice.Point[k] = choice.Point[k].Scale(l.sign())
		}
		if !t.isEmpty(choice.Where) {
			sources = append(sources, source{choice, store})
		}
	}
	return sources
}

// compete returns the later of two sets of sources at each point. The challengers' store is later in the text.
func (t *translator) compete(holders, challengers []source) []source {
	for c := range challengers {
		for h := range holders {
			holder, challenger := &holders[h], &challengers[c]
			tied := holder.Where.Intersect(challenger.Where)
			if t.isEmpty(tied) {
				continue
			}
			held := poly.Empty(tied.Dims())
			for k := range sharedLoops(holder.store, challenger.store) {
				lead := holder.Point[k].Sub(challenger.Point[k]).Scale(holder.store.nest[k].sign())
				held, tied = held.Union(tied.With(poly.Gt(lead, poly.Expr{}))), tied.With(poly.Eq(lead, poly.Expr{}))
			}
			challenger.Where = t.plain(challenger.Where.Subtract(held))
			holder.Where = t.plain(holder.Where.Subtract(challenger.Where))
		}
	}
	return slices.DeleteFunc(slices.Concat(holders, challengers), func(s source) bool { return t.isEmpty(s.Where) })
}

package schedule

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const (
	maxFused = 32 // units in one loop; more would only spill registers
	maxSkew  = 16 // how far apart a value and its use may be in a fused loop
)

// group is a set of components that share one loop, or one component that needs none.
type group struct {
	axis
	units []*depend.Node
	free  int
	needs []*group
	index int
}

// fuser puts each component into the loop of a producer, so that the values need not reach memory, or of another
// reader of the same array, so that it is read once.
type fuser struct {
	*nester
	groups  []*group
	home    map[*depend.Node]*group
	reads   map[*depend.Node][]*depend.Dependence
	readers map[arrayWalk]*group // the latest loop to make each walk
}

// arrayWalk says which subscript of an array a loop moves along.
type arrayWalk struct {
	array     string
	subscript int
}

// fuse returns the loops for the components, in an order in which they can run.
func (n *nester) fuse(components []*component, units *depend.Graph) []*group {
	f := &fuser{
		nester: n,
		home:   map[*depend.Node]*group{}, reads: map[*depend.Node][]*depend.Dependence{},
		readers: map[arrayWalk]*group{},
	}
	for _, d := range units.Dependences {
		f.reads[d.Reader] = append(f.reads[d.Reader], d)
	}
	for _, c := range components {
		f.add(c)
	}
	var ordered []*group
	for _, single := range depend.Components(len(f.groups), func(k int) (needs []int) {
		for _, g := range f.groups[k].needs {
			needs = append(needs, g.index)
		}
		return needs
	}) {
		if g := f.groups[single[0]]; len(g.units) > 0 {
			ordered = append(ordered, g)
		}
	}
	return ordered
}

func (f *fuser) add(c *component) {
	var incoming []*depend.Dependence
	var producers []*group
	for _, unit := range c.Nodes {
		for _, d := range f.reads[unit] {
			if g := f.home[d.Writer]; g != nil {
				incoming = append(incoming, d)
				if !slices.Contains(producers, g) {
					producers = append(producers, g)
				}
			}
		}
	}
	walks := f.walks(c)
	candidates := slices.Clone(producers)
	for _, walk := range walks {
		if g := f.readers[walk]; g != nil && g.free == c.free && !slices.Contains(candidates, g) {
			candidates = append(candidates, g)
		}
	}

	g := f.join(c, candidates, producers, incoming)
	if g == nil {
		g = &group{axis: c.axis, free: c.free, index: len(f.groups)}
		f.groups = append(f.groups, g)
	}
	g.units = append(g.units, c.Nodes...)
	for _, producer := range producers {
		if producer != g && !slices.Contains(g.needs, producer) {
			g.needs = append(g.needs, producer)
		}
	}
	for _, unit := range c.Nodes {
		f.home[unit] = g
	}
	for _, walk := range walks {
		f.readers[walk] = g
	}
}

// join fuses a component with the first candidate that allows it, and then with the other producers too.
func (f *fuser) join(c *component, candidates, producers []*group, incoming []*depend.Dependence) *group {
	if c.time == nil || f.schedule.Options.NoFuse {
		return nil
	}
	var joined *group
	for _, g := range candidates {
		// A shallower producer is better off in a loop of its own, where it is innermost.
		if g.time == nil || g.free < c.free || len(g.units)+len(c.Nodes) > maxFused || !f.adjacent(g, producers) {
			continue
		}
		// Nor may a recurrence over the results of rows put those rows in order.
		if c.carries && c.free < g.free {
			continue
		}
		if joined == nil {
			if f.align(g, c.axis, incoming) {
				joined = g
			}
		} else if slices.Contains(producers, g) && len(joined.units)+len(g.units) < maxFused {
			f.absorb(joined, g, incoming)
		}
	}
	return joined
}

// adjacent reports whether no other loop has to run between g and a reader of the producers.
func (f *fuser) adjacent(g *group, producers []*group) bool {
	return !slices.ContainsFunc(producers, func(p *group) bool { return p != g && p.reaches(g) })
}

func (g *group) reaches(target *group) bool {
	seen := map[*group]bool{}
	var visit func(*group) bool
	visit = func(from *group) bool {
		if from == target || seen[from] {
			return from == target
		}
		seen[from] = true
		return slices.ContainsFunc(from.needs, visit)
	}
	return visit(g)
}

// align adds an axis to a group, shifted so that it reads nothing early, and reports whether that is possible.
func (f *fuser) align(g *group, a axis, incoming []*depend.Dependence) bool {
	lo, hi, ok := spread(incoming, a.time, g.time)
	forward, backward := g.forward && a.forward, g.backward && a.backward
	if !ok || !forward && !backward {
		return false
	}
	var shift int64
	switch {
	case forward && lo >= 0, backward && hi <= 0:
	case forward:
		shift = -lo
	default:
		shift = -hi
	}
	g.forward, g.backward = forward && lo+shift >= 0, backward && hi+shift <= 0
	for unit, time := range a.time {
		g.time[unit] = time.Plus(shift)
	}
	return true
}

// absorb moves a second producer into the loop that its consumer has joined, if the two are independent and the
// consumer's reads of it are already aligned.
func (f *fuser) absorb(g, other *group, incoming []*depend.Dependence) {
	lo, hi, ok := spread(incoming, g.time, other.time)
	forward, backward := g.forward && other.forward && lo >= 0, g.backward && other.backward && hi <= 0
	if !ok || !forward && !backward || g.reaches(other) || other.reaches(g) {
		return
	}
	g.forward, g.backward, g.free = forward, backward, max(g.free, other.free)
	maps.Copy(g.time, other.time)
	g.units, g.needs = append(g.units, other.units...), append(g.needs, other.needs...)
	for _, unit := range other.units {
		f.home[unit] = g
	}
	for _, user := range f.groups {
		if k := slices.Index(user.needs, other); k >= 0 {
			user.needs[k] = g
		}
	}
	// Nothing is left of it, so whoever still lists it as a need loses nothing.
	other.units, other.time, other.needs = nil, nil, nil
}

// spread returns the least and greatest distance of the dependences from the writers to the readers, if both are small.
func spread(dependences []*depend.Dependence, readers, writers depend.Time) (lo, hi int64, ok bool) {
	first := true
	for _, d := range dependences {
		writer, among := writers[d.Writer]
		if !among {
			continue
		}
		least, most, bounded := extent(d.Where, d.Distance(readers[d.Reader], writer))
		if !bounded || least < -maxSkew || most > maxSkew {
			return 0, 0, false
		}
		if first {
			lo, hi, first = least, most, false
		}
		lo, hi = min(lo, least), max(hi, most)
	}
	return lo, hi, true
}

// extent returns the constant bounds of an expression over a set that is not empty.
func extent(set poly.Set, e poly.Expr) (lo, hi int64, bounded bool) {
	if c, ok := e.AsConst(); ok {
		return c, c, true
	}
	lo, hi, hasLo, hasHi := set.Range(e)
	return lo, hi, hasLo && hasHi
}

// walks returns how a component's loop moves through the arrays that it reads.
func (f *fuser) walks(c *component) []arrayWalk {
	var walks []arrayWalk
	if c.time == nil {
		return nil
	}
	for _, unit := range c.Nodes {
		for _, read := range ir.Reads(unit.Variable.Values()...) {
			for k, subscript := range read.Args {
				if _, along := subscript.Affine.Sub(c.time[unit]).AsConst(); along && subscript.Op == ir.OpIndex {
					walks = append(walks, arrayWalk{read.Name, k})
				}
			}
		}
	}
	return walks
}

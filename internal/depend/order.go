package depend

import (
	"iter"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// Time gives each node one affine function of its indices, such that no point runs before one that it reads.
type Time map[*Node]poly.Expr

// Times gives each node several levels of time, outermost first.
type Times map[*Node][]poly.Expr

// Unordered returns a component for which no order was found, or nil if every point can run after those it reads.
func (g *Graph) Unordered() *Graph {
	for _, component := range g.Components() {
		if len(component.Dependences) == 0 {
			continue
		}
		times, ok := component.FindTime(nil)
		if !ok {
			return component
		}
		if rest := component.Within(times).Unordered(); rest != nil {
			return rest
		}
	}
	return nil
}

// FindTime adds to the levels already taken one that orders some dependence of a cyclic component.
func (g *Graph) FindTime(taken Times) (Times, bool) {
	for time := range g.Propose(g.Widest(), nil) {
		if g.Carries(time) {
			times := Times{}
			for _, node := range g.Nodes {
				times[node] = append(slices.Clip(taken[node]), time[node])
			}
			return times, true
		}
	}
	return nil, false
}

// Within returns the dependences that are left among points whose times are equal.
func (g *Graph) Within(times Times) *Graph {
	rest := &Graph{Nodes: g.Nodes}
	for _, d := range g.Dependences {
		left := *d
		for level, time := range times[d.Reader] {
			left.Where = left.Where.With(poly.Eq(d.Distance(time, times[d.Writer][level]), poly.Const(0)))
		}
		if !left.Where.IsEmpty() {
			rest.Dependences = append(rest.Dependences, &left)
		}
	}
	return rest
}

// Carries reports whether some point runs strictly later than one that it reads.
func (g *Graph) Carries(time Time) bool {
	return slices.ContainsFunc(g.Dependences, func(d *Dependence) bool {
		return !d.Where.With(poly.Gt(d.Distance(time[d.Reader], time[d.Writer]), poly.Const(0))).IsEmpty()
	})
}

// Widest returns the first node that has the most indices.
func (g *Graph) Widest() *Node {
	return slices.MaxFunc(g.Nodes, func(a, b *Node) int { return a.Domain.Dims() - b.Domain.Dims() })
}

// Propose yields legal time functions for a strongly connected component, simplest first. It tries small candidates
// for the seed, over its indices in the given order (nil: as written), extends each to the other nodes, and proves it
// on the integer sets, so it needs no linear programming.
func (g *Graph) Propose(seed *Node, indices []int) iter.Seq[Time] {
	if indices == nil {
		for k := range seed.Domain.Dims() {
			indices = append(indices, k)
		}
	}
	return func(yield func(Time) bool) {
		for candidate := range candidates(indices) {
			followed, alike := g.follow(seed, candidate), g.alike(candidate)
			tries := []Time{followed}
			if !maps.EqualFunc(followed, alike, poly.Expr.Equal) {
				tries = append(tries, alike)
			}
			for _, time := range tries {
				if g.shift(time) && !yield(time) {
					return
				}
			}
		}
	}
}

// candidates yields each index forwards and backwards, then the small skews of each pair.
func candidates(indices []int) iter.Seq[poly.Expr] {
	return func(yield func(poly.Expr) bool) {
		bothWays := func(e poly.Expr) bool { return yield(e) && yield(e.Neg()) }
		for _, k := range indices {
			if !bothWays(poly.Dim(k)) {
				return
			}
		}
		for _, skew := range [][2]int64{{1, 1}, {1, -1}, {2, 1}, {1, 2}, {2, -1}, {1, -2}} {
			for a, first := range indices {
				for _, second := range indices[a+1:] {
					if !bothWays(poly.Dim(first).Scale(skew[0]).Add(poly.Dim(second).Scale(skew[1]))) {
						return
					}
				}
			}
		}
	}
}

// alike gives every node the same function of its own indices, counting those it lacks as zero.
func (g *Graph) alike(candidate poly.Expr) Time {
	time := Time{}
	for _, node := range g.Nodes {
		time[node] = restrict(candidate, node)
	}
	return time
}

// follow gives each node the time of the first point that it reads, going outwards from the seed.
func (g *Graph) follow(seed *Node, candidate poly.Expr) Time {
	readers := map[*Node][]*Dependence{}
	for _, d := range g.Dependences {
		readers[d.Writer] = append(readers[d.Writer], d)
	}
	time := Time{seed: candidate}
	for queue := []*Node{seed}; len(queue) > 0; queue = queue[1:] {
		for _, d := range readers[queue[0]] {
			if _, known := time[d.Reader]; !known {
				inherited := restrict(time[d.Writer].Subst(d.Point), d.Reader)
				time[d.Reader] = inherited.Plus(-inherited.Constant())
				queue = append(queue, d.Reader)
			}
		}
	}
	return time
}

func restrict(e poly.Expr, node *Node) poly.Expr {
	point := make([]poly.Expr, max(e.Depth(), node.Domain.Dims()))
	copy(point, poly.Identity(node.Domain.Dims()))
	return e.Subst(point)
}

// shift delays each node by the least constant that makes the time legal, and reports whether there are such.
func (g *Graph) shift(time Time) bool {
	least := make([]int64, len(g.Dependences))
	for k, d := range g.Dependences {
		distance := d.Distance(time[d.Reader], time[d.Writer])
		var bounded bool
		if least[k], bounded = distance.AsConst(); !bounded {
			if least[k], _, bounded, _ = d.Where.Range(distance); !bounded {
				return false
			}
		}
	}
	// Bellman-Ford: delays that still grow after a round for each node lie on a cycle that runs backwards in time.
	delay := map[*Node]int64{}
	for range len(g.Nodes) + 1 {
		settled := true
		for k, d := range g.Dependences {
			if need := delay[d.Writer] - least[k]; need > delay[d.Reader] {
				delay[d.Reader], settled = need, false
			}
		}
		if settled {
			for node, by := range delay {
				time[node] = time[node].Plus(by)
			}
			return true
		}
	}
	return false
}

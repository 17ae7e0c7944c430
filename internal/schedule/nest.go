package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/poly"
)

// nester builds the tree one level at a time: it splits the branches into strongly connected components, finds a loop
// for each, fuses those loops, and descends into each with the dependences that the loop leaves unordered.
type nester struct {
	schedule   *Schedule
	graph      *depend.Graph
	units      map[*depend.Node]*unit // the unit of each branch
	bases      map[branchID]int
	statements map[*depend.Node]*Statement
	lines      []*Line
}

// component is a strongly connected set of units. Its graph has one node for each unit: the unit's first branch.
type component struct {
	*depend.Graph
	axis     // of the loop that will hold it; one unit that has no free index needs none
	free int // how many loops deep it goes
}

// axis is a legal counter for a loop, and the ways in which that loop may run.
type axis struct {
	time              depend.Time
	forward, backward bool
	carries           bool // some point needs one at an earlier time
}

func newNester(s *Schedule, graph *depend.Graph) *nester {
	n := &nester{
		schedule: s, graph: graph,
		units: map[*depend.Node]*unit{}, bases: map[branchID]int{}, statements: map[*depend.Node]*Statement{},
	}
	for _, base := range s.bases {
		n.bases[base.branch] = base.step
	}
	// The branches of a variable stay together if they can, so that its values need not pass through memory.
	for rest := graph.Nodes; len(rest) > 0; {
		count := 1
		for !s.Options.NoFuse && count < len(rest) && rest[count].Variable == rest[0].Variable {
			count++
		}
		n.assign(newUnit(rest[:count]))
		rest = rest[count:]
	}
	return n
}

func (n *nester) assign(u *unit) {
	for _, branch := range u.branches {
		n.units[branch] = u
	}
}

func (n *nester) root() ([]Node, error) {
	body, err := n.sequence(n.graph, nil)
	if err == nil {
		n.bound(body, n.schedule.System.Context)
	}
	return body, err
}

// sequence orders the branches of a graph within the given loops.
func (n *nester) sequence(graph *depend.Graph, loops []*Counter) ([]Node, error) {
	components, units, err := n.components(graph)
	if err != nil {
		return nil, err
	}
	if n.schedule.Options.NoFuse {
		slices.SortStableFunc(components, func(a, b *component) int {
			return cmp.Compare(n.bases[idOf(a.Nodes[0])], n.bases[idOf(b.Nodes[0])])
		})
	}
	groups := n.fuse(components, units)
	inside := n.divide(graph, groups)
	var body []Node
	for k, g := range groups {
		if g.time == nil {
			for _, branch := range inside[k].Nodes {
				body = append(body, n.place(branch, loops))
			}
			continue
		}
		loop, err := n.loop(g, inside[k], loops)
		if err != nil {
			return nil, err
		}
		body = append(body, loop)
	}
	return body, nil
}

// components returns the strongly connected components among units, and the graph of units. A unit whose branches
// cannot share a loop is split into them.
func (n *nester) components(graph *depend.Graph) ([]*component, *depend.Graph, error) {
	for {
		units := n.amongUnits(graph)
		var components []*component
		settled := true
		for _, strong := range units.Components() {
			c := n.component(strong)
			components = append(components, c)
			if c.time != nil || len(c.Dependences) == 0 {
				continue
			}
			if settled = false; !n.split(c) {
				v := c.Nodes[0].Variable
				return nil, nil, fmt.Errorf("%s:%d:%d: %w for %s",
					n.schedule.System.File, v.Pos.Line, v.Pos.Column, ErrNoOrder, v.Source)
			}
		}
		if settled {
			return components, units, nil
		}
	}
}

func (n *nester) amongUnits(graph *depend.Graph) *depend.Graph {
	units := &depend.Graph{}
	for _, branch := range graph.Nodes {
		if n.leader(branch) == branch {
			units.Nodes = append(units.Nodes, branch)
		}
	}
	for _, d := range graph.Dependences {
		merged := *d
		merged.Reader, merged.Writer = n.leader(d.Reader), n.leader(d.Writer)
		units.Dependences = append(units.Dependences, &merged)
	}
	return units
}

func (n *nester) leader(branch *depend.Node) *depend.Node { return n.units[branch].branches[0] }

func (n *nester) split(c *component) (changed bool) {
	for _, leader := range c.Nodes {
		whole := *n.units[leader]
		for k := range whole.branches {
			part := whole
			part.branches = whole.branches[k : k+1]
			n.assign(&part)
			changed = changed || k > 0
		}
	}
	return changed
}

func (n *nester) component(strong *depend.Graph) *component {
	seed := slices.MaxFunc(strong.Nodes, func(a, b *depend.Node) int {
		return len(n.units[a].free()) - len(n.units[b].free())
	})
	u := n.units[seed]
	c := &component{Graph: strong, free: len(u.free())}
	if c.free == 0 {
		return c
	}
	for time := range strong.Propose(seed, n.preferredOrder(strong, seed)) {
		k, ok := u.pivot(time[seed])
		if !ok {
			continue
		}
		carries := strong.Carries(time)
		a := axis{time: time, carries: carries, forward: true, backward: !carries && !n.schedule.Options.NoReverse}
		if time[seed].Subst(u.point).Coeff(k) < 0 {
			for node := range time {
				time[node] = time[node].Neg()
			}
			a.forward, a.backward = a.backward, a.forward
		}
		c.axis = a
		break
	}
	return c
}

// divide returns, for each group, its branches and the dependences among them.
func (n *nester) divide(graph *depend.Graph, groups []*group) []*depend.Graph {
	inside := make([]*depend.Graph, len(groups))
	home := map[*depend.Node]*depend.Graph{}
	for k, g := range groups {
		inside[k] = &depend.Graph{}
		for _, leader := range g.units {
			for _, branch := range n.units[leader].branches {
				inside[k].Nodes = append(inside[k].Nodes, branch)
				home[branch] = inside[k]
			}
		}
	}
	for _, d := range graph.Dependences {
		if within := home[d.Reader]; within == home[d.Writer] {
			within.Dependences = append(within.Dependences, d)
		}
	}
	return inside
}

func (n *nester) loop(g *group, graph *depend.Graph, outer []*Counter) (Node, error) {
	counter := &Counter{Depth: len(outer), Name: n.counterName(g, outer), Backward: !g.forward}
	times := depend.Times{}
	for _, leader := range g.units {
		u := n.units[leader].enter(g.time[leader])
		n.assign(u)
		for _, branch := range u.branches {
			times[branch] = []poly.Expr{g.time[leader]}
		}
	}
	body, err := n.sequence(graph.Within(times), append(slices.Clip(outer), counter))
	if err != nil {
		return nil, err
	}
	line := &Line{Counter: *counter}
	for _, node := range body {
		s, ok := node.(*Statement)
		if !ok {
			return &Loop{Counter: *counter, Body: body}, nil
		}
		line.statements = append(line.statements, s)
	}
	for _, s := range line.statements {
		s.line = line
	}
	line.closeUp()
	n.lines = append(n.lines, line)
	return line, nil
}

// counterName borrows the name of an index that the counter stands for.
func (n *nester) counterName(g *group, outer []*Counter) string {
	name := "t"
	for _, leader := range g.units {
		if k, ok := n.units[leader].pivot(g.time[leader]); ok && len(g.time[leader].Terms()) == 1 {
			name = leader.Variable.Indices[k]
			break
		}
	}
	taken := func(c *Counter) bool { return c.Name == name }
	for slices.ContainsFunc(outer, taken) || slices.Contains(n.schedule.System.Params, name) {
		name += "'"
	}
	return name
}

func (n *nester) place(branch *depend.Node, loops []*Counter) *Statement {
	s := n.units[branch].statement(branch)
	s.loops, s.rank, s.Base = loops, len(n.statements), n.bases[idOf(branch)]
	n.statements[branch] = s
	return s
}

// bound gives each loop its bounds and each statement its guard, knowing that the outer counters lie in context.
func (n *nester) bound(body []Node, context poly.Set) {
	for _, node := range body {
		switch node := node.(type) {
		case *Statement:
			node.Guard = node.Domain.Gist(context)
		case *Loop:
			node.Bounds = hull(node, node.Depth)
			for _, stage := range node.Stages() {
				node.Columns = append(node.Columns, node.columns(stage.Inner))
			}
			n.bound(node.Body, context.Extend(node.Depth+1).With(implied(node.Bounds, node.Depth)...))
		case *Line:
			node.Bounds = hull(node, node.Depth)
			node.cut(context)
		}
	}
}

// hull returns bounds on a counter that include every statement under a node.
func hull(node Node, depth int) poly.Interval {
	return hullOf(node, depth, func(domain poly.Set) poly.Set { return domain })
}

// columns returns bounds on the counter of an inner loop that hold in every row.
func (l *Loop) columns(inner Node) poly.Interval {
	swapped := poly.Identity(l.Depth + 2)
	swapped[l.Depth], swapped[l.Depth+1] = swapped[l.Depth+1], swapped[l.Depth]
	return hullOf(inner, l.Depth, func(domain poly.Set) poly.Set {
		return domain.Project(l.Depth+2).Preimage(l.Depth+2, swapped)
	})
}

// hullOf is hull for some view of the statements' domains.
func hullOf(node Node, depth int, view func(poly.Set) poly.Set) poly.Interval {
	union := poly.Empty(depth + 1)
	for s := range node.Statements() {
		if shadow := view(s.Domain).Project(depth + 1); !shadow.SubsetOf(union) {
			union = union.Union(shadow).Simplify()
		}
	}
	return union.Bounds(depth)
}

// implied returns the constraints that hold for a counter within its bounds.
func implied(bounds poly.Interval, depth int) []poly.Constraint {
	var constraints []poly.Constraint
	if len(bounds.Lower) == 1 {
		for _, lower := range bounds.Lower[0] {
			constraints = append(constraints, poly.Ge(poly.Dim(depth), lower))
		}
	}
	if len(bounds.Upper) == 1 {
		for _, upper := range bounds.Upper[0] {
			constraints = append(constraints, poly.Le(poly.Dim(depth), upper))
		}
	}
	return constraints
}

package detect

// This file turns a cycle among cells into one Recurrence, and asks the algebras about its step.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// group is a strongly connected set of vertices. Several cells in it alternate along the line.
type group struct {
	*merger
	carried []*ir.Variable
	cells   []*cell
	size    int
	lags    map[*ir.Expr]int64 // the reads within the group, in units
}

func (m *merger) newGroup(vertices []*vertex, members []int) *group {
	g := &group{merger: m, size: len(members), lags: map[*ir.Expr]int64{}}
	inside, named := expr.SetOf(members), map[*ir.Variable]bool{}
	for _, k := range members {
		v := vertices[k]
		named[v.node.Variable] = true
		if !slices.Contains(g.cells, v.cell) {
			g.cells = append(g.cells, v.cell)
		}
		for _, e := range v.edges {
			if inside[e.target] {
				g.lags[e.read] = e.lag
			}
		}
	}
	g.carried = slices.DeleteFunc(slices.Clone(m.state), func(v *ir.Variable) bool { return !named[v] })
	return g
}

// detect returns the group's finding, and its scan unless it is sequential.
func (g *group) detect() (*Finding, *scan) {
	first, f := g.carried[0], newFinding(g.carried)
	r, refusal := g.recurrence(f)
	if refusal != "" {
		c := g.cells[slices.IndexFunc(g.cells, func(c *cell) bool { return c.find(first.Name) >= 0 })]
		f.Reason = g.reason(refusal, c.parts[c.find(first.Name)].value, first)
		return f, nil
	}
	step := algebra.NewStep(g.sys, g.variables, r)
	found, obstacle := algebra.Find(step)
	if found == nil {
		found = algebra.FitWritten(step, first.Written)
	}
	if found == nil {
		f.Reason = g.explain(step, obstacle, first)
		return f, nil
	}
	r.Operator, r.Summary, r.Unordered = found.Operator, found.Summary, found.Unordered
	f.Kind, f.Operator, f.Exact = Scan, found.Operator, found.Summary.Exact
	f.SequentialIndices = timeNames(g.widest, g.outer)
	if w := first.Written; w != nil && len(w.Directions) > 1 {
		f.setDirections(w.Directions...)
	}

	s := &scan{recurrence: r, fit: found, step: step, finding: f, outer: g.outer}
	values := expr.Fill(r.Step, ir.State, expr.StateReads(r))
	for k, carried := range r.State {
		if carried.Lag == 1 {
			origin := g.cells[0].parts[g.cells[0].find(carried.Variable)]
			if g.Disabled[passSubstitute] && len(g.cells) == 1 {
				values[k] = origin.value // so that what no later point reads still lies on the cycle
			}
			branch := &ir.Branch{Domain: r.Domain, Value: values[k], Pos: branchOf(origin.node).Pos, Recurrence: r}
			s.branches = append(s.branches, branch)
		}
	}
	return f, s
}

// recurrence returns the group as one step on one domain, or the reason why it is none. It records in f what it learns.
func (g *group) recurrence(f *Finding) (*ir.Recurrence, algebra.Code) {
	var stride int64
	for _, lag := range g.lags {
		if lag < 0 {
			return nil, algebra.Misaligned
		}
		stride = gcd(stride, lag)
	}
	if stride == 0 {
		return nil, algebra.Misaligned
	}
	if !spellable(scaled(g.unit, stride)) {
		stride = 1
	}
	r := &ir.Recurrence{Domain: g.cells[0].domain, Directions: []ir.Direction{scaled(g.unit, stride)}}
	f.setDirections(r.Directions...)

	depth := map[string]int{}
	for read, lag := range g.lags {
		depth[read.Name] = max(depth[read.Name], int(lag/stride))
	}
	for _, v := range g.carried {
		depth[v.Name] = max(depth[v.Name], 1)
		f.Carried += depth[v.Name]
	}
	switch {
	case f.Carried > maxState:
		return nil, algebra.LargeState
	case g.size > 1 && g.Disabled[passMerge]:
		return nil, algebra.PassDisabled
	case g.size != len(g.cells)*len(g.carried):
		return nil, algebra.Misaligned
	}
	for _, v := range g.carried {
		for lag := 1; lag <= depth[v.Name]; lag++ {
			r.State = append(r.State, ir.Carried{Variable: v.Name, Lag: lag})
		}
	}
	for _, c := range g.cells[1:] {
		r.Domain = r.Domain.Union(c.domain).Simplify()
	}
	if !g.setStep(r, stride) || slices.ContainsFunc(expr.StateReads(r), func(read *ir.Expr) bool {
		return !staysInside(g.sys, g.variables, read, r.Domain)
	}) {
		return nil, algebra.Misaligned
	}
	return r, ""
}

// setStep joins the steps of the cells by conditions on the indices, if their reads allow that.
func (g *group) setStep(r *ir.Recurrence, stride int64) bool {
	for _, c := range slices.Backward(g.cells) {
		step := g.stepOn(c, r.State, stride)
		if step == nil || len(g.cells) > 1 && !g.canWiden(c, step, r.Domain) {
			return false
		}
		if r.Step != nil {
			test := condition(c.domain.Gist(g.sys.Allowed(r.Domain)))
			for k := range step {
				step[k] = expr.Choose(test, step[k], r.Step[k])
			}
		}
		r.Step = step
	}
	return true
}

// stepOn returns the step on one cell, or nil if a value there needs itself.
func (g *group) stepOn(c *cell, state []ir.Carried, stride int64) []*ir.Expr {
	slot := func(variable string, lag int) *ir.Expr {
		k := slices.Index(state, ir.Carried{Variable: variable, Lag: lag})
		return ir.Hole(ir.State, k, g.variables[variable].Type)
	}
	open, circular := map[string]bool{}, false
	var rewrite func(*ir.Expr) *ir.Expr
	current := func(variable string) *ir.Expr {
		if circular = circular || open[variable]; circular {
			return slot(variable, 1)
		}
		open[variable] = true
		defer delete(open, variable)
		return rewrite(c.parts[c.find(variable)].value)
	}
	rewrite = ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		switch lag, inner := g.lags[e]; {
		case !inner:
			return e
		case lag == 0:
			return current(e.Name)
		default:
			return slot(e.Name, int(lag/stride))
		}
	})
	step := make([]*ir.Expr, len(state))
	for k, carried := range state {
		if carried.Lag == 1 {
			step[k] = current(carried.Variable)
		} else {
			step[k] = slot(carried.Variable, carried.Lag-1)
		}
	}
	if circular {
		return nil
	}
	return step
}

// staysInside reports whether an affine read lies within its variable throughout a domain.
func staysInside(sys *ir.System, variables map[string]*ir.Variable, read *ir.Expr, domain poly.Set) bool {
	point, _ := read.Point()
	return sys.Allowed(domain).SubsetOf(variables[read.Name].Domain.Preimage(domain.Dims(), point))
}

// canWiden reports whether the data of a cell's step may be read on the whole domain. Unless every cell reads it, it
// must exist there, and must not be waiting for this cycle.
func (g *group) canWiden(c *cell, step []*ir.Expr, domain poly.Set) bool {
	for _, read := range ir.Reads(step...) {
		if !slices.ContainsFunc(g.cells, func(other *cell) bool { return !g.readsOn(other, read) }) {
			continue
		}
		if !read.Faults() && !staysInside(g.sys, g.variables, read, domain) {
			return false
		}
		point, dims := depend.Reach(read, domain.Dims())
		added := domain.Subtract(c.domain).Extend(dims)
		for _, branch := range g.variables[read.Name].Branches {
			if !g.settled[g.graph.nodes[branch]] && !g.isEmpty(added.Intersect(branch.Domain.Preimage(dims, point))) {
				return false
			}
		}
	}
	return true
}

func (g *group) readsOn(c *cell, read *ir.Expr) bool {
	return slices.ContainsFunc(g.carried, func(v *ir.Variable) bool {
		return slices.Contains(ir.Reads(c.parts[c.find(v.Name)].value), read)
	})
}

// condition returns the test that the current point lies in a set.
func condition(set poly.Set) *ir.Expr {
	test := ir.Truth(false)
	for _, piece := range set.Pieces() {
		all := ir.Truth(true)
		for _, constraint := range piece {
			op, bound := ir.OpGe, -constraint.Expr.Constant()
			if constraint.Equality {
				op = ir.OpEq
			}
			all = expr.And(all, ir.Binary(op, ir.Index(constraint.Expr.Plus(bound)), ir.Number(ir.Int, bound)))
		}
		test = expr.Or(test, all)
	}
	return test
}

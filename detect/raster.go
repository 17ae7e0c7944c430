package detect

// This file finds the scans whose carry passes from the end of each row to the start of the next. They still run one
// row at a time, but are one accumulation in several directions.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// raster is the whole path of such a scan.
type raster struct {
	directions []ir.Direction
	domain     poly.Set
	steps      poly.Set        // the points that have one before them
	cycle      map[string]bool // the variables that pass the carry on
	uniform    bool            // the rows start with the very step that they go on with
}

// joinRows gives a scan within sequential indices its raster, if those indices only pass its carry on.
func (d *detector) joinRows(s *scan) {
	r, v := s.recurrence, d.variables[s.recurrence.State[0].Variable]
	directions, written := s.rowDirections(v)
	if directions == nil {
		return
	}
	node := d.graph.nodes[s.branches[0]]
	home := slices.IndexFunc(d.graph.components, func(c *depend.Graph) bool { return slices.Contains(c.Nodes, node) })
	whole := &raster{directions: directions, domain: v.Domain, cycle: map[string]bool{}}
	for _, member := range d.graph.components[home].Nodes {
		whole.cycle[member.Variable.Name] = true
	}
	if slices.ContainsFunc(ir.Reads(r.Step...), func(read *ir.Expr) bool { return whole.cycle[read.Name] }) {
		return
	}
	path := expand.ScanPath(d.sys, v.Domain, directions)
	whole.steps = v.Domain.Subtract(path.First).Simplify()
	if whole.uniform = d.followsPath(s, whole, path); whole.uniform || written {
		s.raster, s.finding.SequentialIndices = whole, nil
		s.finding.setDirections(directions...)
	}
}

// rowDirections returns the directions that were written, or else those of the outer indices and then the scan's own.
func (s *scan) rowDirections(v *ir.Variable) (directions []ir.Direction, written bool) {
	along := s.recurrence.Directions[0]
	if v.Written != nil && len(v.Written.Directions) > 1 {
		return v.Written.Directions, true
	}
	if len(s.outer) == 0 || len(s.recurrence.State) != len(s.branches) ||
		slices.ContainsFunc(along, func(c poly.Expr) bool { return len(c.Terms()) > 0 }) {
		return nil, false
	}
	for _, time := range s.outer {
		terms := time.Terms()
		if len(terms) != 1 || terms[0].Kind != poly.DimTerm || along[terms[0].Dim].Constant() != 0 {
			return nil, false
		}
		direction := make(ir.Direction, len(along))
		direction[terms[0].Dim] = poly.Const(terms[0].Coeff)
		directions = append(directions, direction)
	}
	return append(directions, along), false
}

// followsPath reports whether each point of the state, other than the first, is the step from the point before it.
func (d *detector) followsPath(s *scan, whole *raster, path expand.Path) bool {
	var state []*ir.Variable
	for _, carried := range s.recurrence.State {
		v := d.variables[carried.Variable]
		if state = append(state, v); carried.Lag > 1 || !d.sys.Allowed(v.Domain).Equal(d.sys.Allowed(whole.domain)) {
			return false
		}
	}
	for _, step := range path.Steps {
		values := expr.Fill(s.recurrence.Step, ir.State, ir.ReadAll(state, step.Point))
		for k, v := range state {
			for _, b := range v.Branches {
				where := d.sys.Allowed(b.Domain.Intersect(step.Where))
				if !where.IsEmpty() && !d.agreement(where, whole.cycle, state)(b.Value, values[k]) {
					return false
				}
			}
		}
	}
	return true
}

// agreement returns a test that two expressions are the same throughout a set. The first may reach the state through
// other variables of the cycle.
func (d *detector) agreement(where poly.Set, cycle map[string]bool, state []*ir.Variable) func(a, b *ir.Expr) bool {
	known := map[[2]*ir.Expr]bool{}
	var agree func(a, b *ir.Expr) bool
	compare := func(a, b *ir.Expr) bool {
		if a.Op == ir.OpIndex && b.Op == ir.OpIndex {
			return where.SubsetOf(poly.Where(where.Dims(), poly.Eq(a.Affine, b.Affine)))
		}
		if v := d.variables[a.Name]; cycle[a.Name] && !slices.Contains(state, v) && !a.Faults() {
			point, _ := a.Point()
			k := slices.IndexFunc(v.Branches, func(branch *ir.Branch) bool {
				return where.SubsetOf(branch.Domain.Preimage(where.Dims(), point))
			})
			return k >= 0 && len(known) < maxCompared && agree(ir.Mover(point)(v.Branches[k].Value), b)
		}
		if a.Op != b.Op || a.Type != b.Type || a.Name != b.Name || len(a.Args) == 0 {
			return false
		}
		return slices.EqualFunc(a.Args, b.Args, agree) ||
			(a.Op == ir.OpAdd || a.Op == ir.OpMul) && agree(a.Args[0], b.Args[1]) && agree(a.Args[1], b.Args[0])
	}
	agree = func(a, b *ir.Expr) bool {
		pair := [2]*ir.Expr{a, b}
		if _, ok := known[pair]; !ok {
			known[pair] = false
			known[pair] = a == b || compare(a, b)
		}
		return known[pair]
	}
	return agree
}

// maxCompared bounds the pairs of expressions that one test of agreement meets.
const maxCompared = 1 << 12

// interior returns the points of a scan that are not the last of their accumulation.
func (s *scan) interior() poly.Set {
	r := s.recurrence
	if s.raster == nil {
		return r.Domain.Intersect(r.Domain.Preimage(r.Domain.Dims(), expr.StepsBack(r.Directions[0], -1)))
	}
	var backwards []ir.Direction
	for _, direction := range s.raster.directions {
		backwards = append(backwards, scaled(direction, -1))
	}
	return r.Domain.Subtract(expand.ScanPath(s.step.System, s.raster.domain, backwards).First)
}

package detect

// This file brings the variables of a state onto common domains, and finds the cycles that are left among those.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// cell is a domain on which each variable of the state has at most one expression.
type cell struct {
	domain poly.Set
	parts  []part
}

// part is the expression of a variable on a cell.
type part struct {
	node  *depend.Node // the branch that it comes from
	value *ir.Expr
}

func (c *cell) find(variable string) int {
	return slices.IndexFunc(c.parts, func(p part) bool { return p.node.Variable.Name == variable })
}

// merger divides the domains of a state into cells.
type merger struct {
	*detector
	unit   ir.Direction
	state  []*ir.Variable
	widest *depend.Node
	outer  []poly.Expr // the times that are taken in order, over the indices of widest
	cells  []*cell
}

// add refines the cells by a piece of a branch.
func (m *merger) add(node *depend.Node, piece ir.Branch) {
	added, rest := part{node, piece.Value}, piece.Domain
	for _, c := range m.cells {
		if c.find(node.Variable.Name) >= 0 || m.isEmpty(c.domain.Intersect(rest)) {
			continue
		}
		if outside := c.domain.Subtract(rest); !m.isEmpty(outside) {
			m.cells = append(m.cells, &cell{outside.Simplify(), slices.Clone(c.parts)})
			c.domain = c.domain.Intersect(rest).Simplify()
		}
		c.parts = append(c.parts, added)
		if rest = rest.Subtract(c.domain); m.isEmpty(rest) {
			return
		}
		rest = rest.Simplify()
	}
	m.cells = append(m.cells, &cell{rest, []part{added}})
}

// vertex is one part of one cell, and the vertices that it reads along the line.
type vertex struct {
	part
	cell  *cell
	edges []edge
}

type edge struct {
	read   *ir.Expr
	lag    int64
	target int
}

func (m *merger) vertices() []*vertex {
	var vertices []*vertex
	defining := map[string][]int{}
	for _, c := range m.cells {
		for _, p := range c.parts {
			defining[p.node.Variable.Name] = append(defining[p.node.Variable.Name], len(vertices))
			vertices = append(vertices, &vertex{part: p, cell: c})
		}
	}
	for _, v := range vertices {
		for _, read := range ir.Reads(append(m.ties(v.node.Variable, v.value), v.value)...) {
			if defining[read.Name] == nil {
				continue
			}
			distance, uniform := distanceOf(read, poly.Where(len(m.unit))) // substitution has spelt it as a distance
			lag, along := lagOf(distance, m.unit)
			if !uniform || !along {
				continue // an outer index has passed it
			}
			for _, target := range defining[read.Name] {
				if m.reaches(v.cell, lag, vertices[target].cell) {
					v.edges = append(v.edges, edge{read, lag, target})
				}
			}
		}
	}
	return vertices
}

// reaches reports whether some point of a cell lies a lag after a point of another.
func (m *merger) reaches(reader *cell, lag int64, writer *cell) bool {
	if lag == 0 {
		return reader == writer
	}
	return !m.isEmpty(reader.domain.Intersect(writer.domain.Preimage(len(m.unit), expr.StepsBack(m.unit, lag))))
}

// components returns the strongly connected sets of vertices, producers first.
func components(vertices []*vertex) [][]int {
	targets := func(k int) []int {
		var numbers []int
		for _, e := range vertices[k].edges {
			numbers = append(numbers, e.target)
		}
		return numbers
	}
	return depend.Components(len(vertices), targets)
}

// peel splits off the points at which cells that alternate could not read one another's data. Those are usually the
// first or last few, which then lie on no cycle.
func (m *merger) peel() {
	vertices := m.vertices()
	for _, members := range components(vertices) {
		g := m.newGroup(vertices, members)
		if len(g.cells) < 2 {
			continue
		}
		readable := poly.Where(len(m.unit))
		for _, k := range members {
			for _, read := range ir.Reads(vertices[k].value) {
				if point, affine := read.Point(); affine {
					readable = readable.Intersect(m.variables[read.Name].Domain.Preimage(len(m.unit), point)).Simplify()
				}
			}
		}
		for _, c := range g.cells {
			inside, outside := c.domain.Intersect(readable), c.domain.Subtract(readable)
			if !m.isEmpty(inside) && !m.isEmpty(outside) {
				c.domain, m.cells = inside.Simplify(), append(m.cells, &cell{outside.Simplify(), c.parts})
			}
		}
	}
}

// merge returns a finding for each cycle among the cells, and gives the state its new branches.
func (m *merger) merge(replaced map[*depend.Node][]*ir.Branch) []*Finding {
	m.peel()
	vertices := m.vertices()
	var findings []*Finding
	for _, members := range components(vertices) {
		slices.Sort(members)
		g := m.newGroup(vertices, members)
		var found *scan
		if len(g.lags) > 0 {
			var f *Finding
			f, found = g.detect()
			findings = append(findings, f)
		}
		if found != nil {
			m.scans = append(m.scans, found)
			for k, v := range g.carried {
				first := g.cells[0].parts[g.cells[0].find(v.Name)].node
				replaced[first] = append(replaced[first], found.branches[k])
			}
			continue
		}
		for _, k := range members {
			v := vertices[k]
			plain := &ir.Branch{Domain: v.cell.domain, Value: v.value, Pos: branchOf(v.node).Pos}
			replaced[v.node] = append(replaced[v.node], plain)
		}
	}
	return findings
}

package eval

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// table is the variables that one equation defines together: a single one, or the parts of a reduce.
type table struct {
	id     int32
	parts  []*ir.Variable
	set    poly.Set // the domain, with the parameters pinned
	layout layout
	shape  []int
	domain region
	arrays []Array    // for each part
	states []progress // for each cell; nil for an input

	branches []branch
	fold     *fold
}

type progress uint8

const (
	unknown progress = iota
	waiting          // on the stack
	done
)

type branch struct {
	region region
	value  code
	pos    ir.Pos
}

// column is one variable's place among the tables.
type column struct {
	table *table
	part  int
}

// groups returns the variables that keep accepts, with the parts of each reduce together, and each name's group.
func groups(sys *ir.System, keep func(*ir.Variable) bool) (parts [][]*ir.Variable, groupOf map[string]int) {
	variables, groupOf := sys.ByName(), map[string]int{}
	for _, v := range sys.Variables {
		if _, placed := groupOf[v.Name]; placed || !keep(v) {
			continue
		}
		names := []string{v.Name}
		if v.Reduce != nil {
			names = v.Reduce.Parts
		}
		var group []*ir.Variable
		for _, name := range names {
			group, groupOf[name] = append(group, variables[name]), len(parts)
		}
		parts = append(parts, group)
	}
	return parts, groupOf
}

// components returns the strongly connected components of the groups, producers first.
func components(parts [][]*ir.Variable, groupOf map[string]int) [][]int {
	return depend.Components(len(parts), func(k int) []int {
		var producers []int
		for _, read := range ir.Reads(expressions(parts[k][0])...) {
			producers = append(producers, groupOf[read.Name])
		}
		return producers
	})
}

// expressions returns all that computing v may evaluate.
func expressions(v *ir.Variable) []*ir.Expr {
	if v.Reduce != nil {
		return slices.Concat(v.Reduce.Data, v.Reduce.Operator.Combine, v.Reduce.Empty)
	}
	return v.Values()
}

// addTable lays out a group of variables, and allocates nothing yet.
func (m *machine) addTable(parts []*ir.Variable) (err error) {
	v := parts[0]
	t := &table{id: int32(len(m.tables)), parts: parts, set: pin(m.sys, v.Domain, m.params)}
	if slices.ContainsFunc(parts, func(part *ir.Variable) bool { return part.Role != ir.Local }) {
		t.layout = boxLayout(v.Domain, m.params)
	} else {
		t.layout = shearedLayout(t.set, m.params)
	}
	if t.shape, err = t.layout.shape(v); err != nil {
		return err
	}
	t.domain = compileRegion(t.set, t.layout, m.params)
	for k, part := range parts {
		m.columns[part.Name] = column{t, k}
	}
	m.tables = append(m.tables, t)
	return nil
}

// bytes returns the memory that the table takes.
func (t *table) bytes() float64 {
	perCell := 1
	for _, part := range t.parts {
		perCell += elementSize(part.Type)
	}
	return float64(cells(t.shape)) * float64(perCell)
}

func (t *table) allocate(inputs map[string]Array) {
	if v := t.parts[0]; v.Role == ir.Input {
		t.arrays = []Array{inputs[v.Name]}
		return
	}
	t.states = make([]progress, cells(t.shape))
	for _, part := range t.parts {
		t.arrays = append(t.arrays, NewArray(part.Type, slices.Clone(t.shape)))
	}
}

// cell returns the cell of a point, if that is in the domain.
func (t *table) cell(point []int64) (int, bool) {
	cell, ok := t.layout.cell(point)
	return cell, ok && t.domain.contains(point)
}

func (t *table) point(cell int) Point {
	indices := make([]int64, len(t.layout)+1)
	t.layout.locate(indices, cell)
	return Point{t.parts[0], indices[:len(t.layout)]}
}

// Package eval is plain evaluation: the equations as written, one point at a time. Every faster way of running a system
// is judged against it, so it takes no order from the scheduler.
//
// Evaluation is driven by demand. An attempt at a point stops at the first read of a point that is not yet known, which
// goes on an explicit stack, and is made again afterwards. So any system runs, in any direction and at any depth,
// unless a point needs itself.
package eval

import (
	"slices"

	"github.com/scandetect/scandetect/internal/memory"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Run computes every point of the variables in sys.Needed(), and returns the outputs by name. Their cells outside the
// domain are zero. An error that arises at a point is a *Fault.
func Run(sys *ir.System, params map[string]int64, inputs map[string]Array) (outputs map[string]Array, err error) {
	defer poly.Catch(&err)
	if err := CheckParams(sys, params); err != nil {
		return nil, err
	}
	for _, v := range sys.WithRole(ir.Input) {
		if err := checkInput(v, params, inputs); err != nil {
			return nil, err
		}
	}
	parts, groupOf := stored(sys)
	m, err := layOut(sys, params, parts)
	if err != nil {
		return nil, err
	}
	m.prepare(inputs)
	for _, component := range components(parts, groupOf) {
		if err := m.sweep(component); err != nil {
			return nil, err
		}
	}
	outputs = map[string]Array{}
	for _, v := range sys.WithRole(ir.Output) {
		c := m.columns[v.Name]
		outputs[v.Name] = c.table.arrays[c.part]
	}
	return outputs, nil
}

// CheckFits returns the error that Run would if its tables cannot fit in memory. It needs no inputs.
func CheckFits(sys *ir.System, params map[string]int64) (err error) {
	defer poly.Catch(&err)
	parts, _ := stored(sys)
	_, err = layOut(sys, params, parts)
	return err
}

// stored groups the variables that a run holds.
func stored(sys *ir.System) (parts [][]*ir.Variable, groupOf map[string]int) {
	needed := sys.Needed()
	return groups(sys, func(v *ir.Variable) bool { return needed[v.Name] || v.Role == ir.Input })
}

// machine is a system compiled for one run.
type machine struct {
	sys     *ir.System
	params  map[string]int64
	tables  []*table
	columns map[string]column
	bytes   float64 // of the tables

	stack  []frame // each point is needed by the one below it
	pauses []pause // of the paused frames, in the same order

	// The current attempt.
	attempt  uint64
	point    []int64
	operands [ir.Later + 1][]ir.Value // of a reduce's operator
	stopped  bool
	obstacle obstacle
}

// frame is a point that waits for its value. It holds no pointer, so a deep stack costs the collector nothing.
type frame struct {
	cell   int
	table  int32
	paused bool
}

// obstacle is what stopped an attempt: a fault, or else a point that it needs.
type obstacle struct {
	needs frame
	fault error
	site  string
}

// layOut gives each group of variables a table, and allocates none of them yet.
func layOut(sys *ir.System, params map[string]int64, parts [][]*ir.Variable) (*machine, error) {
	m, dims := &machine{sys: sys, params: params, columns: map[string]column{}}, 1
	for k, group := range parts {
		if err := m.addTable(group); err != nil {
			return nil, err
		}
		m.bytes, dims = m.bytes+m.tables[k].bytes(), max(dims, group[0].Domain.Dims())
		if r := group[0].Reduce; r != nil {
			dims = max(dims, r.Range.Dims())
		}
	}
	m.point = make([]int64, dims)
	return m, memory.Check(m.bytes)
}

// prepare allocates the tables, and compiles their equations.
func (m *machine) prepare(inputs map[string]Array) {
	for _, t := range m.tables {
		t.allocate(inputs)
	}
	for _, t := range m.tables {
		m.compileTable(t)
	}
}

// stop ends the current attempt. Only the first obstacle is real: later ones may come of the values that it left out.
func (m *machine) stop(o obstacle) {
	if !m.stopped {
		m.stopped, m.obstacle = true, o
	}
}

// sweep computes every point of some tables that depend on each other. Any order would give the same values; taking
// the tables in step wastes few attempts.
func (m *machine) sweep(component []int) error {
	type cursor struct {
		*table
		points nest
		point  []int64
	}
	var cursors []cursor
	for _, k := range component {
		if t := m.tables[k]; t.states != nil {
			c := cursor{t, compileNest(t.set, 0, m.params), make([]int64, len(t.layout))}
			if c.points.start(c.point) {
				cursors = append(cursors, c)
			}
		}
	}
	for len(cursors) > 0 {
		for k := 0; k < len(cursors); k++ {
			c := &cursors[k]
			if cell, inside := c.cell(c.point); inside && c.states[cell] != done {
				if err := m.demand(frame{cell: cell, table: c.id}); err != nil {
					return err
				}
			}
			if !c.points.advance(c.point) {
				cursors = slices.Delete(cursors, k, k+1)
				k--
			}
		}
	}
	return nil
}

// demand computes a point, after all those that it needs.
func (m *machine) demand(goal frame) error {
	m.stack = append(m.stack, goal)
	for len(m.stack) > 0 {
		top := &m.stack[len(m.stack)-1]
		t := m.tables[top.table]
		t.layout.locate(m.point, top.cell)
		pos := m.try(t, top)
		if !m.stopped {
			t.states[top.cell], m.stack = done, m.stack[:len(m.stack)-1]
			continue
		}
		t.states[top.cell], m.stopped = waiting, false
		needs := m.obstacle.needs
		if m.obstacle.fault != nil {
			return m.fault(t, pos)
		}
		if m.tables[needs.table].states[needs.cell] == waiting {
			return m.cycleFault(needs)
		}
		if err := m.push(needs); err != nil {
			return err
		}
	}
	return nil
}

// push puts a point on the stack. Its depth shows only as the run goes, so that is when its room is checked.
func (m *machine) push(f frame) error {
	if len(m.stack) == cap(m.stack) {
		const bytesPerFrame = 3 * 16 // the old stack, and the new one of twice its size
		if err := memory.Check(m.bytes + bytesPerFrame*float64(len(m.stack))); err != nil {
			return err
		}
		m.stack = append(make([]frame, 0, 2*len(m.stack)), m.stack...)
	}
	m.stack = append(m.stack, f)
	return nil
}

// try makes one attempt at the current point, and returns the place of the definition that it used.
func (m *machine) try(t *table, top *frame) ir.Pos {
	if t.fold != nil {
		m.runFold(t, top)
		return t.parts[0].Pos
	}
	for k := range t.branches {
		if b := &t.branches[k]; b.region.contains(m.point) {
			m.attempt++
			store(t.arrays[0].Type, t.arrays[0].Data, top.cell, b.value())
			return b.pos
		}
	}
	m.stop(obstacle{fault: errNoBranch})
	return t.parts[0].Pos
}

package eval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// The causes of a Fault, beside those of ir.Compute.
var (
	ErrOutsideDomain = errors.New("outside its domain")
	ErrCycle         = errors.New("a point needs itself")

	// The checker rules these out.
	errNoBranch   = errors.New("no branch covers the point")
	errEmptyRange = errors.New("the range of a reduce is empty")
)

// Fault is an error that arose while computing a point.
type Fault struct {
	file     string
	Pos      ir.Pos
	equation string   // the variable of the source whose equation is to blame
	indices  []string // the names of the indices of point, those of an enclosing reduce too
	point    []int64
	err      error
}

// Error returns, for example, "f.sys:7:1: in the equation of y, at i = 3: integer division by zero".
func (f *Fault) Error() string {
	where := "in the equation of " + f.equation
	if len(f.point) > 0 {
		where += ", at " + assignments(f.indices, f.point)
	}
	return fmt.Sprintf("%s:%d:%d: %s: %v", f.file, f.Pos.Line, f.Pos.Column, where, f.err)
}

// Unwrap returns the cause.
func (f *Fault) Unwrap() error { return f.err }

// fault describes the obstacle that stopped the attempt at the top of the stack.
func (m *machine) fault(t *table, pos ir.Pos) *Fault {
	v := t.parts[0]
	indices, dims := v.Indices, len(t.layout)
	if m.stack[len(m.stack)-1].paused {
		indices, dims = slices.Concat(indices, v.Reduce.Indices), t.fold.dims
	}
	return &Fault{m.sys.File, pos, cmp.Or(m.obstacle.site, v.Source), indices, m.point[:dims], m.obstacle.fault}
}

// cycleFault describes the cycle that is closed by needing a point that is already on the stack.
func (m *machine) cycleFault(again frame) *Fault {
	first := slices.IndexFunc(m.stack, func(f frame) bool { return f.table == again.table && f.cell == again.cell })
	cycle := make(Cycle, len(m.stack)-first)
	for k, f := range m.stack[first:] {
		cycle[k] = m.tables[f.table].point(f.cell)
	}
	v := cycle[0].Variable
	return &Fault{m.sys.File, v.Pos, v.Source, v.Indices, cycle[0].Indices, fmt.Errorf("%w: %v", ErrCycle, cycle)}
}

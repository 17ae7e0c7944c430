package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

func (m *machine) compileRead(e *ir.Expr, subscripts []code) code {
	from := m.columns[e.Name]
	t, data := from.table, from.table.arrays[from.part].Data
	point := make([]int64, len(subscripts))
	unsigned := slices.ContainsFunc(e.Args, func(s *ir.Expr) bool { return s.Type == ir.Uint })
	return func() ir.Value {
		for k, subscript := range subscripts {
			point[k] = subscript().Int()
		}
		cell, inside := t.cell(point)
		switch {
		case m.stopped:
		case !inside || unsigned && exceedsInt(e.Args, point):
			m.stop(obstacle{fault: outside(t.parts[from.part], e.Args, point), site: e.Site})
		case t.states != nil && t.states[cell] != done:
			m.stop(obstacle{needs: frame{table: t.id, cell: cell}})
		default:
			return load(e.Type, data, cell)
		}
		return 0
	}
}

// shortcut speeds up the commonest read: of a whole box, at the current indices plus constants. It leaves other reads,
// and points that are outside or not yet known, to the general code.
func (m *machine) shortcut(e *ir.Expr, general code) code {
	type subscript struct {
		index          *int64
		offset, extent int64
	}
	from := m.columns[e.Name]
	t, data := from.table, from.table.arrays[from.part].Data
	point, ok := e.Point()
	if !ok || !t.domain.whole() {
		return general
	}
	subscripts := make([]subscript, len(point))
	for k, axis := range t.layout {
		dim, offset, ok := compileAffine(point[k], m.params).shift()
		if !ok || axis.origin != nil {
			return general
		}
		subscripts[k] = subscript{&m.point[dim], offset - axis.lo, axis.extent}
	}
	return func() ir.Value {
		var cell int64
		for _, s := range subscripts {
			place := *s.index + s.offset
			if place < 0 || place >= s.extent {
				return general()
			}
			cell = cell*s.extent + place
		}
		if t.states != nil && t.states[cell] != done {
			return general()
		}
		return load(e.Type, data, int(cell))
	}
}

// exceedsInt reports whether a uint subscript is so large that it would pass for a negative index.
func exceedsInt(subscripts []*ir.Expr, point []int64) bool {
	for k, subscript := range subscripts {
		if subscript.Type == ir.Uint && point[k] < 0 {
			return true
		}
	}
	return false
}

func outside(v *ir.Variable, subscripts []*ir.Expr, point []int64) error {
	texts := make([]string, len(point))
	for k, index := range point {
		if texts[k] = strconv.FormatInt(index, 10); subscripts[k].Type == ir.Uint {
			texts[k] = strconv.FormatUint(uint64(index), 10)
		}
	}
	return fmt.Errorf("%s[%s] is %w", v.Source, strings.Join(texts, ", "), ErrOutsideDomain)
}

package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// code computes an expression at the machine's current point. Once the machine is stopped its result means nothing.
type code func() ir.Value

// compileTable compiles the equation of a table.
func (m *machine) compileTable(t *table) {
	v := t.parts[0]
	if v.Reduce != nil {
		t.fold = m.compileFold(t)
	}
	for _, b := range v.Branches {
		t.branches = append(t.branches, branch{compileRegion(b.Domain, t.layout, m.params), m.compile(b.Value)[0], b.Pos})
	}
}

// compile returns code for each root. A node with several users is computed once in each attempt.
func (m *machine) compile(roots ...*ir.Expr) []code {
	nodes, users := ir.Nodes(roots...), map[*ir.Expr]int{}
	for _, root := range roots {
		users[root]++
	}
	for _, e := range nodes {
		for _, arg := range e.Args {
			users[arg]++
		}
	}
	compiled := make(map[*ir.Expr]code, len(nodes))
	codeOf := func(exprs []*ir.Expr) []code {
		codes := make([]code, len(exprs))
		for k, e := range exprs {
			codes[k] = compiled[e]
		}
		return codes
	}
	for _, e := range nodes {
		compiled[e] = m.compileNode(e, codeOf(e.Args))
		if users[e] > 1 && (len(e.Args) > 0 || e.Op == ir.OpRead) {
			compiled[e] = m.memoise(compiled[e])
		}
	}
	return codeOf(roots)
}

func (m *machine) memoise(compute code) code {
	var (
		value   ir.Value
		attempt uint64
	)
	return func() ir.Value {
		if attempt != m.attempt {
			value, attempt = compute(), m.attempt
		}
		return value
	}
}

func (m *machine) compileNode(e *ir.Expr, args []code) code {
	switch e.Op {
	case ir.OpConst:
		return func() ir.Value { return e.Value }
	case ir.OpIndex:
		a := compileAffine(e.Affine, m.params)
		if len(a.terms) == 1 && a.terms[0].coeff == 1 && a.terms[0].numerator == nil {
			index, offset := &m.point[a.terms[0].dim], a.constant
			return func() ir.Value { return ir.Value(*index + offset) }
		}
		return func() ir.Value { return ir.Value(a.at(m.point)) }
	case ir.OpSlot:
		return func() ir.Value { return m.operands[e.Slot.Kind][e.Slot.Part] }
	case ir.OpRead:
		return m.compileRead(e, args)
	case ir.OpSelect:
		return choose(args[0], args[1], args[2])
	case ir.OpAnd:
		return choose(args[0], args[1], func() ir.Value { return ir.BoolValue(false) })
	case ir.OpOr:
		return choose(args[0], func() ir.Value { return ir.BoolValue(true) }, args[1])
	}
	x := args[0]
	if len(args) == 1 {
		return func() ir.Value {
			value, _ := ir.Compute(e, x()) // no operation on one argument faults
			return value
		}
	}
	y := args[1]
	return func() ir.Value {
		value, err := ir.Compute(e, x(), y())
		if err != nil {
			m.stop(obstacle{fault: err, site: e.Site})
		}
		return value
	}
}

func choose(test, yes, no code) code {
	return func() ir.Value {
		if test().Bool() {
			return yes()
		}
		return no()
	}
}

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

package eval

import "github.com/scandetect/scandetect/lang/ir"

// code computes an expression at the machine's current point. Once the machine is stopped its result means nothing.
type code func() ir.Value

// compileTable compiles the equation of a table.
func (m *machine) compileTable(t *table) {
	v := t.parts[0]
	if v.Reduce != nil {
		t.fold = m.compileFold(t)
	}
	for _, b := range v.Branches {
		covered := compileRegion(b.Domain, t.layout, m.params)
		t.branches = append(t.branches, branch{covered, m.compile(b.Value)[0], b.Pos})
	}
}

// compile returns code for each root. A node with several users is computed once in each attempt.
func (m *machine) compile(roots ...*ir.Expr) []code {
	roots = ir.Map(roots, ir.Rewriter((*ir.Expr).Spelt))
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
		if dim, offset, ok := a.shift(); ok {
			index := &m.point[dim]
			return func() ir.Value { return ir.Value(*index + offset) }
		}
		return func() ir.Value { return ir.Value(a.at(m.point)) }
	case ir.OpSlot:
		return func() ir.Value { return m.operands[e.Slot.Kind][e.Slot.Part] }
	case ir.OpRead:
		return m.shortcut(e, m.compileRead(e, args))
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

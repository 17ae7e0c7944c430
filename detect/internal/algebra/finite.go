package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// machine is a step with few states. Its summary is a table of the number of the state that each leads to.
type machine struct {
	step   *Step
	states states
	number ir.Type // of a state's number, and of the table if that is packed
	cases  int
}

// fitFinite finds any step that keeps to a few states. The seams catch a start that is none of them.
func fitFinite(step *Step) (*Fit, *Obstacle) {
	found := reachable(step)
	if len(found) < 2 {
		return nil, nil
	}
	packedType := ir.Uint32
	if 4*len(found) > packedType.Bits() {
		packedType = ir.Uint
	}
	summary := (&machine{step: step, states: found, number: ir.Uint8}).unpacked()
	packed := (&machine{step: step, states: found, number: packedType}).packed()
	if work(step, packed) < work(step, summary) {
		summary = packed
	}
	summary.Exact, summary.Seams = true, true
	return &Fit{Operator: "finite", Summary: summary, Scan: InOrder(step)}, nil
}

// work estimates the vector operations that a summary takes for each point. All values share the widest lane.
func work(step *Step, summary *ir.Summary) int {
	operations, lane := 0, 0
	for _, e := range ir.Nodes(slices.Concat(step.Next, summary.Lift, summary.Combine)...) {
		if !step.Invariant(e) && e.Op != ir.OpIndex {
			operations, lane = operations+1, max(lane, e.Type.Bits())
		}
	}
	return operations * lane
}

// unpacked keeps each entry of the table in a byte of its own, and composes by selects.
func (m *machine) unpacked() *ir.Summary {
	lift, identity := m.tables()
	earlier, later := ir.Holes(ir.Earlier, lift), ir.Holes(ir.Later, lift)
	return &ir.Summary{Lift: lift, Identity: identity,
		Combine: ir.Map(earlier, func(entry *ir.Expr) *ir.Expr { return entryAt(entry, later) }),
		Apply:   m.decode(entryAt(m.encode(m.step.State), earlier))}
}

// packed keeps the table in one word, four bits to an entry, and composes by shifts.
func (m *machine) packed() *ir.Summary {
	constant := func(n int) *ir.Expr { return ir.Number(m.number, int64(n)) }
	shifted := func(op ir.Op, x *ir.Expr, count int) *ir.Expr {
		if count == 0 {
			return x
		}
		return expr.Binary(op, x, constant(count))
	}
	entry := func(table, number *ir.Expr) *ir.Expr {
		return expr.Binary(ir.OpBitAnd, expr.Binary(ir.OpShr, table, shifted(ir.OpShl, number, 2)), constant(15))
	}
	pack := func(entries []*ir.Expr) []*ir.Expr {
		table := constant(0)
		for k, entry := range entries {
			table = expr.Binary(ir.OpBitOr, table, shifted(ir.OpShl, entry, 4*k))
		}
		return expr.List(table)
	}
	lift, identity := m.tables()
	earlier, later := ir.Hole(ir.Earlier, 0, m.number), ir.Hole(ir.Later, 0, m.number)
	return &ir.Summary{Lift: pack(lift), Identity: pack(identity),
		Combine: pack(ir.Map(identity, func(number *ir.Expr) *ir.Expr { return entry(later, entry(earlier, number)) })),
		Apply:   m.decode(entry(earlier, m.encode(m.step.State)))}
}

// tables returns the table of one point, and that of none.
func (m *machine) tables() (lift, identity []*ir.Expr) {
	for _, state := range m.states {
		lift, identity = append(lift, m.encode(m.step.from(state))), append(identity, m.encode(state))
	}
	return lift, identity
}

// entryAt selects an entry by halving.
func entryAt(number *ir.Expr, entries []*ir.Expr) *ir.Expr {
	var from func(low, high int) *ir.Expr
	from = func(low, high int) *ir.Expr {
		if high-low == 1 {
			return entries[low]
		}
		middle := (low + high) / 2
		lower := expr.Binary(ir.OpLt, number, ir.Number(number.Type, int64(middle)))
		return expr.Choose(lower, from(low, middle), from(middle, high))
	}
	return from(0, len(entries))
}

// numbered reports whether each state is its own number.
func (m *machine) numbered() bool {
	for k, state := range m.states {
		if len(state) > 1 || !state[0].Type.IsInteger() || state[0].Value != ir.Value(k) {
			return false
		}
	}
	return true
}

// encode returns the number of a state. It follows conditionals down to their constants, so that only tests are left.
func (m *machine) encode(state []*ir.Expr) *ir.Expr {
	k := slices.IndexFunc(state, isVariable)
	if k < 0 {
		return ir.Number(m.number, int64(max(m.states.index(state), 0)))
	}
	test := state[k]
	if test.Op == ir.OpSelect {
		test = test.Args[0]
	}
	if m.cases++; test.Type == ir.Bool && m.cases <= maxCases {
		return expr.Choose(test, m.encode(given(state, test, ir.Truth(true))),
			m.encode(given(state, test, ir.Truth(false))))
	}
	if m.numbered() {
		return expr.Converted(m.number, state[0])
	}
	number := expr.Zero(m.number)
	for n, candidate := range m.states[1:] {
		same := ir.Truth(true)
		for part, value := range candidate {
			same = expr.And(same, expr.Binary(ir.OpEq, state[part], value))
		}
		number = expr.Choose(same, ir.Number(m.number, int64(n+1)), number)
	}
	return number
}

func (m *machine) decode(number *ir.Expr) []*ir.Expr {
	if m.numbered() {
		return expr.List(expr.Converted(m.step.Next[0].Type, number))
	}
	state := make([]*ir.Expr, len(m.step.Next))
	for part := range state {
		var values []*ir.Expr
		for _, candidate := range m.states {
			values = append(values, candidate[part])
		}
		state[part] = entryAt(number, values)
	}
	return state
}

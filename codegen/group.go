package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// group builds the loop of a plan. Values are built on demand, each for one vector of the group, counted in the order
// of running.
type group struct {
	*kernel
	plan
	b     *vector.Builder
	scope *gotext.Scope

	data     map[located]vector.Value // expressions without slots
	values   map[variableAt]vector.Value
	memories map[variableAt]*vector.Carried
	scans    map[*stage]*scanned
	pending  []func() // sets the next values of what is carried, once the group is built

	// For a tile of a partitioned group: that group, and which of its vectors of stretches the tile is in.
	whole *group
	chain int

	// For a partitioned group.
	summaries map[*stage][]parts // of each stretch
	buffer    *buffer

	strips     *strips
	summarises bool // it gives a summary, and finishes nothing

	streams    []*stream
	dealt      map[streamAt][]vector.Value
	ramps      map[*ir.Expr]vector.Value
	inputs     []string // the Go for each State slot that stands for a field of the incoming carry
	inputTypes []ir.Type
	trusted    []vector.Value

	// What the loop hands back.
	outputs []output
	checks  []lir.Result
}

type located struct {
	e      *ir.Expr
	vector int
}

type variableAt struct {
	name   string
	vector int // negative for one of an earlier group
}

// output is a field that is set after the loop.
type output struct {
	field  string
	result lir.Result
}

func (k *kernel) newGroup(p plan) *group {
	g := k.emptyGroup(p, vector.NewBuilder(p.target, k.laneBits, k.line.Backward), k.detached(nil).scope)
	if p.stretch > 0 {
		g.buffer = g.newBuffer()
	}
	return g
}

func (k *kernel) emptyGroup(p plan, b *vector.Builder, scope *gotext.Scope) *group {
	return &group{
		kernel: k, plan: p, b: b, scope: scope,
		data: map[located]vector.Value{}, values: map[variableAt]vector.Value{}, memories: map[variableAt]*vector.Carried{},
		scans: map[*stage]*scanned{}, summaries: map[*stage][]parts{},
		dealt: map[streamAt][]vector.Value{}, ramps: map[*ir.Expr]vector.Value{},
	}
}

// size returns the number of points by which a turn moves on.
func (g *group) size() int {
	switch {
	case g.whole != nil && g.whole.leaps:
		return g.whole.vectors * g.b.Lanes
	case g.whole != nil:
		return g.vectors
	}
	return g.vectors * g.b.Lanes * max(g.stretch, 1)
}

// position returns how many steps after the counter a lane of a vector is.
func (g *group) position(v, lane int) int {
	switch {
	case g.whole != nil:
		return g.whole.position(g.chain, lane) + v
	case g.raked:
		return lane*g.vectors + v
	case g.leaps:
		return v*g.b.Lanes + lane
	}
	return (v*g.b.Lanes + lane) * max(g.stretch, 1)
}

// locate is the inverse of position. Points before the group lie in negative vectors.
func (g *group) locate(position int) (v, lane int) {
	back := 0
	for ; position < 0; position += g.size() {
		back += g.vectors
	}
	if g.raked {
		return position%g.vectors - back, position / g.vectors
	}
	return position/g.b.Lanes - back, position % g.b.Lanes
}

// direction is 1 if the counter goes up, and -1 if it goes down.
func (g *group) direction() int {
	if g.line.Backward {
		return -1
	}
	return 1
}

// incoming returns a variable's value that many points before the block, as a scalar.
func (g *group) incoming(name string, lag int) *ir.Expr {
	field := "in." + g.carry.fields[name][lag-1]
	if !slices.Contains(g.inputs, field) {
		g.inputs, g.inputTypes = append(g.inputs, field), append(g.inputTypes, g.owner[name].Variable.Type)
	}
	return ir.Hole(ir.State, slices.Index(g.inputs, field), g.owner[name].Variable.Type)
}

// slots gives the vectors that stand for the slots of some expressions.
type slots map[ir.SlotKind][]vector.Value

// eval builds expressions for one vector of the group.
func (g *group) eval(exprs []*ir.Expr, v int, given slots) []vector.Value {
	done := map[*ir.Expr]vector.Value{}
	var eval func(*ir.Expr) (vector.Value, bool)
	eval = func(e *ir.Expr) (value vector.Value, usesSlot bool) {
		if value, ok := done[e]; ok {
			return value, true
		}
		if value, ok := g.data[located{e, v}]; ok {
			return value, false
		}
		operand := func(arg *ir.Expr) vector.Value {
			value, slot := eval(arg)
			usesSlot = usesSlot || slot
			return value
		}
		if values, ok := given[e.Slot.Kind]; ok {
			value, usesSlot = values[e.Slot.Part], true
		} else if value, ok = g.restore(e, v); !ok {
			value = g.build(e, v, operand)
		}
		if usesSlot {
			done[e] = value
		} else {
			g.data[located{e, v}] = value
		}
		return value, usesSlot
	}
	values := make([]vector.Value, len(exprs))
	for k, e := range exprs {
		values[k], _ = eval(e)
	}
	return values
}

func (g *group) build(e *ir.Expr, v int, operand func(*ir.Expr) vector.Value) vector.Value {
	lag, inRegister := g.segment.Registers[e]
	switch {
	case !g.varies(e):
		return g.b.Splat(e).Named(e.Name)
	case inRegister:
		return g.earlier(e.Name, v, lag)
	case e.Slot.Kind == ir.Offset || g.isRamp(e):
		return g.ramp(e, v)
	case e.Op == ir.OpIndex:
		return g.rounded(e, v, operand)
	case e.Faults() || isLazy(e) && slices.ContainsFunc(e.Args[1:], (*ir.Expr).CanFault):
		return g.lanewise(e, v, operand)
	case e.Op == ir.OpRead:
		return g.load(e, v)
	}
	args := make([]vector.Value, len(e.Args))
	for k, arg := range e.Args {
		args[k] = operand(arg)
	}
	if (e.Op == ir.OpExp || e.Op == ir.OpLog) && !g.asWritten && (args[0].IsLoose() || g.mayApproximate(e)) {
		return g.b.Approximate(e.Op, args[0])
	}
	return g.b.Apply(e, args...)
}

func isLazy(e *ir.Expr) bool { return e.Op == ir.OpSelect || e.Op == ir.OpAnd || e.Op == ir.OpOr }

// lanewise does in scalar code the part of an expression that can fault, so that only the chosen sides do.
func (g *group) lanewise(e *ir.Expr, v int, operand func(*ir.Expr) vector.Value) vector.Value {
	var inputs []vector.Value
	holes := map[*ir.Expr]*ir.Expr{}
	for _, part := range ir.Nodes(e) {
		for _, arg := range part.Args {
			if part.CanFault() && !arg.CanFault() && arg.Op != ir.OpIndex && g.varies(arg) && holes[arg] == nil {
				holes[arg] = ir.Hole(ir.Later, len(inputs), arg.Type)
				inputs = append(inputs, operand(arg))
			}
		}
	}
	value := g.b.Lanewise(ir.Replacer(holes)(e), inputs, g.place(v))
	g.b.Keep(value) // even if its user folds to a constant, or nothing uses it
	return value
}

// place says where the lanes of a vector are, in the order that they have in a register.
func (g *group) place(v int) *lir.Place {
	first, step := g.position(v, 0), g.position(v, 1)-g.position(v, 0)
	if g.line.Backward {
		return &lir.Place{Base: -g.position(v, g.b.Lanes-1), Step: step}
	}
	return &lir.Place{Base: first, Step: step}
}

// value returns a variable at one vector of this group or, if v is negative, of an earlier one.
func (g *group) value(name string, v int) vector.Value {
	at := variableAt{name, v}
	if value, ok := g.values[at]; ok {
		return value
	}
	var value vector.Value
	switch s := g.stageOf[name]; {
	case v < 0:
		value = g.remember(name, v).Now
	case s != nil && !g.asWritten:
		value = g.scan(s).after[v][s.part(name, 1)]
	default:
		value = g.eval([]*ir.Expr{g.owner[name].Value}, v, nil)[0]
	}
	g.values[at] = value.Named(name)
	return value
}

// remember carries a vector of a variable over from an earlier group.
func (g *group) remember(name string, v int) *vector.Carried {
	if known := g.memories[variableAt{name, v}]; known != nil {
		return known
	}
	depth := g.line.Carried(name).Depth
	groups := (g.vectors - 1 - v) / g.vectors
	first := make([]*ir.Expr, g.b.Lanes)
	for lane := range first {
		// Lanes further back than the carry reaches are never read.
		first[lane] = g.incoming(name, min(groups*g.size()-g.position(v+groups*g.vectors, lane), depth))
	}
	carried := g.b.Carry(name+"Before", g.b.Assemble(first))
	g.memories[variableAt{name, v}] = carried
	g.pending = append(g.pending, func() { carried.Then(g.value(name, v+g.vectors)) })
	return carried
}

// earlier returns a variable that many points before each lane of a vector.
func (g *group) earlier(name string, v, lag int) vector.Value {
	if lag == 0 {
		return g.value(name, v)
	}
	if s := g.stageOf[name]; s != nil && !g.asWritten && lag%s.Lines == 0 {
		if part := s.part(name, lag/s.Lines); part >= 0 {
			return g.scan(s).before[v][part]
		}
	}
	// The lanes come from at most two vectors.
	first, _ := g.locate(g.position(v, 0) - lag)
	second, _ := g.locate(g.position(v, g.b.Lanes-1) - lag)
	return g.b.Shuffle(g.value(name, first), g.value(name, second), func(lane int) int {
		from, at := g.locate(g.position(v, lane) - lag)
		if from == first {
			return at
		}
		return g.b.Lanes + at
	})
}

// complete closes the loop.
func (g *group) complete() {
	for len(g.pending) > 0 {
		next := g.pending[0]
		g.pending = g.pending[1:]
		next()
	}
}

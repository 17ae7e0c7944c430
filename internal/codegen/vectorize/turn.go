package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// kernel is what all the loops of one kernel share.
type kernel struct {
	body *Body
	b    *vector.Builder

	// If it takes several rows: their loop, how many points each is behind the one before, and whether neighbouring rows
	// are in neighbouring vectors.
	rows        schedule.Counter
	skew        int
	interleaved bool

	approximates bool // exp and log may come from a series, where only regrouped arithmetic reads them

	cursors   map[string][]*cursor // for each array
	assembled map[[2]*ir.Expr]vector.Value
}

// newKernel starts one. It is mirrored if its lanes are to run backwards along the line.
func newKernel(body *Body, target lir.Target, laneBits int, mirrored bool) *kernel {
	b := vector.NewBuilder(target, laneBits, mirrored)
	b.Backward = body.Line.Backward
	return &kernel{body: body, b: b, cursors: map[string][]*cursor{}, assembled: map[[2]*ir.Expr]vector.Value{}}
}

// point returns the counters at an offset.
func (k *kernel) point(at offset) []poly.Expr {
	point := k.body.Line.Back(k.skew*at.row - at.step)
	if at.row != 0 {
		point[k.rows.Depth] = point[k.rows.Depth].Plus(int64(at.row) * k.rows.Sign())
	}
	if at.copy != 0 {
		point[k.rows.Depth-1] = point[k.rows.Depth-1].Plus(int64(at.copy))
	}
	return point
}

func (k *kernel) moved(e *ir.Expr, at offset) *ir.Expr {
	if at == (offset{}) {
		return e
	}
	return ir.Mover(k.point(at))(e)
}

// assemble computes an expression before the loop, in scalar code for each lane.
func (k *kernel) assemble(e *ir.Expr, at, lane offset) vector.Value {
	if lane == (offset{}) {
		return k.b.Splat(k.moved(e, at))
	}
	// The ends determine the rest.
	key := [2]*ir.Expr{k.moved(e, at), k.moved(e, at.plus(lane, k.b.Lanes-1))}
	if _, known := k.assembled[key]; !known {
		k.assembled[key] = k.byLane(at, lane, func(point offset) *ir.Expr { return k.moved(e, point) })
	}
	return k.assembled[key]
}

// byLane returns the vector of a scalar for each lane's point.
func (k *kernel) byLane(at, lane offset, scalar func(point offset) *ir.Expr) vector.Value {
	scalars := make([]*ir.Expr, k.b.Lanes)
	for place := range scalars {
		scalars[place] = scalar(at.plus(lane, place))
	}
	return k.b.Assemble(scalars)
}

// turn is the vectoriser. It builds one turn of a loop, each value on demand.
type turn struct {
	k     *kernel
	body  *Body
	b     *vector.Builder
	lanes shape

	// supply may give a value in a way's own manner. enter starts one that is carried, as it is in the first turn.
	supply func(e *ir.Expr, at offset) (vector.Value, bool)
	enter  func(hint string, e *ir.Expr, at offset) *vector.Carried

	values  map[located]vector.Value // of the expressions without slots
	loaded  map[lir.Address]vector.Value
	carried map[located]*vector.Carried
	order   []located // of those
	pending []func()  // sets the next values of what is carried, once the turn is built
}

type located struct {
	e  *ir.Expr
	at offset
}

func (k *kernel) newTurn(lanes shape) *turn {
	return &turn{
		k: k, body: k.body, b: k.b, lanes: lanes,
		values: map[located]vector.Value{}, loaded: map[lir.Address]vector.Value{}, carried: map[located]*vector.Carried{},
	}
}

// parts is a state or a summary, with a vector for each of its scalars.
type parts []vector.Value

// slots gives the vectors that stand for the slots of some expressions.
type slots map[ir.SlotKind][]vector.Value

// value returns an expression in the lanes of a vector.
func (t *turn) value(e *ir.Expr, at offset) vector.Value {
	if value, ok := t.values[located{e, at}]; ok {
		return value
	}
	return t.eval([]*ir.Expr{e}, at, nil)[0]
}

// variable is value for what a statement computes.
func (t *turn) variable(name string, at offset) vector.Value {
	return t.value(t.body.results[name], at)
}

func (t *turn) eval(exprs []*ir.Expr, at offset, given slots) parts {
	done := map[*ir.Expr]vector.Value{}
	var eval func(*ir.Expr) (vector.Value, bool)
	eval = func(e *ir.Expr) (value vector.Value, usesSlot bool) {
		if value, ok := done[e]; ok {
			return value, true
		}
		if value, ok := t.values[located{e, at}]; ok {
			return value, false
		}
		if values, ok := given[e.Slot.Kind]; ok {
			return values[e.Slot.Part], true
		}
		value = t.build(e, at, func(arg *ir.Expr) vector.Value {
			value, slot := eval(arg)
			usesSlot = usesSlot || slot
			return value
		})
		if e.Op == ir.OpRead {
			value = value.Named(e.Name)
		}
		if usesSlot {
			done[e] = value
		} else {
			t.values[located{e, at}] = value
		}
		return value, usesSlot
	}
	values := make(parts, len(exprs))
	for k, e := range exprs {
		values[k], _ = eval(e)
	}
	return values
}

func (t *turn) build(e *ir.Expr, at offset, operand func(*ir.Expr) vector.Value) vector.Value {
	if t.supply != nil {
		if value, ok := t.supply(e, at); ok {
			return value
		}
	}
	lag, inRegister := t.body.Segment.Registers[e]
	switch _, lane := t.lanes.locate(at); {
	case lane != 0:
		return t.shifted(e, at)
	case at.step < t.lanes.first:
		return t.remember(e, at).Now
	case e == t.body.results[e.Name]:
		return t.value(t.body.owner[e.Name].Value, at)
	case inRegister:
		return t.variable(e.Name, at.later(-lag))
	case !t.body.Varies(e):
		return t.fixed(e, at)
	case e.Slot.Kind == ir.Offset || t.body.isRamp(e):
		return t.ramp(e, at)
	case e.Op == ir.OpIndex:
		return t.rounded(e, at, operand)
	case e.Faults() || isLazy(e) && slices.ContainsFunc(e.Args[1:], (*ir.Expr).CanFault):
		return t.lanewise(e, at, operand)
	case e.Op == ir.OpRead:
		return t.load(e, at)
	}
	args := make([]vector.Value, len(e.Args))
	for k, arg := range e.Args {
		args[k] = operand(arg)
	}
	if (e.Op == ir.OpExp || e.Op == ir.OpLog) && t.k.approximates && (args[0].IsLoose() || t.body.mayApproximate(e)) {
		return t.b.Approximate(e.Op, args[0])
	}
	return t.b.Apply(e, args...)
}

// fixed returns what differs at most from row to row.
func (t *turn) fixed(e *ir.Expr, at offset) vector.Value {
	return t.k.assemble(e, offset{at.copy, at.row, 0}, offset{row: t.lanes.lane.row})
}

// shifted returns a vector whose lanes lie in two of the turn's own.
func (t *turn) shifted(e *ir.Expr, at offset) vector.Value {
	locate := func(lane int) (offset, int) { return t.lanes.locate(at.plus(t.lanes.lane, lane)) }
	first, _ := locate(0)
	second, _ := locate(t.b.Lanes - 1)
	return t.b.Shuffle(t.value(e, first), t.value(e, second), func(lane int) int {
		from, place := locate(lane)
		if from == first {
			return place
		}
		return t.b.Lanes + place
	})
}

// remember carries a vector over from an earlier turn.
func (t *turn) remember(e *ir.Expr, at offset) *vector.Carried {
	return t.carry(e, at, func(vector.Value) vector.Value { return t.value(e, at.later(t.lanes.advance)) })
}

// carry passes a vector from turn to turn.
func (t *turn) carry(e *ir.Expr, at offset, next func(now vector.Value) vector.Value) *vector.Carried {
	if t.carried[located{e, at}] == nil {
		hint := "index"
		if e.Op == ir.OpRead {
			hint = e.Name + "Before"
		}
		carried := t.enter(hint, e, at)
		t.carried[located{e, at}], t.order = carried, append(t.order, located{e, at})
		t.pending = append(t.pending, func() { carried.Then(next(carried.Now)) })
	}
	return t.carried[located{e, at}]
}

// complete closes the loop.
func (t *turn) complete() {
	for len(t.pending) > 0 {
		next := t.pending[0]
		t.pending = t.pending[1:]
		next()
	}
}

func isLazy(e *ir.Expr) bool { return e.Op == ir.OpSelect || e.Op == ir.OpAnd || e.Op == ir.OpOr }

// lanewise does in scalar code the part of an expression that can fault, so that only the chosen sides do.
func (t *turn) lanewise(e *ir.Expr, at offset, operand func(*ir.Expr) vector.Value) vector.Value {
	var inputs []vector.Value
	holes := map[*ir.Expr]*ir.Expr{}
	for _, part := range ir.Nodes(e) {
		for _, arg := range part.Args {
			if part.CanFault() && !arg.CanFault() && arg.Op != ir.OpIndex && t.body.Varies(arg) && holes[arg] == nil {
				holes[arg] = ir.Hole(ir.Later, len(inputs), arg.Type)
				inputs = append(inputs, operand(arg))
			}
		}
	}
	value := t.b.Lanewise(ir.Replacer(holes)(e), inputs, t.place(at))
	t.b.Keep(value) // even if its user folds to a constant, or nothing uses it
	return value
}

// place says where on their line the lanes of a vector are, in the order that they have in a register.
func (t *turn) place(at offset) *lir.Place {
	first := at.plus(t.lanes.lane, t.b.Physical(0))
	return &lir.Place{Base: first.step * int(t.body.Line.Sign()), Step: t.lanes.lane.step}
}

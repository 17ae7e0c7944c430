package codegen

import (
	"cmp"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// This file builds the loops of a gang.

// turn is one turn of a gang's loop.
type turn struct {
	repeat *lir.Loop
	steps  int
	values map[laneExpr]vector.Value
	tiles  map[*ir.Expr][]vector.Value // transposed, by the read at the first row and step

	// Pointers follow the loop if they are few enough for registers. Otherwise each access adds the step to its cursor.
	moves  bool
	moving []mover
}

// remembered calls visit for each vector that passes from turn to turn.
func (g *gang) remembered(visit func(read *ir.Expr, at lanes)) {
	back := func(read *ir.Expr, steps int) {
		g.eachVector(-(steps+g.pace()-1)/g.pace()*g.pace(), 0, func(at lanes) { visit(read, at) })
	}
	for _, statement := range g.body {
		name := statement.Variable.Name
		steps := max(len(g.carry.fields[name]), g.Kept[name].Lag)
		for read, distance := range g.Forwarded {
			if read.Name == name {
				steps = max(steps, distance.Lag)
			}
		}
		back(g.result(statement), steps)
	}
	for _, read := range g.loads() {
		if g.layoutOf(read, false) == relayed {
			back(read, g.Skew)
		}
	}
}

// reach returns the most steps that the gang looks back.
func (g *gang) reach() (steps int) {
	steps = g.pace()
	g.remembered(func(_ *ir.Expr, at lanes) { steps = max(steps, -at.step) })
	return steps
}

// sweep builds a loop that takes that many steps in a turn.
func (g *gang) sweep(steps int) *turn {
	t := &turn{steps: steps, values: map[laneExpr]vector.Value{}, tiles: map[*ir.Expr][]vector.Value{}}
	t.moves = g.bulk == nil && !g.transposes()
	carried := map[laneExpr]*vector.Carried{}
	var order []laneExpr
	carry := func(e *ir.Expr, at lanes, first vector.Value) {
		key := laneExpr{e, at}
		carried[key], order = g.b.Carry(cmp.Or(e.Name, "index")+"Before", first), append(order, key)
		t.values[key] = carried[key].Now
	}
	g.turn = t
	t.repeat = g.b.Loop(g.whole && !g.transposes(), func() {
		g.remembered(func(read *ir.Expr, at lanes) { carry(read, at, g.latest[laneExpr{read, at}]) })
		for _, e := range ir.Nodes(schedule.Values(g.body)...) {
			if g.varies(e) && g.isRamp(e) && e.Type.Bits() <= g.gangLaneBits() {
				g.each(-g.pace(), func(at lanes) {
					if _, counting := g.latest[laneExpr{e, at}]; !counting {
						g.latest[laneExpr{e, at}] = g.assemble(e, at)
					}
					carry(e, at, g.latest[laneExpr{e, at}])
				})
			}
		}
		g.eachVector(0, steps, func(at lanes) {
			for _, statement := range g.body {
				g.value(g.result(statement), at)
			}
		})
		for _, key := range order {
			carried[key].Then(g.value(key.e, lanes{key.copy, key.vector, key.step + steps}))
		}
		g.storeTurn()
	})
	for _, key := range order {
		g.latest[key] = carried[key].Final()
	}
	g.turn = nil
	return t
}

// value returns an expression in the lanes of a vector.
func (g *gang) value(e *ir.Expr, at lanes) vector.Value {
	known, ok := g.values[laneExpr{e, at}]
	if !ok {
		if known = g.compute(e, at); e.Op == ir.OpRead {
			known = known.Named(e.Name)
		}
		g.values[laneExpr{e, at}] = known
	}
	return known
}

func (g *gang) compute(e *ir.Expr, at lanes) vector.Value {
	lag, inRegister := g.segment.Registers[e]
	distance, forwarded := g.Forwarded[e]
	owner := g.owner[e.Name]
	switch {
	case at.vector < 0 && g.Along:
		return g.fetch(e, at)
	case at.step%g.pace() != 0:
		behind := -at.step % g.pace()
		before, after := lanes{at.copy, at.vector, at.step + behind - g.pace()}, lanes{at.copy, at.vector, at.step + behind}
		return g.b.Shuffle(g.value(e, before), g.value(e, after), func(lane int) int { return g.pace() - behind + lane })
	case at.vector < 0:
		return g.below(e, at, lanes{at.copy, at.vector + g.vectors, at.step})
	case owner != nil && e == g.result(owner):
		return g.value(owner.Value, at)
	case inRegister:
		return g.value(g.result(owner), lanes{at.copy, at.vector, at.step - lag})
	case forwarded:
		return g.value(g.result(owner), lanes{at.copy, at.vector - distance.Rows, at.step - distance.Lag})
	case !g.varies(e):
		return g.assemble(e, lanes{at.copy, at.vector, 0})
	case g.isRamp(e):
		slope := ir.Nodes(e)[0].Affine.Coeff(g.line.Depth) * g.line.Sign()
		before := g.value(e, lanes{at.copy, at.vector, at.step - g.pace()})
		return g.b.Binary(ir.OpAdd, before, g.b.Splat(ir.Number(e.Type, slope*int64(g.pace()))))
	case e.Op == ir.OpRead:
		return g.load(e, at)
	}
	args := make([]vector.Value, len(e.Args))
	for k, arg := range e.Args {
		args[k] = g.value(arg, at)
	}
	return g.b.Apply(e, args...)
}

// below returns a read whose first lane comes from memory, and whose others are those of another vector, one lane on.
func (g *gang) below(read *ir.Expr, at, others lanes) vector.Value {
	first := g.loadOne(read, at, 0)
	if g.b.Lanes == 1 {
		return first
	}
	return g.b.ShiftIn(first, g.value(read, others))
}

// assemble computes an expression before the loop, in scalar code for each lane.
func (g *gang) assemble(e *ir.Expr, at lanes) vector.Value {
	scalars := make([]*ir.Expr, g.b.Lanes)
	for lane := range scalars {
		scalars[lane] = g.moved(e, at, lane)
	}
	// The ends determine the rest.
	key := [2]*ir.Expr{scalars[0], scalars[len(scalars)-1]}
	if _, known := g.assembled[key]; !known {
		g.assembled[key] = g.b.Assemble(scalars)
	}
	return g.assembled[key]
}

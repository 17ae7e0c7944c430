package vector

// Values that go between scalars and lanes.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// Lanewise computes a scalar expression for one lane after another. Its Later slots are the inputs. If it uses the
// loop's counter, a place says where the lanes are.
func (b *Builder) Lanewise(e *ir.Expr, inputs []Value, place *lir.Place) Value {
	n := node{Op: lir.Lanewise, Type: b.holder(e.Type), Exprs: []*ir.Expr{e}, Place: place}
	for k, input := range inputs {
		n.Args, n.Exprs = append(n.Args, b.held(input)), append(n.Exprs, ir.Hole(ir.Later, k, input.Type))
	}
	if place != nil {
		n.Phase = b.now()
	}
	return Value{Type: e.Type, node: b.add(n)}
}

// Assemble returns a vector of scalars that are known before the loop, one for each logical lane.
func (b *Builder) Assemble(scalars []*ir.Expr) Value {
	if !slices.ContainsFunc(scalars, func(scalar *ir.Expr) bool { return scalar != scalars[0] }) {
		return b.Splat(scalars[0])
	}
	t, held := scalars[0].Type, make([]*ir.Expr, b.Lanes)
	for lane, scalar := range scalars {
		held[b.Physical(lane)] = b.ToLane(scalar)
	}
	return Value{Type: t, node: b.fresh(node{Op: lir.Assemble, Type: b.holder(t), Exprs: held})}
}

// Keep has a value computed even if nothing uses it.
func (b *Builder) Keep(v Value) {
	b.Effects = append(b.Effects, b.fresh(node{Op: lir.Keep, Args: []*node{v.node}, Phase: b.now()}))
}

// Input returns a scalar that stands for a port.
func (b *Builder) Input(port lir.Port, t ir.Type) *ir.Expr {
	k := slices.IndexFunc(b.Inputs, func(input lir.Input) bool {
		return input.Variable == port.Variable && input.Part == port.Part && input.Line == port.Line
	})
	if k < 0 {
		k, b.Inputs = len(b.Inputs), append(b.Inputs, lir.Input{Port: port, Slot: ir.Hole(ir.State, len(b.Inputs), t)})
	}
	return b.Inputs[k].Slot
}

// Output sets a port to one logical lane of a value that is final.
func (b *Builder) Output(port lir.Port, v Value, lane int) {
	b.Outputs = append(b.Outputs, lir.Output{Port: port, Node: b.held(v), Type: v.Type, Lane: b.Physical(lane)})
}

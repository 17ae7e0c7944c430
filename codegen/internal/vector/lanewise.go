package vector

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// Place says at which point each lane is: the loop's counter plus Base, plus Step for each place in the register.
type Place struct{ Base, Step int }

// Lanewise computes a scalar expression for one lane after another. Its Later slots are the inputs. If it uses the
// loop's counter, a place says where the lanes are.
func (b *Builder) Lanewise(e *ir.Expr, inputs []Value, place *Place) Value {
	n := node{goType: b.holder(e.Type)}
	if b.neon() {
		n.cost = cost{arithmetic, callCycles * 3, 20}
	} else if !b.portable() {
		n.cost = cost{arithmetic, 350, 20}
	}
	for _, input := range inputs {
		n.args = append(n.args, b.held(input))
	}
	each := 3 + 2*float64(len(inputs))
	for _, part := range ir.Nodes(e) {
		if len(part.Args) > 0 {
			each += scalarCost(part).ops
		}
	}
	n.cost.ops += each * float64(b.Lanes)
	n.cost.latency += n.cost.ops / 3
	key := fmt.Sprintf("lanewise %p", e)
	if place != nil {
		n.phase, key = b.now(), fmt.Sprint(key, b.turn(), *place)
	}
	n.multiple = func(p *printer, args []gotext.Operand) gotext.Operand {
		scalar := p.Scalar.Afresh(p.out)
		if b.portable() {
			return b.oneLane(scalar, e, inputs, args, place, "")
		}
		lane := p.Scalar.Scope.Name("lane")
		elements := make([]gotext.Operand, len(inputs))
		for k, input := range inputs {
			elements[k] = gotext.Atom(p.spill(n.args[k], b.laneType(input.Type), args[k]) + "[" + lane + "]")
		}
		result := p.array(b.laneType(e.Type))
		p.out.Line("scan.Apart(func() {")
		b.leaveVectors(p.out)
		p.out.Block("for "+lane+" := range "+result, func() {
			p.out.Line(result, "[", lane, "] = ", b.oneLane(scalar, e, inputs, elements, place, lane).Text)
		})
		p.out.Line("})")
		return b.at(n.goType, "&"+result+"[0]", 0)
	}
	return Value{Type: e.Type, node: b.add(key, n)}
}

// oneLane spells the work of Lanewise for one lane, given the elements that its inputs have there.
func (b *Builder) oneLane(
	scalar *gotext.Scalar, e *ir.Expr, inputs []Value, elements []gotext.Operand, place *Place, lane string,
) gotext.Operand {
	holes := make([]*ir.Expr, len(inputs))
	for k, input := range inputs {
		held := ir.Hole(ir.Later, k, b.laneType(input.Type))
		holes[k] = b.fromLane(input.Type, held)
		scalar.Know(held, elements[k])
	}
	if place != nil {
		scalar.Indices.Counters = slices.Clone(scalar.Indices.Counters)
		counter := &scalar.Indices.Counters[len(scalar.Indices.Counters)-1]
		if !b.portable() {
			*counter += fmt.Sprintf(" + %d*%s", place.Step, lane)
		}
		*counter = fmt.Sprintf("(%s + %d)", *counter, place.Base)
	}
	value := b.toLane(ir.Fill([]*ir.Expr{e}, map[ir.SlotKind][]*ir.Expr{ir.Later: holes})[0])
	scalar.Plan(value)
	return scalar.Value(value)
}

// Assemble returns a vector of scalars that are known before the loop, one for each logical lane.
func (b *Builder) Assemble(scalars []*ir.Expr) Value {
	t := scalars[0].Type
	held := make([]*ir.Expr, b.Lanes)
	uniform := true
	for lane, scalar := range scalars {
		held[b.physical(lane)], uniform = b.toLane(scalar), uniform && scalar == scalars[0]
	}
	if uniform {
		return b.Splat(scalars[0])
	}
	goType := b.holder(t)
	return Value{Type: t, node: b.fresh(node{goType: goType, spell: func(p *printer, _ []gotext.Operand) gotext.Operand {
		name := p.Scalar.Scope.Name("lanes")
		values := gotext.List(p.Scalar.Values(held...)...)
		p.Scalar.Line(fmt.Sprintf("%s := [%d]%s{%s}", name, b.Lanes, held[0].Type.GoName(), values))
		return view(goType, "&"+name+"[0]", 0)
	}})}
}

// Keep has a value computed even if nothing uses it.
func (b *Builder) Keep(v Value) {
	b.stores = append(b.stores, b.fresh(node{
		args: []*node{v.node}, phase: b.now(),
		multiple: func(p *printer, args []gotext.Operand) gotext.Operand {
			p.out.Line("_ = ", args[0].Text)
			return gotext.Operand{}
		},
	}))
}

// Result is one lane of a value after the loop.
type Result struct {
	value Value
	lane  int
}

// Extract asks for one logical lane of a value that is final.
func (b *Builder) Extract(v Value, lane int) Result {
	held := like(v, b.held(v))
	b.results = append(b.results, held.node)
	return Result{held, b.physical(lane)}
}

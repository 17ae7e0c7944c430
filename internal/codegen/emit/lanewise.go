package emit

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// lanewise writes scalar code for one lane after another.
func (p *printer) lanewise(n *lir.Node, args []gotext.Operand) gotext.Operand {
	if p.portable() {
		return p.oneLane(n, args, "")
	}
	lane := p.Scope.Name("lane")
	elements := make([]gotext.Operand, len(args))
	for k, input := range n.Exprs[1:] {
		elements[k] = gotext.Atom(p.spill(n.Args[k], p.shapeOf(n).LaneType(input.Type), args[k]) + "[" + lane + "]")
	}
	result := p.array(n, p.shapeOf(n).LaneType(n.Exprs[0].Type))
	p.out.Line("scan.Apart(func() {")
	p.leaveVectors(p.out)
	p.out.Block("for "+lane+" := range "+result, func() {
		p.out.Line(result, "[", lane, "] = ", p.oneLane(n, elements, lane).Text)
	})
	p.out.Line("})")
	return p.at(n.Type, "&"+result+"[0]", 0)
}

// oneLane spells the work for one lane, given the elements that the arguments have there.
func (p *printer) oneLane(n *lir.Node, elements []gotext.Operand, lane string) gotext.Operand {
	counter := p.Counter
	if n.Place != nil {
		if !p.portable() {
			counter += fmt.Sprintf(" + %d*%s", n.Place.Step, lane)
		}
		counter = fmt.Sprintf("(%s + %d)", counter, n.Place.Base)
	}
	scalar := p.Frame.Scalar(p.out, counter)
	holes := make([]*ir.Expr, len(elements))
	for k, input := range n.Exprs[1:] {
		held := ir.Hole(ir.Later, k, p.shapeOf(n).LaneType(input.Type))
		holes[k] = p.shapeOf(n).FromLane(input.Type, held)
		scalar.Know(held, elements[k])
	}
	value := p.shapeOf(n).ToLane(ir.Fill(n.Exprs[:1], map[ir.SlotKind][]*ir.Expr{ir.Later: holes})[0])
	scalar.Plan(value)
	return scalar.Value(value)
}

package emit

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// lanewise writes scalar code for one lane after another.
func (p *printer) lanewise(n *lir.Node, args []gotext.Operand) gotext.Operand {
	scalar := p.Scalar.Afresh(p.out)
	if p.portable() {
		return p.oneLane(scalar, n, args, "")
	}
	lane := p.Scalar.Scope.Name("lane")
	elements := make([]gotext.Operand, len(args))
	for k, input := range n.Exprs[1:] {
		elements[k] = gotext.Atom(p.spill(n.Args[k], p.k.LaneType(input.Type), args[k]) + "[" + lane + "]")
	}
	result := p.array(p.k.LaneType(n.Exprs[0].Type))
	p.out.Line("scan.Apart(func() {")
	p.leaveVectors(p.out)
	p.out.Block("for "+lane+" := range "+result, func() {
		p.out.Line(result, "[", lane, "] = ", p.oneLane(scalar, n, elements, lane).Text)
	})
	p.out.Line("})")
	return p.at(n.Type, "&"+result+"[0]", 0)
}

// oneLane spells the work for one lane, given the elements that the arguments have there.
func (p *printer) oneLane(scalar *gotext.Scalar, n *lir.Node, elements []gotext.Operand, lane string) gotext.Operand {
	holes := make([]*ir.Expr, len(elements))
	for k, input := range n.Exprs[1:] {
		held := ir.Hole(ir.Later, k, p.k.LaneType(input.Type))
		holes[k] = p.k.FromLane(input.Type, held)
		scalar.Know(held, elements[k])
	}
	if n.Place != nil {
		scalar.Indices.Counters = slices.Clone(scalar.Indices.Counters)
		counter := &scalar.Indices.Counters[len(scalar.Indices.Counters)-1]
		if !p.portable() {
			*counter += fmt.Sprintf(" + %d*%s", n.Place.Step, lane)
		}
		*counter = fmt.Sprintf("(%s + %d)", *counter, n.Place.Base)
	}
	value := p.k.ToLane(ir.Fill(n.Exprs[:1], map[ir.SlotKind][]*ir.Expr{ir.Later: holes})[0])
	scalar.Plan(value)
	return scalar.Value(value)
}

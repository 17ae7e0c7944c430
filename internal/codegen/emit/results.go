package emit

// Values that leave the registers through arrays.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// array is the variables of one type.
type array struct {
	goType string
	names  []string
}

// shapeOf returns the lanes of a node, which may be narrower than the kernel's.
func (p *printer) shapeOf(n *lir.Node) lir.Shape { return p.k.Target.Shape(n.Type.Bits) }

// array returns a variable that can hold a node: as elements of some type, or whole if it is a scalar bool.
func (p *printer) array(n *lir.Node, element ir.Type) string {
	goType, name := fmt.Sprintf("[%d]%s", n.Type.Size()/element.Bits(), element.GoName()), gotext.Tighten(hint(n))+"Lanes"
	if n.Type.Kind == lir.Bool {
		goType, name = "bool", "holds"
	}
	k := slices.IndexFunc(p.arrays, func(a array) bool { return a.goType == goType })
	if name = p.Scope.Name(name); k < 0 {
		k, p.arrays = len(p.arrays), append(p.arrays, array{goType: goType})
	}
	p.arrays[k].names = append(p.arrays[k].names, name)
	return name
}

func (p *printer) declareArrays(w *gotext.Writer) {
	for _, a := range p.arrays {
		for names := range slices.Chunk(a.names, 2*maxShared) {
			w.Line("var ", gotext.List(names...), " ", a.goType)
		}
	}
}

// spill stores a register in a new array.
func (p *printer) spill(n *lir.Node, element ir.Type, value gotext.Operand) string {
	name := p.array(n, element)
	if n.Type.Kind == lir.Bool {
		p.out.Line(name, " = ", value.Text)
	} else {
		p.out.Line(p.at(n.Type, "&"+name+"[0]", 0).Text, " = ", value.Text)
	}
	return name
}

// spillResults returns the array in which each result lies after the loop.
func (p *printer) spillResults() map[*lir.Node]string {
	lanes := map[*lir.Node]string{}
	p.out = p.text(lir.After)
	for _, output := range p.k.Outputs {
		if n := output.Node; !p.portable() && lanes[n] == "" {
			lanes[n] = p.spill(n, p.shapeOf(n).LaneType(output.Type), p.values[n])
		}
	}
	return lanes
}

func (p *printer) result(output lir.Output, lanes string) string {
	switch {
	case p.portable():
		return p.values[output.Node].Text
	case output.Node.Type.Kind == lir.Bool:
		return lanes
	}
	shape := p.shapeOf(output.Node)
	held := ir.Hole(ir.Later, 0, shape.LaneType(output.Type))
	scalar := p.prelude.Inner()
	scalar.Know(held, gotext.Atom(fmt.Sprintf("%s[%d]", lanes, output.Lane)))
	return scalar.Values(shape.FromLane(output.Type, held))[0]
}

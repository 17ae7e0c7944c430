package emit

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// access spells a load or a store. A single element goes as bits, since scalar reals must stay out of vector code.
func (p *printer) access(n *lir.Node, args []gotext.Operand) (value gotext.Operand) {
	if n.Op == lir.Spread {
		element := [...]ir.Type{1: ir.Uint8, 2: ir.Uint16, 4: ir.Uint32, 8: ir.Uint}[n.Imm[0]/8]
		return gotext.Prefix("&", gotext.Atom(p.spill(n.Args[0], element, args[0])+"[0]"))
	}
	pointer, offset := p.pointer(n), n.At.Elements
	switch {
	case n.Op == lir.Load && n.Type.Lanes > 0:
		return gotext.Atom(gotext.Call("vec.Load"+gotext.Int(n.Type.Size()), pointer, gotext.Int(offset)))
	case n.Op == lir.Load:
		return p.at(n.Type, pointer, offset)
	case n.Op == lir.LoadSplat:
		element := lir.ScalarOf(n.Exprs[0].Type)
		if element.Kind != lir.Int {
			element.Kind = lir.Uint
		}
		bits := gotext.Call("vec.Element["+element.String()+"]", pointer, gotext.Int(offset))
		if n.Type.Element() != element {
			bits = gotext.Call(n.Type.Element().String(), bits)
		}
		return gotext.Atom(gotext.Call("archsimd.Broadcast"+n.Type.String(), bits))
	case n.Op == lir.StoreLane:
		bits := lir.Type{Kind: lir.Uint, Bits: n.Imm[0]}
		element := gotext.Call("vec.Element["+bits.String()+"]", args[0].Text, gotext.Int(n.Imm[1]))
		p.out.Line(view(bits, pointer, offset).Text, " = ", element)
	case n.Phase == lir.Before: // nothing is loaded there, so stores may share a line
		p.define(n.Phase, n, p.at(n.Args[0].Type, pointer, offset).Text, args[0].Text)
	default:
		p.out.Line(p.at(n.Args[0].Type, pointer, offset).Text, " = ", args[0].Text)
	}
	return value
}

// at is view, or in portable code the element itself.
func (p *printer) at(t lir.Type, pointer string, offset int) gotext.Operand {
	if p.portable() {
		return gotext.Prefix("*", gotext.Atom(gotext.Call("scan.At", pointer, gotext.Int(offset))))
	}
	return view(t, pointer, offset)
}

// view returns the memory from an element on, as a value of some type.
func view(t lir.Type, pointer string, offset int) gotext.Operand {
	name := t.String()
	if t.Lanes > 0 {
		name = "archsimd." + name
	}
	return gotext.Prefix("*", gotext.Atom(gotext.Call("scan.As["+name+"]", pointer, gotext.Int(offset))))
}

package emit

// The nodes that take more than a row of the table of spellings.

import (
	"cmp"
	"fmt"
	"go/token"
	"math"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// spell returns the value of a node, after writing any statements that it needs. It returns nothing if it has no value.
func (p *printer) spell(n *lir.Node, args []gotext.Operand) (value gotext.Operand) {
	switch n.Op {
	case lir.Broadcast:
		return p.broadcast(n, n.Type)
	case lir.Assemble:
		name, values := p.Scope.Name("lanes"), gotext.List(p.prelude.Values(n.Exprs...)...)
		p.prelude.Line(fmt.Sprintf("%s := [%d]%s{%s}", name, len(n.Exprs), n.Exprs[0].Type.GoName(), values))
		return view(n.Type, "&"+name+"[0]", 0)
	case lir.Table:
		elements := strings.ReplaceAll(strings.Trim(fmt.Sprint(n.Imm), "[]"), " ", ", ")
		return view(n.Type, "&"+p.Frame.Table(fmt.Sprintf("[%d]%v{%s}", len(n.Imm), n.Type.Element(), elements))+"[0]", 0)
	case lir.Load, lir.LoadSplat, lir.Store, lir.Spread, lir.StoreLane:
		return p.access(n, args)
	case lir.Keep:
		p.out.Line("_ = ", args[0].Text)
		return value
	case lir.Exit:
		p.leave(args[0])
		return value
	case lir.IsWord:
		word, _ := n.Exprs[0].Constant()
		return gotext.Infix(args[0], token.EQL, gotext.Literal(n.Exprs[0].Type, word))
	case lir.Scalar:
		return gotext.Apply(n.Exprs[0], args...)
	case lir.Lanewise:
		return p.lanewise(n, args)
	case lir.Cast:
		if _, constant := n.Constant(); constant && !p.named[n.Uncast()] && !p.named[n.Args[0]] && !p.portable() {
			return p.broadcast(n.Uncast(), n.Type)
		}
		return fill("@0"+p.reinterpret(n.Args[0].Type, n.Type), n, args)
	case lir.FromWord:
		words := lir.Vector(lir.Uint, n.Args[0].Type.Bits, n.Type.Size())
		return fill("archsimd."+words.String()+"{}.SetElem(0, @0)"+p.reinterpret(words, n.Type), n, args)
	case lir.ToWord:
		from := n.Args[0].Type
		args = []gotext.Operand{fill("@0"+p.reinterpret(from, lir.Vector(lir.Uint, n.Type.Bits, from.Size())), n, args)}
	case lir.Extend:
		if n.Args[0].Type.Lanes > n.Type.Lanes && !p.isStable() {
			return fill(extendPart, n, args)
		}
	case lir.RoundToSingle:
		return p.apply(lir.Widen, n, p.apply(lir.Narrow, n, args[0]))
	case lir.MulAdd:
		return p.mulAdd(n, args)
	case lir.MulAddAsGo:
		name := p.Scope.Name("sum")
		p.out.Line(name, " := ", args[0].Text)
		p.out.If("scan.FusesSums", func() { p.out.Line(name, " = ", p.mulAdd(n, args[1:]).Text) })
		p.named[n] = true
		return gotext.Atom(name)
	}
	return p.apply(n.Op, n, args...)
}

// mulAdd narrows a real32 in wide lanes first, since rounding a fused result twice is not rounding it once.
func (p *printer) mulAdd(n *lir.Node, args []gotext.Operand) gotext.Operand {
	if n.Imm == nil || n.Imm[0] == n.Type.Bits {
		return p.apply(lir.MulAdd, n, args...)
	}
	narrow := func(k int) gotext.Operand { return p.apply(lir.Narrow, n, args[k]) }
	return p.apply(lir.Widen, n, p.apply(lir.MulAdd, n, narrow(0), narrow(1), narrow(2)))
}

// broadcast spells one as a vector of some type.
func (p *printer) broadcast(n *lir.Node, as lir.Type) gotext.Operand {
	scalar := n.Exprs[0]
	if p.portable() {
		p.prelude.Plan(scalar)
		return p.prelude.Value(scalar)
	}
	if n.IsZero() {
		return gotext.Atom("archsimd." + as.String() + "{}")
	}
	// Every scalar enters the vector code as bits, so that no scalar real is alive there.
	t := scalar.Type
	size := gotext.Int(t.Bits())
	v, constant := scalar.Constant()
	var bits string
	switch {
	case constant && t.IsReal() && math.Abs(v.Real()) > 0 && !math.IsInf(v.Real(), 0):
		bits = gotext.Call("math.Float"+size+"bits", gotext.Literal(t, v).Text)
	case constant && t == ir.Real32:
		bits = fmt.Sprintf("%#x", math.Float32bits(float32(v.Real())))
	case constant && 0 <= v.Int() && v.Int() < 1<<16 && !t.IsReal():
		bits = gotext.Int(v.Int())
	case constant:
		bits = fmt.Sprintf("%#x", uint64(v)<<(64-t.Bits())>>(64-t.Bits()))
	default:
		convert := "uint" + size
		if t.IsReal() {
			convert = "math.Float" + size + "bits"
		}
		value := gotext.Call(convert, p.prelude.Values(scalar)[0])
		bits = p.Scope.Name(cmp.Or(n.Hint, "scalar") + "Bits")
		p.scalars, p.bits = append(p.scalars, bits), append(p.bits, value)
	}
	filled := p.k.Register(lir.Uint, t.Bits())
	text := gotext.Call("archsimd.Broadcast"+filled.String(), bits)
	if p.crowded {
		text = gotext.Call(fmt.Sprintf("vec.Fill%dx%d", filled.Bits, filled.Lanes), bits)
	}
	return gotext.Atom(text + p.reinterpret(filled, as))
}

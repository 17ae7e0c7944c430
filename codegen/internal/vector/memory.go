package vector

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// Load returns the elements from a given offset after a pointer, which the loop advances.
func (b *Builder) Load(t ir.Type, pointer string, offset int) Value {
	size := t.Bits() * b.Lanes
	load := func(goType string) *node {
		if size >= 128 {
			return b.as(goType, b.loadRegister(size, pointer, offset))
		}
		return b.load(goType, pointer, offset, func(pointer string) gotext.Operand { return b.at(goType, pointer, offset) })
	}
	result := Value{Type: t}
	if t == ir.Bool && !b.portable() {
		result.form = unit
	}
	switch {
	case b.portable() || t.Bits() == b.laneBits:
		result.node = load(b.holder(t))
	case t.IsReal():
		result.node = b.move(b.reals(), "%s.ConvertToFloat64()", far, load(vectorType("Float", 32, size)))
	default:
		kind, extend := "Uint", "ExtendTo"
		if t.IsSigned() {
			kind = "Int"
		}
		narrow := vectorType(kind, t.Bits(), max(size, 128))
		var n *node
		if size >= 128 {
			n = load(narrow)
		} else {
			word := "Uint" + gotext.Int(size)
			format := "archsimd." + vectorType("Uint", size, 128) + "{}.SetElem(0, %s).As" + narrow + "()"
			n, extend = b.move(narrow, format, nothing, load(strings.ToLower(word))), fmt.Sprintf("ExtendLo%dTo", b.Lanes)
		}
		format := fmt.Sprintf("%%s.%s%s%d()", extend, kind, b.laneBits)
		result.node = b.as(b.ints(), b.move(b.register(kind, b.laneBits), format, far, n))
	}
	return result
}

func (b *Builder) at(goType, pointer string, offset int) gotext.Operand {
	if b.portable() {
		return gotext.Prefix("*", gotext.Atom(gotext.Call("scan.At", pointer, gotext.Int(offset))))
	}
	return view(goType, pointer, offset)
}

// Store writes v from a given offset after a pointer.
func (b *Builder) Store(v Value, pointer string, offset int) {
	n := b.lowBits(v)
	if !b.portable() {
		if v.Type == ir.Bool && (v.form != unit || v.negated) {
			n = b.method(b.held(v), "And", simple, b.bits(1))
		}
		if v.Type.Bits() < b.laneBits {
			n = b.narrow(v.Type, n)
		}
	}
	b.stores = append(b.stores, b.store(n, pointer, offset))
}

func (b *Builder) store(n *node, pointer string, offset int) *node {
	return b.fresh(node{
		args: []*node{n}, phase: b.now(), cost: storeCost,
		multiple: func(p *printer, args []gotext.Operand) gotext.Operand {
			p.out.Line(b.at(n.goType, p.use(pointer), offset).Text, " = ", args[0].Text)
			return gotext.Operand{}
		},
	})
}

// Save stores a whole register of a vector back end, at an offset in bytes, and returns a function that loads it in a
// later inner loop. If nothing needs that load, there is no store.
func (b *Builder) Save(v Value, pointer string, offset int) (restore func() Value) {
	if v.form == mask {
		v.node, v.form, v.negated = b.held(v), allOnes, false
	}
	v.factors = nil
	stored := b.store(v.node, pointer, offset)
	return func() Value {
		loaded := b.loadRegister(b.Target.Bits, pointer, offset)
		restored := v
		loaded.source, restored.node = stored, b.as(v.node.goType, loaded)
		return restored
	}
}

func (b *Builder) loadRegister(size int, pointer string, offset int) *node {
	return b.load(vectorType("Uint", 8, size), pointer, offset, func(pointer string) gotext.Operand {
		return gotext.Atom(gotext.Call("vec.Load"+gotext.Int(size), pointer, gotext.Int(offset)))
	})
}

func (b *Builder) load(goType, pointer string, offset int, spell func(pointer string) gotext.Operand) *node {
	return b.add(fmt.Sprint("load", b.turn(), pointer, " ", offset), node{
		goType: goType, phase: b.now(), cost: loadCost,
		spell: func(p *printer, _ []gotext.Operand) gotext.Operand { return spell(p.use(pointer)) },
	})
}

// narrow packs the lanes to the size of their type.
func (b *Builder) narrow(t ir.Type, x *node) *node {
	size := t.Bits() * b.Lanes
	if t.IsReal() {
		return b.move(vectorType("Float", 32, size), "%s.ConvertToFloat32()", far, x)
	}
	element, lane := t.Bits()/8, b.laneBits/8
	picks := make([]int, b.Target.Bits/8)
	for k := range picks {
		packed := k % (size / 8)
		picks[k] = packed/element*lane + packed%element
	}
	if x.splat {
		// Equal lanes are not equal bytes.
		x = b.move(x.goType, "%s", nothing, x)
	}
	b.inLanes(8, func() { x = b.arrange(Value{node: b.as(b.ints(), x)}, Value{}, picks).node })
	for total := b.Target.Bits; total > max(size, 128); total /= 2 {
		x = b.move(vectorType("Int", 8, total/2), "%s.GetLo()", near, x)
	}
	if size < 128 {
		return b.move("uint"+gotext.Int(size), "%s.As"+vectorType("Uint", size, 128)+"().GetElem(0)", near, x)
	}
	return x
}

// inLanes builds with lanes of another width.
func (b *Builder) inLanes(width int, build func()) {
	defer b.setLanes(b.laneBits)
	b.setLanes(width)
	build()
}

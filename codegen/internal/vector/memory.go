package vector

import (
	"fmt"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// Load returns the elements from a given offset after a pointer, which the loop advances.
func (b *Builder) Load(t ir.Type, pointer string, offset int) Value {
	size := t.Bits() * b.Lanes
	load := func(goType string) *node {
		if size >= 128 {
			n := b.loadRegister(size, pointer, offset)
			if offset%b.Lanes != 0 && !b.mirrored {
				n.cost.ops = 1.5 // it often straddles two cache lines
			}
			return b.as(goType, n)
		}
		return b.load(goType, pointer, offset, func(pointer string) gotext.Operand { return b.at(goType, pointer, offset) })
	}
	// part loads elements that are narrower than the lanes into the low end of a register.
	part := func(kind string) *node {
		narrow := vectorType(kind, t.Bits(), max(size, 128))
		if size >= 128 {
			return load(narrow)
		}
		words := vectorType("Uint", size, 128)
		format := "archsimd." + words + "{}.SetElem(0, %s)" + b.reinterpret(words, narrow)
		return b.move(narrow, format, nothing, load("uint"+gotext.Int(size)))
	}
	result := Value{Type: t}
	if t == ir.Bool && !b.portable() {
		result.form = unit
	}
	switch {
	case b.portable() || t.Bits() == b.laneBits:
		result.node = load(b.holder(t))
	case t.IsReal():
		result.node = b.move(b.reals(), "%s"+b.widening(), far, part("Float"))
	case t.IsSigned():
		result.node = b.as(b.ints(), b.extend("Int", t.Bits(), part("Int")))
	default:
		result.node = b.as(b.ints(), b.extend("Uint", t.Bits(), part("Uint")))
	}
	return result
}

// extend widens integers of some bits, at the low end of a register, to fill the lanes. NEON can only double them.
func (b *Builder) extend(kind string, bits int, n *node) *node {
	for bits < b.laneBits {
		low := ""
		if bits*b.Lanes < 128 {
			low = "Lo" + gotext.Int(b.Lanes)
		}
		if bits *= 2; b.neon() {
			low = "Lo" + gotext.Int(128/bits)
		} else {
			bits = b.laneBits
		}
		n = b.move(b.register(kind, bits), fmt.Sprintf("%%s.Extend%sTo%s%d()", low, kind, bits), far, n)
	}
	return n
}

// LoadSplat is Load for one element, which goes to every lane.
func (b *Builder) LoadSplat(t ir.Type, pointer string, offset int) Value {
	if b.portable() {
		return b.Load(t, pointer, offset)
	}
	// The element enters as bits, since scalar reals must stay out of vector code.
	element := "uint" + gotext.Int(t.Bits())
	if t.IsSigned() {
		element = element[1:]
	}
	half := max(b.Target.Bits/2, 128)
	filled, fill := b.uints(), "uint"+gotext.Int(b.laneBits)
	if t.IsReal() && t.Bits() < b.laneBits {
		filled, fill = vectorType("Uint", 32, half), element
	}
	n := b.load(filled, pointer, offset, func(pointer string) gotext.Operand {
		bits := gotext.Call("vec.Element["+element+"]", pointer, gotext.Int(offset))
		if fill != element {
			bits = gotext.Call(fill, bits)
		}
		return gotext.Atom(gotext.Call("archsimd.Broadcast"+filled, bits))
	})
	n.splat, n.cost = true, cost{shuffling, 1.25, 8}
	if filled != b.uints() {
		n = b.op(b.reals(), "%s"+b.widening(), far, b.as(vectorType("Float", 32, half), n))
	}
	result := Value{Type: t, node: b.as(b.holder(t), n)}
	if t == ir.Bool {
		result.form = unit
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
	b.stores = append(b.stores, b.store(b.packed(v), pointer, offset))
}

// packed returns v as it lies in memory.
func (b *Builder) packed(v Value) *node {
	n := b.lowBits(v)
	if !b.portable() {
		if v.Type == ir.Bool && (v.form != unit || v.negated) {
			n = b.method(b.held(v), "And", simple, b.bits(1))
		}
		if v.Type.Bits() < b.laneBits {
			n = b.narrow(v.Type, n)
		}
	}
	return n
}

// Collect returns the vector whose lanes are those of uniform vectors, one from each.
func (b *Builder) Collect(splats []Value) Value {
	for run := 1; len(splats) > 1; run *= 2 {
		for k := range len(splats) / 2 {
			splats[k] = b.Shuffle(splats[2*k], splats[2*k+1], func(lane int) int {
				if 2*run < b.Lanes && run*b.laneBits < 128 {
					// Interleaving is one instruction, where a blend would be three.
					return lane&^(128/b.laneBits-1) + lane%(128/b.laneBits)/(2*run)*run + lane%run + lane/run%2*b.Lanes
				}
				return lane%run + lane/run%2*b.Lanes
			})
		}
		splats = splats[:len(splats)/2]
	}
	return splats[0]
}

// Lanes holds a vector in memory, from which single lanes can be stored.
type Lanes struct {
	b    *Builder
	held *node
	bits int
}

// Spread prepares a vector for StoreLane.
func (b *Builder) Spread(v Value) Lanes {
	n := b.packed(v)
	element := [...]ir.Type{1: ir.Uint8, 2: ir.Uint16, 4: ir.Uint32, 8: ir.Uint}[v.Type.Bits()/8]
	return Lanes{b, b.add("spread"+b.turn(), node{
		args: []*node{n}, phase: b.now(), cost: storeCost,
		multiple: func(p *printer, args []gotext.Operand) gotext.Operand {
			return gotext.Prefix("&", gotext.Atom(p.spill(n, element, args[0])+"[0]"))
		},
	}), v.Type.Bits()}
}

// StoreLane writes one lane at an offset after a pointer. It goes as bits, to keep scalar reals out of vector code.
func (l Lanes) StoreLane(lane int, pointer string, offset int) {
	l.b.stores = append(l.b.stores, l.b.fresh(node{
		args: []*node{l.held}, phase: l.b.now(), cost: storeCost,
		multiple: func(p *printer, args []gotext.Operand) gotext.Operand {
			bits := "uint" + gotext.Int(l.bits)
			element := gotext.Call("vec.Element["+bits+"]", args[0].Text, gotext.Int(l.b.physical(lane)))
			p.out.Line(view(bits, p.use(pointer), offset).Text, " = ", element)
			return gotext.Operand{}
		},
	}))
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
	return b.addLoad(registerLoad(size, pointer, offset, b.now()), pointer, offset)
}

func (b *Builder) load(goType, pointer string, offset int, spell func(pointer string) gotext.Operand) *node {
	return b.addLoad(newLoad(goType, pointer, b.now(), spell), pointer, offset)
}

func (b *Builder) addLoad(n node, pointer string, offset int) *node {
	return b.add(fmt.Sprint("load ", n.goType, b.turn(), pointer, " ", offset), n)
}

func registerLoad(size int, pointer string, offset int, when phase) node {
	return newLoad(vectorType("Uint", 8, size), pointer, when, func(pointer string) gotext.Operand {
		return gotext.Atom(gotext.Call("vec.Load"+gotext.Int(size), pointer, gotext.Int(offset)))
	})
}

func newLoad(goType, pointer string, when phase, spell func(pointer string) gotext.Operand) node {
	return node{goType: goType, phase: when, cost: loadCost, isLoad: true,
		spell: func(p *printer, _ []gotext.Operand) gotext.Operand { return spell(p.use(pointer)) }}
}

// narrow packs the lanes to the size of their type.
func (b *Builder) narrow(t ir.Type, x *node) *node {
	size := t.Bits() * b.Lanes
	// word returns a register's low end as a number, if it is less than the smallest register.
	word := func(x *node) *node {
		if size >= 128 {
			return x
		}
		return b.move("uint"+gotext.Int(size), "%s"+b.reinterpret(x.goType, vectorType("Uint", size, 128))+".GetElem(0)", near, x)
	}
	if t.IsReal() {
		return word(b.move(vectorType("Float", 32, max(size, 128)), "%s.ConvertToFloat32()", far, x))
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
	return word(x)
}

// inLanes builds with lanes of another width.
func (b *Builder) inLanes(width int, build func()) {
	defer b.setLanes(b.laneBits)
	b.setLanes(width)
	build()
}

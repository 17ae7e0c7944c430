package vector

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// Load returns the elements from an address on.
func (b *Builder) Load(t ir.Type, at lir.Address) Value {
	size := t.Bits() * b.Lanes
	load := func(as lir.Type) *node {
		if size < 128 {
			return b.add(node{Op: lir.Load, Type: as, At: at, Phase: b.now()})
		}
		n := b.add(registerLoad(size, at, b.now()))
		n.Straddles = n.Straddles || at.Elements%b.Lanes != 0 && !b.mirrored
		return b.as(as, n)
	}
	// part loads elements that are narrower than the lanes into the low end of a register.
	part := func(kind lir.Kind) *node {
		narrow := lir.Vector(kind, t.Bits(), max(size, 128))
		if size >= 128 {
			return load(narrow)
		}
		return b.move(narrow, lir.FromWord, load(lir.Type{Kind: lir.Uint, Bits: size}))
	}
	result := Value{Type: t}
	if t == ir.Bool && !b.portable() {
		result.form = unit
	}
	switch {
	case b.portable() || t.Bits() == b.LaneBits:
		result.node = load(b.holder(t))
	case t.IsReal():
		result.node = b.move(b.reals(), lir.Widen, part(lir.Float))
	case t.IsSigned():
		result.node = b.as(b.ints(), b.extend(lir.Int, t.Bits(), part(lir.Int)))
	default:
		result.node = b.as(b.ints(), b.extend(lir.Uint, t.Bits(), part(lir.Uint)))
	}
	return result
}

// extend widens integers of some bits, at the low end of a register, to fill the lanes. NEON can only double them.
func (b *Builder) extend(kind lir.Kind, bits int, n *node) *node {
	for bits < b.LaneBits {
		if bits *= 2; !b.neon() {
			bits = b.LaneBits
		}
		n = b.move(b.Register(kind, bits), lir.Extend, n)
	}
	return n
}

// LoadSplat is Load for one element, which goes to every lane.
func (b *Builder) LoadSplat(t ir.Type, at lir.Address) Value {
	if b.portable() {
		return b.Load(t, at)
	}
	half, filled := max(b.Target.Bits/2, 128), b.uints()
	if t.IsReal() && t.Bits() < b.LaneBits {
		filled = lir.Vector(lir.Uint, 32, half)
	}
	n := b.add(node{
		Op: lir.LoadSplat, Type: filled, At: at,
		Exprs: []*ir.Expr{ir.Hole(ir.Later, 0, t)}, Phase: b.now(), Splat: true,
	})
	if filled != b.uints() {
		n = b.opOf(b.reals(), lir.Widen, b.as(lir.Vector(lir.Float, 32, half), n))
	}
	result := Value{Type: t, node: b.as(b.holder(t), n)}
	if t == ir.Bool {
		result.form = unit
	}
	return result
}

// Store writes v from an address on.
func (b *Builder) Store(v Value, at lir.Address) {
	b.Effects = append(b.Effects, b.store(b.packed(v), at))
}

// packed returns v as it lies in memory.
func (b *Builder) packed(v Value) *node {
	n := b.lowBits(v)
	if !b.portable() {
		if v.Type == ir.Bool && (v.form != unit || v.negated) {
			n = b.op(lir.And, b.held(v), b.bits(1))
		}
		if v.Type.Bits() < b.LaneBits {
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
				if 2*run < b.Lanes && run*b.LaneBits < 128 {
					// Interleaving is one instruction, where a blend would be three.
					return lane&^(128/b.LaneBits-1) + lane%(128/b.LaneBits)/(2*run)*run + lane%run + lane/run%2*b.Lanes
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
	bits := v.Type.Bits()
	return Lanes{b, b.add(node{Op: lir.Spread, Args: []*node{b.packed(v)}, Imm: []int{bits}, Phase: b.now()}), bits}
}

// StoreLane writes one lane.
func (l Lanes) StoreLane(lane int, at lir.Address) {
	l.b.Effects = append(l.b.Effects, l.b.fresh(node{
		Op: lir.StoreLane, Args: []*node{l.held}, Imm: []int{l.bits, l.b.Physical(lane)},
		At: at, Phase: l.b.now(),
	}))
}

func (b *Builder) store(n *node, at lir.Address) *node {
	return b.fresh(node{Op: lir.Store, Args: []*node{n}, At: at, Phase: b.now()})
}

// Save stores a whole register of a vector back end in scratch memory, and returns a function that loads it in a
// later inner loop. If nothing needs that load, there is no store.
func (b *Builder) Save(v Value, at lir.Address) (restore func() Value) {
	if v.form == mask {
		v.node, v.form, v.negated = b.held(v), allOnes, false
	}
	v.factors = nil
	stored := b.store(v.node, at)
	return func() Value {
		loaded := b.add(registerLoad(b.Target.Bits, at, b.now()))
		restored := v
		loaded.Source, restored.node = stored, b.as(v.node.Type, loaded)
		return restored
	}
}

func registerLoad(size int, at lir.Address, when lir.Phase) node {
	return node{Op: lir.Load, Type: lir.Vector(lir.Uint, 8, size), At: at, Phase: when}
}

// narrow packs the lanes to the size of their type.
func (b *Builder) narrow(t ir.Type, x *node) *node {
	size := t.Bits() * b.Lanes
	// word returns a register's low end as a number, if it is less than the smallest register.
	word := func(x *node) *node {
		if size >= 128 {
			return x
		}
		return b.move(lir.Type{Kind: lir.Uint, Bits: size}, lir.ToWord, x)
	}
	if t.IsReal() {
		return word(b.move(lir.Vector(lir.Float, 32, max(size, 128)), lir.Narrow, x))
	}
	element, lane := t.Bits()/8, b.LaneBits/8
	picks := make([]int, b.Target.Bits/8)
	for k := range picks {
		packed := k % (size / 8)
		picks[k] = packed/element*lane + packed%element
	}
	if x.Splat {
		// Equal lanes are not equal bytes.
		x = b.move(x.Type, lir.Copy, x)
	}
	b.InLanes(8, func() { x = b.arrange(Value{node: b.as(b.ints(), x)}, Value{}, picks).node })
	for total := b.Target.Bits; total > max(size, 128); total /= 2 {
		x = b.move(lir.Vector(lir.Int, 8, total/2), lir.LowHalf, x)
	}
	return word(x)
}

// InLanes builds with lanes of another width.
func (b *Builder) InLanes(width int, build func()) {
	defer func(own lir.Shape) { b.Shape = own }(b.Shape)
	b.Shape = b.Target.Shape(width)
	build()
}

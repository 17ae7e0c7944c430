package vector

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// Shuffle returns the vector whose logical lane k is lane pick(k) of x followed by y.
func (b *Builder) Shuffle(x, y Value, pick func(lane int) int) Value {
	picks := make([]int, b.Lanes)
	for lane := range picks {
		from := pick(lane)
		picks[b.Physical(lane)] = from/b.Lanes*b.Lanes + b.Physical(from%b.Lanes)
	}
	result := b.arrange(x, y, picks)
	result.loose = x.loose || y.loose
	return result
}

// ShiftIn moves the lanes of rest on by one, and fills the first from a uniform vector.
func (b *Builder) ShiftIn(first, rest Value) Value {
	// As an ordinary input it takes two instructions, and as a uniform one it would be blended in.
	if first.Type != ir.Bool {
		first.node = b.move(first.node.Type, lir.Copy, first.node)
	}
	return b.Shuffle(first, rest, func(lane int) int { return b.Lanes - 1 + lane })
}

// arrange is Shuffle on the places of a register.
func (b *Builder) arrange(x, y Value, picks []int) Value {
	switch {
	case slices.Min(picks) >= b.Lanes:
		x = y
		picks = slices.Clone(picks)
		for k := range picks {
			picks[k] -= b.Lanes
		}
	case slices.Max(picks) < b.Lanes:
		y = x
	}
	moves := false
	for place, from := range picks {
		moves = moves || from != place
	}
	if !moves || x == y && x.node.Splat {
		return x
	}
	if p, q := b.lowBits(x), b.lowBits(y); p != x.node || q != y.node {
		moved := b.arrange(Value{node: p}, Value{node: q}, picks)
		return Value{Type: x.Type, node: b.wrap(x.Type, moved.node)}
	}
	result := Value{Type: x.Type}
	p, q := x.node, y.node
	if x.form == unit && y.form == unit && x.negated == y.negated {
		result.form, result.negated = unit, x.negated
	} else {
		p, q = b.held(x), b.held(y)
	}
	if b.wide() {
		result.node = b.permute(p, q, picks)
	} else {
		result.node = b.as(p.Type, b.arrangeBytes(p, q, picks))
	}
	if slices.Min(picks) == slices.Max(picks) {
		result.node.Splat = true
	}
	return result
}

// permute needs one AVX-512 instruction, whatever the picks. An interleaving is quicker, and needs no table.
func (b *Builder) permute(x, y *node, picks []int) *node {
	size := b.LaneBits / 8
	for _, p := range widePatterns {
		sources, within := make([]source, b.Target.Bits/8), true
		for k := range sources {
			at := picks[k/size]%b.Lanes*size + k%size
			sources[k], within = source{[2]*node{x, y}[picks[k/size]/b.Lanes], at % halfBytes}, within && at/halfBytes == k/halfBytes
			if !within {
				break
			}
		}
		for _, pair := range [][2]*node{{x, y}, {y, x}} {
			if within && b.matches(sources, p, pair) {
				return b.as(x.Type, b.byPattern(p, pair))
			}
		}
	}
	indices := b.table(lir.Uint, b.LaneBits, picks)
	if slices.Max(picks) < b.Lanes {
		return b.move(x.Type, lir.Permute, x, indices)
	}
	return b.move(x.Type, lir.ConcatPermute, x, y, indices)
}

const (
	halfBytes     = 16
	registerBytes = 2 * halfBytes
)

// source is where one byte of a result comes from, within its own half.
type source struct {
	from *node
	at   int
}

// arrangeBytes does a shuffle with AVX2, which moves elements only within a half of a register, or whole halves. It
// first brings the halves that are needed into place, and then moves the elements. A NEON register is one such half.
func (b *Builder) arrangeBytes(x, y *node, picks []int) *node {
	size := b.LaneBits / 8
	inputs := [2]*node{x, y}
	var halves [2][]int // for each half of the result, the halves that it draws on, numbered from 0 to 3
	if b.neon() {
		sources := make([]source, halfBytes)
		for k := range sources {
			sources[k] = source{inputs[picks[k/size]/b.Lanes], picks[k/size]%b.Lanes*size + k%size}
		}
		return b.withinHalves(sources)
	}
	origins := make([]int, registerBytes)
	for k := range origins {
		origins[k] = picks[k/size]*size + k%size
		if side, half := k/halfBytes, origins[k]/halfBytes; !inputs[half/2].Splat && !slices.Contains(halves[side], half) {
			halves[side] = append(halves[side], half)
		}
	}
	if len(halves[0]) <= 1 && len(halves[1]) <= 1 && x.Splat != y.Splat {
		if moved := b.moveThenPlace(inputs, origins); moved != nil {
			return moved
		}
	}
	sources := make([]source, registerBytes)
	var placed [2][4]*node
	for k, origin := range origins {
		half := origin / halfBytes
		sources[k] = source{inputs[half/2], origin % halfBytes}
		if !inputs[half/2].Splat {
			side := k / halfBytes
			if placed[side][half] == nil {
				placed[side][half] = b.placed(inputs, halves, side, half)
			}
			sources[k].from = placed[side][half]
		}
	}
	return b.withinHalves(sources)
}

// placed returns a register that has the given half on the given side, and on its other side a half that is needed
// there in the same turn.
func (b *Builder) placed(inputs [2]*node, halves [2][]int, side, half int) *node {
	var pair [2]int
	pair[side], pair[1-side] = half, half^1
	others := halves[1-side]
	if len(halves[0]) == len(halves[1]) {
		pair[1-side] = others[slices.Index(halves[side], half)]
	}
	if pair[0]%2 == 0 && pair[1] == pair[0]+1 {
		return inputs[pair[0]/2]
	}
	return b.halves(inputs, pair)
}

func (b *Builder) halves(inputs [2]*node, pair [2]int) *node {
	x, y := inputs[pair[0]/2], inputs[pair[1]/2]
	words := lir.Vector(lir.Int, 32, 256)
	return b.byPattern(pattern{on: words, op: lir.Halves, imm: []int{pair[0] % 2, 2 + pair[1]%2}}, [2]*node{x, y})
}

// moveThenPlace handles a result with one half from a uniform input and the other from one half of the second input.
func (b *Builder) moveThenPlace(inputs [2]*node, origins []int) *node {
	pair := [2]int{origins[0] / halfBytes, origins[halfBytes] / halfBytes}
	for k, origin := range origins {
		if inputs[origin/registerBytes] != inputs[pair[k/halfBytes]/2] {
			return nil
		}
	}
	side := 0
	if inputs[pair[0]/2].Splat {
		side = 1
	}
	moving := pair[side] / 2
	sources := make([]source, registerBytes)
	for k := range sources {
		sources[k] = source{inputs[moving], origins[side*halfBytes+k%halfBytes] % halfBytes}
	}
	inputs[moving] = b.withinHalves(sources)
	return b.halves(inputs, pair)
}

// pattern is an instruction that fills each half of its result from the same halves of two registers.
type pattern struct {
	on     lir.Type
	op     lir.Op
	imm    []int
	origin func(k int) (second bool, at int)
}

func (b *Builder) byPattern(p pattern, pair [2]*node) *node {
	return b.add(node{Op: p.op, Type: p.on, Args: []*node{b.as(p.on, pair[0]), b.as(p.on, pair[1])}, Imm: p.imm})
}

func (b *Builder) withinHalves(sources []source) *node {
	var inputs []*node
	for _, s := range sources {
		if !slices.Contains(inputs, s.from) {
			inputs = append(inputs, s.from)
		}
	}
	if len(inputs) <= 2 {
		x, y := inputs[0], inputs[len(inputs)-1]
		for _, p := range b.patterns(sources) {
			for _, pair := range [][2]*node{{x, y}, {y, x}} {
				if !b.matches(sources, p, pair) {
					continue
				}
				if p.op == lir.Copy {
					return pair[0]
				}
				return b.byPattern(p, pair)
			}
		}
	}
	// In general each input is shuffled on its own, with zeros where the others go.
	var merged *node
	for _, input := range inputs {
		if input.IsZero() {
			continue
		}
		indices := make([]int, len(sources))
		for k, s := range sources {
			if indices[k] = -1; s.from == input {
				indices[k] = s.at
			}
		}
		bytes := b.Register(lir.Int, 8)
		part := b.move(bytes, lir.Lookup, b.as(bytes, input), b.table(lir.Int, 8, indices))
		if merged != nil {
			part = b.op(lir.Or, merged, part)
		}
		merged = part
	}
	if merged == nil {
		return inputs[0]
	}
	return merged
}

func (b *Builder) matches(sources []source, p pattern, pair [2]*node) bool {
	size := b.LaneBits / 8
	for k, s := range sources {
		second, at := p.origin(k % halfBytes)
		from := pair[0]
		if second {
			from = pair[1]
		}
		if s.from != from || s.at != at && !(from.Splat && s.at%size == at%size) {
			return false
		}
	}
	return true
}

var unmoved = pattern{op: lir.Copy, origin: func(k int) (bool, int) { return false, k }}

// interleavings returns the instructions that take elements of a size from two registers in turn.
func interleavings(size, registerBits int) (all []pattern) {
	for high, op := range []lir.Op{lir.InterleaveLo, lir.InterleaveHi} {
		origin := func(k int) (bool, int) { return k/size%2 == 1, high*8 + k/size/2*size + k%size }
		all = append(all, pattern{lir.Vector(lir.Int, 8*size, registerBits), op, nil, origin})
	}
	return all
}

// The patterns that take no immediate.
var (
	avx2Patterns = slices.Concat([]pattern{unmoved},
		interleavings(8, 256), interleavings(4, 256), interleavings(2, 256))

	widePatterns = slices.Concat(interleavings(8, 512), interleavings(4, 512))

	neonPatterns = func() []pattern {
		all := []pattern{unmoved}
		for _, size := range []int{8, 4, 2, 1} {
			all = append(all, interleavings(size, 128)...)
			for odd := range 2 {
				on := lir.Vector(lir.Int, 8*size, 128)
				all = append(all, pattern{on, lir.InterleaveEven + lir.Op(odd), nil, func(k int) (bool, int) {
					return k/size%2 == 1, (k/size&^1+odd)*size + k%size
				}}, pattern{on, lir.ConcatEven + lir.Op(odd), nil, func(k int) (bool, int) {
					return k >= 8, (k%8/size*2+odd)*size + k%size
				}})
			}
		}
		return all
	}()
)

// patterns returns the instructions that need no table and might give the sources.
func (b *Builder) patterns(sources []source) []pattern {
	all := slices.Clip(neonPatterns)
	if !b.neon() {
		words := [4]int{sources[0].at / 4, sources[4].at / 4, sources[8].at / 4, sources[12].at / 4}
		picks := []int{words[0], words[1], 4 + words[2], 4 + words[3]}
		all = append(slices.Clip(avx2Patterns), pattern{lir.Vector(lir.Float, 32, 256), lir.Pick32, picks,
			func(k int) (bool, int) { return k >= 8, words[k/4]*4 + k%4 }})
	}
	for from := 1; from < halfBytes; from++ {
		if sources[0].at == from || sources[halfBytes-1].at == from-1 {
			all = append(all, pattern{b.Register(lir.Uint, 8), lir.Align, []int{from},
				func(k int) (bool, int) { return k+from >= halfBytes, (k + from) % halfBytes }})
		}
	}
	return all
}

package vector

import (
	"math/bits"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
)

// Deal takes vectors that hold consecutive elements, and returns as many in which each lane has a stretch of its own:
// lane l of vector k holds element l*len(vectors) + k. Gather is its inverse.
func (b *Builder) Deal(vectors []Value) []Value {
	l := b.consecutive(vectors)
	count := bits.TrailingZeros(uint(len(vectors)))
	return l.rearrange(func(bit int) int { return count + bit }, func(bit int) int { return bit })
}

// Gather is the inverse of Deal.
func (b *Builder) Gather(vectors []Value) []Value {
	l := b.consecutive(vectors)
	count := len(l.vectorBits)
	for bit := range l.laneBits {
		l.laneBits[bit] = count + bit
	}
	for bit := range l.vectorBits {
		l.vectorBits[bit] = bit
	}
	return l.rearrange(func(bit int) int { return bit }, func(bit int) int { return len(l.laneBits) + bit })
}

// layout says which bit of an element's number each bit of its lane and of its vector is. A transposition permutes
// those bits, and a round of two-input shuffles trades one bit of the vector for one of the lane.
type layout struct {
	b                    *Builder
	vectors              []Value
	laneBits, vectorBits []int
}

func (b *Builder) consecutive(vectors []Value) *layout {
	l := &layout{b: b, vectors: slices.Clone(vectors)}
	if b.mirrored {
		slices.Reverse(l.vectors)
	}
	lanes := bits.TrailingZeros(uint(b.Lanes))
	for bit := range lanes + bits.TrailingZeros(uint(len(vectors))) {
		if bit < lanes {
			l.laneBits = append(l.laneBits, bit)
		} else {
			l.vectorBits = append(l.vectorBits, bit)
		}
	}
	return l
}

func (l *layout) rearrange(laneBit, vectorBit func(int) int) []Value {
	if len(l.vectors) > 1 {
		wanted := make([]int, len(l.laneBits))
		for bit := range wanted {
			wanted[bit] = laneBit(bit)
		}
		if l.b.Target == lir.AVX2 {
			l.byHalves(wanted)
		} else if l.b.wide() {
			l.byQuarters(wanted)
		}
		l.freely(wanted)
	}
	results := make([]Value, len(l.vectors))
	for k, v := range l.vectors {
		place := 0
		for bit := range l.vectorBits {
			place |= k >> slices.Index(l.vectorBits, vectorBit(bit)) & 1 << bit
		}
		results[place] = v
	}
	if l.b.mirrored {
		slices.Reverse(results)
	}
	return results
}

// freely reaches the wanted lanes in the fewest rounds, with whatever shuffles that takes.
func (l *layout) freely(wanted []int) {
	for !slices.Equal(l.laneBits, wanted) {
		entering := slices.IndexFunc(l.vectorBits, func(bit int) bool { return slices.Contains(wanted, bit) })
		next := slices.Clone(l.laneBits)
		if entering >= 0 {
			next[slices.IndexFunc(next, func(bit int) bool { return !slices.Contains(wanted, bit) })] = l.vectorBits[entering]
		}
		// Keeping the bits in order makes every round use the same two tables.
		slices.Sort(next)
		l.round(next)
	}
}

// byHalves takes the steps that AVX2 has single instructions for: trading the bit that picks the half, and
// interleaving, which pushes a bit in at the bottom of a half and one out at its top.
func (l *layout) byHalves(wanted []int) {
	top := len(wanted) - 1
	trade := func() {
		if slices.Contains(l.vectorBits, wanted[top]) {
			l.round(append(slices.Clone(l.laneBits[:top]), wanted[top]))
		}
	}
	trade()
	for rounds := 1; rounds <= top; rounds++ {
		if !slices.Equal(l.laneBits[:top-rounds], wanted[rounds:top]) {
			continue
		}
		for _, bit := range slices.Backward(wanted[:rounds]) {
			if !slices.Contains(l.vectorBits, bit) {
				return
			}
			l.round(slices.Concat([]int{bit}, l.laneBits[:top-1], l.laneBits[top:]))
		}
		break
	}
	trade()
}

// byQuarters does what it can by the interleavings of AVX-512, which push a bit in at the bottom of 128 bits and one
// out at their top. It leaves at least one round to a permutation, which puts the lanes in order.
func (l *layout) byQuarters(wanted []int) {
	const leastInterleaved = 32 // bits
	near := bits.TrailingZeros(uint(128 / l.b.LaneBits))
	leaving := slices.DeleteFunc(slices.Clone(l.laneBits), func(bit int) bool { return slices.Contains(wanted, bit) })
	entering := slices.DeleteFunc(slices.Clone(wanted), func(bit int) bool { return slices.Contains(l.laneBits, bit) })
	count := max(min(near, len(entering)-1), 0)
	if l.b.LaneBits < leastInterleaved {
		count = 0
	}
	interleave := func(entering []int) {
		for _, bit := range slices.Backward(entering) {
			l.round(slices.Concat([]int{bit}, l.laneBits[:near-1], l.laneBits[near:]))
		}
	}
	switch {
	case !slices.ContainsFunc(l.laneBits[near-count:near], func(bit int) bool { return slices.Contains(wanted, bit) }):
		interleave(entering[:count])
	case slices.Equal(wanted[:count], entering[:count]):
		l.byShifting(slices.Concat(wanted[count:near], leaving[:count], wanted[near:]))
		interleave(entering[:count])
	}
	l.byShifting(wanted)
}

// byShifting drops the lowest bit that is not wanted and adds one at the top, so that rounds share their two tables.
func (l *layout) byShifting(wanted []int) {
	entering := slices.DeleteFunc(slices.Clone(wanted), func(bit int) bool { return slices.Contains(l.laneBits, bit) })
	for _, bit := range entering[:max(len(entering)-1, 0)] {
		at := slices.IndexFunc(l.laneBits, func(bit int) bool { return !slices.Contains(wanted, bit) })
		l.round(append(slices.Delete(slices.Clone(l.laneBits), at, at+1), bit))
	}
	if !slices.Equal(l.laneBits, wanted) {
		l.round(wanted)
	}
}

// round changes the bits of the lane to next, which holds at most one that was the vector's.
func (l *layout) round(next []int) {
	traded := slices.IndexFunc(l.vectorBits, func(bit int) bool { return slices.Contains(next, bit) })
	var step, entering, leaving int
	if traded >= 0 {
		step, entering = 1<<traded, l.vectorBits[traded]
		leaving = l.laneBits[slices.IndexFunc(l.laneBits, func(bit int) bool { return !slices.Contains(next, bit) })]
		l.vectorBits[traded] = leaving
	}
	results := make([]Value, len(l.vectors))
	for k := range results {
		picks := make([]int, l.b.Lanes)
		for lane := range picks {
			element := 0
			if k&step != 0 {
				element = 1 << leaving
			}
			for bit, meaning := range next {
				element |= lane >> bit & 1 << meaning
			}
			for bit, meaning := range l.laneBits {
				picks[lane] |= element >> meaning & 1 << bit
			}
			if step != 0 {
				picks[lane] += element >> entering & 1 * l.b.Lanes
			}
		}
		results[k] = l.b.arrange(l.vectors[k&^step], l.vectors[k|step], picks)
		results[k].loose = l.vectors[k].loose
	}
	l.vectors, l.laneBits = results, next
}

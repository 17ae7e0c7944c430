//go:build goexperiment.simd && amd64 && go1.28

package vec

// The stable API has no shuffles of two registers within their 128-bit groups, so these look up the bytes of each.

import "simd/archsimd"

// mixture says, for each byte of a result, which byte of its group in each operand it is, or -1 for none.
type mixture [2][64]int8

func newMixture(origin func(k int) (operand, at int)) (m mixture) {
	for k := range m[0] {
		operand, at := origin(k % 16)
		m[operand][k], m[1-operand][k] = int8(at), -1
	}
	return m
}

// interleavings is indexed by the size of an element and the half.
var interleavings = func() (all [9][2]mixture) {
	for size := 1; size < len(all); size *= 2 {
		for high := range 2 {
			all[size][high] = newMixture(func(k int) (int, int) { return k / size % 2, high*8 + k/size/2*size + k%size })
		}
	}
	return all
}()

// wordPicks is indexed by the four words, with two bits for each.
var wordPicks = func() (all [256]mixture) {
	for words := range all {
		all[words] = newMixture(func(k int) (int, int) { return k / 8, words>>(k/4*2)&3*4 + k%4 })
	}
	return all
}()

func (m *mixture) of32(x, y archsimd.Uint8x32) archsimd.Uint8x32 {
	return x.LookupModOrZeroGrouped(archsimd.LoadInt8x32Array((*[32]int8)(m[0][:]))).
		Or(y.LookupModOrZeroGrouped(archsimd.LoadInt8x32Array((*[32]int8)(m[1][:]))))
}

// Interleave32 takes elements of a size from x and y in turn, from the low or the high half of each group.
func Interleave32(x, y archsimd.Uint8x32, size, high int) archsimd.Uint8x32 {
	return interleavings[size][high].of32(x, y)
}

// Interleave64 is Interleave32 for the wider registers.
func Interleave64(x, y archsimd.Uint8x64, size, high int) archsimd.Uint8x64 {
	m := &interleavings[size][high]
	return x.LookupModOrZeroGrouped(archsimd.LoadInt8x64Array(&m[0])).
		Or(y.LookupModOrZeroGrouped(archsimd.LoadInt8x64Array(&m[1])))
}

// PickWords returns, within each group, the words a and b of x, then c and d of y, whose own are numbered from 4.
func PickWords(x, y archsimd.Uint8x32, a, b, c, d uint8) archsimd.Uint8x32 {
	return wordPicks[a|b<<2|c&3<<4|d<<6].of32(x, y)
}

// JoinHalves returns the half lo of x and then the half hi of y, whose own are numbered from 2.
func JoinHalves(x, y archsimd.Int32x8, lo, hi uint8) archsimd.Int32x8 {
	if lo == 1 {
		x = x.SetLo(x.Hi())
	}
	if hi == 2 {
		return x.SetHi(y.Lo())
	}
	return y.SetLo(x.Lo())
}

//go:build goexperiment.simd && amd64 && !go1.27

package vec

import "simd/archsimd"

// Halves returns two 128-bit halves of x and y, which are numbered from 0 to 3.
func Halves(x, y archsimd.Int32x8, lo, hi uint8) archsimd.Int32x8 {
	return x.Select128FromPair(lo, hi, y)
}

// Pick32 returns, within each half, the elements a and b of x, then c and d of y, whose own are numbered from 4.
func Pick32(x, y archsimd.Float32x8, a, b, c, d uint8) archsimd.Float32x8 {
	return x.SelectFromPairGrouped(a, b, c, d, y)
}

// Align returns, within each half, the 16 bytes from the given one on of x followed by y.
func Align(x, y archsimd.Uint8x32, from uint8) archsimd.Uint8x32 {
	return y.ConcatShiftBytesRightGrouped(from, x)
}

// MulEven returns the 64-bit products of the even elements.
func MulEven(x, y archsimd.Uint32x8) archsimd.Uint64x4 { return x.MulEvenWiden(y) }

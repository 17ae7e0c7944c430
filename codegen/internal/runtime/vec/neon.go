//go:build goexperiment.simd && arm64 && go1.27 && !go1.28

package vec

import "simd/archsimd"

// Align returns the 16 bytes from the given one on of x followed by y.
func Align(x, y archsimd.Uint8x16, from uint64) archsimd.Uint8x16 {
	return y.ConcatShiftBytesRight(x, from)
}

// MulEven returns the 64-bit products of the even elements.
func MulEven(x, y archsimd.Uint32x4) archsimd.Uint64x2 {
	return x.ConcatEven(x).MulWidenLo(y.ConcatEven(y))
}

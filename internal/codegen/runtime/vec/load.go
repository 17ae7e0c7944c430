//go:build goexperiment.simd && (amd64 || (arm64 && go1.27))

package vec

import (
	"simd/archsimd"
	"unsafe"
)

// Go orders the instructions of inlined functions after all others that are ready. Loads written in place would
// therefore all come first, ahead of the shuffles and blends that use them, and spill. As calls they keep their order.

// Load128 returns the 16 bytes that start k elements after p.
func Load128[T comparable](p *T, k int) archsimd.Uint8x16 {
	return *(*archsimd.Uint8x16)(unsafe.Add(unsafe.Pointer(p), k*int(unsafe.Sizeof(*p))))
}

// Element returns the bits of the element k after p, for a broadcast that follows at once.
func Element[Bits, T comparable](p *T, k int) Bits {
	return *(*Bits)(unsafe.Add(unsafe.Pointer(p), k*int(unsafe.Sizeof(*p))))
}

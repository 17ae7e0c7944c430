//go:build goexperiment.simd && amd64

package vec

import (
	"simd/archsimd"
	"unsafe"
)

// Load256 returns the 32 bytes that start k elements after p.
func Load256[T comparable](p *T, k int) archsimd.Uint8x32 {
	return *(*archsimd.Uint8x32)(unsafe.Add(unsafe.Pointer(p), k*int(unsafe.Sizeof(*p))))
}

// Load512 returns the 64 bytes that start k elements after p.
func Load512[T comparable](p *T, k int) archsimd.Uint8x64 {
	return *(*archsimd.Uint8x64)(unsafe.Add(unsafe.Pointer(p), k*int(unsafe.Sizeof(*p))))
}

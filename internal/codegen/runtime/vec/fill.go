//go:build goexperiment.simd && amd64

package vec

import "simd/archsimd"

// A broadcast is two instructions, and where registers are short Go spills the value between them with one from before
// AVX, which stalls for hundreds of cycles. These are never inlined, so that nothing comes between the two.

// Fill8x32 returns x in every lane.
//
//go:noinline
func Fill8x32(x uint8) archsimd.Uint8x32 { return archsimd.BroadcastUint8x32(x) }

// Fill16x16 returns x in every lane.
//
//go:noinline
func Fill16x16(x uint16) archsimd.Uint16x16 { return archsimd.BroadcastUint16x16(x) }

// Fill32x8 returns x in every lane.
//
//go:noinline
func Fill32x8(x uint32) archsimd.Uint32x8 { return archsimd.BroadcastUint32x8(x) }

// Fill64x4 returns x in every lane.
//
//go:noinline
func Fill64x4(x uint64) archsimd.Uint64x4 { return archsimd.BroadcastUint64x4(x) }

// Fill8x64 returns x in every lane.
//
//go:noinline
func Fill8x64(x uint8) archsimd.Uint8x64 { return archsimd.BroadcastUint8x64(x) }

// Fill16x32 returns x in every lane.
//
//go:noinline
func Fill16x32(x uint16) archsimd.Uint16x32 { return archsimd.BroadcastUint16x32(x) }

// Fill32x16 returns x in every lane.
//
//go:noinline
func Fill32x16(x uint32) archsimd.Uint32x16 { return archsimd.BroadcastUint32x16(x) }

// Fill64x8 returns x in every lane.
//
//go:noinline
func Fill64x8(x uint64) archsimd.Uint64x8 { return archsimd.BroadcastUint64x8(x) }

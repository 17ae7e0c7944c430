//go:build goexperiment.simd && amd64

package scan

import "simd/archsimd"

func (build) widest() BackEnd {
	switch {
	case !archsimd.X86.AVX2() || !archsimd.X86.FMA():
		return Portable
	case !archsimd.X86.AVX512() || !archsimd.X86.AVX512VBMI() ||
		!archsimd.X86.AVX512VPOPCNTDQ() || !archsimd.X86.AVX512BITALG():
		return AVX2
	}
	return AVX512
}

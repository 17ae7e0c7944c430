//go:build goexperiment.simd && arm64

package scan

// Every arm64 processor has NEON.
func (build) widest() BackEnd { return NEON }

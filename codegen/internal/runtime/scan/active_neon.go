//go:build goexperiment.simd && arm64 && go1.27 && !go1.28

package scan

// Active is the widest back end that this processor and this build allow. Every arm64 processor has NEON.
const Active = NEON

//go:build !goexperiment.simd || !(amd64 || (arm64 && go1.27)) || go1.28

package scan

// Active is the widest back end that this processor and this build allow.
const Active = Portable

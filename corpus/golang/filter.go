// Package golang holds the Go loops of the corpus.
package golang

// LowPass is a filter that keeps its state between calls.
type LowPass struct{ gain, level float32 }

// Run filters x in place.
//
// #: finds x scan operator=affine
func (f *LowPass) Run(x []float32) {
	for i, v := range x {
		f.level += f.gain * (v - f.level)
		x[i] = f.level
	}
}

// Package vec holds the loads and broadcasts of the vector back ends, and the operations of simd/archsimd whose names
// differ between Go releases, with a file for each.
package vec

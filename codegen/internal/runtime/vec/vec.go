// Package vec holds the operations of simd/archsimd whose names differ between Go releases, with a file for each.
package vec

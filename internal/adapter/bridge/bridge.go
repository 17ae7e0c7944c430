// Package bridge carries a Go function's own arguments and results to and from generated code, which takes only flat
// slices of the basic types. It imports only the standard library, and is merged with package scan, so the two must
// declare different names.
package bridge

import (
	"reflect"
	"runtime/debug"
	"slices"
	"unsafe"
)

// Racing says that the race detector is on. Vector code reads elements that a condition in the loop would have skipped,
// which it could report.
var Racing = func() bool {
	info, known := debug.ReadBuildInfo()
	return known && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-race" })
}()

// CallerFuses says that the calling package fuses a product and a sum. Unoptimised, it may not do so where others do.
var CallerFuses bool

// NoteFusing sets CallerFuses, given that package's own x*y + z.
func NoteFusing(mulAdd func(x, y, z float64) float64) bool {
	CallerFuses = mulAdd(1+0x1p-30, 1+0x1p-30, -1-0x1p-29) != 0
	return CallerFuses
}

// Cast returns a value as another type with the same layout, such as a named slice of a named float64 as a []float64.
func Cast[To, From any](value From) (cast To) {
	if unsafe.Sizeof(value) != unsafe.Sizeof(cast) {
		return cast // an int of 32 bits, for which the result is not used
	}
	return *(*To)(unsafe.Pointer(&value))
}

// Alike reports whether a type argument has the same basic type beneath it as another.
func Alike[T, Basic any]() bool {
	return reflect.TypeFor[T]().Kind() == reflect.TypeFor[Basic]().Kind()
}

// Bytes returns the memory of a string, which must not be written.
func Bytes(text string) []uint8 { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// String returns bytes that nothing else refers to as a string.
func String(bytes []uint8) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// Split copies the parts of complex numbers apart. A complex number is two values of type Real.
func Split[Real float32 | float64, Complex complex64 | complex128](re, im []Real, z []Complex) {
	re, im = re[:len(z)], im[:len(z)]
	for k := range z {
		parts := (*[2]Real)(unsafe.Pointer(&z[k]))
		re[k], im[k] = parts[0], parts[1]
	}
}

// Join undoes Split.
func Join[Real float32 | float64, Complex complex64 | complex128](z []Complex, re, im []Real) {
	re, im = re[:len(z)], im[:len(z)]
	for k := range z {
		*(*[2]Real)(unsafe.Pointer(&z[k])) = [2]Real{re[k], im[k]}
	}
}

// Update stores a variable's new value, unless that is the one that it had before.
func Update[T comparable](variable *T, now, before T) {
	if !sameBits(&now, &before) {
		*variable = now
	}
}

func sameBits[T any](a, b *T) bool {
	size := unsafe.Sizeof(*a)
	return unsafe.String((*byte)(unsafe.Pointer(a)), size) == unsafe.String((*byte)(unsafe.Pointer(b)), size)
}

package scan

import "unsafe"

const pageBytes = 4096

// Apart runs code in a function of its own. Go's scalar instructions on reals stall for hundreds of cycles among
// vector ones, and only a call keeps the compiler from mixing the two.
//
// Go does not align the registers that it spills, and one that straddles two pages can halve the speed of a loop. So
// the code's frame starts near the top of a page.
//
//go:noinline
func Apart(code func()) {
	const step = pageBytes / 8
	var here byte
	switch uintptr(unsafe.Pointer(&here)) % pageBytes / step {
	case 0:
		below[[step]byte](code)
	case 1:
		below[[2 * step]byte](code)
	case 2:
		below[[3 * step]byte](code)
	case 3:
		below[[4 * step]byte](code)
	case 4:
		below[[5 * step]byte](code)
	case 5:
		below[[6 * step]byte](code)
	default:
		code()
	}
}

// below calls code under a frame as large as Padding, which a branch that is never taken reserves without clearing.
//
//go:noinline
func below[Padding comparable](code func()) {
	if code == nil {
		var padding Padding
		Touch(unsafe.Slice((*byte)(unsafe.Pointer(&padding)), 1))
	}
	code()
}

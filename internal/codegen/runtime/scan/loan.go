package scan

// Go moves a value to the heap if any path may show it to another goroutine, even one that is never taken. So a call
// hides its arguments from that analysis, and must itself keep pointers to the caller's stack out of the heap: they
// would go stale when the stack moves.

import (
	"runtime/metrics"
	"unsafe"
)

// Hide returns a pointer whose origin the compiler cannot see. Neither it nor any pointer that it leads to may be stored
// in the heap. Inlined, the result could be kept as an integer, which a move of the stack would not adjust.
//
//go:noinline
//go:norace
//go:nocheckptr
func Hide[T any](p *T) *T {
	// A stack moves only at a call, and there is none between these lines.
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

// never is false, which the compiler cannot know.
var never bool

// Written shows the compiler that hidden bytes change. It would otherwise let []byte(s) share the memory of a string.
func Written(bytes []uint8) {
	if never {
		bytes[0] = 0
	}
}

// Loan stands between a call's arrays and its workers, which get copies of those that may be on the caller's stack.
// It must be on that stack itself.
type Loan struct {
	refused bool // the copies would cost more than threads gain, so the call must stay on one
	stacks  uintptr
	scratch Scratch
	copies  [16]lent
	count   int
}

// lent is an array as bytes. Before holds its first values, if the workers may write it.
type lent struct {
	own, copied, before []uint8
	element             uintptr
}

// mostLent bounds the bytes of a copy. It is also the size of the largest variable that Go keeps on a stack.
const mostLent = 128 << 10

// Lend returns an array that other threads may use until Return.
func Lend[T Scalar](l *Loan, array []T, written bool) []T {
	own := Reslice[uint8](array)
	if len(own) == 0 {
		return nil
	} else if !l.mayBeOnStack(own) {
		return array
	}
	k := 0
	for k < l.count && !Identical(l.copies[k].own, own) {
		k++
	}
	if l.refused = l.refused || len(own) > mostLent || k == len(l.copies); l.refused {
		return nil
	}
	c := &l.copies[k]
	if k == l.count {
		l.count++
		c.own, c.copied, c.element = own, Copy(&l.scratch, own), unsafe.Sizeof(array[0])
	}
	if written && c.before == nil {
		c.before = Copy(&l.scratch, c.copied)
	}
	return Reslice[T](c.copied)
}

// mayBeOnStack reports whether an array ends near enough above this call's frame. Its size alone would not tell, since
// an array of any size is on the stack once it has been passed by value.
//
//go:noinline
func (l *Loan) mayBeOnStack(array []uint8) bool {
	if l.stacks == 0 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/stacks:bytes"}}
		metrics.Read(sample)
		l.stacks = uintptr(sample[0].Value.Uint64())
	}
	var here uint8
	return uintptr(unsafe.Pointer(&array[len(array)-1]))-uintptr(unsafe.Pointer(&here)) < l.stacks+pageBytes
}

// Return stores what the workers have changed in the copies.
func (l *Loan) Return() {
	for _, c := range l.copies[:l.count] {
		if c.before != nil && !l.refused {
			storeChanges(c.element, c.own, c.copied, c.before)
		}
	}
	l.scratch.Release()
}

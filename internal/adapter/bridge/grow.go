package bridge

import (
	"sync"
	"unsafe"
)

// growth remembers the capacity that append gives a full slice, which depends on the release of Go.
var growth = struct {
	sync.Mutex
	after map[full]int
}{after: map[full]int{}}

type full struct {
	size     uintptr // of an element
	capacity int
}

const mostRemembered = 4096

// onStack is the most bytes that Go may append on the stack, where capacities go by other rules.
const onStack = 32

// Grown returns zeros of some length, with the capacity that appending them one by one to a slice of a first capacity
// would leave. It returns nil if that depends on the compiler.
func Grown[T any](length, capacity int) []T {
	if capacity < length {
		if isTiny[T](length) {
			return nil
		}
		capacity = grow[T](length, capacity)
	}
	return make([]T, length, capacity)
}

// GrownFromCopy is Grown for a slice that began as a copy of that many elements.
func GrownFromCopy[T any](length, copied int) []T {
	if isTiny[T](copied) {
		return nil
	}
	clone := append([]T(nil), make([]T, copied)...)
	if length <= cap(clone) {
		return clone[:length]
	}
	return Grown[T](length, cap(clone))
}

func isTiny[T any](length int) bool {
	var element T
	return uintptr(length)*unsafe.Sizeof(element) <= onStack
}

func grow[T any](length, capacity int) int {
	var zero T
	var grown []T
	growth.Lock()
	defer growth.Unlock()
	for capacity < length {
		key := full{unsafe.Sizeof(zero), capacity}
		if _, known := growth.after[key]; !known {
			if len(growth.after) == mostRemembered {
				clear(growth.after)
			}
			if cap(grown) != capacity {
				grown = make([]T, capacity)
			}
			grown = appendOne(grown[:capacity])
			growth.after[key] = cap(grown)
		}
		capacity = growth.after[key]
	}
	return capacity
}

// appendOne is a call, so that the slice grows on the heap as a result does.
//
//go:noinline
func appendOne[T any](slice []T) []T {
	var zero T
	return append(slice, zero)
}

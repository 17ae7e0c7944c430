package bridge

import (
	"cmp"
	"slices"
	"unsafe"
)

// Extent is some memory that a call reads or writes.
type Extent struct {
	start, end uintptr
	written    bool
	stack      uintptr // where one variable on the stack was at the time, which shows if the stack has moved
}

// Value adds the span of one value to a list.
func Value[T any](spans []Extent, onStack *bool, value *T, written bool) []Extent {
	return Slice(spans, onStack, unsafe.Slice(value, 1), written)
}

// Slice adds the span of a slice to a list.
func Slice[T any](spans []Extent, onStack *bool, slice []T, written bool) []Extent {
	if len(slice) == 0 {
		return spans
	}
	start, stack := uintptr(unsafe.Pointer(&slice[0])), uintptr(unsafe.Pointer(onStack))
	return append(spans, Extent{start, start + uintptr(len(slice))*unsafe.Sizeof(slice[0]), written, stack})
}

// Matrix adds the span of each row to a list.
func Matrix[T any](spans []Extent, onStack *bool, rows [][]T, written bool) []Extent {
	for _, row := range rows {
		spans = Slice(spans, onStack, row, written)
	}
	return spans
}

// Clash reports whether a span that is written overlaps any other, or may, as the stack moved while they were taken.
func Clash(spans []Extent) bool {
	slices.SortFunc(spans, func(a, b Extent) int { return cmp.Compare(a.start, b.start) })
	var reached, reachedByWrites uintptr
	for _, span := range spans {
		if span.stack != spans[0].stack || span.start < reachedByWrites || span.written && span.start < reached {
			return true
		}
		if reached = max(reached, span.end); span.written {
			reachedByWrites = span.end
		}
	}
	return false
}

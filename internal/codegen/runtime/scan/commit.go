package scan

import "unsafe"

// Reslice returns the memory of a slice as elements of another size, such as arrays as their numbers.
func Reslice[To, From any](slice []From) []To {
	var to To
	size := uintptr(len(slice)) * unsafe.Sizeof(slice[0])
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(slice))), size/unsafe.Sizeof(to))
}

// Commit stores the elements of now in an array. Unless before is nil, it stores only those that differ from before,
// since another goroutine may own the rest.
func Commit[T Scalar](array, now, before []T) {
	if before == nil {
		copy(array, now)
		return
	}
	if unsafe.Sizeof(array[0]) == 4 {
		keepNaNs(now, before)
	}
	storeChanges(unsafe.Sizeof(array[0]), Reslice[uint8](array), Reslice[uint8](now), Reslice[uint8](before))
}

// keepNaNs gives a float32 NaN its old bits back, which a stay in a wider lane may have changed.
func keepNaNs[T Scalar](now, before []T) {
	for k, old := range before[:len(now)] {
		if value := now[k]; old != before[k] && value != now[k] {
			now[k] = old
		}
	}
}

func storeChanges(element uintptr, array, now, before []uint8) {
	switch element {
	case 1:
		storeChangesOf[uint8](array, now, before)
	case 2:
		storeChangesOf[uint16](array, now, before)
	case 4:
		storeChangesOf[uint32](array, now, before)
	default:
		storeChangesOf[uint64](array, now, before)
	}
}

func storeChangesOf[Bits uint8 | uint16 | uint32 | uint64](arrayBytes, nowBytes, beforeBytes []uint8) {
	now := Reslice[Bits](nowBytes)
	array, before := Reslice[Bits](arrayBytes)[:len(now)], Reslice[Bits](beforeBytes)[:len(now)]
	for k, bits := range now {
		// Choosing an address takes no branch, which data could make hard to guess. The other must not be a
		// local variable's, or Go takes the store for a dead one.
		cell := &array[k]
		if bits == before[k] {
			cell = &now[k]
		}
		*cell = bits
	}
}

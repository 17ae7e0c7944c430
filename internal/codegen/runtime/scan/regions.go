package scan

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"
)

// Region is the memory of an argument.
type Region struct {
	start, end    uintptr
	name, element string
}

//lint:ignore U1000 A store here is only for escape analysis to see.
var escaped unsafe.Pointer

// RegionOf returns the region of an argument, given the name of its type of element. It moves the array to the heap,
// where its address stays the same.
func RegionOf[T Scalar](name, element string, array []T) Region {
	if never {
		escaped = unsafe.Pointer(unsafe.SliceData(array))
	}
	start := uintptr(unsafe.Pointer(unsafe.SliceData(array)))
	return Region{start, start + uintptr(len(array))*unsafe.Sizeof(array[0]), name, element}
}

// Regions are the outputs of a function that has too many arrays to test each pair.
type Regions []Region

// Sorted drops the empty regions and orders the rest, as the other methods need.
func (r Regions) Sorted() Regions {
	r = slices.DeleteFunc(r, func(region Region) bool { return region.start == region.end })
	slices.SortStableFunc(r, func(a, b Region) int { return cmp.Compare(a.start, b.start) })
	return r
}

// Disjoint returns an error if two of the regions overlap.
func (r Regions) Disjoint() error {
	for k := 1; k < len(r); k++ {
		if r[k].start < r[k-1].end {
			return errors.New(r[k].name + " overlaps " + r[k-1].name)
		}
	}
	return nil
}

// Admit returns an error if an input overlaps one of the regions without being the same slice.
func (r Regions) Admit(input Region) error {
	if output, met := r.meet(input); met && !output.is(input) {
		return errors.New(output.name + " overlaps " + input.name + " in part")
	}
	return nil
}

// Hold reports whether an input is the same slice as one of the regions.
func (r Regions) Hold(input Region) bool {
	output, met := r.meet(input)
	return met && output.is(input)
}

// meet returns the first region that overlaps another.
func (r Regions) meet(other Region) (Region, bool) {
	k, _ := slices.BinarySearchFunc(r, other.start+1, func(a Region, end uintptr) int { return cmp.Compare(a.end, end) })
	if k == len(r) || r[k].start >= other.end || other.start == other.end {
		return Region{}, false
	}
	return r[k], true
}

func (r Region) is(other Region) bool {
	return r.start == other.start && r.end == other.end && r.element == other.element
}

package scan

import (
	"errors"
	"math/bits"
	"strconv"
	"sync"
	"unsafe"
)

// At returns the address of the element k places after the one that p points to, which must be in the same array.
func At[T Scalar](p *T, k int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), k*int(unsafe.Sizeof(*p))))
}

// From is At for a pointer that is in memory. As a call, its load stays where it is written.
func From[T Scalar](p **T, k int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(*p), k*int(unsafe.Sizeof(**p))))
}

// As is At for a run of elements that is moved as one value of type V.
func As[V any, T Scalar](p *T, k int) *V {
	return (*V)(unsafe.Add(unsafe.Pointer(p), k*int(unsafe.Sizeof(*p))))
}

// MaxCells bounds each parameter and the length of each array, well below where index arithmetic could overflow.
const MaxCells = 1<<(min(bits.UintSize, 50)-4) - 1

// Cells returns the length of an array with the given extents, or -1 if that is past MaxCells.
func Cells(extents ...int) int {
	cells := 1
	for _, extent := range extents {
		if extent <= 0 {
			return 0
		}
		if high, low := bits.Mul(uint(cells), uint(extent)); high != 0 || low > MaxCells || cells < 0 {
			cells = -1
		} else {
			cells = int(low)
		}
	}
	return cells
}

// WrongLength returns the error for an argument that does not have the length of its domain.
func WrongLength(name string, got, want int) error {
	if want < 0 {
		return TooLarge(name)
	}
	return errors.New(name + " has " + strconv.Itoa(got) + " elements, but its domain needs " + strconv.Itoa(want))
}

// TooLarge returns the error for a parameter or an array past MaxCells.
func TooLarge(name string) error {
	return errors.New(name + " is too large: the limit is " + strconv.Itoa(MaxCells))
}

// Overlap reports whether two slices share memory.
func Overlap[A, B Scalar](a []A, b []B) bool {
	x, y := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return x < y+uintptr(len(b))*unsafe.Sizeof(b[0]) && y < x+uintptr(len(a))*unsafe.Sizeof(a[0]) &&
		len(a) > 0 && len(b) > 0
}

// Identical reports whether two slices that overlap are the same one.
func Identical[T Scalar](a, b []T) bool { return len(a) == len(b) && &a[0] == &b[0] }

// Touch reads one byte of each cache line of an array, in order. Go has no prefetch.
//
//go:noinline
func Touch[T Scalar](array []T) (mixed byte) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), len(array)*int(unsafe.Sizeof(array[0])))
	for k := 0; k < len(bytes); k += cacheLine {
		mixed |= bytes[k]
	}
	return mixed
}

// Scratch lends out arrays from pooled memory. Its zero value is ready, and Release takes them all back.
type Scratch struct{ held *arena }

type arena struct {
	chunks [][]uint64
	used   int
}

var arenas sync.Pool

const cacheLine = 64

// Take returns an array of n elements with arbitrary contents. T must hold no pointers.
func Take[T comparable](s *Scratch, n int) []T {
	if s.held == nil {
		if s.held, _ = arenas.Get().(*arena); s.held == nil {
			s.held = new(arena)
		}
	}
	var element T
	a, words := s.held, (n*int(unsafe.Sizeof(element))+cacheLine)/8+1
	if a.used == len(a.chunks) {
		a.chunks = append(a.chunks, nil)
	}
	if len(a.chunks[a.used]) < words {
		a.chunks[a.used] = make([]uint64, words)
	}
	start := unsafe.Pointer(&a.chunks[a.used][0])
	a.used++
	return unsafe.Slice((*T)(unsafe.Add(start, -uintptr(start)%cacheLine)), n)
}

// Copy returns a copy of an array.
func Copy[T comparable](s *Scratch, array []T) []T {
	copied := Take[T](s, len(array))
	copy(copied, array)
	return copied
}

// Release ends the use of every array that was taken.
func (s *Scratch) Release() {
	if s.held != nil {
		s.held.used = 0
		arenas.Put(s.held)
		s.held = nil
	}
}

// Undo keeps what a block is about to overwrite in place, until the block is trusted.
type Undo struct {
	scratch Scratch
	rewound bool
}

// Keep saves a stretch of an array or, after Rewind, puts it back. The calls must come in the same order both times.
func Keep[T Scalar](u *Undo, stretch []T) {
	if !u.rewound {
		Copy(&u.scratch, stretch)
	} else {
		copy(stretch, Take[T](&u.scratch, len(stretch)))
	}
}

// Rewind turns Keep from saving to restoring.
func (u *Undo) Rewind() {
	if held := u.scratch.held; held != nil {
		u.rewound, held.used = true, 0
	}
}

// Release drops what was saved.
func (u *Undo) Release() {
	u.scratch.Release()
	u.rewound = false
}

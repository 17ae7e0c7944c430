package mpi

import (
	"slices"
	"unsafe"
)

// Range is the indices from Lo up to, but not including, Hi.
type Range = struct{ Lo, Hi int }

// Box is a range for each index of an array. Its cells are stored in row-major order.
type Box []Range

// Len returns the number of cells.
func (b Box) Len() int {
	cells := 1
	for _, r := range b {
		cells *= max(r.Hi-r.Lo, 0)
	}
	return cells
}

func (b Box) intersect(other Box) Box {
	both := slices.Clone(b)
	for k, r := range other {
		both[k].Lo = max(b[k].Lo, r.Lo)
		both[k].Hi = max(min(b[k].Hi, r.Hi), both[k].Lo)
	}
	return both
}

func (b Box) holds(other Box) bool { return b.intersect(other).Len() == other.Len() }

// piece is some cells of an array.
type piece struct {
	box  Box
	data []byte
	size int // of a cell
}

func newPiece(box Box, size int) piece { return piece{box, allocate(box.Len() * size), size} }

// allocate returns zeros that are aligned for any element.
func allocate(size int) []byte { return Bytes(make([]uint64, (size+7)/8))[:size] }

// rows returns the rows lo up to hi of the first index.
func (p piece) rows(lo, hi int) piece {
	stride := p.box[1:].Len() * p.size
	return piece{append(Box{{lo, hi}}, p.box[1:]...), p.data[(lo-p.box[0].Lo)*stride : (hi-p.box[0].Lo)*stride], p.size}
}

// view returns the cells of a box where they lie if they are consecutive, and otherwise a copy.
func (p piece) view(box Box) (cells piece, copied bool) {
	switch {
	case slices.Equal(box, p.box):
		return p, false
	case box.Len() > 0 && p.box.holds(box) && slices.Equal(box[1:], p.box[1:]):
		return p.rows(box[0].Lo, box[0].Hi), false
	}
	cells = newPiece(box, p.size)
	cells.take(p)
	return cells, true
}

// take copies the cells that it shares with another piece.
func (p piece) take(from piece) {
	if shared := p.box.intersect(from.box); shared.Len() > 0 {
		copyCells(p, from, shared)
	}
}

func copyCells(to, from piece, shared Box) {
	if len(shared) == 0 {
		copy(to.data[:to.size], from.data)
		return
	}
	toStride, fromStride := to.box[1:].Len()*to.size, from.box[1:].Len()*to.size
	target, source := to.data[(shared[0].Lo-to.box[0].Lo)*toStride:], from.data[(shared[0].Lo-from.box[0].Lo)*fromStride:]
	if len(shared) == 1 {
		copy(target[:shared.Len()*to.size], source)
		return
	}
	for row := range shared[0].Hi - shared[0].Lo {
		copyCells(piece{to.box[1:], target[row*toStride:], to.size}, piece{from.box[1:], source[row*fromStride:], to.size},
			shared[1:])
	}
}

// Scalar is a type that an array can hold.
type Scalar interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Bytes returns the memory of a slice.
func Bytes[T Scalar](cells []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells)*int(unsafe.Sizeof(cells[0])))
}

// Cell returns the memory of a variable.
func Cell[T Scalar](variable *T) []byte { return Bytes(unsafe.Slice(variable, 1)) }

// View is the inverse of Bytes.
func View[T Scalar](raw []byte) []T {
	var cell T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(cell)))
}

func overlap(a, b []byte) bool {
	startA, startB := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return len(a) > 0 && len(b) > 0 && startA < startB+uintptr(len(b)) && startB < startA+uintptr(len(a))
}

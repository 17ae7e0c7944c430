package eval

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/scandetect/scandetect/lang/ir"
)

// Array holds the values of a variable, row-major over its bounding box. Data is little-endian, so on such a machine it
// can be viewed as a slice of the type's Go counterpart. A scalar has no shape and one element.
type Array struct {
	Type  ir.Type
	Shape []int
	Data  []byte
}

// NewArray returns an array of zeros, aligned for any type.
func NewArray(t ir.Type, shape []int) Array {
	size := cells(shape) * elementSize(t)
	words := make([]uint64, (size+7)/8)
	return Array{t, shape, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), size)}
}

func cells(shape []int) int {
	count := 1
	for _, extent := range shape {
		count *= extent
	}
	return count
}

func elementSize(t ir.Type) int { return t.Bits() / 8 }

// Len returns the number of elements.
func (a Array) Len() int { return cells(a.Shape) }

// At returns element k, counted row-major.
func (a Array) At(k int) ir.Value { return load(a.Type, a.Data, k) }

// Set stores element k, counted row-major.
func (a Array) Set(k int, v ir.Value) { store(a.Type, a.Data, k, v) }

func load(t ir.Type, data []byte, k int) ir.Value {
	switch t {
	case ir.Real, ir.Int, ir.Uint:
		return ir.Value(binary.LittleEndian.Uint64(data[8*k:]))
	case ir.Real32:
		return ir.Real.Round(float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*k:]))))
	case ir.Int32, ir.Uint32:
		return t.Wrap(int64(binary.LittleEndian.Uint32(data[4*k:])))
	case ir.Int16, ir.Uint16:
		return t.Wrap(int64(binary.LittleEndian.Uint16(data[2*k:])))
	case ir.Bool:
		return ir.BoolValue(data[k] != 0)
	}
	return t.Wrap(int64(data[k]))
}

func store(t ir.Type, data []byte, k int, v ir.Value) {
	switch t {
	case ir.Real, ir.Int, ir.Uint:
		binary.LittleEndian.PutUint64(data[8*k:], uint64(v))
	case ir.Real32:
		binary.LittleEndian.PutUint32(data[4*k:], math.Float32bits(float32(v.Real())))
	case ir.Int32, ir.Uint32:
		binary.LittleEndian.PutUint32(data[4*k:], uint32(v))
	case ir.Int16, ir.Uint16:
		binary.LittleEndian.PutUint16(data[2*k:], uint16(v))
	default:
		data[k] = byte(v)
	}
}

package vectorize

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// cursor follows one row through an array. Addresses a constant apart share one.
type cursor struct {
	*lir.Cursor
	base memory.Address // at step 0, which may lie outside the array
	step int            // of its start
}

// cell returns the element that a read reaches at an offset.
func (k *kernel) cell(read *ir.Expr, at offset) memory.Address {
	point, _ := read.Point()
	if at != (offset{}) {
		point = poly.SubstAll(point, k.point(at))
	}
	return k.body.Memory.Array(read.Name).At(point)
}

// address is cell in terms of a cursor. The read must move evenly along the line.
func (k *kernel) address(read *ir.Expr, at offset) lir.Address {
	base := k.cell(read, offset{at.copy, at.row, 0})
	stride, _ := base.Slope(k.body.Line.Depth, k.body.Line.Sign())
	c := k.cursor(base, stride, func() (memory.Address, int) {
		step := min(at.step, 0)
		return k.cell(read, offset{at.copy, at.row, step}), step
	})
	apart, _ := base.ApartFrom(c.base)
	if elements, constant := stride.Constant(); constant {
		return lir.Address{Cursor: c.Cursor, Elements: apart + (at.step-c.step)*elements}
	}
	return lir.Address{Cursor: c.Cursor, Elements: apart, Strides: at.step - c.step}
}

func (k *kernel) cursor(base, stride memory.Address, start func() (memory.Address, int)) *cursor {
	name := base.Array.Name
	for _, c := range k.cursors[name] {
		if _, near := base.ApartFrom(c.base); near && c.Stride.Equal(stride) {
			return c
		}
	}
	c := &cursor{Cursor: &lir.Cursor{Name: name + ".at", Stride: stride}, base: base}
	c.Start, c.step = start()
	k.cursors[name] = append(k.cursors[name], c)
	return c
}

// stepStride returns how many elements a read moves at each step, if that is a constant.
func (k *kernel) stepStride(read *ir.Expr) (int, bool) {
	stride, constant := k.body.Memory.Read(read).Stride(k.body.Line.Depth)
	return stride * int(k.body.Line.Sign()), constant
}

// rowStride is the same for each row.
func (k *kernel) rowStride(read *ir.Expr) (int, bool) {
	stride, constant := k.body.Memory.Read(read).Stride(k.rows.Depth)
	return stride * int(k.rows.Sign()), constant
}

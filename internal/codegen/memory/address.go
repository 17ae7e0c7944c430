package memory

import (
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// Address is the place of a point in an array: the start of a row, and a column that stays affine. Indices whose
// extents are small constants are all part of the column, so x[i, 1] in rows of 3 has a stride of 3.
type Address struct {
	Array  *Array
	Row    []Digit // outermost first
	Column poly.Expr
}

// Digit is an index that helps to choose the row. It is added to what the digits before it gave, and that is scaled.
type Digit struct {
	Index poly.Expr
	Fold  int64 // if not 0, the index counts modulo this power of two
	Scale poly.Expr
}

// mostFlattened bounds the product of the extents within a column, to keep its constants small.
const mostFlattened = 1 << 10

// At returns the address of a point.
func (a *Array) At(point []poly.Expr) Address {
	at := Address{Array: a}
	unit, inColumn := poly.Const(1), true
	for _, k := range slices.Backward(a.Order) {
		if a.Fold[k] == 1 {
			continue
		}
		index := point[k].Sub(a.Lower[k])
		if inColumn = inColumn && a.Fold[k] == 0; !inColumn {
			at.Row, unit = slices.Insert(at.Row, 0, Digit{index, a.Fold[k], unit}), a.Extent[k]
			continue
		}
		stride := unit.Constant()
		at.Column, unit = at.Column.Add(index.Scale(stride)), a.Extent[k].Scale(stride)
		cells, constant := unit.AsConst()
		inColumn = constant && 0 < cells && cells <= mostFlattened
	}
	return at
}

// ApartFrom returns how many cells after another an address is, if that is a constant.
func (at Address) ApartFrom(other Address) (int, bool) {
	apart, constant := at.Column.Sub(other.Column).AsConst()
	return int(apart), constant && at.Array == other.Array &&
		slices.EqualFunc(at.Row, other.Row, func(a, b Digit) bool { return a.Index.Equal(b.Index) })
}

// Equal reports whether two addresses are the same.
func (at Address) Equal(other Address) bool {
	apart, near := at.ApartFrom(other)
	return near && apart == 0
}

// Slope returns how far the address moves when a counter moves by some steps, as the address of that many cells. It
// reports whether that is the same everywhere.
func (at Address) Slope(depth int, steps int64) (slope Address, even bool) {
	slope = Address{Array: at.Array, Column: poly.Const(at.Column.Coeff(depth) * steps)}
	even = at.Column.Linear(depth)
	for _, digit := range at.Row {
		even = even && digit.Index.Linear(depth) && (digit.Fold == 0 || !digit.Index.Uses(depth))
		slope.Row = append(slope.Row, Digit{poly.Const(digit.Index.Coeff(depth) * steps), 0, digit.Scale})
	}
	return slope, even
}

// Constant returns the number of the cell, if that is known.
func (at Address) Constant() (int, bool) {
	cell, constant := at.Column.AsConst()
	return int(cell), constant && !slices.ContainsFunc(at.Row, func(d Digit) bool { return !d.Index.Equal(poly.Expr{}) })
}

// Stride returns how far the address moves for each step of a counter, if that is a small constant.
func (at Address) Stride(depth int) (int, bool) {
	const most = 1 << 16 // so that no offset within a turn overflows
	slope, even := at.Slope(depth, 1)
	stride, constant := slope.Constant()
	return stride, even && constant && -most <= stride && stride <= most
}

package lir

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/codegen/memory"
)

// Cursor is a pointer that follows the loops, through an array or through the kernel's scratch memory.
type Cursor struct {
	Name string // suggests one for the code

	// Start is where it points when the counter is at the first point, and Stride how far it moves at each step. That
	// need not be a constant.
	Start, Stride memory.Address

	// One with no array points to the byte Offset of the scratch memory, and each turn or round of an inner loop moves it on by
	// PerTurn. Every inner loop starts afresh.
	Offset, PerTurn int
}

// InScratch reports whether the cursor follows no array.
func (c *Cursor) InScratch() bool { return c.Start.Array == nil }

// Moves reports whether it ever does.
func (c *Cursor) Moves() bool {
	stride, constant := c.Stride.Constant()
	return !constant || stride != 0 || c.PerTurn != 0
}

// Address is a number of elements after a cursor, and a number of its strides if those are no constant.
type Address struct {
	*Cursor
	Elements, Strides int
}

// Plus returns the address some elements further on.
func (at Address) Plus(elements int) Address {
	at.Elements += elements
	return at
}

func (at Address) String() string {
	if at.Strides != 0 {
		return fmt.Sprintf("%s%+d%+d strides", at.Name, at.Elements, at.Strides)
	}
	return fmt.Sprintf("%s%+d", at.Name, at.Elements)
}

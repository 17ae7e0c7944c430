package lir

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/lang/ir"
)

// Port is a scalar outside a kernel, which it reads before its loop or sets afterwards.
type Port struct {
	Kind     PortKind
	Variable string
	Part     int
	Line     int // which of several interleaved lines, or which row of a gang
	Cell     memory.Address
}

// PortKind says what a port is.
type PortKind uint8

// The kinds of port.
const (
	Carried PortKind = iota // the value of Variable, Part points back
	Summary                 // a Part of the block's summary, for the scan whose first variable is Variable
	Highest                 // the peak that goes with that
	Stored                  // the element at Cell, with the counter past the last point
	Trusted                 // a bool without which the kernel's work is void
)

func (p Port) String() string {
	switch p.Kind {
	case Carried:
		return fmt.Sprintf("%s, %d back, of row %d", p.Variable, p.Part, p.Line)
	case Summary:
		return fmt.Sprintf("part %d of the summary of %s, on line %d", p.Part, p.Variable, p.Line)
	case Highest:
		return "the peak of " + p.Variable
	case Stored:
		return "a cell of " + p.Cell.Array.Name
	}
	return "trusted"
}

// Input gives a slot, which scalar expressions may hold, the value of a port.
type Input struct {
	Port
	Slot *ir.Expr
}

// Output sets a port to a scalar, or to one lane of a value, after the loop.
type Output struct {
	Port
	Node *Node
	Type ir.Type
	Lane int // its place in the register
}

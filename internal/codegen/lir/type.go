// Package lir is the IR of a kernel's loops: plain data, in which each node is one machine operation. The vectoriser
// builds it, package cost prices it, and package emit prints it.
//
// A value has the lanes of the widest type in its part of the kernel. A narrower integer is held extended, a real32 in
// wide lanes is held as the real of equal value, and a bool is a mask or an integer.
package lir

import (
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// Kind is how the bits of an element are read.
type Kind uint8

// The kinds. A node of kind None has no value.
const (
	None Kind = iota
	Int
	Uint
	Float
	Mask
	Bool // only a scalar
)

func (k Kind) String() string { return [...]string{"None", "Int", "Uint", "Float", "Mask", "Bool"}[k] }

// Type is that of a register.
type Type struct {
	Kind  Kind
	Bits  int // of an element
	Lanes int // 0 for a scalar
}

// Vector returns the type with elements of a kind and a size that has that many bits in all.
func Vector(kind Kind, bits, total int) Type { return Type{kind, bits, total / bits} }

// ScalarOf returns the type that holds one value.
func ScalarOf(t ir.Type) Type {
	switch {
	case t == ir.Bool:
		return Type{Bool, t.Bits(), 0}
	case t.IsReal():
		return Type{Float, t.Bits(), 0}
	case t.IsSigned():
		return Type{Int, t.Bits(), 0}
	}
	return Type{Uint, t.Bits(), 0}
}

// Size returns the bits of the whole.
func (t Type) Size() int { return t.Bits * max(t.Lanes, 1) }

// Element returns the type of one lane.
func (t Type) Element() Type { return Type{t.Kind, t.Bits, 0} }

// String returns the name that Go has for it, as in Int32x8 or float64.
func (t Type) String() string {
	switch {
	case t.Kind == None || t.Kind == Bool:
		return strings.ToLower(t.Kind.String())
	case t.Lanes == 0:
		return strings.ToLower(t.Kind.String()) + strconv.Itoa(t.Bits)
	}
	return t.Kind.String() + strconv.Itoa(t.Bits) + "x" + strconv.Itoa(t.Lanes)
}

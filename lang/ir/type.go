package ir

import "math"

// Type is a scalar type. The IR has no tuples: each part is a value of its own.
type Type uint8

// The scalar types.
const (
	Bool Type = iota + 1
	Int8
	Int16
	Int32
	Int
	Uint8
	Uint16
	Uint32
	Uint
	Real32
	Real
)

var types = [...]struct {
	name, goName string
	bits         int
}{
	Bool: {"bool", "bool", 8},
	Int8: {"int8", "int8", 8}, Int16: {"int16", "int16", 16}, Int32: {"int32", "int32", 32}, Int: {"int", "int64", 64},
	Uint8: {"uint8", "uint8", 8}, Uint16: {"uint16", "uint16", 16}, Uint32: {"uint32", "uint32", 32}, Uint: {"uint", "uint64", 64},
	Real32: {"real32", "float32", 32}, Real: {"real", "float64", 64},
}

// TypeNamed returns the type that the language spells as name.
func TypeNamed(name string) (Type, bool) {
	for t := Bool; t <= Real; t++ {
		if t.String() == name {
			return t, true
		}
	}
	return 0, false
}

// String returns the type's name in the language.
func (t Type) String() string { return types[t].name }

// GoName returns the Go type that holds the type's values.
func (t Type) GoName() string { return types[t].goName }

// Bits returns the size of a stored value.
func (t Type) Bits() int { return types[t].bits }

// IsReal reports whether t is real or real32.
func (t Type) IsReal() bool { return t >= Real32 }

// IsInteger reports whether t is a signed or unsigned integer type.
func (t Type) IsInteger() bool { return Int8 <= t && t <= Uint }

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return Int8 <= t && t <= Int }

// Value is a scalar whose type is known from its context: 0 or 1 for a bool, an integer extended to 64 bits as its
// sign demands, or the bits of a float64, which holds every real32 exactly.
type Value uint64

// BoolValue returns the value of b.
func BoolValue(b bool) Value {
	if b {
		return 1
	}
	return 0
}

// Wrap returns x wrapped around to the integer type t.
func (t Type) Wrap(x int64) Value {
	spare := 64 - t.Bits()
	if t.IsSigned() {
		return Value(x << spare >> spare)
	}
	return Value(uint64(x) << spare >> spare)
}

// Round returns x rounded to the real type t.
func (t Type) Round(x float64) Value {
	if t == Real32 {
		x = float64(float32(x))
	}
	return Value(math.Float64bits(x))
}

// Lowest returns the least value of t, which is -inf for a real.
func (t Type) Lowest() Value {
	switch {
	case t.IsReal():
		return t.Round(math.Inf(-1))
	case t.IsSigned():
		return t.Wrap(1 << (t.Bits() - 1))
	}
	return 0
}

// Highest returns the greatest value of t, which is inf for a real.
func (t Type) Highest() Value {
	switch {
	case t.IsReal():
		return t.Round(math.Inf(1))
	case t == Bool:
		return 1
	}
	return t.Wrap(^int64(t.Lowest()))
}

// Bool returns a value of type bool.
func (v Value) Bool() bool { return v != 0 }

// Int returns a value of an integer type.
func (v Value) Int() int64 { return int64(v) }

// Real returns a value of a real type.
func (v Value) Real() float64 { return math.Float64frombits(uint64(v)) }

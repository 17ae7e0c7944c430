package lir

import "github.com/scandetect/scandetect/lang/ir"

// Target is a back end.
type Target struct {
	Name      string // as in scan.BackEnd
	Bits      int    // of a register; 0 for portable code, which has one lane
	Registers int
}

// The targets. Go 1.26 allocates only 15 vector registers for AVX-512.
var (
	Portable = Target{"Portable", 0, 15}
	NEON     = Target{"NEON", 128, 31}
	AVX2     = Target{"AVX2", 256, 15}
	AVX512   = Target{"AVX512", 512, 15}
)

// Arch returns the architecture that has the target, as Go names it, or nothing for portable code.
func (t Target) Arch() string {
	return map[Target]string{NEON: "arm64", AVX2: "amd64", AVX512: "amd64"}[t]
}

// Lanes returns how many lanes of the given width a register has.
func (t Target) Lanes(laneBits int) int { return max(t.Bits/laneBits, 1) }

// Shape is the registers of a kernel.
type Shape struct {
	Target   Target
	LaneBits int
	Lanes    int
}

// Shape returns the registers that a target has for lanes of some width.
func (t Target) Shape(laneBits int) Shape { return Shape{t, laneBits, t.Lanes(laneBits)} }

// Register returns the full-width type with elements of a kind and a size.
func (s Shape) Register(kind Kind, bits int) Type { return Vector(kind, bits, s.Target.Bits) }

// LaneType returns the scalar type of a lane that holds a value of type t.
func (s Shape) LaneType(t ir.Type) ir.Type {
	switch {
	case s.Target == Portable:
		return t
	case t.IsReal() && s.LaneBits == 64:
		return ir.Real
	case t.IsReal():
		return ir.Real32
	}
	return Signed(s.LaneBits)
}

// Signed returns the signed integer type of some bits.
func Signed(bits int) ir.Type {
	return [...]ir.Type{1: ir.Int8, 2: ir.Int16, 4: ir.Int32, 8: ir.Int}[bits/8]
}

// ToLane converts a scalar to the way a lane holds it.
func (s Shape) ToLane(scalar *ir.Expr) *ir.Expr {
	held := ir.Convert(s.LaneType(scalar.Type), scalar)
	if scalar.Type == ir.Bool && s.Target != Portable {
		return ir.Unary(ir.OpNeg, held)
	}
	return held
}

// FromLane is the inverse of ToLane.
func (s Shape) FromLane(t ir.Type, held *ir.Expr) *ir.Expr {
	if t == ir.Bool && s.Target != Portable {
		return ir.Binary(ir.OpNe, held, ir.Number(held.Type, 0))
	}
	return ir.Convert(t, held)
}

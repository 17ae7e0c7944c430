package scan

import (
	"math"
	"math/bits"
)

// Integer, Real and Scalar are the element types.
type (
	Integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	Real   interface{ float32 | float64 }
	Scalar interface{ Integer | Real | bool }
)

// Pick returns yes if test holds, and otherwise no.
func Pick[T Scalar](test bool, yes, no T) T {
	if test {
		return yes
	}
	return no
}

// Number returns 1 for true and 0 for false.
func Number[T Integer | Real](b bool) T {
	var n uint8
	if b {
		n = 1
	}
	return T(n)
}

// Abs returns the magnitude of x. That of the least integer wraps to itself.
func Abs[T Integer](x T) T {
	if x < 0 {
		return -x
	}
	return x
}

// OnesCount returns how many bits of an unsigned integer are set.
func OnesCount[T Integer](x T) T { return T(bits.OnesCount64(uint64(x))) }

// Peak returns the larger of peak and the magnitude of x.
func Peak[T Real](peak, x T) T {
	// The first test nearly always settles it, and the others do where the values rise or stay level.
	switch {
	case x*x < peak*peak:
		return peak
	case x >= peak:
		return x
	case x <= -peak:
		return -x
	}
	return max(peak, x, -x)
}

// Same reports whether x and y have the same bits.
func Same[T Real](x, y T) bool { return math.Float64bits(float64(x)) == math.Float64bits(float64(y)) }

// Truncate converts x alike on every platform: NaN gives 0, and a value out of range gives the nearest limit.
func Truncate(x float64) int64 {
	switch {
	case x >= 1<<63:
		return math.MaxInt64
	case x > -1<<63:
		return int64(x)
	case x < 0:
		return math.MinInt64
	}
	return 0
}

// TruncateUnsigned is Truncate for a result that may use all 64 bits.
func TruncateUnsigned(x float64) uint64 {
	if x >= 0 && x < 1<<64 {
		return uint64(x)
	}
	return uint64(Truncate(x))
}

// FloorDiv divides by a positive number and rounds down.
func FloorDiv(x, divisor int) int {
	if x < 0 {
		return (x+1)/divisor - 1
	}
	return x / divisor
}

// Narrow reports whether int has only 32 bits.
const Narrow = math.MaxInt == math.MaxInt32

// Wide returns a constant that needs a 64-bit int. A function that holds one returns an error if int is Narrow.
func Wide(c int64) int { return int(c) }

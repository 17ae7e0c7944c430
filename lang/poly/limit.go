package poly

import (
	"math"
	"math/bits"
)

// LimitError is the value of the panic that ends an operation with no exact answer within this package's limits.
type LimitError struct{ Reason string }

func (e *LimitError) Error() string { return e.Reason }

// ErrTooComplex is the LimitError of an operation that has used up its steps.
var ErrTooComplex = &LimitError{"the index constraints are too complex to analyse"}

// Catch turns a panic with a *LimitError into *err, and lets any other continue. It must be deferred directly.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *LimitError:
		*err = cause
	default:
		panic(cause)
	}
}

const (
	// maxSteps is the budget of one operation, in steps of roughly a nanosecond.
	maxSteps = 500_000_000

	// cellSteps and constraintSteps are the prices of handling one cell of a matrix, and of building one Constraint.
	cellSteps       = 4
	constraintSteps = 400

	// maxQuotientTerms caps the terms within a quotient, which double with each nested remainder.
	maxQuotientTerms = 1000
)

// solver carries out one operation on sets, and counts its work so that a blow-up ends alike on every machine.
type solver struct{ steps int64 }

func (sv *solver) spend(count, price int) {
	sv.steps += int64(count) * int64(price)
	if sv.steps > maxSteps {
		panic(ErrTooComplex)
	}
}

// Budget holds a series of operations to the steps of a single one. Its zero value is unspent.
type Budget struct{ sv solver }

// Intersect is [Set.Intersect] within the budget.
func (b *Budget) Intersect(s, other Set) Set { return b.sv.intersect(s, other) }

// Union is [Set.Union] within the budget.
func (b *Budget) Union(s, other Set) Set { return b.sv.union(s, other) }

// Subtract is [Set.Subtract] within the budget.
func (b *Budget) Subtract(s, other Set) Set {
	s.mustMatch(other)
	return Set{s.dims, b.sv.subtract(s.pieces, other.pieces)}
}

// The arithmetic below counts math.MinInt64 as an overflow, so that every result can be negated.

func overflow() { panic(&LimitError{"index arithmetic overflows 64 bits"}) }

func add(a, b int64) int64 {
	sum := a + b
	if (sum^a)&(sum^b) < 0 || sum == math.MinInt64 {
		overflow()
	}
	return sum
}

func mul(a, b int64) int64 {
	if hi, lo := bits.Mul64(uint64(abs(a)), uint64(abs(b))); hi|lo>>63 != 0 {
		overflow()
	}
	return a * b
}

func abs(a int64) int64 { return max(a, -a) }

func sign(a int64) int64 { return min(max(a, -1), 1) }

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

// floorDiv returns a/b rounded down, and the remainder, for b > 0.
func floorDiv(a, b int64) (quotient, remainder int64) {
	if a%b < 0 {
		return a/b - 1, a%b + b
	}
	return a / b, a % b
}

// roundDiv returns a/b rounded to nearest, and the remainder in (-b/2, b/2], for b > 0.
func roundDiv(a, b int64) (quotient, remainder int64) {
	quotient, remainder = floorDiv(a, b)
	if remainder > b/2 {
		return quotient + 1, remainder - b
	}
	return quotient, remainder
}

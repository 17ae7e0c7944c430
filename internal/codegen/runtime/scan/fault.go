package scan

import "errors"

// Fault keeps the first run-time error of a call. An operation that faults gives zero, and the call goes on.
type Fault struct{ equation, reason string }

// Raise notes an error in an equation.
func (f *Fault) Raise(equation, reason string) { f.Merge(Fault{equation, reason}) }

// Merge takes a later fault, unless f already holds one.
func (f *Fault) Merge(later Fault) {
	if f.None() {
		*f = later
	}
}

// None reports whether nothing has gone wrong.
func (f *Fault) None() bool { return f.reason == "" }

// Err returns the fault as an error, or nil.
func (f *Fault) Err() error {
	if f.None() {
		return nil
	}
	return errors.New("in the equation for " + f.equation + ": " + f.reason)
}

// ErrGaveUp is the error of a function that leaves the work to its caller, as on data where regrouping could do harm.
var ErrGaveUp = errors.New("the loop must run as written")

const (
	byZero        = "integer division by zero"
	negativeShift = "negative shift"
)

// Divide returns x / y.
func Divide[T Integer](x, y T, fault *Fault, equation string) T {
	if y == 0 {
		fault.Raise(equation, byZero)
		return 0
	}
	return x / y
}

// Remainder returns x % y.
func Remainder[T Integer](x, y T, fault *Fault, equation string) T {
	if y == 0 {
		fault.Raise(equation, byZero)
		return 0
	}
	return x % y
}

// ShiftLeft returns x << count.
func ShiftLeft[T, C Integer](x T, count C, fault *Fault, equation string) T {
	if count < 0 {
		fault.Raise(equation, negativeShift)
		return 0
	}
	return x << count
}

// ShiftRight returns x >> count.
func ShiftRight[T, C Integer](x T, count C, fault *Fault, equation string) T {
	if count < 0 {
		fault.Raise(equation, negativeShift)
		return 0
	}
	return x >> count
}

// Check returns x, if a condition holds.
func Check[T Integer](x T, holds bool, fault *Fault, equation, reason string) T {
	if !holds {
		fault.Raise(equation, reason)
		return 0
	}
	return x
}

// Subscript narrows a computed subscript to a range in which testing it against a domain cannot overflow. No array
// reaches the ends of that range.
func Subscript(x int64) int {
	const limit = int64(^uint(0) >> 5)
	return int(min(max(x, -limit), limit))
}

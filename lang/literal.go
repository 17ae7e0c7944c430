package lang

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

// literal returns a number as a constant of a numeric type, which must be able to hold it.
func literal(e *syntax.Number, t ir.Type) *ir.Expr {
	value, ok := literalValue(e, t)
	switch {
	case ok:
		return ir.Const(t, value)
	case t.IsReal():
		panic(refuse(e, "%v cannot hold %s; write inf for infinity", t, e.Text))
	}
	panic(refuse(e, "%v cannot hold %s; it holds the integers from %s to %s",
		t, e.Text, t.Lowest().Format(t), t.Highest().Format(t)))
}

func literalValue(e *syntax.Number, t ir.Type) (ir.Value, bool) {
	text := e.Text
	if e.IsHex() {
		text += "p0"
	}
	rounded, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, false
	}
	if t.IsReal() {
		value := t.Round(rounded)
		return value, math.IsInf(value.Real(), 0) == math.IsInf(rounded, 0)
	}
	// The rounded value screens out exponents that would make the exact one huge.
	digits, _, _ := strings.Cut(strings.ToLower(e.Text), "e")
	if rounded == 0 {
		return 0, !strings.ContainsAny(digits, "123456789")
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return 0, false
	}
	whole := exact.Num()
	if t.IsSigned() {
		return ir.Value(whole.Int64()), whole.IsInt64() && t.Wrap(whole.Int64()).Int() == whole.Int64()
	}
	return ir.Value(whole.Uint64()), whole.IsUint64() && ir.Value(whole.Uint64()) <= t.Highest()
}

package data

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// textValue returns an array of numbers as text, which is kept until the type is known. where spells the place of one.
func textValue(origin string, shape []int, texts []string, where func(k int) string) value {
	return value{origin: origin, shape: shape, read: func(t ir.Type) (eval.Array, error) {
		array := eval.NewArray(t, shape)
		for k, text := range texts {
			number, err := parseScalar(t, text)
			if err != nil {
				return eval.Array{}, at(where(k), err)
			}
			array.Set(k, number)
		}
		return array, nil
	}}
}

func at(place string, err error) error {
	if place == "" {
		return err
	}
	return fmt.Errorf("at %s: %w", place, err)
}

// parseScalar reads a value of type t. A real is rounded; an integer must be exact.
func parseScalar(t ir.Type, text string) (ir.Value, error) {
	if strings.IndexByte(text, "−"[0]) >= 0 {
		text = strings.ReplaceAll(text, "−", "-")
	}
	switch {
	case text == "":
		return 0, errors.New("the value is empty")
	case t == ir.Bool:
		switch strings.ToLower(text) {
		case "true", "1", "1.0":
			return 1, nil
		case "false", "0", "0.0":
			return 0, nil
		}
		return 0, fmt.Errorf("%.40q is not a bool: write true, false, 1 or 0", text)
	case t.IsInteger():
		return parseInteger(t, text)
	}
	x, err := strconv.ParseFloat(text, t.Bits())
	return t.Round(x), explain(err, t, text)
}

// parseShort reads the commonest numbers at a fraction of the cost of parseScalar: those of a few digits and perhaps a
// decimal mark. Such a real is a quotient of two exact ones, so one division rounds it correctly.
func parseShort(t ir.Type, text string, mark byte) (_ ir.Value, ok bool) {
	const longest = 15 // below 2^53
	text, negative := strings.CutPrefix(text, "-")
	if text == "" || len(text) > longest || t == ir.Bool {
		return 0, false
	}
	magnitude, decimals := uint64(0), 0
	for k := range len(text) {
		if digit := text[k] - '0'; digit <= 9 {
			magnitude = 10*magnitude + uint64(digit)
		} else if text[k] == mark && decimals == 0 && k+1 < len(text) {
			decimals = len(text) - k - 1
		} else {
			return 0, false
		}
	}
	if !t.IsReal() {
		number, fits := integer(t, negative, magnitude)
		return number, fits && decimals == 0
	}
	x := float64(int64(magnitude)) / math.Pow10(decimals)
	if negative {
		x = -x
	}
	return t.Round(x), t == ir.Real || magnitude < 1<<24 && decimals <= 10
}

func parseInteger(t ir.Type, text string) (ir.Value, error) {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	magnitude, err := strconv.ParseUint(digits, 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		magnitude, err = parseWholeReal(text)
	}
	if err != nil {
		return 0, explain(err, t, text)
	}
	number, ok := integer(t, negative, magnitude)
	if !ok {
		return 0, explain(strconv.ErrRange, t, text)
	}
	return number, nil
}

// parseWholeReal returns the magnitude of a whole number that is spelt as a real, such as 3.0 or 1e6.
func parseWholeReal(text string) (uint64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, err
	}
	if x = math.Abs(x); x >= 1<<53 && !math.IsInf(x, 0) {
		return 0, errors.New("is too large to be exact as a real: write all its digits, with no point or exponent")
	}
	if exact, ok := new(big.Rat).SetString(text); !ok || !exact.IsInt() {
		return 0, errors.New("is not a whole number")
	}
	return uint64(x), nil
}

func explain(err error, t ir.Type, text string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%v cannot hold %.40s", t, text)
	case errors.Is(err, strconv.ErrSyntax):
		return fmt.Errorf("%.40q is not a number", text)
	}
	return fmt.Errorf("%.40s %w", text, err)
}

// integer returns a whole number as a value of type t, if t holds it exactly.
func integer(t ir.Type, negative bool, magnitude uint64) (ir.Value, bool) {
	switch {
	case t.IsReal():
		x := t.Round(float64(magnitude)).Real()
		exact := x < 1<<64 && uint64(x) == magnitude
		if negative {
			x = -x
		}
		return t.Round(x), exact
	case negative:
		return ir.Value(-magnitude), magnitude <= -uint64(t.Lowest())
	}
	return ir.Value(magnitude), magnitude <= uint64(t.Highest())
}

// convert returns a value of type from as one of type to, if that holds it exactly.
func convert(v ir.Value, from, to ir.Type) (ir.Value, bool) {
	switch {
	case from.IsReal() && to.IsReal():
		rounded := to.Round(v.Real())
		return rounded, rounded.Real() == v.Real() || math.IsNaN(v.Real())
	case from.IsReal():
		x := math.Abs(v.Real())
		if x != math.Floor(x) || x >= 1<<64 {
			return 0, false
		}
		return integer(to, v.Real() < 0, uint64(x))
	case from.IsSigned() && v.Int() < 0:
		return integer(to, true, -uint64(v))
	}
	return integer(to, false, uint64(v))
}

// FormatScalar spells a value with the fewest digits that read back as it.
func FormatScalar(t ir.Type, v ir.Value) string { return string(appendScalar(nil, t, v)) }

func appendScalar(text []byte, t ir.Type, v ir.Value) []byte {
	switch {
	case t == ir.Bool:
		return strconv.AppendBool(text, v.Bool())
	case t.IsSigned():
		return strconv.AppendInt(text, v.Int(), 10)
	case t.IsInteger():
		return strconv.AppendUint(text, uint64(v), 10)
	}
	x := v.Real()
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(text, "Inf"...)
	case x == 0 && math.Signbit(x):
		return append(text, "-0.0"...) // many readers take -0 for the integer 0
	case x == 0 || 1e-5 <= size && size < 1e15:
		return strconv.AppendFloat(text, x, 'f', -1, t.Bits())
	}
	return strconv.AppendFloat(text, x, 'e', -1, t.Bits())
}

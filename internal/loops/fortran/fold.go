package fortran

// Powers of constants, which gfortran computes exactly and then rounds.

import (
	"math"
	"math/big"

	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// exactBits is the precision of a constant power before it is rounded. Each squaring costs about one bit.
const exactBits = 2048

// roundedOnce returns the number nearest to x**n.
func (r raising) roundedOnce(x number, n int64) number {
	var square [2]*big.Float
	for k, part := range r.convert(x, kind{r.kind.part, true}, r.pos).parts() {
		value := part.Value.Real()
		if math.IsNaN(value) || math.IsInf(value, 0) {
			panic(r.Refusal(r.pos, build.Type, "the base of this power is not finite"))
		}
		square[k] = big.NewFloat(value)
	}
	wide := func() *big.Float { return new(big.Float).SetPrec(exactBits) }
	mul := func(a, b *big.Float) *big.Float { return wide().Mul(a, b) }
	times := func(z, w [2]*big.Float) [2]*big.Float {
		if !r.kind.isComplex {
			return [2]*big.Float{mul(z[0], w[0]), z[1]}
		}
		return [2]*big.Float{wide().Sub(mul(z[0], w[0]), mul(z[1], w[1])), wide().Add(mul(z[0], w[1]), mul(z[1], w[0]))}
	}
	tooLarge := r.Refusal(r.pos, build.Type, "this power is too large for its kind")
	if n < 0 {
		norm := wide().Add(mul(square[0], square[0]), mul(square[1], square[1]))
		if norm.Sign() == 0 {
			panic(tooLarge)
		}
		square = [2]*big.Float{wide().Quo(square[0], norm), wide().Quo(wide().Neg(square[1]), norm)}
	}
	result := [2]*big.Float{big.NewFloat(1), big.NewFloat(0)}
	for rest := n; rest != 0; rest, square = rest/2, times(square, square) {
		if max(square[0].MantExp(nil), square[1].MantExp(nil)) > exactBits { // long before a big.Float overflows
			panic(tooLarge)
		} else if rest%2 != 0 {
			result = times(result, square)
		}
	}
	rounded := func(part *big.Float) *ir.Expr {
		value, _ := part.Float64()
		if r.kind.part == ir.Real32 {
			single, _ := part.Float32()
			value = float64(single)
		}
		if math.IsInf(value, 0) {
			panic(tooLarge)
		}
		return ir.Const(r.kind.part, r.kind.part.Round(value))
	}
	return r.convert(number{rounded(result[0]), rounded(result[1])}, r.kind, r.pos)
}

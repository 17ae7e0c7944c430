package sample

import (
	"maps"
	"math"
	"slices"

	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

const (
	trialPoints = 1 << 14

	// Values that stay within this many binary orders of magnitude of 1 over a trial are not drifting out of range.
	ordinarySpread = 48
)

// reals is a distribution.
type reals func(c cell) float64

func uniform(low, high float64) reals {
	return func(c cell) float64 { return low + (high-low)*c.Float64() }
}

// inTurn gives each input a constant, so that two in a row can be the parts of a complex number.
func inTurn(even, odd float64) reals {
	return func(c cell) float64 { return [...]float64{even, odd}[c.input%2] }
}

// The candidates, the most usual first. Products of the later ones neither grow nor shrink.
var (
	unitCircle    = inTurn(0.6, 0.8)
	realScalars   = []reals{unitCircle, inTurn(0.25, 0.125), inTurn(1, 1)}
	realArrays    = []reals{uniform(-1, 1), uniform(0.5, 1), uniform(-0.001, 0.001), uniform(0.999, 1.001), unitCircle}
	integerRanges = [][2]int64{{-100, 100}, {1, 100}, {1, 3}, {0, 1}, {0, 0}}
)

// candidates returns recipes that differ in the kinds of input that a system has.
func candidates(sys *ir.System) []Recipe {
	var hasScalar, hasArray, hasInteger bool
	for _, v := range sys.WithRole(ir.Input) {
		hasScalar = hasScalar || v.Type.IsReal() && v.Domain.Dims() == 0
		hasArray = hasArray || v.Type.IsReal() && v.Domain.Dims() > 0
		hasInteger = hasInteger || v.Type.IsInteger()
	}
	var recipes []Recipe
	for _, integers := range firstUnless(hasInteger, integerRanges) {
		for _, scalars := range firstUnless(hasScalar, realScalars) {
			for _, arrays := range firstUnless(hasArray, realArrays) {
				recipes = append(recipes, Recipe{"ordinary values", func(c cell) ir.Value {
					switch low := integers[0]; {
					case c.typ == ir.Bool:
						return ir.BoolValue(c.IntN(4) == 0)
					case c.typ.IsInteger():
						if !c.typ.IsSigned() || c.scalar {
							low = max(low, 0)
						}
						return c.typ.Wrap(low + c.Int64N(integers[1]-low+1))
					case c.scalar:
						return c.typ.Round(scalars(c))
					}
					return c.typ.Round(arrays(c))
				}})
			}
		}
	}
	return recipes
}

func firstUnless[T any](all bool, choices []T) []T {
	if all {
		return choices
	}
	return choices[:1]
}

// Ordinary returns a recipe under which the system meets no run-time error, overflow or subnormal, and whether it found
// one; if not, the recipe is the nearest. It tries a few in the evaluator, together with the given inputs that are
// scalars.
func Ordinary(sys *ir.System, given map[string]eval.Array) (Recipe, bool, error) {
	params, exposed := NewSizer(sys).Within(nil, trialPoints), Exposed(sys)
	scalars := maps.Clone(given)
	maps.DeleteFunc(scalars, func(_ string, array eval.Array) bool { return len(array.Shape) > 0 })
	recipes := candidates(sys)
	var spreads []int
	for _, recipe := range recipes {
		inputs, err := recipe.Inputs(sys, params, 0, scalars)
		if err != nil {
			return Recipe{}, false, err
		}
		found := math.MaxInt
		if values, err := eval.Run(exposed, params, inputs); err == nil {
			found = spread(values)
		}
		if found <= ordinarySpread {
			return recipe, true, nil
		}
		spreads = append(spreads, found)
	}
	return recipes[slices.Index(spreads, slices.Min(spreads))], false, nil
}

// Exposed returns a system whose outputs include every real that it computes on the way.
func Exposed(sys *ir.System) *ir.System {
	exposed := expand.Reduces(sys).Clone()
	needed := exposed.Needed()
	for _, v := range exposed.WithRole(ir.Local) {
		if needed[v.Name] && v.Type.IsReal() {
			v.Role = ir.Output
		}
	}
	return exposed
}

// spread returns how many binary orders of magnitude from 1 the reals reach. An infinity at a few points is taken for
// a start value, such as a minimum's.
func spread(arrays map[string]eval.Array) int {
	widest := 0
	for _, array := range arrays {
		if !array.Type.IsReal() {
			continue
		}
		infinities := 0
		for k := range array.Len() {
			x := array.At(k).Real()
			if math.IsInf(x, 0) {
				infinities++
			}
			if math.IsNaN(x) || infinities > array.Len()/16 {
				return math.MaxInt - 1
			}
			_, exponent := math.Frexp(x)
			widest = max(widest, exponent, -exponent)
		}
	}
	return widest
}

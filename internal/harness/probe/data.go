package probe

// The values of a call's arguments.

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
)

// Input is a place, and how its values are made. Follow is nil if it is an argument itself.
type Input struct {
	Root   int
	Path   string
	Draw   Draw
	Follow func(root reflect.Value, path string) reflect.Value
}

// Draw sets an element for a kind of data. The one before it is zero at the start.
type Draw func(v, previous reflect.Value, kind string, random *rand.Rand)

// Size gives each input its shape. For a number it gives a whole value, or nothing for any in its range.
type Size [][]int

// kinds lists the data that is tried, the ordinary first. In some, values stay level for long stretches.
var kinds = []string{"noise", "flat stretches", "positive values", "flat prices", "special values"}

// arguments returns those of a call, and the inputs among or within them.
func (p Pair) arguments(size Size, kind string) (roots, inputs []reflect.Value) {
	roots, random := zeroArguments(p.Original), rand.New(rand.NewPCG(1, 2))
	for k, in := range p.Inputs {
		v := roots[in.Root]
		if in.Follow != nil {
			v = in.Follow(v, in.Path)
		}
		if inputs = append(inputs, v); isSequence(v) || v.Kind() == reflect.String {
			allocate(v, size[k])
			in.Draw.fill(v, kind, random)
		} else if in.Draw.fill(v, kinds[0], random); len(size[k]) == 1 {
			v.Set(reflect.ValueOf(size[k][0]).Convert(v.Type()))
		}
	}
	return roots, inputs
}

// Kinds returns the names of the kinds of data.
func Kinds() []string { return kinds }

// Data returns the inputs that Test makes.
func (p Pair) Data(size Size, kind string) []reflect.Value {
	_, inputs := p.arguments(size, kind)
	return inputs
}

// each visits the numbers and strings of a value, in order.
func each(v reflect.Value, visit func(reflect.Value)) {
	if !isSequence(v) {
		visit(v)
	}
	for k := 0; isSequence(v) && k < v.Len(); k++ {
		each(v.Index(k), visit)
	}
}

func (draw Draw) fill(whole reflect.Value, kind string, random *rand.Rand) {
	previous, left, level := reflect.Value{}, 0, true
	each(whole, func(v reflect.Value) {
		if left--; left < 0 {
			left, level = random.IntN(1<<random.IntN(13)), !level && strings.HasPrefix(kind, "flat")
		}
		if previous = cmp.Or(previous, v); level {
			v.Set(previous)
		} else {
			draw(v, previous, kind, random)
		}
		previous = v
	})
}

// Reals draws from a range.
func Reals(low, high float64) Draw {
	return func(v, previous reflect.Value, kind string, random *rand.Rand) {
		v.SetFloat(nextReal(low+(high-low)*random.Float64(), previous.Float(), kind, random))
	}
}

// nextReal makes a real from one in its range. Prices wander about 100, in whole cents. Special values have many zeros
// and ties, and in a long array a few that are not finite.
func nextReal(x, previous float64, kind string, random *rand.Rand) float64 {
	switch n := random.IntN(1 << 13); {
	case kind == "positive values":
		return math.Abs(x)
	case kind == "flat prices":
		return math.Round(99.9*cmp.Or(previous, 101.37)+10+80*(random.Float64()-0.5)) / 100
	case kind == "special values" && n < 3:
		return [...]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[n]
	case kind == "special values" && n%8 < 2:
		return [...]float64{math.Copysign(0, x), -previous}[n%8]
	}
	return x
}

// Complexes draws each part from its range.
func Complexes(low, high complex128) Draw {
	return func(v, previous reflect.Value, kind string, random *rand.Rand) {
		part := func(of func(complex128) float64) float64 {
			return nextReal(of(low)+of(high-low)*random.Float64(), of(previous.Complex()), kind, random)
		}
		v.SetComplex(complex(part(func(z complex128) float64 { return real(z) }), part(func(z complex128) float64 { return imag(z) })))
	}
}

// Integers draws from a range. Some special values have any bits.
func Integers(low, high float64) Draw {
	return func(v, _ reflect.Value, kind string, random *rand.Rand) {
		bits := uint64(int64(low)) + random.Uint64N(uint64(high-low)+1)
		if kind == "special values" && random.IntN(16) == 0 {
			bits = random.Uint64()
		}
		if v.CanInt() {
			v.SetInt(int64(bits))
		} else {
			v.SetUint(bits)
		}
	}
}

// Strings draws the bytes of a string from a range.
func Strings(low, high float64) Draw {
	return func(v, _ reflect.Value, kind string, random *rand.Rand) {
		bytes := make([]byte, v.Len())
		Integers(low, high).fill(reflect.ValueOf(bytes), kind, random)
		v.SetString(string(bytes))
	}
}

// Bools draws one true in four.
func Bools(v, _ reflect.Value, _ string, random *rand.Rand) { v.SetBool(random.IntN(4) == 0) }

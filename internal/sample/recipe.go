// Package sample makes up sizes and seeded inputs for a system: ordinary ones to time it, and awkward ones to test it.
package sample

import (
	"math"
	"math/rand/v2"

	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Recipe says how to fill a system's inputs.
type Recipe struct {
	Name string
	draw func(cell) ir.Value
}

// cell is one element that is to be drawn.
type cell struct {
	*rand.Rand
	typ    ir.Type
	input  int // the array's position among the inputs
	scalar bool
	length int // of the array

	at       int      // its place in the array
	previous ir.Value // the element before it
}

// Inputs returns the given inputs of a system, and makes up the rest.
func (r Recipe) Inputs(
	sys *ir.System, params map[string]int64, seed uint64, given map[string]eval.Array,
) (map[string]eval.Array, error) {
	inputs := map[string]eval.Array{}
	for position, v := range sys.WithRole(ir.Input) {
		if array, ok := given[v.Name]; ok {
			inputs[v.Name] = array
			continue
		}
		shape, err := eval.Shape(v, params)
		if err != nil {
			return nil, err
		}
		inputs[v.Name] = r.Array(v.Type, shape, seed, position)
	}
	return inputs, nil
}

// Array makes up the input at some position among a system's inputs.
func (r Recipe) Array(t ir.Type, shape []int, seed uint64, position int) eval.Array {
	array := eval.NewArray(t, shape)
	c := cell{Rand: rand.New(rand.NewPCG(seed, uint64(position))), typ: t, input: position, scalar: len(shape) == 0,
		length: array.Len()}
	for c.at = range c.length {
		c.previous = r.draw(c)
		array.Set(c.at, c.previous)
	}
	return array
}

// Awkward returns variations on a recipe that hold the values on which scans go wrong.
func (r Recipe) Awkward() []Recipe {
	negativeZero := math.Copysign(0, -1)
	return append([]Recipe{
		r.sprinkled("NaN", func(c cell) ir.Value { return c.oneOf([]float64{math.NaN()}, 0) }),
		r.sprinkled("infinities", func(c cell) ir.Value { return pick(c, c.typ.Lowest(), c.typ.Highest()) }),
		r.sprinkled("extremes", cell.extreme),
		{"signed zeros", func(c cell) ir.Value { return c.oneOf([]float64{0, negativeZero, negativeZero}, 0, 0, 1) }},
		{"ties", func(c cell) ir.Value { return c.oneOf([]float64{-1, 0, negativeZero, 0.5, 1, 1}, 1, 1, 2, 3) }},
		{"wide values", cell.wide},
	}, r.Still()...)
}

// Still returns variations on a recipe whose reals come to rest. Differences then cancel and states decay, so that what
// is made of them has little but their rounding to go on.
func (r Recipe) Still() []Recipe {
	price := func(c cell) ir.Value { return c.typ.Round(101.37 + float64(c.IntN(200))/100) }
	held := func(c cell) ir.Value { return c.previous }
	silent := func(cell) ir.Value { return 0 }
	return []Recipe{
		r.resting("flat stretches", 3, r.draw, held),
		r.resting("prices that go flat", 2, price, held),
		r.resting("a constant price", 0, price, held),
		r.resting("decays", 3, r.draw, silent),
	}
}

// resting cuts each array of reals into some periods, which move for their first tenth and then rest. With no periods,
// only the first element moves.
func (r Recipe) resting(name string, periods int, moving, resting func(cell) ir.Value) Recipe {
	return Recipe{name, func(c cell) ir.Value {
		switch {
		case c.scalar || !c.typ.IsReal():
			return r.draw(c)
		case c.at == 0, periods > 0 && c.at*periods%c.length <= c.length/10:
			return moving(c)
		}
		return resting(c)
	}}
}

// sprinkled puts about two special values in each array, so that long stretches of it stay ordinary.
func (r Recipe) sprinkled(name string, special func(cell) ir.Value) Recipe {
	return Recipe{name, func(c cell) ir.Value {
		if c.IntN(c.length+7) < 2 {
			return special(c)
		}
		return r.draw(c)
	}}
}

func pick[T any](c cell, choices ...T) T { return choices[c.IntN(len(choices))] }

func (c cell) oneOf(reals []float64, integers ...int64) ir.Value {
	if c.typ.IsReal() {
		return c.typ.Round(pick(c, reals...))
	}
	return c.whole(pick(c, integers...))
}

// whole returns n as an integer of the cell's type, or its lowest bit as a bool.
func (c cell) whole(n int64) ir.Value {
	if c.typ == ir.Bool {
		return ir.Value(n & 1)
	}
	return c.typ.Wrap(n)
}

func (c cell) extreme() ir.Value {
	largest, least := math.MaxFloat64, math.SmallestNonzeroFloat64
	if c.typ == ir.Real32 {
		largest, least = math.MaxFloat32, math.SmallestNonzeroFloat32
	}
	// Three quarters of the largest value overflows when doubled, but never through rounding alone.
	return c.oneOf([]float64{0.75 * largest, -0.75 * largest, least, -least},
		c.typ.Lowest().Int()+1, c.typ.Highest().Int()-1, -1)
}

// wide returns any integer, or a real of either sign that is spread over several orders of magnitude.
func (c cell) wide() ir.Value {
	if c.typ.IsReal() {
		return c.typ.Round(math.Ldexp(2*c.Float64()-1, c.IntN(21)-12))
	}
	return c.whole(int64(c.Uint64()))
}

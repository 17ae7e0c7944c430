package lang

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// checkAssociative refuses a declared operator if small non-negative values show that its grouping matters.
func (c *checker) checkAssociative(op *syntax.Op, combine []*ir.Expr, types []ir.Type) {
	key := fmt.Sprint(op.Name.Text, types)
	if c.associative[key] {
		return
	}
	const trials = 128
	random := rand.New(rand.NewPCG(1, 1))
	least, _ := c.system.Context.Sample()
	for n := range trials {
		// The smallest values come first: they tie most often, and are the easiest to follow in a message.
		t := trial{combine: combine, random: random, span: 3 + n/16, scalars: map[string]ir.Value{}}
		t.drawParameters(c.system, least.Params)
		x, y, z := t.drawTuple(types), t.drawTuple(types), t.drawTuple(types)
		left, right := t.apply(t.apply(x, y), z), t.apply(x, t.apply(y, z))
		if t.void || t.agree(types, left, right) {
			continue
		}
		panic(refuse(op.Name, "%s is not associative: with a = %s, b = %s, c = %s%s, "+
			"%[1]s(%[1]s(a, b), c) is %[6]s but %[1]s(a, %[1]s(b, c)) is %[7]s", op.Name.Text,
			spellTuple(types, x), spellTuple(types, y), spellTuple(types, z), t.surroundings(c),
			spellTuple(types, left), spellTuple(types, right)))
	}
	c.associative[key] = true
}

// trial is one test of an operator on random values.
type trial struct {
	combine []*ir.Expr
	random  *rand.Rand
	span    int // values are less than this
	params  map[string]int64
	scalars map[string]ir.Value
	largest float64 // of the reals met
	void    bool    // a fault, an overflow or a NaN leaves nothing to compare
}

// drawParameters picks allowed values, which are the least ones if a few tries find no others.
func (t *trial) drawParameters(system *ir.System, least map[string]int64) {
	for range 4 {
		t.params = map[string]int64{}
		for _, name := range system.Params {
			t.params[name] = least[name] + int64(t.random.IntN(t.span))
		}
		if system.Context.Contains(nil, t.params) {
			return
		}
	}
	for _, name := range system.Params {
		t.params[name] = least[name]
	}
}

// draw returns a random value. Reals are multiples of a half, so that rounding seldom decides a comparison.
func (t *trial) draw(of ir.Type) ir.Value {
	switch {
	case of == ir.Bool:
		return ir.BoolValue(t.random.IntN(2) == 1)
	case of.IsReal():
		return of.Round(float64(t.random.IntN(2*t.span)) / 2)
	}
	return ir.Value(t.random.IntN(t.span))
}

func (t *trial) drawTuple(types []ir.Type) []ir.Value {
	values := make([]ir.Value, len(types))
	for k, of := range types {
		values[k] = t.draw(of)
	}
	return values
}

func (t *trial) apply(earlier, later []ir.Value) []ir.Value {
	results, err := ir.Evaluate(t.combine, func(e *ir.Expr) ir.Value {
		switch {
		case e.Op == ir.OpIndex:
			return ir.Value(e.Affine.Eval(nil, t.params))
		case e.Slot.Kind == ir.Earlier:
			return earlier[e.Slot.Part]
		case e.Slot.Kind == ir.Later:
			return later[e.Slot.Part]
		}
		if _, drawn := t.scalars[e.Name]; !drawn {
			t.scalars[e.Name] = t.draw(e.Type)
		}
		return t.scalars[e.Name]
	})
	if err != nil {
		t.void = true
		return earlier
	}
	for k, result := range results {
		if t.combine[k].Type.IsReal() {
			t.largest = max(t.largest, math.Abs(result.Real()))
		}
	}
	t.void = t.void || math.IsNaN(t.largest) || math.IsInf(t.largest, 0)
	return results
}

// agree reports whether two results differ only by rounding.
func (t *trial) agree(types []ir.Type, left, right []ir.Value) bool {
	tolerance := map[ir.Type]float64{ir.Real: 1e-9, ir.Real32: 1e-4}
	for k, of := range types {
		near := of.IsReal() && math.Abs(left[k].Real()-right[k].Real()) <= tolerance[of]*max(t.largest, 1)
		if left[k] != right[k] && !near {
			return false
		}
	}
	return true
}

// surroundings spells the values of the parameters and scalars, if the operator used any.
func (t *trial) surroundings(c *checker) string {
	var scalars, params string
	for _, e := range ir.Nodes(t.combine...) {
		if value, drawn := t.scalars[e.Name]; drawn {
			scalars += fmt.Sprintf(", %s = %s", e.Name, value.Format(e.Type))
		} else if e.Op == ir.OpIndex {
			params = c.when(poly.Witness{Params: t.params}, nil)
		}
	}
	return scalars + params
}

func spellTuple(types []ir.Type, values []ir.Value) string {
	parts := make([]string, len(values))
	for k, value := range values {
		parts[k] = value.Format(types[k])
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

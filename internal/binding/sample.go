package binding

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Values are arguments in memory.
type Values map[string]eval.Array

// Shape implements Given.
func (v Values) Shape(name string) ([]int, bool) {
	array, given := v[name]
	return array.Shape, given
}

// Array implements Given.
func (v Values) Array(name string, _ ir.Type) (eval.Array, error) { return v[name], nil }

// Sample is a call with made-up arguments.
type Sample struct {
	*Call
	Values Values
	Points float64 // the work, as a sample.Sizer measures it
}

// Aim says what arguments to make up.
type Aim struct {
	Size       int64 // the usual length of an array
	MostPoints float64
	Recipe     sample.Recipe
	Seed       uint64
}

const attempts = 24

// Samples yields calls that a model covers. An integer argument may be a length, a window or an offset, so it tries
// small values for them all, then the arrays' length, then mixtures.
func Samples(model *loops.Model, aim Aim) func(yield func(Sample) bool) {
	return func(yield func(Sample) bool) {
		random, sizer := rand.New(rand.NewPCG(aim.Seed, 0)), sample.NewSizer(assumptions(model))
		for attempt := range attempts {
			wanted := map[string]int64{}
			for _, p := range model.Parameters {
				choices := []int64{min(7, aim.Size), aim.Size, 0, 1, 2, 3, aim.Size / 2}
				if isLength(p) {
					choices = []int64{aim.Size, aim.Size, aim.Size, aim.Size + 1, aim.Size + 5, aim.Size / 2}
				}
				if wanted[p.Name] = choices[min(attempt, 1)]; p.Argument == nil {
					delete(wanted, p.Name)
				} else if attempt > 1 {
					wanted[p.Name] = choices[random.IntN(len(choices))]
				}
			}
			s, err := makeUp(model, func() map[string]int64 { return sizer.Near(wanted, aim.Size) }, aim)
			if aim.Seed += 1 << 32; err == nil && s.Call != nil && !yield(s) {
				return
			}
		}
	}
}

// makeUp returns no call if that would be too much work, and an error if the model does not cover it.
func makeUp(model *loops.Model, choose func() map[string]int64, aim Aim) (s Sample, err error) {
	defer poly.Catch(&err)
	s.Values = Values{}
	draft := &Call{Params: choose(), model: model, given: Values{}, scalars: map[string]ir.Value{}}
	inputs := model.System.WithRole(ir.Input)
	draw := func(k int, b loops.Binding, shape []int) {
		position := slices.Index(inputs, b.Input)
		if position < 0 {
			position = len(inputs) + k
		}
		s.Values[b.Variable.Name] = aim.Recipe.Array(b.Variable.Type, shape, aim.Seed, position)
	}
	for k, b := range model.Bindings {
		if v := b.Variable; v.IsArgument() && len(v.Bounds) == 0 {
			draw(k, b, nil)
			for _, p := range model.Parameters {
				if p.Argument == v {
					s.Values[v.Name].Set(0, v.Type.Wrap(draft.Params[p.Name]))
				}
			}
			draft.scalars[v.Name] = s.Values[v.Name].At(0)
		}
	}
	draft.computeFormulas()
	if s.Points = sample.NewSizer(model.System).Points(draft.Params); s.Points > aim.MostPoints {
		return s, nil
	}
	for k, b := range model.Bindings {
		if v := b.Variable; v.IsArgument() && len(v.Bounds) > 0 {
			shape, err := draft.leastShape(b)
			if err != nil || float64(data.Count(shape)) > 4*aim.MostPoints {
				return s, err
			}
			draw(k, b, shape)
		}
	}
	s.Call, err = New(model, s.Values)
	return s, err
}

// leastShape returns a shape for an argument, with an extent for each of its subscripts. The parts of a complex array
// share theirs.
func (c *Call) leastShape(b loops.Binding) ([]int, error) {
	least := make([]int, len(b.Variable.Bounds))
	for k, bound := range b.Variable.Bounds {
		if bound.Lower != nil && bound.Upper != nil {
			extent, _ := ir.Binary(ir.OpSub, bound.Upper, bound.Lower).Constant()
			least[k] = int(extent.Int()) + 1
		}
	}
	for _, part := range c.model.Bindings {
		if part.Variable.IsArgument() && stem(part.Variable) == stem(b.Variable) {
			box := make([]int, len(least))
			if Box(part) != nil {
				var err error
				if box, err = eval.Shape(Box(part), c.Params); err != nil {
					return nil, err
				}
			}
			shape := c.wholeShape(part, box)
			if part.Flat {
				shape = []int{data.Count(shape)}
			}
			for k := range least {
				least[k] = max(least[k], shape[k])
			}
		}
	}
	return least, nil
}

func stem(v *loops.Variable) string {
	return strings.TrimSuffix(strings.TrimSuffix(v.Name, ".1"), ".2")
}

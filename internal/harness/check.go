package harness

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/harness/probe"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// ErrNoArguments is wrapped by the error for a function that nothing was learnt about.
var ErrNoArguments = errors.New("none of the made-up arguments are ones that its model covers")

// Check compares one of the functions with plain evaluation of its model, and returns the number of calls.
func (o *Originals) Check(f *golang.Function, seed uint64) (calls int, err error) {
	defer poly.Catch(&err)
	translation, _ := f.Translate()
	samples, err := makeUp(translation.Model, seed)
	if err != nil {
		return 0, err
	}
	places, _ := Places(f, translation)
	requests := make([]probe.Request, len(samples))
	for k, s := range samples {
		requests[k].Target = slices.Index(o.functions, f)
		for j, place := range translation.Places {
			parts := arrays(s.Values, place.Variables)
			requests[k].Arguments = append(requests[k].Arguments,
				probe.Argument{Place: places[j], Shape: parts[0].Shape, Data: interleave(parts).Data})
		}
	}
	replies, err := o.call(requests)
	if err != nil {
		return 0, err
	}
	for k, s := range samples {
		if err := compare(translation, s, replies[k]); err != nil {
			const message = "its equations differ from the function with %s (seed %d): %w"
			return 0, fmt.Errorf(message, spell(s, translation), seed, err)
		}
	}
	return len(samples), nil
}

func makeUp(model *loops.Model, seed uint64) (samples []binding.Sample, err error) {
	const mostPoints, mostForEachSize = 70_000, 4
	ordinary, _, err := sample.Ordinary(model.System, nil)
	if err != nil {
		return nil, err
	}
	recipes := []sample.Recipe{ordinary}
	if !truncates(model) {
		recipes = append(recipes, ordinary.Awkward()...)
	}
	for k, recipe := range recipes {
		sizes := []int64{3, 16}
		if k == 0 {
			sizes = []int64{0, 1, 2, 3, 5, 8, 16, 37, 64, 256}
		}
		for _, size := range sizes {
			aim := binding.Aim{Size: size, MostPoints: mostPoints, Recipe: recipe, Seed: seed<<16 + uint64(size)}
			before := len(samples)
			for s := range binding.Samples(model, aim) {
				if samples = append(samples, s); len(samples) == before+mostForEachSize {
					break
				}
			}
		}
	}
	if len(samples) == 0 {
		return nil, ErrNoArguments
	}
	return samples, nil
}

// truncates reports whether a model converts a real to an integer, which Go defines only for values in range.
func truncates(model *loops.Model) bool {
	var values []*ir.Expr
	for _, v := range model.System.Variables {
		values = append(values, v.Values()...)
	}
	for _, p := range model.Parameters {
		if p.Formula != nil {
			values = append(values, p.Formula)
		}
	}
	for _, p := range model.Preconditions {
		values = append(values, p.Condition)
	}
	return slices.ContainsFunc(ir.Nodes(values...), func(e *ir.Expr) bool {
		return e.Op == ir.OpConvert && e.Type.IsInteger() && e.Args[0].Type.IsReal()
	})
}

func arrays(values binding.Values, variables []*loops.Variable) (parts []eval.Array) {
	for _, v := range variables {
		parts = append(parts, values[v.Name])
	}
	return parts
}

// interleave returns the parts of a value as Go holds them in memory.
func interleave(parts []eval.Array) eval.Array {
	whole := eval.NewArray(parts[0].Type, []int{parts[0].Len() * len(parts)})
	for k := range whole.Len() {
		whole.Set(k, parts[k%len(parts)].At(k/len(parts)))
	}
	return whole
}

func compare(translation *golang.Translation, s binding.Sample, reply probe.Reply) error {
	after, fault := evaluate(translation.Model, s)
	switch {
	case fault != nil && reply.Failure == "":
		return fmt.Errorf("the function returns, but not they: %w", fault)
	case fault == nil && reply.Failure != "":
		return fmt.Errorf("they have a value, but the function ends with %s", reply.Failure)
	case fault != nil:
		return nil
	}
	for k, place := range translation.Places {
		if place.Variables[0].Kind == loops.Reference {
			if err := compareMemory(place.Expr, arrays(after, place.Variables), reply.Arguments[k]); err != nil {
				return err
			}
		}
	}
	for k, result := range translation.Results {
		parts := arrays(after, result.Variables)
		for _, v := range binding.HandedBack(translation, result) {
			parts = append(parts, after.Window(after[v.Name], result))
		}
		if parts != nil {
			if err := compareMemory(fmt.Sprint("result ", k+1), parts, reply.Results[k]); err != nil {
				return err
			}
		}
	}
	return nil
}

// evaluate returns the arguments after a call, and the results.
func evaluate(model *loops.Model, s binding.Sample) (binding.Values, error) {
	inputs, err := s.Inputs()
	if err != nil {
		return nil, err
	}
	computed, err := eval.Run(model.System, s.Params, inputs)
	if err != nil {
		return nil, err
	}
	outputs, err := s.Outputs(computed)
	after := maps.Clone(s.Values)
	for _, output := range outputs {
		after[output.Name] = output.Array
	}
	return after, err
}

func compareMemory(name string, parts []eval.Array, original []byte) error {
	got := interleave(parts)
	want := eval.Array{Type: got.Type, Shape: []int{len(original) / (got.Type.Bits() / 8)}, Data: original}
	allowance := 0.0
	if runtime.GOARCH != "amd64" { // Go may fuse a product into a sum
		allowance = verify.Magnitude(want) * verify.Rounding(got.Type, float64(got.Len()))
	}
	return verify.Compare(name, got, want, allowance)
}

// spell gives the arguments of a call, or only the shapes of those that are long.
func spell(s binding.Sample, translation *golang.Translation) (text string) {
	const longest = 16
	for _, place := range translation.Places {
		for _, v := range place.Variables {
			array := s.Values[v.Name]
			values := make([]string, min(array.Len(), longest))
			for k := range values {
				values[k] = data.FormatScalar(array.Type, array.At(k))
			}
			switch {
			case len(array.Shape) == 0:
				text += fmt.Sprintf(" %s=%s", v.Name, values[0])
			case array.Len() > longest:
				text += fmt.Sprintf(" %s=(%s)", v.Name, data.DescribeShape(array.Shape))
			default:
				text += fmt.Sprintf(" %s=%v", v.Name, values)
			}
		}
	}
	return text[min(1, len(text)):]
}

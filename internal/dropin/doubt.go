package dropin

// A regrouped result may be nearer the truth than the original's, so the test must know how far off the original is.
// This file measures that beforehand, on the very data that the test draws.

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/harness/probe"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// slight is the share of the tolerance below which a doubt is left out.
const slight = 0.5

// spellDoubts returns the elements of probe.Pair.Doubts, given the samples from which the pair has its sizes.
func (in instance) spellDoubts(samples []binding.Sample) (text string) {
	// A sum of real32 may be exact up to some length, and far from it beyond.
	mayJump := in.sums && in.narrowestRegrouped() == 32
	latest := map[string]float64{} // as shares of the tolerance
	for k, s := range samples {
		var listed []string
		for _, kind := range probe.Kinds() {
			// Long evaluations take seconds, and errors pile up no faster than the points.
			if k > 1 && !mayJump && latest[kind]*s.Points/samples[k-1].Points < slight {
				continue
			}
			var doubt float64
			if doubt, latest[kind] = in.doubt(in.drawn(s, samples[len(samples)-1], kind)); doubt > 0 {
				listed = append(listed, fmt.Sprintf("%q: %.1e", kind, doubt))
			}
		}
		if listed != nil {
			text += fmt.Sprintf("%d: {%s},\n", k, strings.Join(listed, ", "))
		}
	}
	return text
}

// doubt returns the largest among the outputs that is not slight, and the largest as a share of its tolerance. A call that
// the model does not cover, or that fails, is the original's, and has none.
func (in instance) doubt(arguments binding.Values) (doubt, share float64) {
	call, err := binding.New(in.Model, arguments)
	if err != nil {
		return 0, 0
	}
	inputs, err := call.Inputs()
	if err != nil {
		return 0, 0
	}
	sys := unfuseAll(in.Model.System)
	doubts, _ := verify.Doubts(&driver.Arguments{System: sys, Params: call.Params, Inputs: inputs})
	for _, v := range sys.WithRole(ir.Output) {
		own := doubts[v.Name] / probe.Tolerance(min(v.Type.Bits(), in.narrowestRegrouped()))
		if share = max(share, own); own > slight {
			doubt = max(doubt, min(doubts[v.Name], 1)) // an output that is all error must still be finite
		}
	}
	return doubt, share
}

// drawn returns the arguments of the test at the size of one sample, with the ranges of another. It has the probe fill
// those of a function that takes each place flat.
func (in instance) drawn(s, ranges binding.Sample, kind string) binding.Values {
	var pair probe.Pair
	var flat []reflect.Type
	size := sizeOf(in, s)
	for k, place := range in.Places {
		t := numberType(place.Variables)
		if v := place.Variables[0]; len(v.Bounds) > 0 {
			t, size[k] = reflect.SliceOf(t), []int{s.Values[v.Name].Len()}
		}
		if holdsStrings(place) {
			t = reflect.TypeFor[string]()
		}
		_, draw := drawFor(place, ranges.Values)
		flat, pair.Inputs = append(flat, t), append(pair.Inputs, probe.Input{Root: k, Draw: draw})
	}
	pair.Original = reflect.Zero(reflect.FuncOf(flat, nil, false)).Interface()

	values := maps.Clone(s.Values)
	for k, input := range pair.Data(size, kind) {
		parts := in.Places[k].Variables
		whole := eval.Array{Type: parts[0].Type, Data: probe.Memory(input)}
		for j, part := range parts {
			array := eval.NewArray(part.Type, s.Values[part.Name].Shape)
			for at := range array.Len() {
				array.Set(at, whole.At(at*len(parts)+j))
			}
			values[part.Name] = array
		}
	}
	return values
}

// numberType returns the Go type of a number with one part or two.
func numberType(parts []*loops.Variable) reflect.Type {
	t := parts[0].Type
	bySize := func(types ...reflect.Type) reflect.Type {
		return types[slices.IndexFunc(types, func(other reflect.Type) bool { return other.Bits() == t.Bits()*len(parts) })]
	}
	switch {
	case len(parts) == 2:
		return bySize(reflect.TypeFor[complex64](), reflect.TypeFor[complex128]())
	case t.IsReal():
		return bySize(reflect.TypeFor[float32](), reflect.TypeFor[float64]())
	case t == ir.Bool:
		return reflect.TypeFor[bool]()
	case t.IsSigned():
		return bySize(reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64]())
	}
	return bySize(reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64]())
}

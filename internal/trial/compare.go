package trial

// Running a probe on awkward values.

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Compare returns the first difference between the evaluator and a probe's function, on any back end of a rig.
func Compare(rig *verify.Rig, sys *ir.System, function driver.Function) error {
	// The first is a few groups and a tail, and the second is past the longest chunk of a partition.
	for _, n := range []int64{333, 4500} {
		args := &driver.Arguments{System: sys, Params: map[string]int64{"n": n}, Inputs: map[string]eval.Array{}}
		random := rand.New(rand.NewPCG(uint64(n), 0))
		for _, v := range sys.WithRole(ir.Input) {
			shape, err := eval.Shape(v, args.Params)
			if err != nil {
				return err
			}
			args.Inputs[v.Name] = awkwardArray(v, shape, random)
		}
		reference := verify.Evaluate(args, 0)
		if reference.Fault != nil {
			return reference.Fault
		}
		if err := rig.Try(reference, []verify.Variant{{Name: fmt.Sprint("n = ", n, ": the"), Function: function}}); err != nil {
			return err
		}
	}
	// A block that was replayed has the results of the plain loop, and says nothing about vectors.
	for k, tally := range rig.Tallies {
		if rig.Tallies[k].Replayed = 0; tally.Replayed > 0 {
			return fmt.Errorf("%s replayed %d blocks", tally.BackEnd, tally.Replayed)
		}
	}
	return nil
}

// awkwardArray draws mostly from so few edge values that each pair of them meets, and otherwise any bits.
func awkwardArray(v *ir.Variable, shape []int, random *rand.Rand) eval.Array {
	array, edges := eval.NewArray(v.Type, shape), edgeValues(v.Type)
	for k := range array.Len() {
		switch bits := random.Uint64(); {
		case v.Name == "count" && k%4 > 0:
			array.Set(k, ir.Value(bits%67))
		case v.Type == ir.Bool || random.IntN(4) > 0:
			array.Set(k, edges[bits%uint64(len(edges))])
		case v.Type.IsReal():
			array.Set(k, v.Type.Round(math.Ldexp(float64(int64(bits)), random.IntN(100)-90)))
		default:
			array.Set(k, v.Type.Wrap(int64(bits)>>random.IntN(64)))
		}
	}
	return array
}

func edgeValues(t ir.Type) (values []ir.Value) {
	switch {
	case t == ir.Bool:
		return []ir.Value{0, 1}
	case t.IsReal():
		for _, x := range []float64{
			0, 0.5, 1, 2.5, 0.1, 255.5, 0x1p31, 0x1p63, 0x1p64, math.Inf(1), math.NaN(),
			math.MaxFloat32, math.MaxFloat64, math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64,
		} {
			values = append(values, t.Round(x), t.Round(-x))
		}
		return values
	}
	sign, half := int64(1)<<(t.Bits()-1), int64(1)<<(t.Bits()/2)
	// Of the last two, one becomes another real32 by way of a real, and the other lies halfway between two.
	for _, x := range []int64{
		0, 1, 2, 7, 64, 128, half - 1, half, half / 2, sign - 1, sign, 1<<60 + 1<<36 + 1, 1<<24 + 1,
	} {
		values = append(values, t.Wrap(x), t.Wrap(-x))
	}
	return values
}

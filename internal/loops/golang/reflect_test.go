package golang_test

// This file passes Go values to models and back, by reflection.

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// filler draws arguments. Most slices have one length, so that most calls are valid.
type filler struct {
	*rand.Rand
	length, columns int
	awkward         bool
}

func newFiller(seed uint64) *filler {
	random := rand.New(rand.NewPCG(seed, 0))
	return &filler{random, random.IntN(10), random.IntN(4), seed%3 == 0}
}

func (f *filler) real() float64 {
	if f.awkward {
		awkward := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), 0.5 - 0x1p-54, 1, -2.5}
		return awkward[f.IntN(len(awkward))]
	}
	return float64(f.IntN(41)-20) / 4
}

func (f *filler) fill(v reflect.Value, depth int) {
	switch {
	case v.CanInt() && depth == 0:
		v.SetInt(int64(f.IntN(5) - 1))
	case v.CanInt():
		v.SetInt(int64(f.IntN(9) - 4))
	case v.CanUint():
		v.SetUint(f.Uint64N(8) << (f.IntN(4) / 3 * (v.Type().Bits() - 3)))
	case v.CanFloat():
		v.SetFloat(f.real())
	case v.CanComplex():
		v.SetComplex(complex(f.real(), f.real()))
	case v.Kind() == reflect.String && f.awkward:
		pieces := []string{"a", "é", "€", "😀", "\x80", "\xe2\x82", "\xc1\xbf", "\xe0\x9f\xbf", "\xed\xa0\x80",
			"\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xf4\x8f\xbf\xbf", "\xff"}
		for range f.length {
			v.SetString(v.String() + pieces[f.IntN(len(pieces))])
		}
	case v.Kind() == reflect.String:
		var text []byte
		f.fill(reflect.ValueOf(&text).Elem(), depth)
		v.SetString(string(text))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), depth)
	case v.Kind() == reflect.Struct:
		for k := range v.NumField() {
			f.fill(v.Field(k), depth)
		}
	case v.Kind() == reflect.Slice:
		n := f.columns
		if depth == 0 {
			n = f.length + f.IntN(8)/7
		}
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		fallthrough
	case v.Kind() == reflect.Array:
		for k := range v.Len() {
			f.fill(v.Index(k), depth+1)
		}
	}
}

// find follows a place's expression, such as f.Gains.B0 or (*p), from the parameters.
func find(parameters map[string]reflect.Value, expr string) reflect.Value {
	path := strings.Split(strings.Trim(expr, "(*)"), ".")
	v := reflect.Indirect(parameters[path[0]])
	for _, field := range path[1:] {
		v = reflect.Indirect(v.FieldByName(field))
	}
	return v
}

// record adds a value to data as the variables that stand for it.
func record(data sample.Data, variables []*loops.Variable, v reflect.Value) {
	cells, shape := []reflect.Value{v}, []int{}
	for range variables[0].Bounds {
		var inner []reflect.Value
		for _, cell := range cells {
			for k := range cell.Len() {
				inner = append(inner, cell.Index(k))
			}
		}
		cells, shape = inner, append(shape, len(inner)/max(len(cells), 1))
	}
	for part, variable := range variables {
		array := eval.NewArray(variable.Type, slices.Clone(shape))
		for k, cell := range cells {
			array.Set(k, scalarValue(cell, part, variable.Type))
		}
		data[variable.Name] = array
	}
}

func scalarValue(v reflect.Value, part int, t ir.Type) ir.Value {
	switch {
	case v.CanInt():
		return ir.Value(v.Int())
	case v.CanUint():
		return ir.Value(v.Uint())
	case v.CanFloat():
		return t.Round(v.Float())
	case v.CanComplex():
		return t.Round([]float64{real(v.Complex()), imag(v.Complex())}[part])
	}
	return ir.BoolValue(v.Bool())
}

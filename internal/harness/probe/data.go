package probe

import (
	"math"
	"math/rand/v2"
	"reflect"
	"unsafe"
)

// Input is a place, and the range of its values.
type Input struct {
	Place
	Low, High complex128
}

// Size gives each input its shape. For a number it gives a whole value, or nothing for any in its range.
type Size [][]int

// kind is a kind of data for arrays.
type kind struct {
	name string

	// holds says that values stay level for long stretches. Shape, if set, makes the next real from one in its range.
	holds bool
	shape func(x, previous float64, random *rand.Rand) float64

	wide bool // some integers have any bits
}

// kinds lists those that are tried, the ordinary one first.
var kinds = []kind{
	{name: "noise"},
	{name: "flat stretches", holds: true},
	{name: "positive values", shape: func(x, _ float64, _ *rand.Rand) float64 { return math.Abs(x) }},
	{name: "prices", holds: true, shape: nextPrice},
	{name: "special values", shape: sometimesSpecial, wide: true},
}

// nextPrice wanders about 100, in whole cents.
func nextPrice(_, previous float64, random *rand.Rand) float64 {
	if previous == 0 {
		return 101.37
	}
	return math.Round(100*previous+(100-previous)/10+80*(random.Float64()-0.5)) / 100
}

// sometimesSpecial gives many zeros and ties, and in a long array a few values that are not finite.
func sometimesSpecial(x, previous float64, random *rand.Rand) float64 {
	switch n := random.IntN(1 << 13); {
	case n < 3:
		return [...]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[n]
	case n%8 == 0:
		return math.Copysign(0, x)
	case n%8 == 1:
		return -previous
	}
	return x
}

// blankFrame returns arguments of a size, which hold zeros.
func (p Pair) blankFrame(function any, size Size) *frame {
	f := newFrame(function, p.Globals)
	for k, input := range p.Inputs {
		if v := f.locate(input.Place); !isNumber(v.Type()) {
			allocate(v, size[k])
		}
	}
	return f
}

func (p Pair) newFrame(function any, size Size, data kind) *frame {
	f, random := p.blankFrame(function, size), rand.New(rand.NewPCG(1, 2))
	for k, input := range p.Inputs {
		v := f.locate(input.Place)
		s := source{Input: input, kind: data, random: random}
		if isNumber(v.Type()) {
			if s.kind = kinds[0]; len(size[k]) == 1 {
				s.Low = complex(float64(size[k][0]), 0)
				s.High = s.Low
			}
		}
		for _, run := range runs(v) {
			s.fill(run)
		}
	}
	return f
}

// source draws the values of one input.
type source struct {
	Input
	kind
	random   *rand.Rand
	previous [2]float64 // of each part
	left     int        // of the present stretch
	level    bool
}

func (s *source) fill(run reflect.Value) {
	for k := range run.Len() {
		if s.left--; s.holds && s.left < 0 {
			s.left, s.level = s.random.IntN(1<<s.random.IntN(13)), !s.level
		}
		switch v := run.Index(k); {
		case s.level && k > 0:
			v.Set(run.Index(k - 1))
		case v.CanFloat():
			v.SetFloat(s.real(0, real(s.Low), real(s.High)))
		case v.CanComplex():
			v.SetComplex(complex(s.real(0, real(s.Low), real(s.High)), s.real(1, imag(s.Low), imag(s.High))))
		case s.wide && v.CanInt() && s.random.IntN(16) == 0:
			v.SetInt(int64(s.random.Uint64()))
		case s.wide && v.CanUint() && s.random.IntN(16) == 0:
			v.SetUint(s.random.Uint64())
		case v.CanInt():
			v.SetInt(int64(real(s.Low)) + s.random.Int64N(int64(real(s.High-s.Low))+1))
		case v.CanUint():
			v.SetUint(uint64(real(s.Low)) + s.random.Uint64N(uint64(real(s.High-s.Low))+1))
		default:
			v.SetBool(s.random.IntN(4) == 0)
		}
	}
}

func (s *source) real(part int, low, high float64) float64 {
	x := low + (high-low)*s.random.Float64()
	if s.shape != nil {
		x = s.shape(x, s.previous[part], s.random)
	}
	s.previous[part] = x
	return x
}

// partSize returns the bytes of each real in a run, or 0 if it holds none.
func partSize(run reflect.Value) int {
	switch run.Type().Elem().Kind() {
	case reflect.Float32, reflect.Complex64:
		return 4
	case reflect.Float64, reflect.Complex128:
		return 8
	}
	return 0
}

// reals returns how many a run holds, with two in a complex number, and a way to read each.
func reals(run reflect.Value) (int, func(k int) float64) {
	switch bytes := len(memory(run)); partSize(run) {
	case 4:
		parts := unsafe.Slice((*float32)(run.UnsafePointer()), bytes/4)
		return len(parts), func(k int) float64 { return float64(parts[k]) }
	case 8:
		parts := unsafe.Slice((*float64)(run.UnsafePointer()), bytes/8)
		return len(parts), func(k int) float64 { return parts[k] }
	}
	return 0, nil
}

package idioms

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
)

type Celsius float32

type Flags uint16

const (
	Low Flags = 1 << iota
	High
	damping = 1.0 / 3
)

func Named(readings []Celsius, flags []Flags) (level Celsius, seen Flags) {
	for i, c := range readings {
		level = Celsius(level*damping) + c
		seen = seen&^Low | ^flags[i]&High | flags[i]<<2.0>>(i%20)
	}
	return
}

func Horner(coefficients []complex128, z complex128) (sum complex128) {
	for _, c := range coefficients {
		sum = sum*z + c
	}
	return
}

func Quotients(a, b []complex128) (equal int) {
	for i := range a {
		if a[i] == -b[i] {
			equal++
		}
		a[i] /= cmplx.Conj(b[i])
	}
	return
}

func Narrow(a []complex64, k float32) {
	for i := range a {
		a[i]++
		a[i] = a[i] * complex(k, imag(a[i])) / (1i + complex(real(a[i]), 0))
	}
}

func Extremes(x, y, a, b, c, d []float64) {
	for i := range x {
		a[i], b[i] = math.Max(x[i], y[i]), math.Min(x[i], y[i])
		c[i], d[i] = max(x[i], y[i]), math.Min(0, x[i])
	}
}

func Roundings(x, a, b, c, d []float64, infinite []bool, sign int8) {
	for i, v := range x {
		a[i], b[i], c[i], d[i] = math.Ceil(v), math.Trunc(v), math.Round(v), math.Dim(v, a[i])
		infinite[i] = math.IsInf(v, int(sign)) != math.IsNaN(v)
	}
}

func Elementary(x, y []float64) {
	for i, v := range x {
		y[i] = math.Log10(math.Abs(v)) - math.Pow(math.Sqrt2, math.Tanh(v)) + math.Sin(v/math.Pi)
	}
}

func Rotate(x []uint32, by []int8) (h uint32) {
	for i, v := range x {
		h = bits.RotateLeft32(h, -5) ^ bits.RotateLeft32(v, int(by[i]))
	}
	return
}

func Library(x, y []float64, words []uint64) (span float64, ones int) {
	for i, w := range words {
		y[i] = math.Hypot(x[i], y[i]) - cmplx.Abs(complex(x[i], 1))
		ones += bits.OnesCount64(w) - 2*bits.OnesCount8(uint8(w))
	}
	return slices.Max(x) - slices.Min(slices.Clone(x[1:])), ones
}

func Divide(x []int8, y []uint16) (sum int64) {
	for i, v := range x {
		if v != 0 && int8(y[i])/v > -2 {
			sum += int64(int8(y[i])%v) + int64(-y[i])
		}
	}
	return
}

func Quantise(x []float64) (sum int) {
	for _, v := range x {
		sum += int(int8(v))
	}
	return
}

type Number interface {
	~int8 | ~int | ~uint32 | ~float32 | ~float64
}

func twice[T Number](x T) T { return x + x }

func Generic[S ~[]T, T Number](x S) (total T) {
	for i, v := range x {
		total += twice(v) + T(3)/T(2) + 1
		x[i] = total
	}
	return
}

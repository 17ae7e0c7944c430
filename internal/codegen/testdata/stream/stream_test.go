package stream

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

const n = 30_000

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error that says %q", err, want)
	}
}

func equal[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("the %d values differ from the %d of the whole function", len(got), len(want))
	}
}

func numbers[T int32 | int64 | float64](count int) []T {
	r, values := rand.New(rand.NewPCG(1, uint64(count))), make([]T, count)
	for k := range values {
		values[k] = T(1 + 1000*r.Float64())
	}
	return values
}

// chunks cuts some rows into pieces that are empty, short and long.
func chunks(rows int) func(func(lo, hi int) bool) {
	return func(yield func(lo, hi int) bool) {
		r := rand.New(rand.NewPCG(5, 6))
		for lo, hi := 0, 0; lo < rows; lo = hi {
			if hi = min(lo+r.IntN(1<<r.IntN(14)), rows); !yield(lo, hi) {
				return
			}
		}
	}
}

func TestSavedBetweenAllChunksAndInPlace(t *testing.T) {
	x, want := numbers[float64](n), make([]float64, n)
	wantTop, err := Ema(n, 0.125, x, want)
	check(t, err)
	s, err := NewEmaStream(0.125)
	check(t, err)
	_, err = s.Finish()
	refused(t, err, "n >= 1")
	for lo, hi := range chunks(n) {
		check(t, s.Push(x[lo:hi], x[lo:hi]))
		state, err := s.MarshalBinary()
		check(t, err)
		s = new(EmaStream)
		check(t, s.UnmarshalBinary(state))
	}
	if top, err := s.Finish(); top != wantTop || err != nil {
		t.Errorf("got %v, %v, want %v", top, err, wantTop)
	}
	for k := range x {
		if !(math.Abs(x[k]-want[k]) < 1e-9) {
			t.Fatalf("y[%d] is %v, want %v", k, x[k], want[k])
		}
	}
}

// The file was saved by version 1, with k = 0.5 and after 2, 4, 8. It must always open.
func TestVersionOne(t *testing.T) {
	state, err := os.ReadFile("ema.v1")
	check(t, err)
	var s EmaStream
	check(t, s.UnmarshalBinary(state))
	y := []float64{0}
	check(t, s.Push([]float64{1}, y))
	if top, err := s.Finish(); y[0] != 3.25 || top != 10 || err != nil {
		t.Errorf("got %v, %v, %v, want [3.25], 10", y, top, err)
	}

	before, err := s.MarshalBinary()
	check(t, err)
	refused(t, new(SwingStream).UnmarshalBinary(state), "another system")
	for k := range state {
		changed := slices.Clone(state)
		changed[k] ^= 2
		if s.UnmarshalBinary(changed) == nil || s.UnmarshalBinary(state[:k]) == nil {
			t.Errorf("a state that is changed or cut at byte %d is taken", k)
		} else if k == len("scandetect stream\n") {
			refused(t, s.UnmarshalBinary(changed), "version 3")
		}
	}
	if after, _ := s.MarshalBinary(); !bytes.Equal(before, after) {
		t.Error("a state that was refused changed the stream")
	}
}

func TestLateOutputs(t *testing.T) {
	for _, size := range [][2]int{{n, 7}, {n, 0}, {5, 9}, {0, 2}} {
		n, w := size[0], size[1]
		x, want, y := numbers[int32](n), make([]int32, n), make([]int32, n)
		check(t, Swing(n, w, x, want))
		s, err := NewSwingStream(w)
		check(t, err)
		for range 2 {
			done := 0
			for lo, hi := range chunks(n) {
				filled, err := s.Push(x[lo:hi], y[done:])
				check(t, err)
				done += filled
			}
			filled, err := s.Finish(y[done:])
			check(t, err)
			equal(t, y[:done+filled], want)
			s.Reset()
		}
	}
}

func TestLateOutputsInPlace(t *testing.T) {
	for _, w := range []int{0, 1, 7, 100} {
		x, want := numbers[int32](n), make([]int32, n)
		check(t, Swing(n, w, x, want))
		s, err := NewSwingStream(w)
		check(t, err)
		var got []int32
		for lo, hi := range chunks(n) {
			chunk := slices.Clone(x[lo:hi])
			filled, err := s.Push(chunk, chunk)
			check(t, err)
			got = append(got, chunk[:filled]...)
		}
		equal(t, got, want[:n-w])

		// In one array, the results follow behind the rows that are read.
		s.Reset()
		done := 0
		for lo, hi := range chunks(n) {
			filled, err := s.Push(x[lo:hi], x[done:])
			check(t, err)
			done += filled
		}
		_, err = s.Finish(x[done:])
		check(t, err)
		equal(t, x, want)
	}
}

func TestLastChunkInPlace(t *testing.T) {
	s, err := NewSpeedStream()
	check(t, err)
	x := []int64{1, 5, 14}
	filled, err := s.Finish(x, []int64{2, 3}, x)
	check(t, err)
	equal(t, x[:filled], []int64{2, 3})
}

func TestUnequalInputsAndErrors(t *testing.T) {
	x, dt, want, v := numbers[int64](n), numbers[int64](n-1), make([]int64, n-1), make([]int64, n-1)
	check(t, Speed(n, x, dt, want))
	s, err := NewSpeedStream()
	check(t, err)
	done := 0
	for lo, hi := range chunks(n - 1) {
		_, err = s.Push([]int64{1, 2}, []int64{0, 0}, make([]int64, 2))
		refused(t, err, "division by zero")
		_, err = s.Push([]int64{1, 2}, []int64{1}, make([]int64, 2))
		refused(t, err, "dt has 1 elements")
		filled, err := s.Push(x[lo:hi], dt[lo:hi], v[done:])
		check(t, err)
		done += filled
	}
	filled, err := s.Finish(x[n-1:], nil, v[done:])
	check(t, err)
	equal(t, v[:done+filled], want)
}

func TestTableOfKnownLength(t *testing.T) {
	const rows, m = 300, 37
	a, wantLeft, wantColumn := numbers[int64](rows*m), make([]int64, rows), make([]int64, m)
	check(t, Table(rows, m, a, wantLeft, wantColumn))
	s, err := NewTableStream(rows, m)
	check(t, err)
	left, column := make([]int64, rows), make([]int64, m)
	refused(t, s.Finish(column), "not had all its rows")
	for lo, hi := range chunks(rows) {
		check(t, s.Push(a[lo*m:hi*m], left[lo:hi]))
	}
	refused(t, s.Push(a[:m], left[:1]), "too many rows")
	check(t, s.Finish(column))
	equal(t, left, wantLeft)
	equal(t, column, wantColumn)
}

// Any rounding that differed from the loop's in the first chunk would grow without bound in the second.
func TestLaterChunkAmplifies(t *testing.T) {
	for length := 4000; length < 4020; length++ {
		a, b, y := slices.Repeat([]float64{0.999}, length), numbers[float64](length), make([]float64, length)
		level := 0.0
		for _, term := range b {
			level = float64(0.999*level) + term
		}
		s, err := NewSteerStream()
		check(t, err)
		check(t, s.Push(a, b, y))
		check(t, s.Push(slices.Repeat([]float64{2}, length), slices.Repeat([]float64{-level}, length), y))
		if y[length-1] != level {
			t.Fatalf("got %v, want %v", y[length-1], level)
		}
	}
}

// With this k each step more than doubles an error, so y stays at 1 only if nothing is regrouped.
func TestScalarInputAmplifies(t *testing.T) {
	s, err := NewEmaStream(-1.1)
	check(t, err)
	x, y := slices.Repeat([]float64{1}, n), make([]float64, n)
	for lo, hi := range chunks(n) {
		check(t, s.Push(x[lo:hi], y[lo:hi]))
	}
	equal(t, y, x)
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	ema, err := NewEmaStream(0.5)
	check(t, err)
	swing, err := NewSwingStream(5)
	check(t, err)
	reals, whole, smooth, tops := numbers[float64](n), numbers[int32](n), make([]float64, n), make([]int32, n)
	if count := testing.AllocsPerRun(10, func() {
		for _, rows := range [...]int{0, 1, 100, n} {
			check(t, ema.Push(reals[:rows], smooth[:rows]))
			_, err := swing.Push(whole[:rows], tops)
			check(t, err)
			_, err = swing.Push(tops[:rows], tops)
			check(t, err)
		}
	}); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

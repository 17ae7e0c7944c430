package contract

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// long is enough points for several threads.
const long = 200_003

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func random[T float64 | int32 | uint8](n int, seed uint64, scale float64) []T {
	source, values := rand.New(rand.NewPCG(seed, 0)), make([]T, n)
	for k := range values {
		values[k] = T(scale * source.Float64())
	}
	return values
}

func useThreads(t *testing.T, threads int) {
	before := runtime.GOMAXPROCS(threads)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// The inputs are shared by all callers.
var (
	factors, terms = random[float64](long, 1, 1), random[float64](long, 2, 1)
	counts, bytes  = random[int32](long, 3, 100), random[uint8](long, 4, 4)
)

// outputs holds one caller's results.
type outputs struct {
	linear, backward, share, stencil []float64
	offsets, rows, product           []int32
	total                            float64
	edits                            int32
}

func newOutputs() *outputs {
	return &outputs{
		linear: make([]float64, long), backward: make([]float64, long), share: make([]float64, long),
		offsets: make([]int32, long), rows: make([]int32, 40*5000),
		stencil: make([]float64, 40_000), product: make([]int32, 53*53),
	}
}

func (o *outputs) compute() error {
	var shareErr, distanceErr error
	copy(o.backward, terms)
	copy(o.share, terms)
	o.total, shareErr = Share(long, o.share, o.share)
	o.edits, distanceErr = Distance(40, 5000, bytes[:40], bytes[100:5100])
	return errors.Join(shareErr, distanceErr, Offsets(long, counts, o.offsets), Linear(long, factors, terms, o.linear),
		Backward(long, factors, o.backward, o.backward), Rows(40, 5000, bytes[:40*5000], o.rows),
		Stencil(40_000, 9, terms[:40_000], o.stencil), Product(70, 53, counts[:70*53], counts[1:][:70*53], o.product))
}

func (o *outputs) equal(p *outputs) bool {
	return slices.Equal(o.linear, p.linear) && slices.Equal(o.backward, p.backward) && slices.Equal(o.share, p.share) &&
		slices.Equal(o.offsets, p.offsets) && slices.Equal(o.rows, p.rows) && o.total == p.total && o.edits == p.edits &&
		slices.Equal(o.stencil, p.stencil) && slices.Equal(o.product, p.product)
}

func TestConcurrentCallsOnMoreThreadsThanCores(t *testing.T) {
	want := newOutputs()
	SetMaxThreads(1)
	check(t, want.compute())
	SetMaxThreads(0)

	threads := 2*runtime.NumCPU() + 3
	useThreads(t, threads)
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			got := newOutputs()
			for range 2 {
				if err := got.compute(); err != nil || !got.equal(want) {
					t.Errorf("the results are not those of one thread (error: %v)", err)
				}
			}
		})
	}
	callers.Wait()

	// A worker that outlived its call would hold this up until the test's own limit.
	dump := make([]byte, 1<<22)
	for strings.Contains(string(dump[:runtime.Stack(dump, true)]), "contract/internal/scan.") {
		time.Sleep(time.Millisecond)
	}
}

func TestBadArguments(t *testing.T) {
	x, y := make([]float64, 100), make([]float64, 100)
	second := func(_ int32, err error) error { return err }
	const root = 1 << (32 << (^uint(0) >> 63) / 2) // its square wraps to 0
	for _, c := range []struct {
		err  error
		want string
	}{
		{Linear(100, x[:99], x, y), "a has 99 elements, but its domain needs 100"},
		{Linear(99, x[:99], x[:99], y), "y has 100 elements, but its domain needs 99"},
		{Linear(100, x, nil, y), "b has 0 elements"},
		{Linear(0, nil, nil, nil), "the parameters must satisfy"},
		{Linear(math.MinInt, nil, nil, nil), "the parameters must satisfy"},
		{Rows(-10, -10, make([]uint8, 100), make([]int32, 100)), "the parameters must satisfy"},
		{Linear(math.MaxInt, x, x, y), "n is too large"},
		{Rows(root, root, nil, nil), "x is too large"},
		{second(Distance(math.MaxInt, math.MaxInt, nil, nil)), "m is too large"},
		{Linear(99, x[:99], y[:99], y[1:]), "y overlaps b in part"},
		{Linear(99, y[1:], x[:99], y[:99]), "y overlaps a in part"},
		{Linear(50, x[:50], y[:50], y[49:99]), "y overlaps b in part"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got the error %v, want %q", c.err, c.want)
		}
	}
	// Slices may touch, and inputs may overlap.
	check(t, Linear(50, x[:50], y[:50], y[50:]))
	check(t, Linear(99, x[:99], x[1:], y[:99]))
}

// TestInPlaceWithFailingGuards has stretches where the factors' product overflows while the state is 0. Elsewhere the
// arithmetic is exact in any order.
func TestInPlaceWithFailingGuards(t *testing.T) {
	useThreads(t, 4)
	defer SetMaxThreads(0)
	for _, n := range []int{700, 5000, long} {
		a, b, want := slices.Repeat([]float64{1}, n), make([]float64, n), make([]float64, n)
		state := 0.0
		for i := range n {
			switch at := i % 70_000; {
			case at == 200:
				a[i] = 0
			case at > 200 && at < 600:
				a[i] = 1e200
			default:
				b[i] = float64(i % 7)
			}
			state = a[i]*state + b[i]
			want[i] = state
		}
		for _, threads := range []int{1, 4} {
			SetMaxThreads(threads)
			for _, function := range []func(int, []float64, []float64, []float64) error{Linear, Backward} {
				for over := range 2 {
					inputs, replayed := [][]float64{slices.Clone(a), slices.Clone(b)}, ReplayedBlocks()
					check(t, function(n, inputs[0], inputs[1], inputs[over]))
					if !slices.Equal(inputs[over], want) {
						t.Errorf("n = %d, %d threads, over input %d: the results are not the loop's", n, threads, over)
					}
					if BackEnd() != "portable" && ReplayedBlocks() == replayed {
						t.Errorf("n = %d, %d threads: no guard failed", n, threads)
					}
				}
				slices.Reverse(a)
				slices.Reverse(b)
				slices.Reverse(want)
			}
		}
	}
}

func TestBytesOfAStringAreACopy(t *testing.T) {
	text := strings.Repeat("a", 1000)
	bytes := []byte(text)
	if err := RunningText(len(bytes), bytes, bytes); err != nil || bytes[1] != 2*'a' || text[1] != 'a' {
		t.Errorf("the error is %v, the second byte %d, and the string starts with %q", err, bytes[1], text[:2])
	}
}

package probe

import (
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
)

// compare calls both functions, each on its own copy of the same arguments.
func (p Pair) compare(size Size, change func(*frame)) error {
	c := comparison{anyCapacity: p.AnyCapacity}
	wanted, wantedPanic := p.outcome(p.Original, size, c.measure, change)
	got, panicked := p.outcome(p.Fast, size, c.measure, change)
	if panicked != wantedPanic {
		return fmt.Errorf("the fast function ends with %q, and the original with %q", panicked, wantedPanic)
	}
	for _, want := range wanted {
		c.measure(want)
	}
	if p.firstDifference(&c, got, wanted) == nil {
		return nil
	}
	if nudged, _ := p.outcome(p.Original, size, nudge, change); len(nudged) == len(wanted) {
		for k, want := range wanted {
			c.measureSway(nudged[k], want)
		}
	}
	return p.firstDifference(&c, got, wanted)
}

func (p Pair) firstDifference(c *comparison, got, wanted []reflect.Value) error {
	for k, want := range wanted {
		name := fmt.Sprint("result ", k-len(p.Inputs)+1)
		if k < len(p.Inputs) {
			name = p.Inputs[k].Path
		}
		if err := c.differ(got[k], want); err != nil {
			return fmt.Errorf("%s%w", name, err)
		}
	}
	return nil
}

// outcome calls a function, after passing each input to prepare. It returns the inputs and then the results.
func (p Pair) outcome(
	function any, size Size, prepare func(reflect.Value), change func(*frame),
) (values []reflect.Value, panicked string) {
	f := p.newFrame(function, size)
	for _, input := range p.Inputs {
		values = append(values, f.locate(input.Place))
		prepare(f.locate(input.Place))
	}
	change(f)
	results, panicked := f.call()
	return append(values, results...), panicked
}

// nudge moves the reals of an array up and down in their last few bits.
func nudge(v reflect.Value) {
	for _, run := range runs(v) {
		share := map[reflect.Kind]float64{reflect.Float64: 0x1p-44, reflect.Float32: 0x1p-22}[run.Type().Elem().Kind()]
		for k := 0; share > 0 && run.Len() > 1 && k < run.Len(); k++ {
			run.Index(k).SetFloat(run.Index(k).Float() * (1 + share*float64(k%3-1)))
		}
	}
}

// measureSway notes how far a nudge has moved the original's own results.
func (c *comparison) measureSway(nudged, want reflect.Value) {
	moved := runs(nudged)
	for r, run := range runs(want) {
		if r >= len(moved) || moved[r].Len() != run.Len() || run.Type().Elem().Kind() < reflect.Float32 {
			continue
		}
		for k := range run.Len() {
			if apart := cmplx.Abs(number(moved[r].Index(k)) - number(run.Index(k))); apart > c.sway {
				c.sway = apart
			}
		}
	}
}

// comparison allows reals the rounding of a sum of as many terms as the longest array, as large as the largest real.
// It allows somewhat more where the original is itself that sensitive, as on dividing by a sum that passes near zero.
type comparison struct {
	terms   int
	largest float64
	sway    float64
	single  bool // some real has 32 bits

	anyCapacity bool
}

func (c *comparison) measure(v reflect.Value) {
	c.terms = max(c.terms, length(v))
	for _, run := range runs(v) {
		kind := run.Type().Elem().Kind()
		c.single = c.single || kind == reflect.Float32 || kind == reflect.Complex64
		for k := 0; kind >= reflect.Float32 && k < run.Len(); k++ {
			z := number(run.Index(k))
			if size := max(math.Abs(real(z)), math.Abs(imag(z))); size > c.largest && !math.IsInf(size, 0) {
				c.largest = size
			}
		}
	}
}

func number(v reflect.Value) complex128 {
	if v.CanFloat() {
		return complex(v.Float(), 0)
	}
	return v.Complex()
}

func (c *comparison) near(got, want float64) bool {
	share := max(1e-9, float64(c.terms)*0x1p-53)
	if c.single {
		share = max(1e-4, float64(c.terms)*0x1p-24)
	}
	allowed := share*c.largest + min(8*c.sway, 1e-3*c.largest)
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= allowed
}

// differ returns an error, to follow a value's name, at the first difference.
func (c *comparison) differ(got, want reflect.Value) error {
	var same bool
	switch kind := want.Kind(); {
	case kind == reflect.Slice && c.outline(got) != c.outline(want):
		return fmt.Errorf(" is %s, not %s", c.outline(got), c.outline(want))
	case kind == reflect.Slice || kind == reflect.Array:
		for k := range want.Len() {
			if err := c.differ(got.Index(k), want.Index(k)); err != nil {
				return fmt.Errorf("[%d]%w", k, err)
			}
		}
		return nil
	case want.CanFloat() || want.CanComplex():
		g, w := number(got), number(want)
		same = c.near(real(g), real(w)) && c.near(imag(g), imag(w))
	case isNumber(want.Type()) || kind == reflect.String:
		same = got.Equal(want)
	default:
		same = fmt.Sprint(got) == fmt.Sprint(want)
	}
	if !same {
		return fmt.Errorf(" is %.200s, not %.200s", fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}

func (c *comparison) outline(slice reflect.Value) string {
	if slice.IsNil() {
		return "nil"
	} else if c.anyCapacity {
		return fmt.Sprint("of length ", slice.Len())
	}
	return fmt.Sprintf("of length %d and capacity %d", slice.Len(), slice.Cap())
}

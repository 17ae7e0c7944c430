package probe

import (
	"fmt"
	"math"
	"reflect"
)

// compare calls both functions, each on its own copy of the same arguments.
func (p Pair) compare(size Size, change func(*frame)) error {
	var values [2][]reflect.Value
	var panics [2]string
	c := comparison{anyCapacity: p.AnyCapacity}
	for k, function := range []any{p.Original, p.Fast} {
		f := p.newFrame(function, size)
		for _, input := range p.Inputs {
			values[k] = append(values[k], f.locate(input.Place))
			c.measure(f.locate(input.Place))
		}
		change(f)
		results, panicked := f.call()
		values[k], panics[k] = append(values[k], results...), panicked
	}
	if panics[0] != panics[1] {
		return fmt.Errorf("the fast function ends with %q, and the original with %q", panics[1], panics[0])
	}
	for _, want := range values[0] {
		c.measure(want)
	}
	for k, want := range values[0] {
		name := fmt.Sprint("result ", k-len(p.Inputs)+1)
		if k < len(p.Inputs) {
			name = p.Inputs[k].Path
		}
		if err := c.differ(values[1][k], want); err != nil {
			return fmt.Errorf("%s%w", name, err)
		}
	}
	return nil
}

// comparison allows reals the rounding of a sum of as many terms as the longest array, as large as the largest real.
type comparison struct {
	terms   int
	largest float64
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
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= share*c.largest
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

package probe

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
)

// compare calls both functions, each on its own copy of the same arguments.
func (p Pair) compare(arguments *frame, size Size, change func(*frame)) error {
	wanted, wantedPanic := p.outcome(p.Original, arguments, size, change)
	got, panicked := p.outcome(p.Fast, arguments, size, change)
	if panicked != wantedPanic {
		return fmt.Errorf("the fast function ends with %q, and the original with %q", panicked, wantedPanic)
	}
	var c comparison
	for _, want := range wanted {
		c.terms = max(c.terms, length(want))
	}
	for k, want := range wanted {
		name := fmt.Sprint("result ", k-len(p.Inputs)+1)
		if k < len(p.Inputs) {
			name = p.Inputs[k].Path
		}
		if p.Regroups != nil {
			c.allowRounding(want, *p.Regroups)
		}
		if err := c.differ(got[k], want); err != nil {
			return fmt.Errorf("%s%w", name, err)
		}
	}
	return nil
}

// outcome calls a function on a copy of some arguments. It returns the inputs and then the results.
func (p Pair) outcome(function any, arguments *frame, size Size, change func(*frame)) (values []reflect.Value, panicked string) {
	f := p.blankFrame(function, size)
	for _, input := range p.Inputs {
		values = append(values, f.locate(input.Place))
		from := runs(arguments.locate(input.Place))
		for k, run := range runs(f.locate(input.Place)) {
			copy(memory(run), memory(from[k]))
		}
	}
	change(f)
	results, panicked := f.call()
	return append(values, results...), panicked
}

// comparison wants equal bits, but takes any NaN for any other. It may allow reals some rounding.
type comparison struct {
	terms   int // in the longest array
	rounds  bool
	allowed float64
}

// Rounding describes the recurrences that are regrouped.
type Rounding struct {
	Bits int  // of the narrowest
	Sums bool // one of them keeps the rounding of every term, where a filter forgets it
}

// allowRounding allows a value one rounding of its largest real for each term that still counts.
func (c *comparison) allowRounding(v reflect.Value, r Rounding) {
	const remembered = 1 << 12 // terms
	largest, terms := 0.0, float64(c.terms)
	for _, run := range runs(v) {
		count, at := reals(run)
		for k := range count {
			if size := math.Abs(at(k)); size > largest && !math.IsInf(size, 0) {
				largest = size
			}
		}
		if partSize(run) == 4 && r.Bits > 32 {
			r.Bits, r.Sums = 32, false // it is rounded so only at the end
		}
	}
	if !r.Sums {
		terms = min(terms, remembered)
	}
	if c.rounds, c.allowed = true, largest*max(1e-9, terms*0x1p-53); r.Bits == 32 {
		c.allowed = largest * max(1e-4, terms*0x1p-24)
	}
}

func (c *comparison) near(got, want float64) bool {
	return math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want) ||
		c.rounds && math.Abs(got-want) <= c.allowed
}

// differ returns an error, to follow a value's name, at the first difference.
func (c *comparison) differ(got, want reflect.Value) error {
	switch kind := want.Kind(); {
	case kind == reflect.Slice && outline(got) != outline(want):
		return fmt.Errorf(" is %s, not %s", outline(got), outline(want))
	case (kind == reflect.Slice || kind == reflect.Array) && !isNumber(want.Type().Elem()):
		for k := range want.Len() {
			if err := c.differ(got.Index(k), want.Index(k)); err != nil {
				return fmt.Errorf("[%d]%w", k, err)
			}
		}
	case kind == reflect.Slice || kind == reflect.Array:
		if k := c.firstDifference(runs(got)[0], runs(want)[0]); k >= 0 {
			return fmt.Errorf("[%d] is %v, not %v", k, got.Index(k), want.Index(k))
		}
	case isNumber(want.Type()):
		if c.firstDifference(runs(got)[0], runs(want)[0]) >= 0 {
			return fmt.Errorf(" is %v, not %v", got, want)
		}
	case fmt.Sprint(got) != fmt.Sprint(want):
		return fmt.Errorf(" is %.200s, not %.200s", fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}

// firstDifference returns the first element at which two runs of one length differ, or -1.
func (c *comparison) firstDifference(got, want reflect.Value) int {
	if bytes.Equal(memory(got), memory(want)) {
		return -1
	}
	count, gotAt := reals(got)
	_, wantAt := reals(want)
	for k := range count {
		if !c.near(gotAt(k), wantAt(k)) {
			return k / (count / want.Len())
		}
	}
	for k := 0; count == 0 && k < want.Len(); k++ {
		if !got.Index(k).Equal(want.Index(k)) {
			return k
		}
	}
	return -1
}

func outline(slice reflect.Value) string {
	if slice.IsNil() {
		return "nil"
	}
	return fmt.Sprintf("of length %d and capacity %d", slice.Len(), slice.Cap())
}

package probe

// The test and the benchmark of a drop-in.

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"testing"
)

// Pair is a function and the faster one that stands in for it.
type Pair struct {
	Name           string // the type arguments, if there are any
	Original, Fast any
	Inputs         []Input
	Sizes          []Size // the least first
	Regrouped      int    // the bits of the narrowest real that is; 0 if every bit must be the same

	// Doubts says, for a position in Sizes and a kind of data, how far the original's own errors may put it from a result
	// that is as good, as a share of the largest value. A long sum of float32 has such errors.
	Doubts map[int]map[string]float64
}

// Test compares a pair at each size on each kind of data, and then on arguments that the fast code should not take.
func (p Pair) Test(t *testing.T) {
	t.Run(cmp.Or(p.Name, "original"), func(t *testing.T) {
		if len(p.Sizes) == 0 {
			t.Skip("no arguments were found that the fast code takes")
		}
		for k, size := range p.Sizes {
			for _, kind := range kinds {
				if err := p.compare(size, kind, func(_, _ []reflect.Value) {}, p.Doubts[k][kind]); err != nil {
					t.Fatalf("at the size %v, on %s: %v", size, kind, err)
				}
			}
		}
		size := p.Sizes[len(p.Sizes)/2]
		roots, inputs := p.arguments(size, kinds[0])
		all := p.mischiefs(roots, inputs)
		// Zeros can make the terms of a sum constant, and then each may add a rounding.
		doubt := p.Doubts[len(p.Sizes)/2][kinds[0]] + float64(longest(inputs))*map[int]float64{32: 0x1p-24, 64: 0x1p-53}[p.Regrouped]
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if err := p.compare(size, kinds[0], all[name], doubt); err != nil {
				t.Errorf("at the size %v, with %s: %v", size, name, err)
			}
		}
	})
}

// mischiefs returns the ways to make some usual arguments nil, short, zero, ragged or overlapping.
func (p Pair) mischiefs(roots, inputs []reflect.Value) map[string]func(roots, inputs []reflect.Value) {
	all := map[string]func(roots, inputs []reflect.Value){}
	for k, root := range roots {
		if root.Kind() == reflect.Pointer {
			all[fmt.Sprintf("argument %d nil", k)] = func(roots, _ []reflect.Value) { roots[k].SetZero() }
		}
	}
	halve := func(v reflect.Value) { v.Set(v.Slice3(0, v.Len()/2, v.Len()/2)) }
	for k, v := range inputs {
		if v.Kind() != reflect.Slice || v.Len() == 0 {
			continue
		}
		name, last := p.Inputs[k].Path, v.Len()-1
		all[name+" nil"] = func(_, in []reflect.Value) { in[k].SetZero() }
		all[name+" short"] = func(_, in []reflect.Value) { halve(in[k]) }
		all[name+" zero"] = func(_, in []reflect.Value) { each(in[k], reflect.Value.SetZero) }
		if v.Index(0).Kind() == reflect.Slice {
			all[name+" ragged"] = func(_, in []reflect.Value) { halve(in[k].Index(last)) }
			all[name+" having one row twice"] = func(_, in []reflect.Value) { in[k].Index(last).Set(in[k].Index(0)) }
		}
		for j, other := range inputs {
			if j != k && other.Type() == v.Type() {
				all[name+" the same as "+p.Inputs[j].Path] = func(_, in []reflect.Value) { in[k].Set(in[j]) }
			}
		}
	}
	return all
}

// Benchmark times a pair at each size but the least, where the cost of a call by reflection would hide them.
// An input that differs from one call to the next is put back before each, in the time of both.
func (p Pair) Benchmark(b *testing.B) {
	for _, size := range p.Sizes[min(1, max(len(p.Sizes)-1, 0)):] {
		after := func(calls int) (roots, inputs []reflect.Value) {
			for roots, inputs = p.arguments(size, kinds[0]); calls > 0; calls-- {
				call(p.Original, roots)
			}
			return roots, inputs
		}
		_, first := after(0)
		_, once := after(1)
		roots, inputs := after(2)
		var changing []int
		for k := range inputs {
			if differ(inputs[k], once[k], exact) != nil {
				changing = append(changing, k)
			}
		}
		for k, function := range []any{p.Original, p.Fast} {
			b.Run(path.Join(p.Name, fmt.Sprintf("size=%d/code=%s", longest(first), []string{"original", "scan"}[k])), func(b *testing.B) {
				for b.Loop() {
					for _, k := range changing {
						restore(inputs[k], first[k])
					}
					call(function, roots)
				}
			})
		}
	}
}

func restore(to, from reflect.Value) {
	if to.Kind() != reflect.Slice {
		to.Set(from)
	} else if to.Type().Elem().Kind() != reflect.Slice {
		reflect.Copy(to, from)
	} else {
		for k := range min(to.Len(), from.Len()) {
			restore(to.Index(k), from.Index(k))
		}
	}
}

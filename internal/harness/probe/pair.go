package probe

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"testing"
)

// Pair is a function and the faster one that stands in for it.
type Pair struct {
	Name           string // the type arguments, if there are any
	Original, Fast any
	Globals        []any // pointers to the variables of the package that they use
	Inputs         []Input
	Sizes          []Size    // the least first
	Regroups       *Rounding // nil if every bit must be the same
}

// mischief changes the arguments of a call so that the fast code should not take it.
type mischief struct {
	name  string
	apply func(*frame)
}

// Test compares each pair at each size on each kind of data, and then on arguments that are nil, short, ragged, zero or overlapping.
func Test(t *testing.T, pairs []Pair) {
	for _, p := range pairs {
		t.Run(cmp.Or(p.Name, "original"), p.test)
	}
}

func (p Pair) test(t *testing.T) {
	if len(p.Sizes) == 0 {
		t.Skip("no arguments were found that the fast code takes")
	}
	for _, size := range p.Sizes {
		for _, data := range kinds {
			if err := p.compare(p.newFrame(p.Original, size, data), size, func(*frame) {}); err != nil {
				t.Fatalf("at the size %v, on %s: %v", size, data.name, err)
			}
		}
	}
	size := p.Sizes[len(p.Sizes)/2]
	usual := p.newFrame(p.Original, size, kinds[0])
	for _, m := range p.mischiefs(usual) {
		if err := p.compare(usual, size, m.apply); err != nil {
			t.Errorf("at the size %v, with %s: %v", size, m.name, err)
		}
	}
}

func (p Pair) mischiefs(usual *frame) (all []mischief) {
	for k, root := range usual.roots {
		if root.Kind() == reflect.Pointer {
			all = append(all, mischief{fmt.Sprintf("argument %d nil", k), func(f *frame) { f.roots[k].SetZero() }})
		}
	}
	for _, input := range p.Inputs {
		v := usual.locate(input.Place)
		if v.Kind() != reflect.Slice || v.Len() == 0 {
			continue
		}
		add := func(what string, change func(f *frame, v reflect.Value)) {
			all = append(all, mischief{input.Path + " " + what, func(f *frame) { change(f, f.locate(input.Place)) }})
		}
		halve := func(_ *frame, v reflect.Value) { v.Set(v.Slice3(0, v.Len()/2, v.Len()/2)) }
		add("nil", func(_ *frame, v reflect.Value) { v.SetZero() })
		add("short", halve)
		add("zero", func(_ *frame, v reflect.Value) { store(v, make([]byte, len(load(v)))) })
		if v.Type().Elem().Kind() == reflect.Slice {
			add("ragged", func(f *frame, v reflect.Value) { halve(f, v.Index(v.Len()-1)) })
			add("having one row twice", func(_ *frame, v reflect.Value) { v.Index(v.Len() - 1).Set(v.Index(0)) })
		}
		for _, other := range p.Inputs {
			if other != input && usual.locate(other.Place).Type() == v.Type() {
				add("the same as "+other.Path, func(f *frame, v reflect.Value) { v.Set(f.locate(other.Place)) })
			}
		}
	}
	return all
}

// Benchmark times each pair at each size but the least, where the cost of a call by reflection would hide them.
// An argument that a call changes is put back before the next, in the time of both.
func Benchmark(b *testing.B, pairs []Pair) {
	for _, p := range pairs {
		p.benchmark(b)
	}
}

func (p Pair) benchmark(b *testing.B) {
	for _, size := range p.Sizes[min(1, max(len(p.Sizes)-1, 0)):] {
		for k, function := range []any{p.Original, p.Fast} {
			f, count := p.newFrame(function, size, kinds[0]), 0
			for _, input := range p.Inputs {
				count = max(count, length(f.locate(input.Place)))
			}
			name := fmt.Sprintf("size=%d/code=%s", count, []string{"original", "scan"}[k])
			b.Run(path.Join(p.Name, name), func(b *testing.B) {
				restore := p.restorer(f)
				for b.Loop() {
					restore()
					f.call()
				}
			})
		}
	}
}

func length(v reflect.Value) (count int) {
	for _, run := range runs(v) {
		count += run.Len()
	}
	return count
}

// restorer finds the inputs that differ from one call to the next, and returns a function that puts them back.
func (p Pair) restorer(f *frame) func() {
	var states [3][]string
	for k := range states {
		for _, input := range p.Inputs {
			states[k] = append(states[k], string(load(f.locate(input.Place))))
		}
		f.call()
	}
	var targets [][]byte
	var values []string
	for k, input := range p.Inputs {
		if rest := states[0][k]; states[1][k] != states[2][k] {
			for _, run := range runs(f.locate(input.Place)) {
				targets, values, rest = append(targets, memory(run)), append(values, rest), rest[len(memory(run)):]
			}
		}
	}
	return func() {
		for k, target := range targets {
			copy(target, values[k])
		}
	}
}

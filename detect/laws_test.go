package detect_test

// This file checks summaries against their steps, as the code generator would use them.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scandetect/scandetect/lang/ir"
)

type tuple = []ir.Value

type slots = map[ir.SlotKind]tuple

// block is a run of points of a recurrence, with random data that is drawn as it is read.
type block struct {
	*ir.Recurrence
	random  *rand.Rand
	awkward bool
	length  int
	data    map[string]ir.Value
	faulted bool
}

// at evaluates expressions at the point that is some steps into the block.
func (b *block) at(offset int, parts []*ir.Expr, given slots) tuple {
	params := map[string]int64{"n": 100, "m": 100, "w": 3}
	var point []int64
	for _, step := range b.Directions[0] {
		point = append(point, 40+int64(offset)*step.Eval(nil, params))
	}
	values, err := ir.Evaluate(parts, func(leaf *ir.Expr) ir.Value {
		switch {
		case leaf.Op == ir.OpIndex:
			return ir.Value(leaf.Affine.Eval(point, params))
		case leaf.Slot.Kind == ir.Offset:
			return ir.Value(offset)
		case leaf.Op == ir.OpSlot:
			return given[leaf.Slot.Kind][leaf.Slot.Part]
		}
		key := fmt.Sprint(leaf.Name, b.at(offset, leaf.Args, given))
		if _, drawn := b.data[key]; !drawn {
			b.data[key] = draw(b.random, leaf.Type, b.awkward)
		}
		return b.data[key]
	})
	if err != nil {
		b.faulted = true
		return make(tuple, len(parts))
	}
	return values
}

func (b *block) combine(s *ir.Summary, earlier, later tuple) tuple {
	combined := b.at(0, s.Combine, slots{ir.Earlier: earlier, ir.Later: later})
	if s.Normalise != nil && b.random.IntN(2) == 0 {
		return b.at(0, s.Normalise, slots{ir.Earlier: combined})
	}
	return combined
}

func (b *block) advance(s *ir.Summary, earlier tuple, offset int) tuple {
	if s.Advance == nil {
		return b.combine(s, earlier, b.at(offset, s.Lift, nil))
	}
	return b.at(offset, s.Advance, slots{ir.Earlier: earlier})
}

// grouped summarises the points from lo up to hi in a random grouping, with empty runs and advances among them.
func (b *block) grouped(s *ir.Summary, lo, hi int) tuple {
	switch way := b.random.IntN(4); {
	case lo == hi:
		return b.at(0, s.Identity, nil)
	case way == 0:
		return b.advance(s, b.grouped(s, lo, hi-1), hi-1)
	case hi-lo == 1 && way > 1:
		return b.at(lo, s.Lift, nil)
	}
	middle := lo + b.random.IntN(hi-lo+1)
	return b.combine(s, b.grouped(s, lo, middle), b.grouped(s, middle, hi))
}

// shuffled deals the points to lanes at random, and combines the lanes in a random order.
func (b *block) shuffled(s *ir.Summary, watch func(offset int, lane tuple)) tuple {
	lanes := make([]tuple, 1+b.random.IntN(4))
	for k := range lanes {
		lanes[k] = b.at(0, s.Identity, nil)
	}
	for offset := range b.length {
		k := b.random.IntN(len(lanes))
		lanes[k] = b.advance(s, lanes[k], offset)
		watch(offset, lanes[k])
	}
	for ; len(lanes) > 1; lanes = lanes[1:] {
		b.random.Shuffle(len(lanes), func(i, j int) { lanes[i], lanes[j] = lanes[j], lanes[i] })
		lanes[1] = b.combine(s, lanes[0], lanes[1])
	}
	return lanes[0]
}

// try runs a block both ways. It returns the state that the step gives, and that of the summary if it is safe.
func (b *block) try(s *ir.Summary, in tuple) (want, got tuple) {
	peak := 0.0
	observe := func(parts []*ir.Expr, values tuple) {
		for k, value := range values {
			if parts[k].Type.IsReal() {
				peak = max(peak, math.Abs(value.Real()))
			}
		}
	}
	watch := func(offset int, lane tuple) { observe(s.Watch, b.at(offset, s.Watch, slots{ir.Earlier: lane})) }
	want = in
	for offset := range b.length {
		if want = b.at(offset, b.Step, slots{ir.State: want}); s.Seams {
			observe(b.Step, want)
		} else if s != b.Unordered {
			watch(offset, nil)
		}
	}
	if b.faulted {
		return nil, nil
	}
	whole := slots{ir.State: in}
	if s == b.Unordered {
		whole[ir.Earlier] = b.shuffled(s, watch)
	} else {
		whole[ir.Earlier] = b.grouped(s, 0, b.length)
	}
	if whole[ir.Peak] = (tuple{ir.Real.Round(peak)}); s.Safe != nil && !b.at(0, []*ir.Expr{s.Safe}, whole)[0].Bool() {
		return want, nil
	}
	return want, b.at(0, s.Apply, whole)
}

var predicted = []string{"max-plus", "min-plus", "max-times", "min-times", "clamp", "mobius", "modular", "finite"}

// checkLaws tests identity, associativity, Apply, Advance, Normalise and commuting, on short random blocks.
func checkLaws(t *testing.T, r *ir.Recurrence) {
	t.Helper()
	const rounds = 200
	random := rand.New(rand.NewPCG(3, 4))
	for _, s := range []*ir.Summary{r.Summary, r.Unordered} {
		// A prediction holds only from the states that it assumes, which checkPredictions keeps to.
		if s == nil || s.Seams && slices.Contains(predicted, r.Operator) {
			continue
		}
		trusted := 0
		for round := range rounds {
			// Seams would reject a block on which an operator is not associative, so those get ordinary data.
			b := &block{Recurrence: r, random: random, awkward: s.Exact && !s.Seams && round%4 > 0,
				length: 1 + random.IntN(7), data: map[string]ir.Value{}}
			var in tuple
			for _, part := range r.Step {
				in = append(in, draw(random, part.Type, b.awkward))
			}
			want, got := b.try(s, in)
			if want != nil && b.faulted {
				t.Fatalf("the summary of %v faults where the step does not, on %x", r.State, b.data)
			}
			if got != nil {
				trusted++
			}
			for k := range got {
				if !agree(r.Step[k].Type, got[k], want[k], s.Exact) {
					t.Fatalf("%v (unordered: %v) from %x over %x: %x, want %x",
						r.State, s == r.Unordered, in, b.data, got, want)
				}
			}
		}
		if trusted < rounds/4 {
			t.Errorf("%v: only %d of %d blocks were safe", r.State, trusted, rounds)
		}
	}
}

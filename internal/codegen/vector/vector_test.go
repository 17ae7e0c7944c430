package vector

import (
	"slices"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen/cost"
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

var targets = []lir.Target{lir.Portable, lir.NEON, lir.AVX2, lir.AVX512}

var x, y, z = &lir.Cursor{Name: "x"}, &lir.Cursor{Name: "y"}, &lir.Cursor{Name: "z"}

func at(c *lir.Cursor, elements int) lir.Address { return lir.Address{Cursor: c, Elements: elements} }

// computing returns the operations of a kernel's turn, other than casts.
func computing(t *testing.T, b *Builder) (ops []lir.Op) {
	t.Helper()
	if err := b.Check(); err != nil {
		t.Fatalf("%v\n%s", err, b.Dump(nil))
	}
	for _, n := range b.Live() {
		if n.Phase != lir.Before && n.Op != lir.Cast {
			ops = append(ops, n.Op)
		}
	}
	return ops
}

func TestEveryOperationGivesAValidKernel(t *testing.T) {
	for _, target := range targets {
		for typ := ir.Int8; typ <= ir.Real; typ++ {
			for laneBits := typ.Bits(); laneBits <= 64; laneBits *= 2 {
				b := NewBuilder(target, laneBits, false)
				p, q := b.Load(typ, at(x, 0)), b.Load(typ, at(y, 1))
				for _, op := range []ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpMin, ir.OpMax, ir.OpLt, ir.OpNe} {
					b.Store(b.Binary(op, p, q), at(z, 0))
				}
				b.Store(b.Unary(ir.OpAbs, b.Unary(ir.OpNeg, p)), at(z, 0))
				if slices.Contains(computing(t, b), lir.Lanewise) {
					t.Errorf("%s, %v in lanes of %d bits goes lane by lane", target.Name, typ, laneBits)
				}
			}
		}
	}
}

func TestEqualOperationsAreOneNode(t *testing.T) {
	b := NewBuilder(lir.AVX2, 32, false)
	twice := func() Value { return b.Binary(ir.OpAdd, b.Load(ir.Int32, at(x, 0)), b.Load(ir.Int32, at(x, 0))) }
	b.Store(b.Binary(ir.OpSub, twice(), twice()), at(y, 0))
	if got, want := computing(t, b), []lir.Op{lir.Load, lir.Add, lir.Sub, lir.Store}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestShufflesTakeTheInstructionsThatATargetHas(t *testing.T) {
	interleave := func(lanes int) func(int) int { return func(lane int) int { return lane&^3 + lane%4/2 + lane%2*lanes } }
	shiftIn := func(lanes int) func(int) int { return func(lane int) int { return lanes - 1 + lane } }
	for _, test := range []struct {
		target lir.Target
		pick   func(lanes int) func(int) int
		want   []lir.Op
	}{
		{lir.NEON, interleave, []lir.Op{lir.InterleaveLo}},
		{lir.AVX2, interleave, []lir.Op{lir.InterleaveLo}},
		{lir.AVX512, interleave, []lir.Op{lir.InterleaveLo}},
		{lir.NEON, shiftIn, []lir.Op{lir.Align}},
		{lir.AVX2, shiftIn, []lir.Op{lir.Halves, lir.Align}},
		{lir.AVX512, shiftIn, []lir.Op{lir.ConcatPermute}},
	} {
		b := NewBuilder(test.target, 32, false)
		b.Store(b.Shuffle(b.Load(ir.Int32, at(x, 0)), b.Load(ir.Int32, at(y, 0)), test.pick(b.Lanes)), at(z, 0))
		if ops := computing(t, b); !slices.Equal(ops[2:len(ops)-1], test.want) {
			t.Errorf("%s: got %v, want %v", test.target.Name, ops, test.want)
		}
	}
}

func TestACarriedChainSetsThePace(t *testing.T) {
	perVector := func(accumulators int) (float64, bool) {
		b := NewBuilder(lir.AVX2, 64, false)
		for k := range accumulators {
			total := b.Carry("total", b.Splat(ir.Number(ir.Real, 0)))
			total.Then(b.Binary(ir.OpAdd, total.Now, b.Load(ir.Real, at(x, k*b.Lanes))))
			b.Output(lir.Port{}, total.Final(), 0)
		}
		estimate := cost.Of(&b.Kernel)
		return estimate.Turn / float64(accumulators), estimate.Waiting
	}
	one, waiting := perVector(1)
	if many, stillWaiting := perVector(8); !waiting || stillWaiting || many > one/2 {
		t.Errorf("one accumulator takes %.1f cycles (waiting: %t), and each of 8 takes %.1f (%t)", one, waiting, many, stillWaiting)
	}
}

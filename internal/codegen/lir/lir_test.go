package lir

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang/ir"
)

// sum returns a kernel that adds up an array in an inner loop, beside a load that nothing needs.
func sum() (k *Kernel, total *Node) {
	k = &Kernel{Shape: AVX2.Shape(32), Step: 32, Loops: []*Loop{{Turns: 4, Step: 8, End: 6}}}
	x, y := &Cursor{Name: "xAt"}, &Cursor{Name: "yAt"}
	add := func(n Node) *Node {
		if n.ID = len(k.Nodes); n.Phase == Within {
			n.Loop = k.Loops[0]
		}
		k.Nodes = append(k.Nodes, &n)
		return &n
	}
	ints, bytes := k.Register(Int, 32), k.Register(Uint, 8)
	zero := add(Node{Op: Broadcast, Type: ints, Exprs: []*ir.Expr{ir.Number(ir.Int32, 0)}})
	carry := add(Node{Op: Carry, Type: ints, Args: []*Node{zero}, Phase: Within, Hint: "total"})
	add(Node{Op: Load, Type: bytes, At: Address{x, 8, 0}, Phase: Within})
	loaded := add(Node{Op: Load, Type: bytes, At: Address{x, 0, 0}, Phase: Within})
	cast := add(Node{Op: Cast, Type: ints, Args: []*Node{loaded}, Phase: Within})
	carry.Next = add(Node{Op: Add, Type: ints, Args: []*Node{carry, cast}, Phase: Within})
	final := add(Node{Op: Copy, Type: ints, Args: []*Node{carry}, Phase: During})
	k.Effects = []*Node{add(Node{Op: Store, Args: []*Node{final}, At: Address{y, -8, 0}, Phase: During})}
	return k, carry.Next
}

func TestDumpListsWhatIsLive(t *testing.T) {
	const want = `before:
  v0 Int32x8 = broadcast {int32(0)}
each turn, with a step of 32:
  inner loop, 4 turns, with a step of 8:
    v1 Int32x8 = carry v0, then v4  # total
    v2 Uint8x32 = load xAt+0
    v3 Int32x8 = cast v2
    v4 Int32x8 = add v1, v3
  v5 Int32x8 = copy v1
  store v5, yAt-8
`
	k, _ := sum()
	if diff := cmp.Diff(want, k.Dump(nil)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCheckFindsEachBrokenRule(t *testing.T) {
	for want, damage := range map[string]func(k *Kernel, total *Node){
		"":                         func(*Kernel, *Node) {},
		"is Uint8x32, not Int32x8": func(k *Kernel, total *Node) { total.Args[1] = k.Nodes[3] },
		"has 1 arguments, not 2":   func(_ *Kernel, total *Node) { total.Args = total.Args[:1] },
		"comes after it":           func(_ *Kernel, total *Node) { total.Args[1] = total },
		"is not known there":       func(k *Kernel, total *Node) { k.Effects[0].Args[0] = total },
		"its phase and its loop":   func(_ *Kernel, total *Node) { total.Phase = During },
		"has a next value":         func(_ *Kernel, total *Node) { total.Next = total },
		"has an address":           func(k *Kernel, _ *Node) { k.Effects[0].At = Address{} },
		"does not suit":            func(k *Kernel, _ *Node) { k.Step = 0 },
		"differ in size":           func(k *Kernel, _ *Node) { k.Nodes[3].Type = Vector(Uint, 8, 128) },
		"its next value":           func(_ *Kernel, total *Node) { total.Op, total.Type = Less, Vector(Mask, 32, 256) },
	} {
		k, total := sum()
		damage(k, total)
		if err := k.Check(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryOperationHasAName(t *testing.T) {
	for op := Op(1); op < Ops; op++ {
		if op.String() == "" {
			t.Errorf("operation %d has none", op)
		}
	}
}

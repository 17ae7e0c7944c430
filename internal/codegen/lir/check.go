package lir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// Check returns an error for the first live node that breaks a rule of the IR.
func (k *Kernel) Check() error {
	for _, n := range k.Live() {
		if err := errors.Join(k.checkPlace(n), k.checkTypes(n)); err != nil {
			return fmt.Errorf("node %d, %v: %w", n.ID, n.Op, err)
		}
	}
	return nil
}

// checkPlace sees that a node's arguments have been computed where it runs.
func (k *Kernel) checkPlace(n *Node) error {
	switch {
	case k.Nodes[n.ID] != n:
		return errors.New("its ID is another's")
	case (n.Phase == Within) != (n.Loop != nil) || n.Loop != nil && !slices.Contains(k.Loops, n.Loop):
		return errors.New("its phase and its loop disagree")
	case (n.Op == Carry) != (n.Next != nil):
		return errors.New("a carry, and nothing else, has a next value")
	case (n.Op.Loads() || n.Op == Store || n.Op == StoreLane) != (n.At.Cursor != nil):
		return errors.New("an access, and nothing else, has an address")
	case n.Op == Exit && (n.Phase != During || k.Step == 0):
		return errors.New("it is not in the outer loop")
	case n.Loop != nil && (n.Loop.Span <= Strip) != (k.Step > 0):
		return errors.New("its loop does not suit the kernel's")
	}
	for _, arg := range n.Args {
		// Only a copy takes a value out of an inner loop.
		leavesLoop := arg.Loop != nil && arg.Loop != n.Loop
		switch {
		case arg.ID >= n.ID:
			return fmt.Errorf("its argument %d comes after it", arg.ID)
		case leavesLoop && (n.Op != Copy || arg.Op != Carry), !leavesLoop && arg.Phase > n.Phase:
			return fmt.Errorf("its argument %d is not known there", arg.ID)
		}
	}
	return nil
}

func (k *Kernel) checkTypes(n *Node) error {
	if arity := ops[n.Op].arity; arity != anyNumber && arity != len(n.Args) {
		return fmt.Errorf("it has %d arguments, not %d", len(n.Args), arity)
	}
	var want []Type // of the first arguments
	switch op := n.Op; {
	case op == Carry && n.Next.Type != n.Type:
		return fmt.Errorf("it is %v, and its next value %v", n.Type, n.Next.Type)
	case op == Cast && n.Args[0].Type.Size() != n.Type.Size():
		return fmt.Errorf("%v and %v differ in size", n.Args[0].Type, n.Type)
	case op == Table && len(n.Imm) != n.Type.Lanes, op == Assemble && len(n.Exprs) != n.Type.Lanes:
		return errors.New("it does not fill its lanes")
	case op.Compares():
		if want = []Type{n.Args[0].Type, n.Args[0].Type}; n.Type != (Type{Mask, want[0].Bits, want[0].Lanes}) {
			return fmt.Errorf("it compares %v, and gives %v", want[0], n.Type)
		}
	case op == MaskToInts:
		want = []Type{{Mask, n.Type.Bits, n.Type.Lanes}}
	case op == MaskBits && n.Args[0].Type.Kind != Mask, op == IntToReal && n.Args[0].Type.Lanes != n.Type.Lanes,
		(op == Widen || op == Extend) && n.Args[0].Type.Bits >= n.Type.Bits, op == Narrow && n.Args[0].Type.Bits <= n.Type.Bits:
		return fmt.Errorf("it cannot make %v from %v", n.Type, n.Args[0].Type)
	case op == Exit:
		want = []Type{ScalarOf(ir.Bool)}
	case op == Select:
		want = []Type{n.Type, n.Type, {Mask, n.Type.Bits, n.Type.Lanes}}
	case op == Masked:
		want = []Type{n.Type, {Mask, n.Type.Bits, n.Type.Lanes}}
	case op == Carry, op == Copy, op == Shift, op == Permute, op == RoundToSingle:
		want = []Type{n.Type}
	case op == ConcatPermute:
		want = []Type{n.Type, n.Type}
	case op != MulEven && (Peak <= op && op <= ShiftAllRight || op >= Lookup):
		want = slices.Repeat([]Type{n.Type}, len(n.Args))
	}
	for place, t := range want {
		if got := n.Args[place].Type; got != t {
			return fmt.Errorf("its argument %d is %v, not %v", place+1, got, t)
		}
	}
	return nil
}

package lir

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// Kernel is one loop over a range of a counter, with what comes before and after it, and any loops within its turn.
type Kernel struct {
	Shape
	Backward bool
	Step     int // the points of a turn, of which the range holds a whole number; or 0 if there is only one turn

	Nodes   []*Node // in the order of running within each phase; an ID is a place here
	Effects []*Node // those that must run though nothing reads them
	Loops   []*Loop // the inner ones, in order
	Scratch int     // bytes

	Inputs  []Input
	Outputs []Output

	// Repeats has a load spelt again in each of its users, and leaves Go to share it. A line that is only a call costs an
	// instruction that does nothing, to mark where that was inlined.
	Repeats bool

	// Unaligned says that loads and stores start anywhere, so that those of a whole cache line mostly straddle two.
	Unaligned bool
}

// Loop is a loop within one turn.
type Loop struct {
	Span  Span
	Step  int // the points of a turn
	Turns int // for a Counted loop or a Strip
	End   int // the ID after that of its last node

	// If set, each turn runs the body that many times, for points so far apart.
	Rounds, Apart int

	// Level lets the kernel stop short, to give only the summaries of the scans at a lower level. It then skips this loop.
	Level int

	Light   bool // it has registers to spare
	Indexed bool // its cursors are too many for registers, so they stay, and each access adds the steps so far
}

// Span says which points an inner loop takes.
type Span uint8

// The spans. The first two start at the counter, and the rest are for a kernel with only one turn.
const (
	Counted     Span = iota // so many turns
	Strip                   // as many, or fewer at the end of the range
	Fitting                 // the whole turns in the range
	Overlapping             // those, and a last one that ends with the range
	Leftover                // the points that the loop before it left
)

// Phase says where a node is computed.
type Phase uint8

// The phases.
const (
	Before Phase = iota // it is the same at every turn
	During
	Within // an inner loop
	After
)

// Place says at which point each lane is: the loop's counter plus Base, plus Step for each place in the register.
type Place struct{ Base, Step int }

// Node is one operation.
type Node struct {
	ID    int
	Op    Op
	Type  Type
	Args  []*Node
	Phase Phase
	Loop  *Loop // the inner loop that it is in

	// The operands that are not registers. Op says which it has.
	Imm   []int
	At    Address
	Exprs []*ir.Expr
	Place *Place // of a Lanewise that uses the counter

	Next   *Node // of a Carry
	Resume *Node // what replaces a Carry between strips
	Source *Node // the Store that a Load reads back

	Splat     bool   // all its lanes are equal
	Straddles bool   // a Load often does so, over two cache lines
	Hint      string // the value that it is, for its name
	Topic     string // or else what it works towards
}

// Uncast returns the node whose bits n has.
func (n *Node) Uncast() *Node {
	if n.Op == Cast {
		return n.Args[0]
	}
	return n
}

// Constant returns the bits of each lane, if the register was filled with a constant.
func (n *Node) Constant() (ir.Value, bool) {
	if n = n.Uncast(); n.Op != Broadcast {
		return 0, false
	}
	return n.Exprs[0].Constant()
}

// IsZero reports whether no bit is set.
func (n *Node) IsZero() bool {
	v, ok := n.Constant()
	return ok && v == 0
}

// Staged reports whether the kernel can stop short.
func (k *Kernel) Staged() bool {
	return slices.ContainsFunc(k.Loops, func(l *Loop) bool { return l.Level > 0 })
}

// Results returns the nodes that are read after the loop.
func (k *Kernel) Results() (nodes []*Node) {
	for _, output := range k.Outputs {
		if !slices.Contains(nodes, output.Node) {
			nodes = append(nodes, output.Node)
		}
	}
	return nodes
}

// Live returns the nodes that the effects and results need, in order.
func (k *Kernel) Live() []*Node {
	needed := make([]bool, len(k.Nodes))
	for pending := slices.Concat(k.Effects, k.Results()); len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !needed[n.ID] {
			needed[n.ID] = true
			pending = append(pending, n.Args...)
			for _, other := range []*Node{n.Next, n.Source, n.Resume} {
				if other != nil {
					pending = append(pending, other)
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(k.Nodes), func(n *Node) bool { return !needed[n.ID] })
}

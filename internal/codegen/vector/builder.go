// Package vector builds kernels of the loop IR. A Builder takes operations on logical lanes, legalises each at once for
// its target, and shares equal nodes.
package vector

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

type node = lir.Node

// Builder builds one kernel.
type Builder struct {
	lir.Kernel

	// mirrored puts logical lane 0 last in the register, so that a backward loop needs no reversal.
	mirrored bool

	shared    map[nodeKey]*node
	unwrapped map[typedNode]*node // what each narrow integer was before it was wrapped
	inner     *lir.Loop           // the inner loop that is being built
	deadlines []deadline
	topic     string
}

// NewBuilder returns a builder for lanes of the given width. If it is mirrored, logical lanes go down through memory.
func NewBuilder(target lir.Target, laneBits int, mirrored bool) *Builder {
	return &Builder{
		Kernel:   lir.Kernel{Shape: target.Shape(laneBits)},
		mirrored: mirrored, shared: map[nodeKey]*node{}, unwrapped: map[typedNode]*node{},
	}
}

// Built returns the kernel apart from the builder, whose tables take more memory than the nodes.
func (b *Builder) Built() *lir.Kernel { return new(b.Kernel) }

func (b *Builder) portable() bool { return b.Target == lir.Portable }
func (b *Builder) neon() bool     { return b.Target == lir.NEON }
func (b *Builder) wide() bool     { return b.Target == lir.AVX512 }

// nodeKey is all that makes two nodes one.
type nodeKey struct {
	op    lir.Op
	typ   lir.Type
	args  [4]*node
	at    lir.Address
	expr  *ir.Expr
	inner *lir.Loop
	rest  string
}

// add returns the node that is like n, making it if it is new.
func (b *Builder) add(n node) *node {
	key := nodeKey{op: n.Op, typ: n.Type, at: n.At}
	for _, arg := range n.Args[copy(key.args[:], n.Args):] {
		key.rest += fmt.Sprint(arg.ID, " ")
	}
	switch {
	case n.Op == lir.Scalar:
		key.rest += n.Exprs[0].Op.String()
	case n.Exprs != nil:
		key.expr = n.Exprs[0]
	}
	if n.Imm != nil || n.Place != nil {
		key.rest += fmt.Sprint(n.Imm, n.Place)
	}
	if n.Phase != lir.Before {
		key.inner = b.inner // what depends on the counter differs between inner loops
	}
	if known := b.shared[key]; known != nil {
		return known
	}
	for _, arg := range n.Args {
		n.Phase = max(n.Phase, arg.Phase)
	}
	made := b.fresh(n)
	b.shared[key] = made
	return made
}

func (b *Builder) fresh(n node) *node {
	if n.ID = len(b.Nodes); n.Phase == lir.Within {
		n.Loop = b.inner
	}
	n.Topic, b.Nodes = cmp.Or(n.Topic, b.topic), append(b.Nodes, &n)
	return &n
}

// uniform adds an operation that treats all lanes alike.
func (b *Builder) uniform(n node) *node {
	n.Splat = true
	for _, arg := range n.Args {
		n.Splat = n.Splat && arg.Splat
	}
	return b.add(n)
}

// op is uniform for an operation that gives the type of its first argument.
func (b *Builder) op(op lir.Op, args ...*node) *node {
	// Go 1.26 and 1.27 merge trees of logical operations on signed 512-bit vectors into ternary ones, and go wrong
	// where a part of a tree is shared. They leave unsigned vectors alone.
	logical := op == lir.And || op == lir.AndNot || op == lir.Or || op == lir.Xor
	if t := args[0].Type; logical && b.wide() && t == b.ints() {
		return b.as(t, b.op(op, b.as(b.uints(), args[0]), b.as(b.uints(), args[1])))
	}
	return b.opOf(args[0].Type, op, args...)
}

func (b *Builder) opOf(t lir.Type, op lir.Op, args ...*node) *node {
	return b.uniform(node{Op: op, Type: t, Args: args})
}

// opBy is op for an operation on one register and an immediate.
func (b *Builder) opBy(op lir.Op, x *node, immediate int) *node {
	return b.uniform(node{Op: op, Type: x.Type, Args: []*node{x}, Imm: []int{immediate}})
}

// move returns a node that moves lanes about.
func (b *Builder) move(t lir.Type, op lir.Op, args ...*node) *node {
	return b.add(node{Op: op, Type: t, Args: args})
}

// The types of a register whose lanes have the kernel's width.
func (b *Builder) ints() lir.Type  { return b.Register(lir.Int, b.LaneBits) }
func (b *Builder) uints() lir.Type { return b.Register(lir.Uint, b.LaneBits) }
func (b *Builder) reals() lir.Type { return b.Register(lir.Float, b.LaneBits) }
func (b *Builder) masks() lir.Type { return b.Register(lir.Mask, b.LaneBits) }

// as reinterprets the bits of x.
func (b *Builder) as(t lir.Type, x *node) *node {
	if x = x.Uncast(); x.Type == t {
		return x
	}
	return b.opOf(t, lir.Cast, x)
}

// holder returns the type of a register that holds values of type t, as numbers.
func (b *Builder) holder(t ir.Type) lir.Type {
	switch {
	case b.portable():
		return lir.ScalarOf(t)
	case t.IsReal():
		return b.reals()
	}
	return b.ints()
}

// broadcast fills a register with a scalar of a lane's type.
func (b *Builder) broadcast(t lir.Type, scalar *ir.Expr) *node {
	hint := ""
	if v, ok := scalar.Constant(); ok {
		scalar, hint = ir.Const(scalar.Type, v), constantName(scalar.Type, v)
	}
	return b.add(node{Op: lir.Broadcast, Type: t, Exprs: []*ir.Expr{scalar}, Splat: true, Hint: hint})
}

// constantName names one for its meaning if it has any, and otherwise for its value, as in c32 or cMinus0_5.
func constantName(t ir.Type, v ir.Value) string {
	const longest = 8
	meanings := map[ir.Value]string{1: "one", t.Wrap(-1): "ones", t.Lowest(): "signBit", t.Highest(): "allButSign"}
	if t.IsReal() {
		meanings = map[ir.Value]string{
			t.Round(1): "one", t.Round(math.Copysign(0, -1)): "minusZero", t.Highest(): "infinity", t.Lowest(): "minusInfinity",
		}
	}
	meanings[0] = "zero"
	if digits := strings.TrimSuffix(v.Format(t), ".0"); len(digits) <= longest {
		return cmp.Or(meanings[v], "c"+digitsInName.Replace(digits))
	}
	return cmp.Or(meanings[v], "constant")
}

var digitsInName = strings.NewReplacer("-", "Minus", "+", "", ".", "_")

// bits fills the integer lanes with a constant.
func (b *Builder) bits(pattern int64) *node {
	return b.broadcast(b.ints(), ir.Number(lir.Signed(b.LaneBits), pattern))
}

// table returns a register of constants, given in the order of memory.
func (b *Builder) table(kind lir.Kind, bits int, elements []int) *node {
	return b.add(node{Op: lir.Table, Type: b.Register(kind, bits), Imm: elements, Hint: "picks"})
}

// Physical returns the place in a register of a logical lane, and the other way round.
func (b *Builder) Physical(lane int) int {
	if b.mirrored {
		return b.Lanes - 1 - lane
	}
	return lane
}

// Repeat builds an inner loop.
func (b *Builder) Repeat(loop *lir.Loop, body func()) {
	b.inner = loop
	body()
	loop.End = len(b.Nodes)
	b.inner, b.Loops = nil, append(b.Loops, loop)
}

// About says what the nodes that are built next work towards, for their names, until the result is called.
func (b *Builder) About(topic string) (done func()) {
	outer := b.topic
	b.topic = topic
	return func() { b.topic = outer }
}

// now returns the phase of what depends on the counter.
func (b *Builder) now() lir.Phase {
	if b.inner != nil {
		return lir.Within
	}
	return lir.During
}

// Package vector is the typed vector IR. A Builder takes operations on logical lanes, legalises each at once for its
// target, and shares equal nodes; the result is one loop, which it can price and print.
//
// All the values of a loop have lanes of one width, that of its widest type. A narrower integer is held extended, a
// real32 in wide lanes is held as the real of equal value, and a bool is a mask.
package vector

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// Target is a back end.
type Target struct {
	Name      string // as in scan.BackEnd
	Bits      int    // of a register; 0 for portable code, which has one lane
	Registers int
}

// The targets. Go 1.26 allocates only 15 vector registers for AVX-512.
var (
	Portable = Target{"Portable", 0, 15}
	NEON     = Target{"NEON", 128, 31}
	AVX2     = Target{"AVX2", 256, 15}
	AVX512   = Target{"AVX512", 512, 15}
)

// Lanes returns how many lanes of the given width a register has.
func (t Target) Lanes(laneBits int) int { return max(t.Bits/laneBits, 1) }

// phase says where a node is computed.
type phase uint8

const (
	before phase = iota // it is the same at every turn
	during
	within // in an inner loop
	after
)

// port is the kind of execution unit that a node needs.
type port uint8

const (
	free port = iota
	arithmetic
	shuffling
	loading
	storing
	ports
)

// cost is a node's demand on a core, in rough figures that suit recent x86 processors.
type cost struct {
	port    port
	ops     float64
	latency float64
}

var (
	nothing   = cost{}
	simple    = cost{arithmetic, 1, 1}
	selection = cost{arithmetic, 1.25, 2}
	realSum   = cost{arithmetic, 1.25, 3}
	product   = cost{arithmetic, 1.25, 4}
	quotient  = cost{arithmetic, 14, 14}
	near      = cost{shuffling, 1, 2} // within 128 bits
	far       = cost{shuffling, 1.5, 4}
	loadCost  = cost{loading, 1, 5}
	storeCost = cost{storing, 1, 0}
)

// node is one machine operation.
type node struct {
	id     int
	goType string // an archsimd type, or a scalar one in portable code
	args   []*node
	phase  phase
	cost   cost
	splat  bool // all its lanes are equal
	hint   string

	// One of these spells it.
	format   string                                                          // %[k]s is an argument
	spell    func(p *printer, args []gotext.Operand) gotext.Operand          // an expression
	multiple func(p *printer, args []gotext.Operand) (result gotext.Operand) // statements, which leave a result

	scalar *ir.Expr // what it broadcasts, if that is all it does
	cast   bool
	isLoad bool
	next   *node   // of a value that is carried from turn to turn
	resume *node   // what replaces such a value between strips
	loop   *Repeat // the inner loop that it is in
	source *node   // the store that it reads back
}

// Builder builds one loop.
type Builder struct {
	Target   Target
	Lanes    int
	laneBits int
	types    registerTypes

	// Repeats spells a load again in each of its users, and leaves Go to share it. A line that is only a call costs an
	// instruction that does nothing, to mark where that was inlined.
	Repeats bool

	// Unaligned says that loads and stores start anywhere, so that those of a whole cache line mostly straddle two.
	Unaligned bool

	// mirrored puts logical lane 0 last in the register, so that a backward loop needs no reversal.
	mirrored bool

	nodes     []*node
	shared    map[nodeKey]*node
	unwrapped map[typedNode]*node // what each narrow integer was before it was wrapped
	stores    []*node
	results   []*node
	inner     *Repeat // the inner loop that is being built
	repeats   []*Repeat
	deadlines []deadline
}

// NewBuilder returns a builder for lanes of the given width. In a backward loop, logical lanes go down through memory.
func NewBuilder(target Target, laneBits int, backward bool) *Builder {
	b := &Builder{Target: target, mirrored: backward, shared: map[nodeKey]*node{}, unwrapped: map[typedNode]*node{}}
	b.setLanes(laneBits)
	return b
}

func (b *Builder) portable() bool { return b.Target.Bits == 0 }
func (b *Builder) neon() bool     { return b.Target == NEON }
func (b *Builder) wide() bool     { return b.Target.Bits == 512 }

type nodeKey struct {
	text string
	args [3]int32
}

// add returns the node that key and its arguments describe, making it from n if it is new.
func (b *Builder) add(key string, n node) *node {
	full := nodeKey{text: key}
	for k, arg := range n.args {
		if k < len(full.args) {
			full.args[k] = int32(arg.id + 1)
		} else {
			full.text += " " + strconv.Itoa(arg.id)
		}
	}
	if known := b.shared[full]; known != nil {
		return known
	}
	for _, arg := range n.args {
		n.phase = max(n.phase, arg.phase)
	}
	made := b.fresh(n)
	b.shared[full] = made
	return made
}

func (b *Builder) fresh(n node) *node {
	if n.id = len(b.nodes); n.phase == within {
		n.loop = b.inner
	}
	b.nodes = append(b.nodes, &n)
	return &n
}

// op returns an operation that treats all lanes alike.
func (b *Builder) op(goType, format string, c cost, args ...*node) *node {
	splat := true
	for _, arg := range args {
		splat = splat && arg.splat
	}
	return b.add(format, node{goType: goType, format: format, cost: c, args: args, splat: splat})
}

// method calls a method of x that returns x's type.
func (b *Builder) method(x *node, name string, c cost, others ...*node) *node {
	// Go 1.26 and 1.27 merge trees of logical operations on signed 512-bit vectors into ternary ones, and go wrong
	// where a part of a tree is shared. They leave unsigned vectors alone.
	logical := name == "And" || name == "AndNot" || name == "Or" || name == "Xor"
	if logical && b.wide() && x.goType == b.ints() {
		return b.as(x.goType, b.method(b.as(b.uints(), x), name, c, b.as(b.uints(), others[0])))
	}
	return b.methodOf(x.goType, x, name, c, others...)
}

func (b *Builder) methodOf(goType string, x *node, name string, c cost, others ...*node) *node {
	format := "%s." + name + [...]string{"()", "(%s)", "(%s, %s)"}[len(others)]
	return b.op(goType, format, c, append([]*node{x}, others...)...)
}

// register returns the name of the full-width type with elements of the given kind and size.
func (b *Builder) register(kind string, bits int) string {
	return vectorType(kind, bits, b.Target.Bits)
}

func vectorType(kind string, bits, total int) string {
	return kind + strconv.Itoa(bits) + "x" + strconv.Itoa(total/bits)
}

// registerTypes are the Go types of a register whose lanes have one width.
type registerTypes struct{ ints, uints, reals, masks string }

func (b *Builder) setLanes(bits int) {
	b.Lanes, b.laneBits = b.Target.Lanes(bits), bits
	b.types = registerTypes{
		b.register("Int", bits), b.register("Uint", bits), b.register("Float", bits), b.register("Mask", bits),
	}
}

func (b *Builder) ints() string  { return b.types.ints }
func (b *Builder) uints() string { return b.types.uints }
func (b *Builder) reals() string { return b.types.reals }
func (b *Builder) masks() string { return b.types.masks }

// as reinterprets the bits of x.
func (b *Builder) as(goType string, x *node) *node {
	if x = x.uncast(); x.goType == goType {
		return x
	}
	cast := b.cast(goType, x)
	return b.add(cast.format, cast)
}

func (b *Builder) cast(goType string, x *node) node {
	return node{goType: goType, format: "%s" + b.reinterpret(x.goType, goType), args: []*node{x}, splat: x.splat, cast: true}
}

// reinterpret returns the calls that give the bits of one vector type as another. NEON has them only to and from the
// unsigned types.
func (b *Builder) reinterpret(from, to string) (calls string) {
	if from == to {
		return ""
	} else if !b.neon() {
		return ".As" + to + "()"
	}
	element := func(goType string) (kind, bits string) {
		scalar, _, _ := strings.Cut(goType, "x")
		kind = strings.TrimRight(scalar, "0123456789")
		return kind, scalar[len(kind):]
	}
	fromKind, fromBits := element(from)
	toKind, toBits := element(to)
	if fromKind != "Uint" {
		calls += ".ToBits()"
	}
	if fromBits != toBits {
		calls += ".ReshapeToUint" + toBits + "s()"
	}
	if toKind != "Uint" {
		calls += ".BitsTo" + toKind + toBits + "()"
	}
	return calls
}

func (n *node) uncast() *node {
	if n.cast {
		return n.args[0]
	}
	return n
}

// laneType returns the scalar type that a lane holding a value of type t has in Go.
func (b *Builder) laneType(t ir.Type) ir.Type {
	switch {
	case b.portable():
		return t
	case t.IsReal() && b.laneBits == 64:
		return ir.Real
	case t.IsReal():
		return ir.Real32
	}
	return signed(b.laneBits)
}

func signed(bits int) ir.Type {
	return [...]ir.Type{1: ir.Int8, 2: ir.Int16, 4: ir.Int32, 8: ir.Int}[bits/8]
}

// holder returns the Go type of a register that holds values of type t, as numbers.
func (b *Builder) holder(t ir.Type) string {
	switch {
	case b.portable():
		return t.GoName()
	case t.IsReal():
		return b.reals()
	}
	return b.ints()
}

// broadcast fills a register with a scalar of a lane's type.
func (b *Builder) broadcast(goType string, scalar *ir.Expr) *node {
	hint := ""
	if v, ok := scalar.Constant(); ok {
		scalar, hint = ir.Const(scalar.Type, v), constantName(scalar.Type, v)
	}
	return b.add(fmt.Sprintf("%s %p", goType, scalar), node{goType: goType, scalar: scalar, splat: true, hint: hint})
}

func constantName(t ir.Type, v ir.Value) string {
	switch {
	case v == 0:
		return "zero"
	case t.IsReal():
		return map[ir.Value]string{
			t.Round(1): "one", t.Round(math.Copysign(0, -1)): "minusZero", t.Highest(): "infinity", t.Lowest(): "minusInfinity",
		}[v]
	}
	return map[ir.Value]string{1: "one", t.Wrap(-1): "ones", t.Lowest(): "signBit", t.Highest(): "allButSign"}[v]
}

// bits fills the integer lanes with a constant.
func (b *Builder) bits(pattern int64) *node {
	return b.broadcast(b.ints(), ir.Number(signed(b.laneBits), pattern))
}

// constant returns the bits of a register that was filled with a constant.
func (n *node) constant() (ir.Value, bool) {
	if n = n.uncast(); n.scalar == nil {
		return 0, false
	}
	return n.scalar.Constant()
}

func (n *node) isZero() bool {
	v, ok := n.constant()
	return ok && v == 0
}

// table returns a register of constants, given in the order of memory.
func (b *Builder) table(kind string, bits int, elements []int) *node {
	goType := b.register(kind, bits)
	literal := fmt.Sprintf("[%d]%s%d{%s}", len(elements), strings.ToLower(kind), bits,
		strings.ReplaceAll(strings.Trim(fmt.Sprint(elements), "[]"), " ", ", "))
	return b.add(literal, node{goType: goType, hint: "picks", spell: func(p *printer, _ []gotext.Operand) gotext.Operand {
		return view(goType, "&"+p.Table(literal)+"[0]", 0)
	}})
}

// view loads a value of the given type from an element on.
func view(goType, pointer string, offset int) gotext.Operand {
	if !strings.HasPrefix(goType, "uint") {
		goType = "archsimd." + goType
	}
	return gotext.Prefix("*", gotext.Atom(gotext.Call("scan.As["+goType+"]", pointer, gotext.Int(offset))))
}

// physical returns the place in a register of a logical lane, and the other way round.
func (b *Builder) physical(lane int) int {
	if b.mirrored {
		return b.Lanes - 1 - lane
	}
	return lane
}

// Repeat is a loop within one turn.
type Repeat struct {
	turns, points int
	end           int // the number of nodes when it was complete
	write         LoopWriter
	light         bool // it has registers to spare
}

// LoopWriter writes a loop around its body.
type LoopWriter func(w, body *gotext.Writer)

// Repeat builds an inner loop, each turn of which moves the counter and the pointers on by the given points.
func (b *Builder) Repeat(turns, points int, body func()) {
	b.repeat(&Repeat{turns: turns, points: points}, body)
}

// Loop builds an inner loop whose turns the caller counts.
func (b *Builder) Loop(light bool, write LoopWriter, body func()) *Repeat {
	loop := &Repeat{write: write, light: light}
	b.repeat(loop, body)
	return loop
}

func (b *Builder) repeat(loop *Repeat, body func()) {
	b.inner = loop
	body()
	b.inner.end = len(b.nodes)
	b.inner, b.repeats = nil, append(b.repeats, b.inner)
}

// now returns the phase of what depends on the counter.
func (b *Builder) now() phase {
	if b.inner != nil {
		return within
	}
	return during
}

// turn tells apart the loads of different inner loops.
func (b *Builder) turn() string { return fmt.Sprintf(" %p ", b.inner) }

package vector

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxInline is the length past which a value gets a line of its own.
const maxInline = 64

// Context is what printing needs from the function around the loop.
type Context struct {
	Scalar *gotext.Scalar              // takes the scalar work, which comes before any vector instruction
	Table  func(literal string) string // names a constant array

	// Step returns the counter and those of the pointers that are used, and their values some points further on.
	Step func(used map[string]bool, points int) (names, values []string)
}

// Text is a printed loop, in the parts that go before it, in it and after it.
type Text struct {
	Before, During, After gotext.Writer
	Pointers              map[string]bool // those that are used

	p *printer
}

type printer struct {
	Context
	b             *Builder
	text          *Text
	out           *gotext.Writer
	crowded       bool // more is computed before the loop than the registers hold
	inner         gotext.Writer
	innerPointers map[string]bool
	values        map[*node]gotext.Operand
	lanes         map[*node]string // the array in which each result lies
}

// Print spells the loop.
func (b *Builder) Print(context Context) *Text {
	t := &Text{Pointers: map[string]bool{}}
	p := &printer{Context: context, b: b, text: t, values: map[*node]gotext.Operand{}, lanes: map[*node]string{}}
	t.p = p
	nodes := b.live()
	inline := b.inlined(nodes)
	fixed := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.phase != before || n.cast })
	p.crowded = len(fixed) >= b.Target.Registers && !b.neon()
	repeats := b.repeats
	p.innerPointers = map[string]bool{}
	for _, n := range nodes {
		for ; len(repeats) > 0 && repeats[0].end <= n.id; repeats = repeats[1:] {
			p.repeat(repeats[0], nodes)
		}
		if n.phase != after {
			p.print(n, inline[n])
		}
	}
	for _, loop := range repeats {
		p.repeat(loop, nodes)
	}
	p.advance(&t.During, nil, nodes)
	for _, n := range nodes {
		if n.phase == after {
			p.print(n, inline[n])
		}
	}
	p.out = &t.After
	for _, n := range b.results {
		if _, done := p.lanes[n]; !done && !b.portable() {
			p.lanes[n] = p.spill(n, b.elementOf(n), p.values[n])
		}
	}
	b.leaveVectors(&t.After)
	return t
}

// leaveVectors makes way for scalar code, which on x86 would otherwise stall.
func (b *Builder) leaveVectors(w *gotext.Writer) {
	if !b.portable() && !b.neon() {
		w.Line("archsimd.ClearAVXUpperBits()")
	}
}

// repeat writes an inner loop whose body has been printed. Unless it is light it gets a function of its own, since Go
// would otherwise reload in each turn whatever the outer loop keeps in registers.
func (p *printer) repeat(loop *Repeat, nodes []*node) {
	if p.advance(&p.inner, loop, nodes); p.inner.String() == "" {
		return
	}
	var outside, inside []string
	w := &p.text.During
	for _, n := range nodes {
		if n.next != nil && n.loop == loop {
			name := p.Scalar.Scope.Name(n.hint + "End")
			w.Line(name, " := ", p.values[n.args[0]].Typed().Text)
			outside, inside = append(outside, name), append(inside, p.values[n].Text)
			p.values[n] = gotext.Atom(name)
		}
	}
	open, shut := "scan.Apart(func() {", "})"
	if loop.light {
		open, shut = "{", "}"
	}
	w.Line(open)
	w.Assign(inside, ":=", outside)
	if loop.write != nil {
		loop.write(w, &p.inner)
	} else {
		names, values := p.Step(p.innerPointers, loop.points)
		_, end := p.Step(nil, loop.points*loop.turns)
		header := fmt.Sprintf("for %[1]s, %[2]s := %[1]s, %[3]s; %[4]s != %[2]s;",
			gotext.List(names...), p.Scalar.Scope.Name("end"), end[0], names[len(names)-1])
		w.Block(header, func() {
			w.Append(&p.inner)
			w.Assign(names, "=", values)
		})
	}
	w.Assign(outside, "=", inside)
	w.Line(shut)
	p.inner, p.innerPointers = gotext.Writer{}, map[string]bool{}
}

// advance assigns the values that a loop carries, each on its own line unless a later one still needs it.
func (p *printer) advance(w *gotext.Writer, loop *Repeat, nodes []*node) {
	var carried, nexts []string
	for _, n := range nodes {
		if n.next != nil && n.next != n && n.loop == loop {
			carried, nexts = append(carried, p.values[n].Text), append(nexts, p.values[n.next].Text)
		}
	}
	for len(carried) > 0 {
		count := 1
		for k := 0; k < count; k++ {
			for later := count; later < len(nexts); later++ {
				if gotext.Mentions(nexts[later], carried[k]) {
					count = later + 1
				}
			}
		}
		w.Assign(carried[:count], "=", nexts[:count])
		carried, nexts = carried[count:], nexts[count:]
	}
}

// inlined returns the nodes that are spelt within their users, with no store between.
func (b *Builder) inlined(nodes []*node) map[*node]bool {
	uses, user, carrier := map[*node]int{}, map[*node]*node{}, map[*node]*node{}
	storesBefore, far := map[*node]int{}, map[*node]bool{}
	stores := 0
	for _, n := range nodes {
		storesBefore[n] = stores
		if n.cost.port == storing {
			stores++
		}
		for _, arg := range n.args {
			uses[arg]++
			user[arg] = n
			if storesBefore[arg] != stores || arg.phase != n.phase || n.next != nil {
				far[arg.uncast()] = true
			}
		}
		if n.next != nil {
			far[n.next.uncast()] = true
			uses[n.next]++
			carrier[n.next] = n
		}
	}
	for _, n := range b.results {
		uses[n], far[n.uncast()] = uses[n]+2, true
	}
	inline := map[*node]bool{}
	for _, n := range nodes {
		u := user[n]
		switch {
		case n.next != nil || n.multiple != nil:
		case n.format == "%s", b.Repeats && n.uncast().isCall() && !far[n.uncast()]:
			inline[n] = true
		case n.scalar != nil && b.portable():
			_, inline[n] = n.scalar.Constant()
			inline[n] = inline[n] && uses[n] == 1 && u != nil && u.next != nil
		case uses[n] != 1:
		case u == nil: // only the next turn wants it
			inline[n] = n.phase == carrier[n].phase && n.loop == carrier[n].loop && storesBefore[n] == stores
		case u.next != nil:
			inline[n] = (u.phase == during || n.phase == during) && (n.phase == before || storesBefore[u] == storesBefore[n])
		default:
			inline[n] = u.phase == n.phase && storesBefore[u] == storesBefore[n] && (n.hint == "" || n.cost.port == loading)
		}
	}
	return inline
}

func (p *printer) print(n *node, inline bool) {
	p.out = [...]*gotext.Writer{&p.text.Before, &p.text.During, &p.inner, &p.text.After}[n.phase]
	args := make([]gotext.Operand, len(n.args))
	for k, arg := range n.args {
		args[k] = p.values[arg]
	}
	var value gotext.Operand
	switch {
	case n.next != nil && n.phase == within:
		p.values[n] = gotext.Atom(p.Scalar.Scope.Name(n.hint))
		return
	case n.next != nil:
		p.out, value = &p.text.Before, args[0]
	case n.scalar != nil:
		value = p.broadcast(n)
	case n.multiple != nil:
		if value = n.multiple(p, args); value.Text == "" {
			return
		}
	case n.spell != nil:
		value = n.spell(p, args)
	default:
		value = spellFormat(n.format, args)
	}
	// A cast is no work, so it may be repeated wherever its operand has a name.
	repeatable := n.cast && gotext.Identifier(args[0].Text) == args[0].Text
	repeatable = repeatable || inline && p.b.Repeats && n.uncast().isCall()
	if !repeatable && (!inline || len(value.Text) > maxInline) {
		hint := n.hint
		if n.cast {
			hint = cmp.Or(hint, n.args[0].hint)
		}
		name := p.Scalar.Scope.Name(cmp.Or(hint, [...]string{"k", "t", "t", "r"}[n.phase]))
		p.out.Line(name, " := ", value.Typed().Text)
		value = gotext.Atom(name)
	}
	p.values[n] = value
}

func spellFormat(format string, args []gotext.Operand) gotext.Operand {
	var text strings.Builder
	for _, arg := range args {
		lead, rest, _ := strings.Cut(format, "%s")
		if text.WriteString(lead); strings.HasPrefix(rest, ".") {
			text.WriteString(arg.Receiver())
		} else {
			text.WriteString(arg.Text)
		}
		format = rest
	}
	return gotext.Atom(text.String() + format)
}

func (p *printer) broadcast(n *node) gotext.Operand {
	if p.b.portable() {
		p.Scalar.Plan(n.scalar)
		return p.Scalar.Value(n.scalar)
	}
	if n.isZero() {
		return gotext.Atom("archsimd." + n.goType + "{}")
	}
	// Every scalar enters the vector code as bits, so that no scalar real is alive there.
	t := n.scalar.Type
	size := gotext.Int(t.Bits())
	v, constant := n.scalar.Constant()
	var bits string
	switch {
	case constant && t.IsReal() && math.Abs(v.Real()) > 0 && !math.IsInf(v.Real(), 0):
		bits = gotext.Call("math.Float"+size+"bits", gotext.Literal(t, v).Text)
	case constant && t == ir.Real32:
		bits = fmt.Sprintf("%#x", math.Float32bits(float32(v.Real())))
	case constant:
		bits = fmt.Sprintf("%#x", uint64(v)<<(64-t.Bits())>>(64-t.Bits()))
	default:
		convert := "uint" + size
		if t.IsReal() {
			convert = "math.Float" + size + "bits"
		}
		value := gotext.Call(convert, p.Scalar.Values(n.scalar)[0])
		bits = p.Scalar.Scope.Name(cmp.Or(n.hint, "scalar") + "Bits")
		p.Scalar.Line(bits, " := ", value)
	}
	filled := p.b.register("Uint", t.Bits())
	text := gotext.Call("archsimd.Broadcast"+filled, bits)
	if p.crowded {
		text = gotext.Call("vec.Fill"+strings.TrimPrefix(filled, "Uint"), bits)
	}
	return gotext.Atom(text + p.b.reinterpret(filled, n.goType))
}

func (p *printer) use(pointer string) string {
	p.text.Pointers[pointer], p.innerPointers[pointer] = true, true
	return pointer
}

func (p *printer) array(element ir.Type) string {
	name := p.Scalar.Scope.Name("lanes")
	p.Scalar.Line(fmt.Sprintf("var %s [%d]%s", name, p.b.Lanes, element.GoName()))
	return name
}

// spill stores a register in a new array.
func (p *printer) spill(n *node, element ir.Type, value gotext.Operand) string {
	name := p.array(element)
	p.out.Line(p.b.at(n.goType, "&"+name+"[0]", 0).Text, " = ", value.Text)
	return name
}

func (b *Builder) elementOf(n *node) ir.Type {
	if n.goType == b.reals() {
		return b.laneType(ir.Real)
	}
	return signed(b.laneBits)
}

// Result returns the text of a lane that was extracted, for use after the loop.
func (t *Text) Result(r Result) string {
	b, n := t.p.b, r.value.node
	if b.portable() {
		return t.p.values[n].Text
	}
	held := ir.Hole(ir.Later, 0, b.laneType(r.value.Type))
	scalar := t.p.Scalar.Inner()
	scalar.Know(held, gotext.Atom(fmt.Sprintf("%s[%d]", t.p.lanes[n], r.lane)))
	return scalar.Values(b.fromLane(r.value.Type, held))[0]
}

// isCall reports whether n is a load, or a call of the runtime on loads.
func (n *node) isCall() bool {
	return n.isLoad || strings.HasPrefix(n.format, "vec.Halves") && n.args[0].uncast().isLoad
}

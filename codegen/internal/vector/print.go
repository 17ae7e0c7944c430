package vector

import (
	"fmt"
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
}

// Text is a printed loop, in the parts that go before it, in it and after it.
type Text struct {
	Before, During, After gotext.Writer
	Pointers              map[string]bool // those that are used

	p *printer
}

type printer struct {
	Context
	b      *Builder
	text   *Text
	out    *gotext.Writer
	values map[*node]gotext.Operand
	lanes  map[*node]string // the array in which each result lies
}

// Print spells the loop.
func (b *Builder) Print(context Context) *Text {
	t := &Text{Pointers: map[string]bool{}}
	p := &printer{Context: context, b: b, text: t, values: map[*node]gotext.Operand{}, lanes: map[*node]string{}}
	t.p = p
	nodes := b.live()
	inline := b.inlined(nodes)
	var carried, nexts []string
	for _, n := range nodes {
		if n.phase != after {
			p.print(n, inline[n])
		}
	}
	for _, n := range nodes {
		if n.next != nil && n.next != n {
			carried, nexts = append(carried, p.values[n].Text), append(nexts, p.values[n.next].Text)
		}
	}
	p.advance(carried, nexts)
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
	if !b.portable() {
		t.After.Line("archsimd.ClearAVXUpperBits()")
	}
	return t
}

// advance assigns the carried values, each on its own line unless a later one still needs it.
func (p *printer) advance(carried, nexts []string) {
	for len(carried) > 0 {
		count := 1
		for k := 0; k < count; k++ {
			for later := count; later < len(nexts); later++ {
				if gotext.Mentions(nexts[later], carried[k]) {
					count = later + 1
				}
			}
		}
		p.text.During.Assign(carried[:count], "=", nexts[:count])
		carried, nexts = carried[count:], nexts[count:]
	}
}

// inlined returns the nodes that are spelt within their one user, with no store between the two.
func (b *Builder) inlined(nodes []*node) map[*node]bool {
	uses, user := map[*node]int{}, map[*node]*node{}
	storesBefore := map[*node]int{}
	stores := 0
	for _, n := range nodes {
		storesBefore[n] = stores
		if n.cost.port == storing {
			stores++
		}
		for _, arg := range n.args {
			uses[arg]++
			user[arg] = n
		}
		if n.next != nil {
			uses[n.next]++
		}
	}
	for _, n := range b.results {
		uses[n] += 2
	}
	inline := map[*node]bool{}
	for _, n := range nodes {
		u := user[n]
		switch {
		case n.next != nil || n.multiple != nil:
		case n.format == "%s":
			inline[n] = true
		case uses[n] != 1:
		case u == nil: // only the next turn wants it
			inline[n] = n.phase == during && storesBefore[n] == stores
		case u.next != nil:
			inline[n] = true
		default:
			inline[n] = u.phase == n.phase && storesBefore[u] == storesBefore[n] && (n.hint == "" || n.cost.port == loading)
		}
	}
	return inline
}

func (p *printer) print(n *node, inline bool) {
	p.out = [...]*gotext.Writer{&p.text.Before, &p.text.During, &p.text.After}[n.phase]
	args := make([]gotext.Operand, len(n.args))
	for k, arg := range n.args {
		args[k] = p.values[arg]
	}
	var value gotext.Operand
	switch {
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
	if !repeatable && (!inline || len(value.Text) > maxInline || p.b.portable() && n.scalar != nil) {
		hint := n.hint
		if hint == "" {
			hint = [...]string{"k", "t", "r"}[n.phase]
		}
		name := p.Scalar.Scope.Name(hint)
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
	if n.isZero() && !p.b.portable() {
		return gotext.Atom("archsimd." + n.goType + "{}")
	}
	p.Scalar.Plan(n.scalar)
	value := p.Scalar.Value(n.scalar)
	if p.b.portable() {
		return value
	}
	if _, constant := n.scalar.Constant(); !constant && n.scalar.Op != ir.OpSlot && n.scalar.Op != ir.OpRead {
		value = p.Scalar.Bind(n.scalar, "s")
	}
	return gotext.Atom(gotext.Call("archsimd.Broadcast"+n.goType, value.Text))
}

func (p *printer) use(pointer string) string {
	p.text.Pointers[pointer] = true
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

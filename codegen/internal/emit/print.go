// Package emit prints a kernel of the loop IR as Go. It alone knows how each operation is spelt.
package emit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/gotext"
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

	// Loop writes, around its body, an inner loop that moves no pointers itself.
	Loop func(loop *lir.Loop, w, body *gotext.Writer)
}

// Text is a printed loop, in the parts that go before it, in it and after it.
type Text struct {
	Before, During, After gotext.Writer
	Pointers              map[string]bool // those that are used

	p *printer
}

type printer struct {
	Context
	k             *lir.Kernel
	text          *Text
	out           *gotext.Writer
	crowded       bool // more is computed before the loop than the registers hold
	inner         gotext.Writer
	innerPointers map[string]bool
	values        map[*lir.Node]gotext.Operand
	lanes         map[*lir.Node]string // the array in which each result lies
}

// Print spells a kernel.
func Print(k *lir.Kernel, context Context) *Text {
	t := &Text{Pointers: map[string]bool{}}
	p := &printer{Context: context, k: k, text: t, values: map[*lir.Node]gotext.Operand{}, lanes: map[*lir.Node]string{}}
	t.p = p
	nodes := k.Live()
	inline := inlined(k, nodes)
	fixed := slices.DeleteFunc(slices.Clone(nodes), func(n *lir.Node) bool { return n.Phase != lir.Before || n.Op == lir.Cast })
	p.crowded = len(fixed) >= k.Target.Registers && k.Target != lir.NEON
	repeats := k.Loops
	p.innerPointers = map[string]bool{}
	for _, n := range nodes {
		for ; len(repeats) > 0 && repeats[0].End <= n.ID; repeats = repeats[1:] {
			p.repeat(repeats[0], nodes)
		}
		if n.Phase != lir.After {
			p.print(n, inline[n])
		}
	}
	for _, loop := range repeats {
		p.repeat(loop, nodes)
	}
	p.advance(&t.During, nil, nodes)
	for _, n := range nodes {
		if n.Phase == lir.After {
			p.print(n, inline[n])
		}
	}
	p.out = &t.After
	for _, n := range k.Results {
		if _, done := p.lanes[n]; !done && !p.portable() {
			p.lanes[n] = p.spill(n, p.elementOf(n), p.values[n])
		}
	}
	p.leaveVectors(&t.After)
	return t
}

// leaveVectors makes way for scalar code, which on x86 would otherwise stall.
func (p *printer) leaveVectors(w *gotext.Writer) {
	if !p.portable() && p.k.Target != lir.NEON {
		w.Line("archsimd.ClearAVXUpperBits()")
	}
}

// repeat writes an inner loop whose body has been printed. Unless it is light it gets a function of its own, since Go
// would otherwise reload in each turn whatever the outer loop keeps in registers.
func (p *printer) repeat(loop *lir.Loop, nodes []*lir.Node) {
	if p.advance(&p.inner, loop, nodes); p.inner.String() == "" {
		// With no loop, what it would carry ends as it started.
		for _, n := range nodes {
			if n.Next != nil && n.Loop == loop {
				p.values[n] = p.values[n.Args[0]]
			}
		}
		return
	}
	var outside, inside []string
	w := &p.text.During
	for _, n := range nodes {
		if n.Next != nil && n.Loop == loop {
			name := p.Scalar.Scope.Name(n.Hint + "End")
			w.Line(name, " := ", p.values[n.Args[0]].Typed().Text)
			outside, inside = append(outside, name), append(inside, p.values[n].Text)
			p.values[n] = gotext.Atom(name)
		}
	}
	open, shut := "scan.Apart(func() {", "})"
	if loop.Light {
		open, shut = "{", "}"
	}
	w.Line(open)
	w.Assign(inside, ":=", outside)
	if loop.Points == 0 {
		p.Loop(loop, w, &p.inner)
	} else {
		names, values := p.Step(p.innerPointers, loop.Points)
		_, end := p.Step(nil, loop.Points*loop.Turns)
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
func (p *printer) advance(w *gotext.Writer, loop *lir.Loop, nodes []*lir.Node) {
	var carried, nexts []string
	for _, n := range nodes {
		if n.Next != nil && n.Next != n && n.Loop == loop {
			carried, nexts = append(carried, p.values[n].Text), append(nexts, p.values[n.Next].Text)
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

func (p *printer) print(n *lir.Node, inline bool) {
	p.out = [...]*gotext.Writer{&p.text.Before, &p.text.During, &p.inner, &p.text.After}[n.Phase]
	args := make([]gotext.Operand, len(n.Args))
	for k, arg := range n.Args {
		args[k] = p.values[arg]
	}
	var value gotext.Operand
	switch {
	case n.Next != nil && n.Phase == lir.Within:
		p.values[n] = gotext.Atom(p.Scalar.Scope.Name(n.Hint))
		return
	case n.Next != nil:
		p.out, value = &p.text.Before, args[0]
	default:
		if value = p.spell(n, args); value.Text == "" {
			return
		}
	}
	// A cast is no work, so it may be repeated wherever its operand has a name.
	repeatable := n.Op == lir.Cast && gotext.Identifier(args[0].Text) == args[0].Text
	repeatable = repeatable || inline && p.k.Repeats && isCall(n.Uncast())
	if !repeatable && (!inline || len(value.Text) > maxInline) {
		hint := n.Hint
		if n.Op == lir.Cast {
			hint = cmp.Or(hint, n.Args[0].Hint)
		}
		name := p.Scalar.Scope.Name(cmp.Or(hint, [...]string{"k", "t", "t", "r"}[n.Phase]))
		p.out.Line(name, " := ", value.Typed().Text)
		value = gotext.Atom(name)
	}
	p.values[n] = value
}

func (p *printer) use(pointer string) string {
	p.text.Pointers[pointer], p.innerPointers[pointer] = true, true
	return pointer
}

func (p *printer) array(element ir.Type) string {
	name := p.Scalar.Scope.Name("lanes")
	p.Scalar.Line(fmt.Sprintf("var %s [%d]%s", name, p.k.Lanes, element.GoName()))
	return name
}

// spill stores a register in a new array.
func (p *printer) spill(n *lir.Node, element ir.Type, value gotext.Operand) string {
	name := p.array(element)
	p.out.Line(p.at(n.Type, "&"+name+"[0]", 0).Text, " = ", value.Text)
	return name
}

func (p *printer) portable() bool { return p.k.Target == lir.Portable }

func (p *printer) elementOf(n *lir.Node) ir.Type {
	if n.Type.Kind == lir.Float {
		return p.k.LaneType(ir.Real)
	}
	return lir.Signed(p.k.LaneBits)
}

// Result returns the text of a lane that was extracted, for use after the loop.
func (t *Text) Result(r lir.Result) string {
	p := t.p
	if p.portable() {
		return p.values[r.Node].Text
	}
	held := ir.Hole(ir.Later, 0, p.k.LaneType(r.Type))
	scalar := p.Scalar.Inner()
	scalar.Know(held, gotext.Atom(fmt.Sprintf("%s[%d]", p.lanes[r.Node], r.Lane)))
	return scalar.Values(p.k.FromLane(r.Type, held))[0]
}

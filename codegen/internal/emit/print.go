// Package emit prints a kernel of the loop IR as Go. It alone knows how each operation and each loop is spelt.
package emit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/memory"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxInline is the length past which a value gets a line of its own.
const maxInline = 64

// Frame spells what lies outside a kernel. Where it takes a counter, that is the Go for the kernel's own.
type Frame interface {
	Scalar(w *gotext.Writer, counter string) *gotext.Scalar
	Offset(at memory.Address, counter string) gotext.Operand
	Cell(at memory.Address, counter string) string
	Port(port lir.Port, output bool) string
	Table(literal string) string // names a constant array
}

// Context is the function in which a kernel is printed.
type Context struct {
	Frame   Frame
	Scope   *gotext.Scope
	Counter string
	Release string // of Go, whose spellings it has; or nothing, to serve all that are tested
}

type printer struct {
	Context
	k     *lir.Kernel
	nodes []*lir.Node // those that are live

	prelude *gotext.Scalar // takes the scalar work, which comes before any vector instruction
	phases  [lir.After + 1]gotext.Writer
	out     *gotext.Writer // one of those
	crowded bool           // more is computed before the loop than the registers hold

	values map[*lir.Node]gotext.Operand
	named  map[*lir.Node]bool
	pointers
}

// Print writes statements that run a kernel from lo up to hi and set its outputs. It returns the tests that say
// whether its work can be trusted.
func Print(w *gotext.Writer, k *lir.Kernel, c Context) (trusted []string) {
	p := &printer{
		Context: c, k: k, nodes: k.Live(),
		values: map[*lir.Node]gotext.Operand{}, named: map[*lir.Node]bool{},
	}
	if slices.ContainsFunc(p.nodes, canFault) {
		w.Line("var fault scan.Fault")
		trusted = append(trusted, "fault.None()")
	}
	first, past := ends(k)
	p.prelude = c.Frame.Scalar(w, first)
	for _, input := range k.Inputs {
		p.prelude.Know(input.Slot, gotext.Atom(c.Frame.Port(input.Port, false)))
	}
	p.printNodes()
	lanes := p.spillResults()
	p.leaveVectors(&p.phases[lir.After])

	p.declareTables(w)
	usesScratch := slices.ContainsFunc(p.cursorsOf(p.nodes), (*lir.Cursor).InScratch)
	if usesScratch {
		w.Line("var scratch scan.Scratch")
		p.takeScratch(w)
	}
	p.apart(w, !p.portable(), func() { p.writeKernel(w) })
	if usesScratch {
		w.Line("scratch.Release()")
	}
	for _, output := range k.Outputs {
		switch value := p.result(output, lanes[output.Node]); output.Kind {
		case lir.Trusted:
			trusted = append(trusted, value)
		case lir.Stored:
			w.Line(c.Frame.Cell(output.Cell, past), " = ", value)
		default:
			w.Line(c.Frame.Port(output.Port, true), " = ", value)
		}
	}
	return trusted
}

func canFault(n *lir.Node) bool { return n.Op == lir.Lanewise && n.Exprs[0].CanFault() }

// ends returns the Go for the counter at the first point, and past the last.
func ends(k *lir.Kernel) (first, past string) {
	if k.Backward {
		return "(hi - 1)", "(lo - 1)"
	}
	return "lo", "hi"
}

// apart writes statements in a function of their own, if asked to.
func (p *printer) apart(w *gotext.Writer, asked bool, body func()) {
	if asked {
		w.Line("scan.Apart(func() {")
		defer w.Line("})")
	}
	body()
}

// printNodes fills the phases.
func (p *printer) printNodes() {
	inline := inlined(p.k, p.nodes)
	fixed := slices.DeleteFunc(slices.Clone(p.nodes), func(n *lir.Node) bool { return n.Phase != lir.Before || n.Op == lir.Cast })
	p.crowded = len(fixed) >= p.k.Target.Registers && p.k.Target != lir.NEON
	loops := p.k.Loops
	for _, n := range p.nodes {
		for ; len(loops) > 0 && loops[0].End <= n.ID; loops = loops[1:] {
			p.closeLoop(loops[0])
		}
		if n.Phase != lir.After {
			p.print(n, inline[n])
		}
	}
	for _, loop := range loops {
		p.closeLoop(loop)
	}
	p.advance(&p.phases[lir.During], nil)
	for _, n := range p.nodes {
		if n.Phase == lir.After {
			p.print(n, inline[n])
		}
	}
}

func (p *printer) print(n *lir.Node, inline bool) {
	p.out = &p.phases[n.Phase]
	args := make([]gotext.Operand, len(n.Args))
	for k, arg := range n.Args {
		args[k] = p.values[arg]
	}
	var value gotext.Operand
	switch {
	case n.Next != nil && n.Phase == lir.Within:
		p.values[n], p.named[n] = gotext.Atom(p.Scope.Name(n.Hint)), true
		return
	case n.Next != nil:
		p.out, value = &p.phases[lir.Before], args[0]
	default:
		if value = p.spell(n, args); value.Text == "" {
			return
		}
	}
	// A cast is no work, so it may be repeated wherever its operand has a name.
	repeatable := n.Op == lir.Cast && p.hasName(n.Args[0]) || inline && p.k.Repeats && isCall(n.Uncast())
	if !repeatable && (!inline || len(value.Text) > maxInline) {
		hint := n.Hint
		if n.Op == lir.Cast {
			hint = cmp.Or(hint, n.Args[0].Hint)
		}
		name := p.Scope.Name(cmp.Or(hint, [...]string{"k", "t", "t", "r"}[n.Phase]))
		p.out.Line(name, " := ", value.Typed().Text)
		value, p.named[n] = gotext.Atom(name), true
	}
	p.values[n] = value
}

// hasName reports whether a node is spelt as a variable.
func (p *printer) hasName(n *lir.Node) bool {
	return p.named[n] || (n.Op == lir.Copy || n.Op == lir.Cast && n.Type == n.Args[0].Type) && p.hasName(n.Args[0])
}

// leaveVectors makes way for scalar code, which on x86 would otherwise stall.
func (p *printer) leaveVectors(w *gotext.Writer) {
	if !p.portable() && p.k.Target != lir.NEON && !p.isStable() { // the stable API has no such call
		w.Line("archsimd.ClearAVXUpperBits()")
	}
}

func (p *printer) array(element ir.Type) string {
	name := p.Scope.Name("lanes")
	p.prelude.Line(fmt.Sprintf("var %s [%d]%s", name, p.k.Lanes, element.GoName()))
	return name
}

// spill stores a register in a new array.
func (p *printer) spill(n *lir.Node, element ir.Type, value gotext.Operand) string {
	name := p.array(element)
	p.out.Line(p.at(n.Type, "&"+name+"[0]", 0).Text, " = ", value.Text)
	return name
}

func (p *printer) portable() bool { return p.k.Target == lir.Portable }

// spillResults returns the array in which each result lies after the loop.
func (p *printer) spillResults() map[*lir.Node]string {
	lanes := map[*lir.Node]string{}
	p.out = &p.phases[lir.After]
	for _, n := range p.k.Results() {
		element := lir.Signed(p.k.LaneBits)
		if n.Type.Kind == lir.Float {
			element = p.k.LaneType(ir.Real)
		}
		if !p.portable() {
			lanes[n] = p.spill(n, element, p.values[n])
		}
	}
	return lanes
}

func (p *printer) result(output lir.Output, lanes string) string {
	if p.portable() {
		return p.values[output.Node].Text
	}
	held := ir.Hole(ir.Later, 0, p.k.LaneType(output.Type))
	scalar := p.prelude.Inner()
	scalar.Know(held, gotext.Atom(fmt.Sprintf("%s[%d]", lanes, output.Lane)))
	return scalar.Values(p.k.FromLane(output.Type, held))[0]
}

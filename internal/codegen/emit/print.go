// Package emit prints a kernel of the loop IR as Go. It alone knows how each operation and each loop is spelt.
package emit

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/gotext"
)

// The lengths past which a value gets a line of its own. In a loop, Go spills less if it follows short lines.
var maxInline = [...]int{lir.Before: 110, lir.During: 72, lir.Within: 72, lir.After: 110}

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
	Level   string // for a kernel that can stop short: the level up to which it goes
	Release string // of Go, whose spellings it has; or nothing, to serve all that are tested
}

type printer struct {
	Context
	k     *lir.Kernel
	nodes []*lir.Node // those that are live

	prelude       *gotext.Scalar // takes the scalar work, which comes before any vector instruction
	phases        [lir.After + 1]gotext.Writer
	waiting       [lir.After + 1]definitions
	out           *gotext.Writer // one of those, for a statement
	scalars, bits []string       // the names and values of those that enter vectors
	arrays        []array
	crowded       bool // more is computed before the loop than the registers hold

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
	if slices.ContainsFunc(p.nodes, func(n *lir.Node) bool { return n.Op == lir.Exit }) {
		w.Line(p.local("stayed"), " := true")
		trusted = append(trusted, p.local("stayed"))
	}
	first, past := ends(k)
	p.prelude = c.Frame.Scalar(w, first)
	for _, input := range k.Inputs {
		p.prelude.Know(input.Slot, gotext.Atom(c.Frame.Port(input.Port, false)))
	}
	p.printNodes()
	lanes := p.spillResults()
	p.leaveVectors(p.text(lir.After))

	w.AssignEach(p.scalars, ":=", p.bits)
	p.declareArrays(w)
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
	var targets, values []string
	for _, output := range k.Outputs {
		switch value := p.result(output, lanes[output.Node]); output.Kind {
		case lir.Trusted:
			trusted = append(trusted, value)
		case lir.Stored:
			targets, values = append(targets, c.Frame.Cell(output.Cell, past)), append(values, value)
		default:
			targets, values = append(targets, c.Frame.Port(output.Port, true)), append(values, value)
		}
	}
	w.AssignEach(targets, "=", values)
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
	p.advance(p.text(lir.During), nil)
	for _, n := range p.nodes {
		if n.Phase == lir.After {
			p.print(n, inline[n])
		}
	}
}

func (p *printer) print(n *lir.Node, inline bool) {
	phase := n.Phase
	if isStatement(n) && (n.Op != lir.Store || phase != lir.Before) {
		p.out = p.text(phase)
	}
	args := make([]gotext.Operand, len(n.Args))
	for k, arg := range n.Args {
		args[k] = p.values[arg]
	}
	var value gotext.Operand
	switch {
	case n.Next != nil && n.Phase == lir.Within:
		p.values[n], p.named[n] = gotext.Atom(p.Scope.Name(gotext.Tighten(n.Hint))), true
		return
	case n.Next != nil:
		phase, value = lir.Before, args[0]
	default:
		if value = p.spell(n, args); value.Text == "" {
			return
		}
	}
	// A cast is no work, so it may be repeated wherever its operand has a name.
	repeatable := n.Op == lir.Cast && p.hasName(n.Args[0]) || inline && p.k.Repeats && isCall(n.Uncast())
	if !repeatable && (!inline || len(value.Text) > maxInline[phase]) {
		name := p.Scope.Name(gotext.Tighten(hint(n)))
		p.define(phase, n, name, value.Typed().Text)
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

func (p *printer) portable() bool { return p.k.Target == lir.Portable }

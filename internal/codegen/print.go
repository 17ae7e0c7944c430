package codegen

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/codegen/emit"
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/gotext"
)

// kernelMethod is the method around a kernel.
type kernelMethod struct {
	how, doc, signature string
	port                func(port lir.Port, output bool) string
	stops               bool // it takes the level at which the kernel stops short
}

// printKernel is the one way from the loop IR to text. It writes a method in each file that holds the kernel's target.
// Body writes the statements, and calls print for the kernel's own.
func (d *driver) printKernel(code *lir.Kernel, m kernelMethod, body func(w *gotext.Writer, print func() (trusted []string))) {
	g, title := d.g, fmt.Sprintf("%s, on %s by %s", d.loop.Title(), code.Target.Name, m.how)
	if err := code.Check(); err != nil {
		g.broken = fmt.Errorf("internal error in %s: %w", title, err)
		return
	}
	if g.options.Weigh {
		g.made.LoopIR = append(g.made.LoopIR, title+"\n"+code.Dump(d.names))
	}
	for _, e := range g.editions {
		if e.holds(code.Target) {
			s := d.detached(&e.Writer)
			context := emit.Context{Frame: kernelFrame{s, m.port}, Scope: s.scope, Counter: s.counter(), Release: e.release}
			if m.stops {
				context.Level = "level"
			}
			e.Func(m.doc, d.frame.method(m.signature), func() { body(s.w, func() []string { return emit.Print(s.w, code, context) }) })
		}
	}
}

// kernelFrame is the emit.Frame of a method.
type kernelFrame struct {
	s    site
	port func(lir.Port, bool) string
}

func (k kernelFrame) Scalar(w *gotext.Writer, counter string) *gotext.Scalar {
	scalar := k.s.at(counter).scalar()
	scalar.Writer, scalar.Fault, scalar.Terse = w, func() string { return "fault" }, true
	return scalar
}

func (k kernelFrame) Offset(at memory.Address, counter string) gotext.Operand {
	return k.s.at(counter).offset(at)
}
func (k kernelFrame) Cell(at memory.Address, counter string) string { return k.s.at(counter).cell(at) }
func (k kernelFrame) Port(port lir.Port, output bool) string        { return k.port(port, output) }

func (k kernelFrame) Table(literal string) string {
	g := k.s.g
	if g.tables[literal] == "" {
		g.tables[literal] = k.s.global("Lanes")
		g.constants.Line(g.tables[literal], " = ", literal)
	}
	return g.tables[literal]
}

// writeConstants declares the tables that the latest kernels have asked for.
func (g *generator) writeConstants() {
	if !g.constants.IsEmpty() {
		g.common().Line("\nvar (\n", g.constants.String(), ")")
	}
	g.constants = gotext.Writer{}
}

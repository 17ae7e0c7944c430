package emit

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/gotext"
)

// writeKernel writes the phases, with the loop around the turn.
func (p *printer) writeKernel(w *gotext.Writer) {
	if p.k.Step == 0 {
		for _, phase := range []lir.Phase{lir.Before, lir.During, lir.After} {
			w.Append(p.text(phase))
		}
		return
	}
	first, end := "lo", "hi"
	if p.k.Backward {
		first, end = "hi - 1", "lo"
	}
	w.Line(p.Counter, " := ", first)
	cursors := slices.DeleteFunc(p.cursorsOf(p.nodes), (*lir.Cursor).InScratch)
	for some := range slices.Chunk(cursors, maxShared) {
		var names, cells []string
		for _, c := range some {
			names, cells = append(names, p.names[c]), append(cells, "&"+p.Frame.Cell(c.Start, p.Counter))
		}
		w.Assign(names, ":=", cells)
	}
	w.Append(p.text(lir.Before))
	p.until(w, p.text(lir.During), "", cursors, p.k.Step, 1, end)
	w.Append(p.text(lir.After))
}

// ahead returns the counter some points on.
func (p *printer) ahead(points int) string {
	if p.k.Backward {
		return p.Counter + " - " + gotext.Int(points)
	}
	return p.Counter + " + " + gotext.Int(points)
}

// until writes a loop of at least one turn. Its cursors move only if there is another, so that they never leave their
// arrays. If it has a bound, it gives its end that value, and moves copies of the cursors and the counter.
func (p *printer) until(w, body *gotext.Writer, bound string, cursors []*lir.Cursor, step, rounds int, end string) {
	var names, nexts []string
	for _, c := range cursors {
		stride, _ := c.Stride.Constant()
		names = append(names, p.names[c])
		nexts = append(nexts, gotext.Call("scan.At", p.names[c], gotext.Int(step*stride+rounds*c.PerTurn)))
	}
	moved, start := gotext.List(append(names, p.Counter)...), ""
	if bound != "" {
		start = fmt.Sprintf("%[1]s, %[2]s := %[1]s, %[3]s", moved, end, bound)
	}
	last := p.ahead(step) + " >= " + end
	if p.k.Backward {
		last = p.ahead(step) + " < " + end
	}
	w.Block(fmt.Sprintf("for %s; ; %s = %s", start, moved, gotext.List(append(nexts, p.ahead(step))...)), func() {
		w.Append(body)
		w.If(last, func() { w.Line("break") })
	})
}

// closeLoop writes an inner loop whose body has been printed. Unless it is light it gets a function of its own, since
// Go would otherwise reload in each turn whatever the outer loop keeps in registers.
func (p *printer) closeLoop(loop *lir.Loop) {
	body := p.text(lir.Within)
	nodes := slices.DeleteFunc(slices.Clone(p.nodes), func(n *lir.Node) bool { return n.Loop != loop })
	p.advance(body, loop)
	var outside, inside []string
	for _, n := range nodes {
		if n.Next == nil {
			continue
		}
		name := p.values[n].Text
		if !loop.Light {
			name = p.Scope.Name(n.Hint + "End")
			outside, inside = append(outside, name), append(inside, p.values[n].Text)
		}
		p.define(lir.During, n, name, p.values[n.Args[0]].Typed().Text)
		p.values[n] = gotext.Atom(name)
	}
	if w := p.text(lir.During); !body.IsEmpty() {
		w.If(p.reaches(loop.Level), func() {
			p.apart(w, !loop.Light, func() {
				w.Assign(inside, ":=", outside)
				p.writeLoop(w, body, loop, nodes)
				w.Assign(outside, "=", inside)
			})
		})
	}
	*body = gotext.Writer{}
}

// reaches returns the test that the kernel goes as far as a level, if it may not.
func (p *printer) reaches(level int) string {
	if level == 0 || p.Level == "" {
		return ""
	}
	return p.Level + " >= " + gotext.Int(level)
}

// leave writes an exit. A kernel that stops short has not done what the exit tests.
func (p *printer) leave(holds gotext.Operand) {
	test := gotext.Prefix("!", holds).Text
	if p.Level != "" && p.k.Staged() {
		test = p.reaches(p.k.Loops[len(p.k.Loops)-1].Level) + " && " + test
	}
	p.out.If(test, func() {
		p.out.Line(p.local("stayed"), " = false")
		p.out.Line("break")
	})
}

func (p *printer) writeLoop(w, body *gotext.Writer, loop *lir.Loop, nodes []*lir.Node) {
	switch {
	case loop.Span <= lir.Strip:
		short, extreme, end := 0, "min", "hi"
		if p.k.Backward {
			short, extreme, end = 1, "max", "lo"
		}
		bound := p.ahead(loop.Turns*loop.Step - short)
		if loop.Span == lir.Strip {
			bound = gotext.Call(extreme, bound, end)
		}
		cursors := slices.DeleteFunc(p.cursorsOf(nodes), func(c *lir.Cursor) bool { return !c.Moves() })
		if loop.Rounds > 0 {
			round := body
			body = &gotext.Writer{}
			p.until(body, round, p.ahead(loop.Rounds*loop.Apart-short), cursors, loop.Apart, 1, p.local("end"))
		}
		p.until(w, body, bound, cursors, loop.Step, max(loop.Rounds, 1), p.local("end"))
	case loop.Indexed:
		first, left := "0", fmt.Sprintf("%s <= hi-lo-%d", p.local("step"), loop.Step)
		if loop.Span == lir.Leftover {
			before := p.k.Loops[slices.Index(p.k.Loops, loop)-1]
			first, left = fmt.Sprintf("(hi - lo) &^ %d", before.Step-1), p.local("step")+" < hi-lo"
		}
		header := fmt.Sprintf("for %[1]s := %[2]s; %[3]s; %[1]s += %[4]d", p.local("step"), first, left, loop.Step)
		w.Block(header, func() { w.Append(body) })
	default:
		p.countDown(w, body, loop)
	}
}

// countDown writes a loop over the whole range. Its pointers too move only if there is another turn.
func (p *printer) countDown(w, body *gotext.Writer, loop *lir.Loop) {
	left := p.local("left")
	ahead, last := gotext.Int(loop.Step), fmt.Sprintf("%s < %d", left, loop.Step)
	if loop.Span == lir.Overlapping {
		ahead, last = p.local("ahead"), left+" == 0"
	}
	var names, starts, nexts []string
	for _, m := range p.movers {
		by := p.strides(m.Cursor, loop.Step)
		if loop.Span == lir.Overlapping {
			by = p.stridesBy(m.Cursor, ahead)
		}
		names, starts = append(names, m.name), append(starts, p.strided(p.slot(m.Cursor), m.Address))
		nexts = append(nexts, gotext.Call("scan.At", m.name, by))
	}
	p.movers = nil
	w.If(fmt.Sprintf("%s := hi - lo - %d; %[1]s >= 0", left, loop.Step), func() {
		w.Assign(names, ":=", starts)
		w.Block("for", func() {
			w.Append(body)
			if w.If(last, func() { w.Line("break") }); loop.Span == lir.Overlapping {
				w.Line(fmt.Sprintf("%s := min(%s, %d)", ahead, left, loop.Step))
			}
			w.Assign(append(names, left), "=", append(nexts, left+" - "+ahead))
		})
	})
}

// advance assigns the values that a loop carries. Those that are ready share a line, as must any that a later one needs.
func (p *printer) advance(w *gotext.Writer, loop *lir.Loop) {
	carried := slices.DeleteFunc(slices.Clone(p.nodes), func(n *lir.Node) bool {
		return n.Next == nil || n.Next == n || n.Loop != loop
	})
	for len(carried) > 0 {
		count := 1
		for count < min(len(carried), maxShared) && p.named[carried[count-1].Next] && p.named[carried[count].Next] {
			count++
		}
		for k := 0; k < count; k++ {
			for later := count; later < len(carried); later++ {
				if p.holds(carried[later].Next, carried[k]) {
					count = later + 1
				}
			}
		}
		var names, nexts []string
		for _, n := range carried[:count] {
			names, nexts = append(names, p.values[n].Text), append(nexts, p.values[n.Next].Text)
		}
		w.Assign(names, "=", nexts)
		carried = carried[count:]
	}
}

// holds reports whether the spelling of a node holds the name of another.
func (p *printer) holds(n, other *lir.Node) bool {
	return n == other || !p.named[n] && slices.ContainsFunc(n.Args, func(arg *lir.Node) bool { return p.holds(arg, other) })
}

package emit

// The variables of a kernel: what they are called, and which share a line.

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/gotext"
)

// hint suggests a name. What is loaded or only moved about keeps that of its source.
func hint(n *lir.Node) string {
	switch {
	case n.Hint != "":
		return n.Hint
	case n.Op.Loads() && !n.At.InScratch():
		return n.At.Start.Array.Name
	case n.Op == lir.Cast || n.Op == lir.Copy || n.Op.Moves():
		return hint(slices.MaxFunc(n.Args[:min(len(n.Args), 2)], func(a, b *lir.Node) int {
			return cmp.Or(cmp.Compare(a.Phase, b.Phase), cmp.Compare(len(a.Uncast().Args), len(b.Uncast().Args)))
		}))
	}
	return cmp.Or(n.Topic, [...]string{"fixed", "t", "t", "last"}[n.Phase])
}

// definitions are those that wait for a line. Like operations that do not depend on each other share one, as the two
// halves of an interleaving do.
type definitions struct {
	nodes         []*lir.Node
	names, values []string
	width         int
	stores        bool
}

const maxWidth, maxShared = 150, 4

func (p *printer) define(phase lir.Phase, n *lir.Node, name, value string) {
	d, width := &p.waiting[phase], len(name)+len(value)+4
	if len(d.nodes) == maxShared || d.width+width > maxWidth || slices.ContainsFunc(d.nodes, func(other *lir.Node) bool {
		return !alike(n, other) || slices.ContainsFunc(n.Args, func(arg *lir.Node) bool { return p.holds(arg, other) })
	}) {
		p.text(phase)
	}
	d.stores = n.Op == lir.Store
	d.nodes, d.names, d.values, d.width = append(d.nodes, n), append(d.names, name), append(d.values, value), d.width+width
}

func alike(a, b *lir.Node) bool {
	family := func(n *lir.Node) lir.Op {
		switch n = n.Uncast(); n.Op {
		case lir.InterleaveHi, lir.InterleaveOdd, lir.ConcatOdd:
			return n.Op - 1
		}
		return n.Uncast().Op
	}
	return family(a) == family(b) && (family(a) != lir.Scalar || a.Uncast().Exprs[0].Op == b.Uncast().Exprs[0].Op)
}

// text returns that of a phase, with nothing left waiting.
func (p *printer) text(phase lir.Phase) *gotext.Writer {
	d, operator := p.waiting[phase], ":="
	if d.stores {
		operator = "="
	}
	p.phases[phase].Assign(d.names, operator, d.values)
	p.waiting[phase] = definitions{}
	return &p.phases[phase]
}

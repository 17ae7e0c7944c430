package emit

// In a kernel with a loop of its own, each cursor is a variable. One with only inner loops has too many for that. It
// keeps those of each array in a table, from which a loop either takes pointers to move, or works out each address.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/gotext"
)

type pointers struct {
	names  map[*lir.Cursor]string
	tables []*table
	slopes []slope
	movers []mover // of the inner loop that is being printed
	locals map[string]string
}

// table holds the cursors of one array. Closures must not copy it: Go would do that with instructions from before AVX.
type table struct {
	name    string
	cursors []*lir.Cursor
}

// slope is the variable for a stride that is no constant.
type slope struct {
	name   string
	stride memory.Address
}

// mover is a pointer that follows a loop. Each multiple of a slope has its own, since Go folds only constants into a
// load.
type mover struct {
	name string
	lir.Address
}

// local returns the one name that all the loops of a kernel have for something.
func (p *printer) local(hint string) string {
	if p.locals == nil {
		p.locals = map[string]string{}
	}
	if p.locals[hint] == "" {
		p.locals[hint] = p.Scope.Name(hint)
	}
	return p.locals[hint]
}

// cursorsOf returns those that some nodes use.
func (p *printer) cursorsOf(nodes []*lir.Node) (cursors []*lir.Cursor) {
	for _, n := range nodes {
		if c := n.At.Cursor; c != nil && !slices.Contains(cursors, c) {
			cursors = append(cursors, c)
		}
	}
	return cursors
}

// pointer returns the Go for the address of an access, less its elements.
func (p *printer) pointer(n *lir.Node) string {
	c := n.At.Cursor
	switch {
	case p.k.Step > 0:
		if p.names == nil {
			p.names = map[*lir.Cursor]string{}
		}
		if p.names[c] == "" {
			p.names[c] = p.Scope.Name(c.Name)
		}
		return p.names[c]
	case n.Loop == nil || !c.Moves():
		return p.strided(p.slot(c), n.At)
	case n.Loop.Indexed:
		return p.strided(gotext.Call("scan.From", "&"+p.slot(c), p.stridesBy(c, p.local("step"))), n.At)
	}
	at := lir.Address{Cursor: c, Strides: n.At.Strides}
	k := slices.IndexFunc(p.movers, func(m mover) bool { return m.Address == at })
	if k < 0 {
		k, p.movers = len(p.movers), append(p.movers, mover{p.Scope.Name(c.Start.Array.Name + "Next"), at})
	}
	return p.movers[k].name
}

// slot returns a cursor's place in its table.
func (p *printer) slot(c *lir.Cursor) string {
	k := slices.IndexFunc(p.tables, func(t *table) bool { return t.cursors[0].Start.Array == c.Start.Array })
	if k < 0 {
		k, p.tables = len(p.tables), append(p.tables, &table{name: p.Scope.Name(c.Name)})
	}
	t := p.tables[k]
	if !slices.Contains(t.cursors, c) {
		t.cursors = append(t.cursors, c)
	}
	return t.name + "[" + gotext.Int(slices.Index(t.cursors, c)) + "]"
}

// strided moves a pointer on by the strides of an address.
func (p *printer) strided(pointer string, at lir.Address) string {
	if at.Strides == 0 {
		return pointer
	}
	return gotext.Call("scan.At", pointer, p.strides(at.Cursor, at.Strides))
}

// strides returns how far a cursor moves in some steps, and stridesBy in as many as a variable says.
func (p *printer) strides(c *lir.Cursor, steps int) string {
	if stride, constant := c.Stride.Constant(); constant {
		return gotext.Int(stride * steps)
	}
	return gotext.Times(p.slope(c), steps)
}

func (p *printer) stridesBy(c *lir.Cursor, steps string) string {
	if stride, constant := c.Stride.Constant(); constant {
		return gotext.Times(steps, stride)
	}
	return steps + "*" + p.slope(c)
}

func (p *printer) slope(c *lir.Cursor) string {
	k := slices.IndexFunc(p.slopes, func(s slope) bool { return s.stride.Equal(c.Stride) })
	if k < 0 {
		k, p.slopes = len(p.slopes), append(p.slopes, slope{p.Scope.Name(c.Start.Array.Name + "Stride"), c.Stride})
	}
	return p.slopes[k].name
}

func (p *printer) declareTables(w *gotext.Writer) {
	first, _ := ends(p.k)
	for _, t := range p.tables {
		w.Line(t.name, " := &[...]*", t.cursors[0].Start.Array.Type.GoName(), "{")
		for _, c := range t.cursors {
			w.Line("&", p.Frame.Cell(c.Start, first), ",")
		}
		w.Line("}")
	}
	for _, s := range p.slopes {
		w.Line(s.name, " := ", p.Frame.Offset(s.stride, first).Text)
	}
}

// takeScratch declares the cursors into scratch memory.
func (p *printer) takeScratch(w *gotext.Writer) {
	var first *lir.Cursor
	for _, c := range p.cursorsOf(p.nodes) {
		switch {
		case !c.InScratch():
		case first == nil:
			first = c
			w.Line(p.names[c], " := &scan.Take[uint8](&scratch, ", gotext.Int(p.k.Scratch), ")[", gotext.Int(c.Offset), "]")
		default:
			w.Line(p.names[c], " := ", gotext.Call("scan.At", p.names[first], gotext.Int(c.Offset-first.Offset)))
		}
	}
}

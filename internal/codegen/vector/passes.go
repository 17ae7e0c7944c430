package vector

// This file distributes a loop into passes over a strip of its turns. One turn of a scan is a long chain of dependent
// work that a core cannot overlap with the next, and it wants more registers than Go has. Each pass is a short loop
// instead, whose turns overlap, and which hands its results to the later ones through memory.

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/cost"
	"github.com/scandetect/scandetect/internal/codegen/lir"
)

// Due asks for values by the end of a pass, counted from 0. Any other work is done as late as it can be.
func (b *Builder) Due(pass int, values ...Value) {
	for _, v := range values {
		b.deadlines = append(b.deadlines, deadline{v.node, pass})
	}
}

type deadline struct {
	*node
	pass int
}

// Resume has a distributed loop replace a carried value between strips, by one that is built on Final values.
func (c *Carried) Resume(next Value) { c.Now.node.Resume = c.b.held(next) }

// distribution rebuilds the nodes of a loop as passes.
type distribution struct {
	b        *Builder
	passes   int
	strip    lir.Loop
	original []*node
	passOf   map[*node]int

	// The register in memory of each value that is kept there, and the nodes that a pass computes.
	held, handed     map[*node]int
	heldAt, handedAt *lir.Cursor // what lasts from strip to strip, and what each turn of a pass has to itself
	members          []map[*node]bool
}

// Distribute splits the loop, which must be complete and have no inner ones, into a pass for each of some levels.
func (b *Builder) Distribute(levels []int, turns int) {
	passes := len(levels)
	d := &distribution{
		b: b, passes: passes, strip: lir.Loop{Span: lir.Strip, Step: b.Step, Turns: turns, Light: true},
		original: b.Live(), held: map[*node]int{}, handed: map[*node]int{},
		heldAt: &lir.Cursor{Name: "held"}, handedAt: &lir.Cursor{Name: "handed"},
	}
	d.assignPasses()
	d.findMembers()
	stores, results := b.Effects, b.Results()
	b.Nodes, b.Effects = nil, nil

	for _, n := range d.original {
		if n.Phase == lir.Before {
			n.ID, b.Nodes = len(b.Nodes), append(b.Nodes, n)
		}
	}
	preamble := len(b.Nodes)
	for pass := range passes {
		d.strip.Level = levels[pass]
		d.buildPass(pass, stores)
	}
	finals := map[*node]*node{}
	for _, result := range results {
		// The outputs hold the result itself.
		*result = node{ID: len(b.Nodes), Op: lir.Copy, Type: result.Type, Phase: lir.After,
			Args: []*node{d.outside(result, lir.After, finals)}}
		result.ID, b.Nodes = len(b.Nodes), append(b.Nodes, result)
	}
	d.fillHeld(preamble)
	d.handedAt.Offset, d.handedAt.PerTurn = len(d.held)*b.Target.Bits/8, len(d.handed)*b.Target.Bits/8
	b.Step, b.Scratch = turns*b.Step, d.handedAt.Offset+turns*d.handedAt.PerTurn
}

// assignPasses puts each node in the last pass that its users and its deadline allow.
func (d *distribution) assignPasses() {
	d.passOf = map[*node]int{}
	for _, n := range d.original {
		if n.Phase == lir.During {
			d.passOf[n] = d.passes - 1
		}
	}
	var hasten func(n *node, pass int)
	hasten = func(n *node, pass int) {
		if now, inLoop := d.passOf[n]; inLoop && pass < now {
			d.passOf[n] = pass
			for _, arg := range append(slices.Clip(n.Args), n.Next) {
				hasten(arg, pass)
			}
		}
	}
	for _, due := range d.b.deadlines {
		hasten(due.Uncast(), due.pass)
	}
}

// redone reports whether a pass computes a value again, since it is at hand or no register of memory could hold it.
func (d *distribution) redone(n *node) bool {
	isWhole := n.Type.Lanes > 0 && n.Type.Kind != lir.Mask && n.Type.Size() == d.b.Target.Bits
	return !isWhole || n.Op == lir.Cast || n.Op.Loads() || n.IsZero() || n.Op == lir.Copy
}

func (d *distribution) findMembers() {
	d.members = make([]map[*node]bool, d.passes)
	for pass := range d.members {
		d.members[pass] = map[*node]bool{}
	}
	var need func(n *node, pass int)
	need = func(n *node, pass int) {
		switch {
		case n == nil || n.Phase != lir.During || d.members[pass][n]:
		case d.passOf[n] == pass || d.redone(n):
			d.members[pass][n] = true
			for _, arg := range append(slices.Clip(n.Args), n.Next) {
				need(arg, pass)
			}
		default:
			place(d.handed, n)
		}
	}
	for _, n := range d.original {
		need(n, d.passOf[n])
	}
}

func place(registers map[*node]int, n *node) int {
	if _, ok := registers[n]; !ok {
		registers[n] = len(registers)
	}
	return registers[n]
}

// fetch loads a value that is kept in memory.
func (d *distribution) fetch(n *node, cursor *lir.Cursor, register int, when lir.Phase) *node {
	loaded := d.b.fresh(registerLoad(d.b.Target.Bits, lir.Address{Cursor: cursor, Elements: register * d.b.Target.Bits / 8}, when))
	loaded.Hint, loaded.Topic = n.Hint, n.Topic
	return d.copyOf(node{Op: lir.Cast, Type: n.Type}, when, loaded)
}

func (d *distribution) put(n *node, cursor *lir.Cursor, register int, when lir.Phase) *node {
	stored := d.b.store(n, lir.Address{Cursor: cursor, Elements: register * d.b.Target.Bits / 8})
	stored.Phase, d.b.Effects = when, append(d.b.Effects, stored)
	return stored
}

func (d *distribution) copyOf(n node, when lir.Phase, args ...*node) *node {
	n.Phase, n.Args, n.Next, n.Resume, n.Loop = when, args, nil, nil, nil
	return d.b.fresh(n)
}

// outside rebuilds a value that does not change in a pass. Nothing stays in a register across a pass that does not use
// it, or Go would reload it in each turn.
func (d *distribution) outside(n *node, when lir.Phase, built map[*node]*node) *node {
	if built[n] == nil && (n.Phase == lir.During || n.Phase == lir.Before && !d.redone(n)) {
		built[n] = d.fetch(n, d.heldAt, place(d.held, n), when)
	} else if built[n] == nil {
		args := make([]*node, len(n.Args))
		for k, arg := range n.Args {
			args[k] = d.outside(arg, when, built)
		}
		built[n] = d.copyOf(*n, when, args...)
	}
	return built[n]
}

// inRegisters returns the fixed values that a pass has registers for, which are those that it uses most.
func (d *distribution) inRegisters(body []*node) []*node {
	var fixed []*node
	uses := map[*node]int{}
	for _, n := range body {
		for _, arg := range n.Args {
			if arg = arg.Uncast(); arg.Phase == lir.Before && n.Next == nil {
				if uses[arg]++; uses[arg] == 1 {
					fixed = append(fixed, arg)
				}
			}
		}
	}
	slices.SortStableFunc(fixed, func(a, b *node) int { return cmp.Compare(uses[b], uses[a]) })
	const temporaries = 4
	spare := d.b.Target.Registers - temporaries - cost.Pressure(body)
	return fixed[:min(max(spare, 0), len(fixed))]
}

func (d *distribution) buildPass(pass int, stores []*node) {
	body := slices.DeleteFunc(slices.Clone(d.original), func(n *node) bool { return !d.members[pass][n] })
	if len(body) == 0 {
		return
	}
	entry, built := map[*node]*node{}, map[*node]*node{}
	for _, n := range d.inRegisters(body) {
		built[n] = d.outside(n, lir.During, entry)
	}
	operand := func(n *node) *node {
		if built[n] == nil && n.Phase == lir.During {
			built[n] = d.fetch(n, d.handedAt, d.handed[n], lir.Within)
		}
		return d.outside(n, lir.Within, built)
	}
	var carried []*node
	d.b.Repeat(new(d.strip), func() {
		for _, n := range body {
			if n.Next != nil {
				built[n], carried = d.copyOf(*n, lir.Within, d.outside(n, lir.During, entry)), append(carried, n)
			} else {
				args := make([]*node, len(n.Args))
				for k, arg := range n.Args {
					args[k] = operand(arg)
				}
				built[n] = d.copyOf(*n, lir.Within, args...)
			}
			if register, ok := d.handed[n]; ok {
				d.put(built[n], d.handedAt, register, lir.Within)
			} else if slices.Contains(stores, n) {
				d.b.Effects = append(d.b.Effects, built[n])
			}
		}
		for _, n := range carried {
			built[n].Next = operand(n.Next)
		}
	})
	exit := map[*node]*node{}
	for _, n := range carried {
		exit[n] = d.copyOf(node{Op: lir.Copy, Type: n.Type}, lir.During, built[n])
	}
	for _, n := range carried {
		d.put(d.outside(cmp.Or(n.Resume, n), lir.During, exit), d.heldAt, d.held[n], lir.During)
	}
}

// fillHeld stores, before the loop, the fixed values and the first of each that is carried.
func (d *distribution) fillHeld(preamble int) {
	rest := slices.Clone(d.b.Nodes[preamble:])
	d.b.Nodes = d.b.Nodes[:preamble]
	for _, n := range d.original {
		if register, ok := d.held[n]; ok && n.Phase == lir.Before {
			d.put(n, d.heldAt, register, lir.Before)
		} else if ok {
			d.put(n.Args[0], d.heldAt, register, lir.Before)
		}
	}
	for _, loop := range d.b.Loops {
		loop.End += len(d.b.Nodes) - preamble
	}
	for _, n := range rest {
		n.ID, d.b.Nodes = len(d.b.Nodes), append(d.b.Nodes, n)
	}
}

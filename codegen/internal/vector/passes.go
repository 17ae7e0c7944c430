package vector

// This file distributes a loop into passes over a strip of its turns. One turn of a scan is a long chain of dependent
// work that a core cannot overlap with the next, and it wants more registers than Go has. Each pass is a short loop
// instead, whose turns overlap, and which hands its results to the later ones through memory.

import (
	"cmp"
	"slices"
	"strings"
)

// Strip says how to distribute a loop.
type Strip struct {
	Passes, Turns int
	Loop          LoopWriter // of one pass

	// Two pointers to bytes: one to what lasts from strip to strip, and one that moves on at each turn of a pass.
	Held, Handed string
}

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
func (c *Carried) Resume(next Value) { c.Now.node.resume = c.b.held(next) }

// distribution rebuilds the nodes of a loop as passes.
type distribution struct {
	*Builder
	Strip
	original []*node
	passOf   map[*node]int

	// The register in memory of each value that is kept there, and the nodes that a pass computes.
	held, handed map[*node]int
	members      []map[*node]bool
}

// Distribute splits the loop, which must be complete and have no inner ones. It returns the bytes that it needs behind
// Held, and those by which Handed moves at each turn.
func (b *Builder) Distribute(strip Strip) (held, handed int) {
	d := &distribution{Builder: b, Strip: strip, original: b.live(), held: map[*node]int{}, handed: map[*node]int{}}
	d.assignPasses()
	d.findMembers()
	stores, results := b.stores, b.results
	b.nodes, b.stores, b.results = nil, nil, nil

	for _, n := range d.original {
		if n.phase == before {
			n.id, b.nodes = len(b.nodes), append(b.nodes, n)
		}
	}
	preamble := len(b.nodes)
	for pass := range strip.Passes {
		d.buildPass(pass, stores)
	}
	finals := map[*node]*node{}
	for _, result := range results {
		// Callers hold the result itself.
		*result = node{id: len(b.nodes), goType: result.goType, format: "%s", phase: after,
			args: []*node{d.outside(result, after, finals)}}
		result.id, b.nodes, b.results = len(b.nodes), append(b.nodes, result), append(b.results, result)
	}
	d.fillHeld(preamble)
	return len(d.held) * b.Target.Bits / 8, len(d.handed) * b.Target.Bits / 8
}

// assignPasses puts each node in the last pass that its users and its deadline allow.
func (d *distribution) assignPasses() {
	d.passOf = map[*node]int{}
	for _, n := range d.original {
		if n.phase == during {
			d.passOf[n] = d.Passes - 1
		}
	}
	var hasten func(n *node, pass int)
	hasten = func(n *node, pass int) {
		if now, inLoop := d.passOf[n]; inLoop && pass < now {
			d.passOf[n] = pass
			for _, arg := range append(slices.Clip(n.args), n.next) {
				hasten(arg, pass)
			}
		}
	}
	for _, due := range d.deadlines {
		hasten(due.uncast(), due.pass)
	}
}

// redone reports whether a pass computes a value again, since it is at hand or no register of memory could hold it.
func (d *distribution) redone(n *node) bool {
	for _, bits := range []int{8, 16, 32, 64} {
		for _, kind := range []string{"Int", "Uint", "Float"} {
			if strings.HasPrefix(n.goType, kind) && n.goType == d.register(kind, bits) {
				return n.cast || n.isLoad || n.isZero() || n.format == "%s"
			}
		}
	}
	return true
}

func (d *distribution) findMembers() {
	d.members = make([]map[*node]bool, d.Passes)
	for pass := range d.members {
		d.members[pass] = map[*node]bool{}
	}
	var need func(n *node, pass int)
	need = func(n *node, pass int) {
		switch {
		case n == nil || n.phase != during || d.members[pass][n]:
		case d.passOf[n] == pass || d.redone(n):
			d.members[pass][n] = true
			for _, arg := range append(slices.Clip(n.args), n.next) {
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
func (d *distribution) fetch(n *node, pointer string, register int, when phase) *node {
	loaded := d.fresh(registerLoad(d.Target.Bits, pointer, register*d.Target.Bits/8, when))
	loaded.hint = n.hint
	return d.copyOf(d.cast(n.goType, loaded), when, loaded)
}

func (d *distribution) put(n *node, pointer string, register int, when phase) *node {
	stored := d.store(n, pointer, register*d.Target.Bits/8)
	stored.phase, d.stores = when, append(d.stores, stored)
	return stored
}

func (d *distribution) copyOf(n node, when phase, args ...*node) *node {
	n.phase, n.args, n.next, n.resume, n.loop = when, args, nil, nil, nil
	return d.fresh(n)
}

// outside rebuilds a value that does not change in a pass. Nothing stays in a register across a pass that does not use
// it, or Go would reload it in each turn.
func (d *distribution) outside(n *node, when phase, built map[*node]*node) *node {
	if built[n] == nil && (n.phase == during || n.phase == before && !d.redone(n)) {
		built[n] = d.fetch(n, d.Held, place(d.held, n), when)
	} else if built[n] == nil {
		args := make([]*node, len(n.args))
		for k, arg := range n.args {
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
		for _, arg := range n.args {
			if arg = arg.uncast(); arg.phase == before && n.next == nil {
				if uses[arg]++; uses[arg] == 1 {
					fixed = append(fixed, arg)
				}
			}
		}
	}
	slices.SortStableFunc(fixed, func(a, b *node) int { return cmp.Compare(uses[b], uses[a]) })
	const temporaries = 4
	spare := d.Target.Registers - temporaries - pressure(body)
	return fixed[:min(max(spare, 0), len(fixed))]
}

func (d *distribution) buildPass(pass int, stores []*node) {
	body := slices.DeleteFunc(slices.Clone(d.original), func(n *node) bool { return !d.members[pass][n] })
	if len(body) == 0 {
		return
	}
	entry, built := map[*node]*node{}, map[*node]*node{}
	for _, n := range d.inRegisters(body) {
		built[n] = d.outside(n, during, entry)
	}
	operand := func(n *node) *node {
		if built[n] == nil && n.phase == during {
			built[n] = d.fetch(n, d.Handed, d.handed[n], within)
		}
		return d.outside(n, within, built)
	}
	var carried []*node
	d.repeat(&Repeat{turns: d.Turns, write: d.Strip.Loop, light: true}, func() {
		for _, n := range body {
			if n.next != nil {
				built[n], carried = d.copyOf(*n, within, d.outside(n, during, entry)), append(carried, n)
			} else {
				args := make([]*node, len(n.args))
				for k, arg := range n.args {
					args[k] = operand(arg)
				}
				built[n] = d.copyOf(*n, within, args...)
			}
			if register, ok := d.handed[n]; ok {
				d.put(built[n], d.Handed, register, within)
			} else if slices.Contains(stores, n) {
				d.stores = append(d.stores, built[n])
			}
		}
		for _, n := range carried {
			built[n].next = operand(n.next)
		}
	})
	exit := map[*node]*node{}
	for _, n := range carried {
		exit[n] = d.copyOf(node{goType: n.goType, format: "%s"}, during, built[n])
	}
	for _, n := range carried {
		d.put(d.outside(cmp.Or(n.resume, n), during, exit), d.Held, d.held[n], during)
	}
}

// fillHeld stores, before the loop, the fixed values and the first of each that is carried.
func (d *distribution) fillHeld(preamble int) {
	rest := slices.Clone(d.nodes[preamble:])
	d.nodes = d.nodes[:preamble]
	for _, n := range d.original {
		if register, ok := d.held[n]; ok && n.phase == before {
			d.put(n, d.Held, register, before)
		} else if ok {
			d.put(n.args[0], d.Held, register, before)
		}
	}
	for _, loop := range d.repeats {
		loop.end += len(d.nodes) - preamble
	}
	for _, n := range rest {
		n.id, d.nodes = len(d.nodes), append(d.nodes, n)
	}
}

package vector

import "slices"

// live returns the nodes that the stores and results need, in the order in which they were made.
func (b *Builder) live() []*node {
	needed := make([]bool, len(b.nodes))
	for pending := slices.Concat(b.stores, b.results); len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !needed[n.id] {
			needed[n.id] = true
			pending = append(pending, n.args...)
			for _, other := range []*node{n.next, n.source, n.resume} {
				if other != nil {
					pending = append(pending, other)
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(b.nodes), func(n *node) bool { return !needed[n.id] })
}

const (
	callCycles  = 20
	sweepCycles = 80 // of a call with the vectors that it captures
)

// Cost estimates a loop in cycles.
type Cost struct {
	Turn    float64
	Once    float64 // before and after the loop
	Latency float64 // the longest chain from the start to the end, with one turn of each loop
	Size    int     // operations in the largest loop
	Waiting bool    // a chain that is carried from turn to turn holds it up

	Inner map[*Repeat]float64 // one turn of each inner loop
}

// Cost prices the loop.
func (b *Builder) Cost() Cost {
	c := Cost{Inner: map[*Repeat]float64{}}
	bodies, sizes := map[*Repeat][]*node{}, map[*Repeat]int{}
	ready := make([]float64, len(b.nodes))
	for _, n := range b.live() {
		for _, arg := range n.args {
			ready[n.id] = max(ready[n.id], ready[arg.id])
		}
		ready[n.id] += n.cost.latency
		c.Latency = max(c.Latency, ready[n.id])
		switch {
		case n.phase == during || n.phase == within:
			bodies[n.loop] = append(bodies[n.loop], n)
			if !n.cast {
				sizes[n.loop]++
				c.Size = max(c.Size, sizes[n.loop])
			}
		case !n.cast:
			c.Once += max(n.cost.ops, 1) / 2
		}
	}
	outer := b.time(bodies[nil])
	c.Turn, c.Waiting = outer.turn(), outer.carried > 0.7*outer.throughput
	for _, loop := range b.repeats {
		if body := bodies[loop]; body != nil {
			inner := b.time(body)
			switch c.Turn += inner.turn() * float64(loop.turns); {
			case loop.turns == 0:
				c.Turn += inner.path + callCycles
			case loop.light:
				c.Latency += inner.path
			default:
				c.Turn += inner.path + sweepCycles
			}
			c.Waiting, c.Inner[loop] = false, inner.turn()
		}
	}
	return c
}

// timing is what limits one turn of a loop.
type timing struct {
	throughput float64
	carried    float64 // the longest chain from turn to turn
	path       float64 // the longest chain within a turn
	size       float64
}

// waiting returns the cycles of one turn, given unlimited units. A core looks only so far ahead, so the turns of a
// large loop hardly overlap.
func (t timing) waiting() float64 {
	const lookAhead = 110 // operations
	return max(t.carried, t.path/(0.2+max(1, lookAhead/max(t.size, 1))))
}

func (t timing) turn() float64 {
	const clumsy = 800 // the operations at which Go's moves and spills about double the time
	return (max(t.throughput, t.waiting()) + 0.3*min(t.throughput, t.waiting())) * (1 + t.size/clumsy)
}

func (b *Builder) time(body []*node) timing {
	const loopOps = 3
	var demand [ports]float64
	var count float64
	for _, n := range body {
		if demand[n.cost.port] += n.cost.ops; n.cost.port == arithmetic || n.cost.port == shuffling {
			count += min(n.cost.ops, 1.5)
		}
	}
	// A register of a whole cache line straddles two on the stack, which is not aligned.
	straddling := 1.0
	if b.wide() {
		straddling = 2
	}
	if b.Unaligned {
		demand[loading], demand[storing] = straddling*demand[loading], straddling*demand[storing]
	}
	const wasted = 2 // registers, as Go orders a loop less well than it is written
	spills, reloads := traffic(body, b.Target.Registers-wasted)
	loads, stores := demand[loading]+straddling*reloads, demand[storing]+straddling*spills
	computing := demand[arithmetic] + demand[shuffling]
	t := timing{size: count, throughput: max(
		computing/3.2, demand[shuffling]/1.8, loads/2, stores, (computing+2*loads+2*stores+loopOps)/5,
	)}
	t.path, t.carried = chains(body)
	return t
}

// chains times a few turns with unlimited units. It returns the length of the first, and how much each of the last
// ones added.
func chains(body []*node) (path, carried float64) {
	if len(body) == 0 {
		return 0, 0
	}
	const warmUp, measured = 4, 4
	ready, handed := make([]float64, body[len(body)-1].id+1), make([]float64, body[len(body)-1].id+1)
	var start, end float64
	for turn := range warmUp + measured {
		for _, n := range body {
			if ready[n.id] = handed[n.id]; n.next != nil {
				continue
			}
			for _, arg := range n.args {
				ready[n.id] = max(ready[n.id], ready[arg.id])
			}
			if ready[n.id] += n.cost.latency; turn == 0 {
				path = max(path, ready[n.id])
			}
		}
		for _, n := range body {
			if n.next != nil && n.next.id < len(ready) {
				handed[n.id] = ready[n.next.id]
				end = max(end, handed[n.id])
			}
		}
		if turn == warmUp-1 {
			start = end
		}
	}
	return path, (end - start) / measured
}

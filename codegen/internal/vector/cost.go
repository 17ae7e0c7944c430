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
			if pending = append(pending, n.args...); n.next != nil {
				pending = append(pending, n.next)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(b.nodes), func(n *node) bool { return !needed[n.id] })
}

// Cost estimates a loop in cycles.
type Cost struct {
	Throughput float64 // of one turn, if nothing waits
	Latency    float64 // of one turn, along the longest chain that is carried
	Once       float64 // before and after the loop
	Size       int     // operations in one turn
}

// Turn returns the cycles of one turn.
func (c Cost) Turn() float64 { return max(c.Throughput, c.Latency) + 0.15*min(c.Throughput, c.Latency) }

// Cost prices the loop.
func (b *Builder) Cost() Cost {
	var c Cost
	var demand [ports]float64
	nodes := b.live()
	for _, n := range nodes {
		if n.phase == during {
			demand[n.cost.port] += n.cost.ops
			c.Size++
		} else if !n.cast {
			c.Once += max(n.cost.ops, 1) / 2
		}
	}
	const loopOps = 3
	moves := 2 * max(float64(pressure(nodes)-b.Target.Registers), 0)
	computing := demand[arithmetic] + demand[shuffling]
	c.Throughput = max(
		computing/3.2, demand[shuffling]/1.8, (demand[loading]+moves)/2, demand[storing]+moves/4,
		(computing+2*demand[loading]+2*demand[storing]+2*moves+loopOps)/5,
	)
	c.Latency = chain(nodes, len(b.nodes))
	return c
}

// pressure returns the most values that are wanted at once in the loop, counting a constant as half, since it can be
// loaded again without ever being stored.
func pressure(nodes []*node) int {
	last := map[*node]int{}
	base := func(n *node) *node {
		if n.cast {
			return n.args[0]
		}
		return n
	}
	for k, n := range nodes {
		for _, arg := range n.args {
			if n.phase == during && n.next == nil {
				last[base(arg)] = k
			}
		}
	}
	change := make([]float64, len(nodes)+1)
	for k, n := range nodes {
		end, used := last[n]
		switch {
		case n.next != nil:
			change[0]++
		case used && n.phase == before:
			change[0] += 0.5
		case used:
			change[k]++
			change[end]--
		}
	}
	var now, most float64
	for _, by := range change {
		now += by
		most = max(most, now)
	}
	return int(most)
}

// chain times a few turns with unlimited units, and returns how much the last ones took.
func chain(nodes []*node, count int) float64 {
	const warmUp, measured = 4, 4
	ready, carried := make([]float64, count), make([]float64, count)
	var start, end float64
	for turn := range warmUp + measured {
		for _, n := range nodes {
			switch {
			case n.next != nil:
				ready[n.id] = carried[n.id]
			case n.phase == during:
				for _, arg := range n.args {
					ready[n.id] = max(ready[n.id], ready[arg.id]+n.cost.latency)
				}
			}
		}
		for _, n := range nodes {
			if n.next != nil {
				carried[n.id] = ready[n.next.id]
				end = max(end, carried[n.id])
			}
		}
		if turn == warmUp-1 {
			start = end
		}
	}
	return (end - start) / measured
}

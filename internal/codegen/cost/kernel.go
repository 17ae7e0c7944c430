package cost

import "github.com/scandetect/scandetect/internal/codegen/lir"

// Estimate is the time of a kernel in cycles.
type Estimate struct {
	Turn    float64
	Once    float64 // before and after the loop
	Latency float64 // the longest chain from the start to the end, with one turn of each loop
	Size    int     // operations in the largest loop
	Waiting bool    // a chain that is carried from turn to turn holds it up

	Inner map[*lir.Loop]float64 // one turn of each inner loop
}

// Of prices a kernel.
func Of(k *lir.Kernel) Estimate {
	c := Estimate{Inner: map[*lir.Loop]float64{}}
	bodies, sizes := map[*lir.Loop][]*lir.Node{}, map[*lir.Loop]int{}
	ready, demands := make([]float64, len(k.Nodes)), make([]demand, len(k.Nodes))
	for _, n := range k.Live() {
		demands[n.ID] = demandOf(k, n)
		for _, arg := range n.Args {
			ready[n.ID] = max(ready[n.ID], ready[arg.ID])
		}
		ready[n.ID] += demands[n.ID].latency
		c.Latency = max(c.Latency, ready[n.ID])
		switch {
		case n.Phase == lir.During || n.Phase == lir.Within:
			bodies[n.Loop] = append(bodies[n.Loop], n)
			if n.Op != lir.Cast {
				sizes[n.Loop]++
				c.Size = max(c.Size, sizes[n.Loop])
			}
		case n.Op != lir.Cast:
			c.Once += max(demands[n.ID].ops, 1) / 2
		}
	}
	outer := time(k, bodies[nil], demands)
	c.Turn, c.Waiting = outer.turn(), outer.carried > 0.7*outer.throughput
	for _, loop := range k.Loops {
		if body := bodies[loop]; body != nil {
			inner := time(k, body, demands)
			switch c.Turn += inner.turn() * float64(loop.Turns); {
			case loop.Span > lir.Strip:
				c.Turn += inner.path + core.innerCall
			case loop.Light:
				c.Latency += inner.path
			default:
				c.Turn += inner.path + core.sweep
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
	return max(t.carried, t.path/(0.2+max(1, core.lookAhead/max(t.size, 1))))
}

func (t timing) turn() float64 {
	return (max(t.throughput, t.waiting()) + 0.3*min(t.throughput, t.waiting())) * (1 + t.size/core.clumsy)
}

func time(k *lir.Kernel, body []*lir.Node, demands []demand) timing {
	const loopOps = 3
	var used [ports]float64
	var count float64
	for _, n := range body {
		if used[demands[n.ID].port] += demands[n.ID].ops; demands[n.ID].port == arithmetic || demands[n.ID].port == shuffling {
			count += min(demands[n.ID].ops, 1.5)
		}
	}
	// A register of a whole cache line straddles two on the stack, which is not aligned.
	straddling := 1.0
	if k.Target == lir.AVX512 {
		straddling = 2
	}
	if k.Unaligned {
		used[loading], used[storing] = straddling*used[loading], straddling*used[storing]
	}
	const wasted = 2 // registers, as Go orders a loop less well than it is written
	spills, reloads := traffic(body, k.Target.Registers-wasted)
	loads, stores := used[loading]+straddling*reloads, used[storing]+straddling*spills
	computing := used[arithmetic] + used[shuffling]
	t := timing{size: count, throughput: max(
		computing/core.computeRate, used[shuffling]/core.shuffleRate, loads/core.loadRate, stores/core.storeRate,
		(computing+2*loads+2*stores+loopOps)/core.issueRate,
	)}
	t.path, t.carried = chains(body, demands)
	return t
}

// chains times a few turns with unlimited units. It returns the length of the first, and how much each of the last
// ones added.
func chains(body []*lir.Node, demands []demand) (path, carried float64) {
	if len(body) == 0 {
		return 0, 0
	}
	const warmUp, measured = 4, 4
	ready, handed := make([]float64, body[len(body)-1].ID+1), make([]float64, body[len(body)-1].ID+1)
	var start, end float64
	for turn := range warmUp + measured {
		for _, n := range body {
			if ready[n.ID] = handed[n.ID]; n.Next != nil {
				continue
			}
			for _, arg := range n.Args {
				ready[n.ID] = max(ready[n.ID], ready[arg.ID])
			}
			if ready[n.ID] += demands[n.ID].latency; turn == 0 {
				path = max(path, ready[n.ID])
			}
		}
		for _, n := range body {
			if n.Next != nil && n.Next.ID < len(ready) {
				handed[n.ID] = ready[n.Next.ID]
				end = max(end, handed[n.ID])
			}
		}
		if turn == warmUp-1 {
			start = end
		}
	}
	return path, (end - start) / measured
}

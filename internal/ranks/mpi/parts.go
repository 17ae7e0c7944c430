package mpi

// Which rank has which cells, and moving them to the ranks that want them.

import "slices"

// grid is a plan at certain sizes, on a number of ranks.
type grid struct {
	*Plan
	params []int
	ranks  int
}

// at returns what the plan's functions take.
func (g grid) at(block, strip Range) []int {
	return append(slices.Clip(g.params), block.Lo, block.Hi, strip.Lo, strip.Hi)
}

func (g grid) extent(layout Layout) Range {
	if layout == nil {
		return Range{}
	}
	_, lo, hi := layout(g.params)
	return Range{lo, max(hi, lo)}
}

// block returns a rank's share of a layout.
func (g grid) block(layout, rank int) Range {
	if layout == Whole {
		return Range{}
	}
	all := g.extent(g.Layouts[layout])
	each, extra := (all.Hi-all.Lo)/g.ranks, (all.Hi-all.Lo)%g.ranks
	return Range{all.Lo + rank*each + min(rank, extra), all.Lo + (rank+1)*each + min(rank+1, extra)}
}

// own returns the cells of an array that a rank answers for.
func (g grid) own(array, rank int) Box {
	a := g.Arrays[array]
	box := a.Box(g.params)
	if a.Layout == Whole {
		return box
	}
	origin, _, _ := g.Layouts[a.Layout](g.params)
	block, all := g.block(a.Layout, rank), box[a.Axis]
	index := func(position int) int { return max(min(origin+position-a.Shift, all.Hi), all.Lo) }
	if rank > 0 {
		box[a.Axis].Lo = index(block.Lo)
	}
	if rank < g.ranks-1 {
		box[a.Axis].Hi = index(block.Hi)
	}
	return box
}

func (g grid) wanted(phase *Phase, slot Slot, rank int) Box {
	return slot.Wanted(g.at(g.block(phase.Layout, rank), Range{})).intersect(g.Arrays[slot.Array].Box(g.params))
}

// held returns the cells of an array that a rank has in memory: its own, and of an input those that its block reads.
func (g grid) held(array, rank int) Box {
	box, axis := g.own(array, rank), g.Arrays[array].Axis
	for k := range g.Phases {
		for _, slot := range g.Phases[k].Slots {
			if slot.Array != array || !slot.Held {
				continue
			}
			if wanted := g.wanted(&g.Phases[k], slot, rank); wanted.Len() > 0 {
				box[axis] = Range{min(box[axis].Lo, wanted[axis].Lo), max(box[axis].Hi, wanted[axis].Hi)}
			}
		}
	}
	return box
}

// Part returns the cells of an input or an output that this rank holds.
func (p *Plan) Part(c *Comm, params []int, array int) Box {
	return grid{p, params, c.size}.held(array, c.rank)
}

// fetch returns the cells that a slot wants. Every rank works out what every other lacks, so none has to ask.
func (r *run) fetch(phase *Phase, slot Slot) piece {
	mine := r.arrays[slot.Array]
	if slot.Held || r.Arrays[slot.Array].Layout == Whole {
		return mine
	}
	wanted, lacks, same := make([]Box, r.ranks), make([]bool, r.ranks), true
	for rank := range wanted {
		wanted[rank] = r.wanted(phase, slot, rank)
		lacks[rank] = !r.held(slot.Array, rank).holds(wanted[rank])
		same = same && slices.Equal(wanted[rank], wanted[0])
	}
	if !slices.Contains(lacks, true) {
		return mine
	}
	moved := func(from, to int) Box { return r.own(slot.Array, from).intersect(wanted[to]) }
	offer := func(to int) []byte {
		cells, _ := mine.view(moved(r.comm.rank, to))
		return cells.data
	}
	arrival := r.comm.receive
	if same {
		all := r.comm.gather(offer(r.comm.rank), func(from int) int { return moved(from, from).Len() * mine.size })
		arrival = func(from int) []byte { return all[from] }
	} else {
		for to := range r.ranks {
			if to != r.comm.rank && lacks[to] && moved(r.comm.rank, to).Len() > 0 {
				r.comm.send(to, offer(to))
			}
		}
	}
	if !lacks[r.comm.rank] {
		return mine
	}
	fetched := newPiece(wanted[r.comm.rank], mine.size)
	fetched.take(mine)
	for from := range r.ranks {
		if box := moved(from, r.comm.rank); from != r.comm.rank && box.Len() > 0 {
			fetched.take(piece{box, arrival(from), mine.size})
		}
	}
	return fetched
}

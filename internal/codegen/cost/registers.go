package cost

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
)

// uses lists, for each value that a loop reads, the places in its body that do. The next turn reads what is carried.
func uses(body []*lir.Node) map[*lir.Node][]int {
	places := map[*lir.Node][]int{}
	for k, n := range body {
		if n.Op == lir.Cast || n.Next != nil {
			continue
		}
		for _, arg := range n.Args {
			places[arg.Uncast()] = append(places[arg.Uncast()], k)
		}
	}
	for _, n := range body {
		if n.Next != nil {
			places[n.Next.Uncast()] = append(places[n.Next.Uncast()], len(body))
		}
	}
	return places
}

// Pressure returns the most values of a loop's own that are wanted at once.
func Pressure(body []*lir.Node) (most int) {
	places, change := uses(body), make([]int, len(body)+1)
	for k, n := range body {
		if used := places[n]; n.Next != nil && len(used) > 0 {
			change[0]++
			change[used[len(used)-1]]--
		} else if len(used) > 0 {
			change[k]++
			change[used[len(used)-1]]--
		}
	}
	now := 0
	for _, by := range change {
		now += by
		most = max(most, now)
	}
	return most
}

// traffic counts the stores and loads of one turn that come of having only so many registers. Like Go, it gives up the
// value that is wanted last.
func traffic(body []*lir.Node, registers int) (spills, reloads float64) {
	places, own, saved := uses(body), map[*lir.Node]bool{}, map[*lir.Node]bool{}
	var held []*lir.Node
	fixed := 0
	for _, n := range body {
		if own[n] = true; n.Next != nil {
			held = append(held, n)
		}
	}
	for n := range places {
		if !own[n] {
			fixed++
		}
	}
	// Registers that the loop's own values leave free hold fixed ones for good.
	reloads = -float64(min(max(registers-Pressure(body), 0), fixed))
	admit := func(n *lir.Node) {
		for len(held) >= registers {
			last := 0
			for k, other := range held {
				if len(places[held[last]]) > 0 && (len(places[other]) == 0 || places[other][0] > places[held[last]][0]) {
					last = k
				}
			}
			if victim := held[last]; own[victim] && !saved[victim] && len(places[victim]) > 0 {
				saved[victim] = true
				spills++
			}
			held = slices.Delete(held, last, last+1)
		}
		held = append(held, n)
	}
	for _, n := range body {
		if n.Op == lir.Cast || n.Next != nil {
			continue
		}
		for _, arg := range n.Args {
			if arg = arg.Uncast(); !slices.Contains(held, arg) {
				reloads++
				admit(arg)
			}
		}
		for _, arg := range n.Args {
			places[arg.Uncast()] = places[arg.Uncast()][1:]
		}
		if len(places[n]) > 0 {
			admit(n)
		}
	}
	return spills, max(reloads, 0)
}

package distribute

// Choosing the index along which each variable is cut, and the variables that run together.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
)

type planner struct {
	*Plan
	Options
	verdict *ir.Variable // nil unless the system is checked
	uses    []*use
	cycles  [][]*ir.Variable // the strongly connected components, producers first
	axes    axes
	layout  map[string]int // of each variable that has been placed
	cutBy   map[*Slot]int  // the axis of each array that a phase reads only its own stretch of
}

func newPlanner(sys *ir.System, options Options) *planner {
	sys = sys.Clone()
	needed := sys.Needed()
	sys.Variables = filter(sys.Variables, func(v *ir.Variable) bool { return v.Role != ir.Local || needed[v.Name] })
	p := &planner{Plan: &Plan{System: sys}, Options: options, uses: findUses(sys), axes: axes{},
		layout: map[string]int{}, cutBy: map[*Slot]int{}}
	if outputs := sys.WithRole(ir.Output); options.Checked {
		p.verdict = outputs[len(outputs)-1]
	}

	computed := filter(sys.Variables, func(v *ir.Variable) bool { return v.Role != ir.Input })
	number, needs := map[string]int{}, make([][]int, len(computed))
	for k, v := range computed {
		number[v.Name] = k
	}
	for _, u := range p.among(computed) {
		needs[number[u.reader.Name]] = append(needs[number[u.reader.Name]], number[u.of.Name])
	}
	for k, v := range computed {
		for _, r := range recurrences(v) {
			for _, name := range r.Variables() {
				needs[k] = append(needs[k], number[name])
			}
		}
	}
	for _, members := range depend.Components(len(computed), func(k int) []int { return needs[k] }) {
		var cycle []*ir.Variable
		for _, k := range slices.Sorted(slices.Values(members)) {
			cycle = append(cycle, computed[k])
		}
		p.cycles = append(p.cycles, cycle)
	}
	return p
}

// servesVerdict reports whether a variable is there only to check the others.
func (p *planner) servesVerdict(v *ir.Variable) bool {
	return p.verdict != nil && v.Source == p.verdict.Source
}

func (p *planner) among(members []*ir.Variable) []*use {
	return filter(p.uses, func(u *use) bool {
		return slices.Contains(members, u.reader) && slices.Contains(members, u.of)
	})
}

// group is some variables, and how they would run as one phase.
type group struct {
	members        []*ir.Variable
	kind           Kind
	why            string // it is no better
	blocks, strips *alignment
	levels         [][]*ir.Recurrence
}

func (p *planner) examine(members []*ir.Variable, along axes) *group {
	g, uses := &group{members: members, kind: Repeated}, p.among(members)
	if g.blocks, g.why = align(members, uses, along); g.blocks == nil {
		return g
	} else if !g.blocks.carries {
		g.kind = Independent
		return g
	}
	first := members[0]
	g.kind, g.why = InOrder, "no other index can be cut into strips"
	if !slices.ContainsFunc(members, func(v *ir.Variable) bool { return v.Domain.Dims() > 1 }) {
		if g.levels, g.why = p.findLevels(g, newLayout(p.System, members, g.blocks)); g.levels != nil {
			g.kind = Summarised
		}
	}
	for axis := range first.Domain.Dims() {
		across := spread(first, axis, uses)
		if slices.ContainsFunc(members, func(v *ir.Variable) bool { return across[v.Name] == along[v.Name] }) {
			continue
		}
		if g.strips, _ = align(members, uses, across); g.strips != nil {
			g.kind = Pipelined
			break
		}
	}
	return g
}

// cost ranks the ways to cut a cycle. Those with the most indices count for most.
func (g *group) cost() int {
	cost := 2 * int(g.kind)
	if g.strips != nil && g.strips.axes[g.members[0].Name] > 0 {
		cost++ // such strips are not consecutive in memory
	}
	return cost << (6 * min(dims(g.members), 3))
}

func dims(variables []*ir.Variable) (most int) {
	for _, v := range variables {
		most = max(most, v.Domain.Dims())
	}
	return most
}

// place gives each cycle a layout, starting from those with the most indices.
func (p *planner) place() error {
	pending := slices.Clone(p.cycles)
	slices.SortStableFunc(pending, func(a, b []*ir.Variable) int { return cmp.Compare(dims(b), dims(a)) })
	for len(pending) > 0 {
		cycle := pending[0]
		best, reasons := p.bestCut(pending)
		if best == nil && dims(cycle) > 0 && len(p.Layouts) == 0 && !isSmall(cycle) {
			return &Refusal{cycle[0].Pos, fmt.Sprintf("%s cannot be cut into blocks: %s", cycle[0].Source,
				strings.Join(reasons, "; "))}
		}
		if best == nil || len(p.Layouts) > 0 && isSmall(cycle) {
			p.assign(cycle, nil, Whole)
		} else {
			p.newLayout(best...)
		}
		pending = slices.DeleteFunc(pending, func(cycle []*ir.Variable) bool {
			_, placed := p.layout[cycle[0].Name]
			return placed
		})
	}
	if p.Redistribute {
		p.redistribute()
	}
	return nil
}

// isSmall reports whether some variables have so few points, at any size, that messages would cost more.
func isSmall(variables []*ir.Variable) bool {
	const few = 1 << 10
	for _, v := range variables {
		points := int64(1)
		for _, interval := range v.Domain.Box() {
			if !isConstant(interval) {
				return false
			}
			lo, hi := interval.Eval(nil, nil)
			if points *= min(hi-lo+1, few+1); points > few {
				return false
			}
		}
	}
	return true
}

// bestCut tries each index of the first cycle, and returns the groups of all the cycles that the best one reaches.
func (p *planner) bestCut(cycles [][]*ir.Variable) (best []*group, reasons []string) {
	seed := slices.MaxFunc(cycles[0], func(a, b *ir.Variable) int { return a.Domain.Dims() - b.Domain.Dims() })
	uses, least := p.among(slices.Concat(cycles...)), []int{}
	for axis := range seed.Domain.Dims() {
		along := spread(seed, axis, uses)
		var groups []*group
		highest, total := 0, 0
		for k, cycle := range cycles {
			g := p.examine(cycle, along)
			if k == 0 && g.kind == Repeated {
				reasons = append(reasons, fmt.Sprintf("along %s, %s", seed.Indices[axis], g.why))
				break
			}
			if g.kind != Repeated {
				groups = append(groups, g)
			} else if _, reached := along[cycle[0].Name]; !reached {
				g.kind = Summarised // it gets a layout of its own, at the price of some messages
			}
			highest, total = max(highest, g.cost()), total+g.cost()
		}
		// Cycles that fuse run as the worst of them does.
		if cost := []int{highest, total}; groups != nil && (best == nil || slices.Compare(cost, least) < 0) {
			best, least = groups, cost
		}
	}
	return best, reasons
}

func (p *planner) newLayout(groups ...*group) {
	for _, g := range groups {
		p.assign(g.members, g.blocks.axes, len(p.Layouts))
	}
	p.Layouts = append(p.Layouts, Layout{})
}

func (p *planner) assign(members []*ir.Variable, along axes, layout int) {
	for _, v := range members {
		p.layout[v.Name], p.axes[v.Name] = layout, along[v.Name]
	}
}

func (p *planner) redistribute() {
	for _, cycle := range p.cycles {
		switch {
		case p.layout[cycle[0].Name] == Whole:
		case p.servesVerdict(cycle[0]):
			p.followChecked(cycle)
		case p.examine(cycle, p.axes).kind >= Pipelined:
			if best, _ := p.bestCut([][]*ir.Variable{cycle}); best != nil && best[0].kind == Independent {
				p.newLayout(best...)
			}
		}
	}
}

// followChecked keeps a check with the array that it reads, so that no array moves only to be checked.
func (p *planner) followChecked(cycle []*ir.Variable) {
	for _, u := range p.uses {
		if layout, placed := p.layout[u.of.Name]; placed && layout != Whole && slices.Contains(cycle, u.reader) &&
			!slices.Contains(cycle, u.of) {
			along := spread(u.of, p.axes[u.of.Name], p.among(append(slices.Clip(cycle), u.of)))
			if g := p.examine(cycle, along); g.kind != Repeated {
				p.assign(cycle, g.blocks.axes, layout)
				return
			}
		}
	}
}

// group fuses as many cycles into each phase as it can without making it worse than the worst of its largest.
func (p *planner) group() {
	layoutOf := func(cycle []*ir.Variable) int { return p.layout[cycle[0].Name] }
	for cycles := p.byLayout(); len(cycles) > 0; {
		layout, count := layoutOf(cycles[0]), 0
		var best *group
		worst := map[int]Kind{} // by the number of indices
		for k := 0; k < len(cycles) && layoutOf(cycles[k]) == layout; k++ {
			g := &group{members: slices.Concat(cycles[:k+1]...), kind: Repeated}
			if layout != Whole {
				worst[dims(cycles[k])] = max(worst[dims(cycles[k])], p.examine(cycles[k], p.axes).kind)
				g = p.examine(g.members, p.axes)
			}
			if layout == Whole || g.kind <= worst[dims(g.members)] {
				best, count = g, k+1
			}
		}
		p.Phases, cycles = append(p.Phases, &Phase{Kind: best.kind, Layout: layout, group: best}), cycles[count:]
	}
}

// byLayout returns the cycles, producers first, with as few changes of layout as their order allows.
func (p *planner) byLayout() [][]*ir.Variable {
	turn := map[string]int{}
	for _, cycle := range p.cycles {
		own := 0
		for _, u := range p.uses {
			if !slices.Contains(cycle, u.reader) || u.of.Role == ir.Input {
				continue
			}
			// Within a turn the layouts run in order, and Whole is the first.
			if own = max(own, turn[u.of.Name]); p.layout[u.of.Name] > p.layout[u.reader.Name] {
				own = max(own, turn[u.of.Name]+1)
			}
		}
		for _, v := range cycle {
			turn[v.Name] = own
		}
	}
	return slices.SortedStableFunc(slices.Values(p.cycles), func(a, b []*ir.Variable) int {
		return cmp.Or(cmp.Compare(turn[a[0].Name], turn[b[0].Name]), cmp.Compare(p.layout[a[0].Name], p.layout[b[0].Name]))
	})
}

func (p *planner) findLayouts() {
	for layout := range p.Layouts {
		all := &alignment{axes: p.axes, shifts: map[string]int64{}}
		var members []*ir.Variable
		for _, phase := range p.Phases {
			if phase.Layout == layout {
				members = append(members, phase.group.members...)
				maps.Copy(all.shifts, phase.group.blocks.shifts)
			}
		}
		p.Layouts[layout] = newLayout(p.System, members, all)
	}
	// A scan must run from one end of its layout to the other, so one that is shorter than the rest gets its own.
	for _, phase := range p.Phases {
		if g := phase.group; phase.Kind == Summarised {
			if levels, _ := p.findLevels(g, p.Layouts[phase.Layout]); levels == nil {
				phase.Layout, p.Layouts = len(p.Layouts), append(p.Layouts, newLayout(p.System, g.members, g.blocks))
			}
		}
	}
}

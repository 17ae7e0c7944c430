package distribute

// The arrays that phases share, and the kernel that finishes a block.

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/block"
	"github.com/scandetect/scandetect/lang/ir"
)

// The endings of the names that a kernel adds.
const (
	kept  = ".kept"  // an output for what the caller or a later phase wants of a variable
	fixed = ".fixed" // an input for the cells of an array that all points read
	carry = ".carry" // an input from the rank before
	row   = ".row"   // an input from the strip before
)

func (p *planner) findArrays() {
	for _, v := range slices.Concat(p.System.WithRole(ir.Input), p.System.WithRole(ir.Output)) {
		p.Arrays = append(p.Arrays, &Array{Variable: v, Layout: Whole})
	}
	for _, phase := range p.Phases {
		g := phase.group
		for _, v := range g.members {
			later := filter(p.uses, func(u *use) bool { return u.of == v && !slices.Contains(g.members, u.reader) })
			if v.Role == ir.Local && len(later) > 0 {
				p.Arrays = append(p.Arrays, &Array{Variable: block.Like(v, v.Name, ir.Local, cellsRead(v, later)), Layout: Whole})
			}
			if k := p.array(v.Name); k != Loose && phase.Layout != Whole {
				a := p.Arrays[k]
				a.Layout, a.Axis, a.Shift = phase.Layout, g.blocks.axes[v.Name], g.blocks.shifts[v.Name]
			}
		}
	}
}

func (p *planner) array(name string) int {
	return slices.IndexFunc(p.Arrays, func(a *Array) bool { return a.Name == name })
}

// slot returns the slot for a variable of a kernel, and adds it if it is new.
func (p *Phase) slot(v *ir.Variable, array int) int {
	name := strings.TrimSuffix(v.Name, next)
	if _, known := p.slotOf[name]; !known {
		p.slotOf[name], p.Slots = len(p.Slots), append(p.Slots, &Slot{Array: array, Type: v.Type})
	}
	return p.slotOf[name]
}

// extract returns a phase as a system of its own.
func (p *planner) extract(phase *Phase) *ir.System {
	members := phase.group.members
	sys := (&ir.System{Name: p.System.Name, File: p.System.File, Params: p.System.Params, Context: p.System.Context,
		Variables: members}).Clone()
	add := func(v *ir.Variable, array int) {
		sys.Variables = append(sys.Variables, v)
		phase.slot(v, array)
	}
	outer := map[string]bool{}
	for k, a := range p.Arrays {
		if slices.ContainsFunc(members, func(v *ir.Variable) bool { return v.Name == a.Name }) {
			add(define(block.Like(a.Variable, a.Name+kept, ir.Output, a.Domain), block.Here(a.Variable)), k)
			continue
		}
		outer[a.Name] = true
		uses := filter(p.uses, func(u *use) bool { return u.of.Name == a.Name && slices.Contains(members, u.reader) })
		cells := filter(uses, func(u *use) bool { return isFixed(u.read) })
		if len(cells) > 0 {
			add(block.Like(a.Variable, a.Name+fixed, ir.Input, cellsRead(a.Variable, cells)), k)
		}
		if len(cells) < len(uses) {
			add(block.Like(a.Variable, a.Name, ir.Input, a.Domain), k)
		}
	}
	rename := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if isFixed(e) && outer[e.Name] {
			return ir.Lookup(e.Name+fixed, e.Type, e.Args...)
		}
		return e
	})
	for _, v := range sys.Variables[:len(members)] {
		v.Role, v.Written = ir.Local, nil
		v.Branches = slices.DeleteFunc(v.Branches, func(b *ir.Branch) bool { return sys.Allowed(b.Domain).IsEmpty() })
		for _, branch := range v.Branches {
			branch.Value = rename(branch.Value)
		}
	}
	replaceRecurrences(sys, func(branch *ir.Branch) *ir.Recurrence { return branch.Recurrence.Rewrite(rename) })
	return sys
}

func (p *planner) writeKernels(phase *Phase) {
	g := phase.group
	phase.slotOf = map[string]int{}
	phase.Finish = p.extract(phase)
	var blocks *knife
	if phase.Layout != Whole {
		blocks = newKnife(g.members, g.blocks, p.Layouts[phase.Layout], Ends[:2], carry)
		phase.Finish, phase.Backward = blocks.cut(phase.Finish), g.blocks.backward
	}
	for _, v := range phase.Finish.WithRole(ir.Input) {
		k := phase.slot(v, Loose)
		if slot := phase.Slots[k]; slot.Array == Loose {
			phase.Carry = append(phase.Carry, k)
		} else if slot.Wanted = &v.Domain; blocks != nil {
			if axis, cut := blocks.inputAxes[v.Name]; cut {
				p.cutBy[slot] = axis
			}
		}
	}
	switch phase.Kind {
	case Summarised:
		p.writeLevels(phase, blocks)
	case Pipelined:
		phase.Strips, phase.StripsBackward = new(newLayout(p.System, g.members, g.strips)), g.strips.backward
		phase.Finish = newKnife(g.members, g.strips, *phase.Strips, Ends[2:], row).cut(phase.Finish)
	}
	phase.addLooseSlots(phase.Finish)
}

func (p *Phase) addLooseSlots(kernel *ir.System) {
	for _, v := range kernel.Variables {
		if v.Role != ir.Local {
			p.slot(v, Loose)
		}
	}
}

// placeInputs cuts each input as the first phase that reads it does, unless some phase reads all of it.
func (p *planner) placeInputs() {
	for _, a := range p.Arrays[:len(p.System.WithRole(ir.Input))] {
		var held []*Slot
		for _, phase := range p.Phases {
			at, reads := phase.slotOf[a.Name]
			if !reads {
				continue
			}
			axis, cut := p.cutBy[phase.Slots[at]]
			if !cut {
				a.Layout, held = Whole, nil
				break
			} else if a.Layout == Whole {
				a.Layout, a.Axis = phase.Layout, axis
			}
			if a.Layout == phase.Layout && a.Axis == axis {
				held = append(held, phase.Slots[at])
			}
		}
		for _, slot := range held {
			slot.Held = true
		}
	}
}

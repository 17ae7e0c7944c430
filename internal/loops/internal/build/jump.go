package build

import (
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// jump is the first jump to a label that has not been reached yet.
type jump struct {
	label  string
	pos    ir.Pos
	within map[*[]loops.Statement]int // the statement that holds it, in each list around it
}

// Jump emits a jump to a label that comes later in this list of statements, or in one around it.
func (b *Builder) Jump(label string) {
	if b.labels[label] {
		panic(b.Refusal(b.Pos, Goto, "this jumps backward, or into another block; write it as a loop or a condition"))
	}
	if b.pending(label) < 0 {
		j := &jump{label, b.Pos, map[*[]loops.Statement]int{}}
		for _, list := range b.open {
			j.within[list] = len(*list)
		}
		b.jumps = append(b.jumps, j)
	}
	b.Emit(&loops.Break{Pos: b.Pos, Label: label})
}

func (b *Builder) pending(label string) int {
	return slices.IndexFunc(b.jumps, func(j *jump) bool { return j.label == label })
}

// Land places a label. The statements since the first jump to it become a block, which the jumps leave.
func (b *Builder) Land(label string) {
	b.labels[label] = true
	k := b.pending(label)
	if k < 0 {
		return
	}
	j, list := b.jumps[k], b.open[len(b.open)-1]
	start, inside := j.within[list]
	if !inside {
		panic(b.Refusal(j.pos, Goto, "this jumps into a loop or a branch"))
	}
	b.jumps = slices.Delete(b.jumps, k, k+1)
	if leave, ok := (*list)[start].(*loops.Break); ok && leave.Label == label && start == len(*list)-1 {
		*list = (*list)[:start] // it jumps over nothing, as the last statement of a function does
		return
	}
	*list = append((*list)[:start:start], &loops.Block{Pos: j.pos, Label: label, Body: (*list)[start:]})
	for _, other := range b.jumps {
		if at, inside := other.within[list]; inside {
			other.within[list] = min(at, start)
		}
	}
}

// finishJumps lets a loop that is taken alone end where it jumps out.
func (b *Builder) finishJumps() {
	for len(b.jumps) > 0 {
		if !b.IsPart {
			panic(b.Refusal(b.jumps[0].pos, Goto, "no statement has this label"))
		}
		b.Land(b.jumps[0].label)
	}
}

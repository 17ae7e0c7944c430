package build

import (
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
)

// saved is a variable that lasts from one call to the next.
type saved struct {
	parts []*loops.Variable
	start func()
}

// Save notes that a variable, which no other code can reach, lasts between calls. If it is never written and start
// gives it a first value it is a constant; if it is always written before it is read it is scratch; otherwise it is an
// argument. A complex variable has two parts, and start may be nil.
func (b *Builder) Save(start func(), parts ...*loops.Variable) {
	s := saved{parts, start}
	s.become(loops.Value)
	b.saved = append(b.saved, s)
}

func (s saved) become(kind loops.Kind) {
	for _, v := range s.parts {
		v.Kind = kind
	}
}

func (b *Builder) fixConstants() {
	for _, s := range b.saved {
		if s.start != nil && !slices.ContainsFunc(s.parts, b.Written) {
			s.become(loops.Local)
			b.Pos = s.parts[0].Pos
			b.OnEntry(s.start)
		}
	}
}

// exposeState makes an output of each saved variable that carries a value between calls, and reports whether any does.
func (b *Builder) exposeState(m *loops.Model) (changed bool) {
	read := map[*loops.Variable]bool{}
	for _, binding := range m.Bindings {
		read[binding.Variable] = binding.Input != nil
	}
	for _, p := range m.Parameters {
		read[p.Argument] = true
	}
	for _, s := range b.saved {
		if slices.ContainsFunc(s.parts, func(v *loops.Variable) bool { return read[v] && b.Written(v) }) {
			s.become(loops.Reference)
			changed = true
		}
	}
	return changed
}

package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// stream is a pointer that follows the counter through an array. Addresses a constant apart share one.
type stream struct {
	address
	pointer string
	step    int // 1 or -1, as the counter goes up
}

type streamAt struct {
	*stream
	apart int
}

// stream returns the stream for an address, and the address's distance from it.
func (g *group) stream(at address, step int) (*stream, int) {
	if g.whole != nil {
		return g.whole.stream(at, step)
	}
	for _, s := range g.streams {
		if apart, near := at.apartFrom(s.address); near {
			return s, apart
		}
	}
	s := &stream{at, g.scope.Name(at.array.field + "At"), step}
	g.streams = append(g.streams, s)
	return s, 0
}

// span returns where the v-th run of consecutive points starts in memory.
func (g *group) span(s *stream, apart, v int) int {
	first := v * g.b.Lanes
	if g.whole != nil {
		first = g.position(0, v)
	}
	sign := g.direction() * s.step
	return apart + min(first*sign, (first+g.b.Lanes-1)*sign)
}

// oriented turns a vector round if its stream runs against the counter.
func (g *group) oriented(s *stream, value vector.Value) vector.Value {
	if s.step > 0 {
		return value
	}
	return g.b.Shuffle(value, value, func(lane int) int { return g.b.Lanes - 1 - lane })
}

func (g *group) load(read *ir.Expr, v int) vector.Value {
	at := g.address(read)
	step, regular := at.stride(g.line.Depth)
	if !regular {
		return g.b.Lanewise(read, nil, g.place(v))
	}
	s, apart := g.stream(at, step)
	consecutive := func(v int) vector.Value {
		return g.oriented(s, g.b.Load(read.Type, s.pointer, g.span(s, apart, v))).Named(read.Name)
	}
	if !g.raked {
		return consecutive(v)
	}
	// Within a lane's stretch, a neighbour's element is already in the next vector.
	if neighbour := v + apart*step*g.direction(); 0 <= neighbour && neighbour < g.vectors && g.owner[read.Name] == nil {
		apart, v = 0, neighbour
	}
	if g.dealt[streamAt{s, apart}] == nil {
		vectors := make([]vector.Value, g.vectors)
		for k := range vectors {
			vectors[k] = consecutive(k)
		}
		g.dealt[streamAt{s, apart}] = g.b.Deal(vectors)
	}
	return g.dealt[streamAt{s, apart}][v].Named(read.Name)
}

// store writes the statements that go to memory. Everything is built, and so loaded, before anything is stored, since
// an output may be in the place of an input.
func (g *group) store() {
	stored := slices.DeleteFunc(slices.Clone(g.body), func(s *schedule.Statement) bool { return !s.Store })
	for _, statement := range stored {
		at := g.destination(statement)
		step, _ := at.stride(g.line.Depth)
		s, apart := g.stream(at, step)
		vectors := make([]vector.Value, g.vectors)
		for v := range vectors {
			vectors[v] = g.value(statement.Variable.Name, v)
		}
		if g.raked {
			vectors = g.b.Gather(vectors)
		}
		for v, value := range vectors {
			g.b.Store(g.oriented(s, value), s.pointer, g.span(s, apart, v))
		}
	}
}

package codegen

// This file runs a group in passes over a strip of turns. Each level of a chain has three: they summarise each lane's
// points, scan across the lanes, and carry the result from turn to turn. The steps follow in the next pass. Memory is
// still read and written in order.

import (
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/poly"
)

// stripVectors is the length of a strip. The reads and the writes of a longer one would take turns at memory.
const stripVectors = 32

// strips is the memory and the names of a loop in passes.
type strips struct {
	held, handed, end      string
	heldBytes, handedBytes int
}

// The passes of one level.
const (
	alongLanes = iota
	acrossLanes
	alongTurns
	passesInLevel
)

func (s *stage) pass(which int) int { return passesInLevel*s.level + which }

func (g *group) due(pass int, values ...parts) {
	for _, value := range values {
		g.b.Due(pass, value...)
	}
}

func nows(carried ...*vector.Carried) (values parts) {
	for _, c := range carried {
		if c != nil {
			values = append(values, c.Now)
		}
	}
	return values
}

// distribute splits the finished loop, if the plan has strips.
func (g *group) distribute(passes int) {
	if g.turns == 0 {
		return
	}
	s := &strips{held: g.scope.Name("held"), handed: g.scope.Name("handed"), end: g.scope.Name("end")}
	g.strips = s
	s.heldBytes, s.handedBytes = g.b.Distribute(vector.Strip{Passes: passes, Turns: g.turns, Held: s.held, Handed: s.handed})
}

// writePass writes the loop of one pass around its body.
func (g *group) writePass(_ *lir.Loop, w, body *gotext.Writer) {
	s := g.strips
	used := map[string]bool{}
	for _, stream := range g.streams {
		used[stream.pointer] = gotext.Mentions(body.String(), stream.pointer)
	}
	names, values := g.step(used, g.size())
	if gotext.Mentions(body.String(), s.handed) {
		names = append([]string{s.handed}, names...)
		values = append([]string{gotext.Call("scan.At", s.handed, gotext.Int(s.handedBytes))}, values...)
	}
	w.Assign(names, ":=", names)
	g.printTurns(w, body, names, values, s.end)
}

// take writes the pointers to the memory.
func (s *strips) take(w *gotext.Writer, turns int) {
	w.Line(s.held, " := &scan.Take[uint8](&scratch, ", gotext.Int(s.heldBytes+turns*s.handedBytes), ")[0]")
	if s.handedBytes > 0 {
		w.Line(s.handed, " := ", gotext.Call("scan.At", s.held, gotext.Int(s.heldBytes)))
	}
}

// withEnd returns the passes of a strip, after the bound at which they stop.
func (g *group) withEnd(passes *gotext.Writer) *gotext.Writer {
	next := g.indices().Affine(poly.Dim(g.line.Depth).Plus(int64(g.turns * g.size() * g.direction()))).Text
	var w gotext.Writer
	if g.line.Backward {
		w.Line(g.strips.end, " := max(", next, "+1, lo)")
	} else {
		w.Line(g.strips.end, " := min(", next, ", hi)")
	}
	w.Append(passes)
	return &w
}

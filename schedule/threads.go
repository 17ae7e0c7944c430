package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// assignThreads finds the outermost loops that threads can share. The blocks of a line are the code generator's to
// share, since that depends on the summaries.
func (s *Schedule) assignThreads(f *flow) {
	var visit func([]Node)
	visit = func(body []Node) {
		for _, node := range body {
			if loop, ok := node.(*Loop); ok {
				if (sharing{s, f, loop}).decide(); loop.Threading == Serial {
					visit(loop.Body)
				}
			}
		}
	}
	visit(s.Root)
}

type sharing struct {
	schedule *Schedule
	flow     *flow
	loop     *Loop
}

func (t sharing) decide() {
	var inner []*dependence
	carries := false
	for s := range t.loop.Statements() {
		for _, d := range t.flow.reads[s] {
			if commonLoops(s, d.writer) <= t.loop.Depth {
				continue
			}
			here := *d
			if here.where = d.within(t.loop.Depth); !here.where.IsEmpty() {
				inner, carries = append(inner, &here), carries || !here.level(t.loop.Depth)
			}
		}
	}
	if !carries {
		if private, ok := t.private(func(*ir.Variable) bool { return false }); ok {
			t.loop.Threading, t.loop.Private = Parallel, private
		}
	} else if line, ok := t.pipeline(inner); ok {
		if private, ok := t.private(func(v *ir.Variable) bool { return t.staysInStrip(v, line) }); ok && t.onlyScalars(private) {
			t.loop.Threading, t.loop.Private = Pipelined, private
		}
	}
}

// private returns the variables whose cells are reused from one iteration to the next, other than those that may be
// shared even so. It fails if one of them holds a value across iterations.
func (t sharing) private(shared func(*ir.Variable) bool) ([]string, bool) {
	var private []string
	for s := range t.loop.Statements() {
		storage := t.schedule.Storage[s.Variable.Name]
		if storage == nil || slices.Contains(private, s.Variable.Name) || t.ownCells(s, storage) || shared(s.Variable) {
			continue
		}
		for _, d := range t.flow.memory[s.Variable] {
			if commonLoops(d.reader, s) <= t.loop.Depth || commonLoops(d.writer, s) <= t.loop.Depth {
				return nil, false
			}
			for depth := range t.loop.Depth + 1 {
				if !d.level(depth) {
					return nil, false
				}
			}
		}
		private = append(private, s.Variable.Name)
	}
	return private, true
}

// ownCells reports whether each iteration writes cells of its own.
func (t sharing) ownCells(s *Statement, storage *Storage) bool {
	counter := s.counters[t.loop.Depth]
	for k, fold := range storage.Fold {
		if fold != 0 && counter.Uses(k) {
			return false
		}
	}
	return true
}

func (t sharing) onlyScalars(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !t.schedule.Storage[name].IsScalar() })
}

// pipeline returns the line whose strips can follow one another through the rows: nothing in a strip needs a strip
// to its right, or the statements after the line.
func (t sharing) pipeline(inner []*dependence) (*Line, bool) {
	line, ok := t.loop.Body[0].(*Line)
	if !ok || slices.ContainsFunc(t.loop.Body[1:], func(node Node) bool { _, ok := node.(*Statement); return !ok }) {
		return nil, false
	}
	for _, carried := range line.Carry {
		if carried.Preload != nil {
			return nil, false
		}
	}
	// Strips are cut once for all the rows.
	for _, bound := range slices.Concat(slices.Concat(line.Bounds.Lower...), slices.Concat(line.Bounds.Upper...)) {
		if bound.Uses(t.loop.Depth) {
			return nil, false
		}
	}
	return line, !slices.ContainsFunc(inner, func(d *dependence) bool {
		return d.reader.line == line &&
			(d.writer.line != line || !d.where.With(poly.Lt(d.distance(line.Depth), poly.Const(0))).IsEmpty())
	})
}

// staysInStrip reports whether the rows of a variable that the loop reuses are read only by the strip that wrote them.
func (t sharing) staysInStrip(v *ir.Variable, line *Line) bool {
	if carried := line.Carried(v.Name); carried != nil && carried.Last != nil {
		return false
	}
	for _, d := range t.flow.memory[v] {
		if commonLoops(d.reader, line.statements[0]) > t.loop.Depth &&
			(d.reader.line != line || d.writer.line == line && !d.level(line.Depth)) {
			return false
		}
	}
	return slices.ContainsFunc(line.statements, func(s *Statement) bool { return s.Variable == v })
}

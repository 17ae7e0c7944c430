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
		if private, ok := t.private(nil); ok {
			t.loop.Threading, t.loop.Private = Parallel, private
		}
	} else if line, ok := t.pipeline(inner); ok {
		if private, ok := t.private(line); ok {
			t.loop.Threading, t.loop.Private = Pipelined, private
		}
	}
}

// private returns the variables whose cells threads cannot share, given the line that is cut into strips, if any. It
// fails if a thread's own cells would not serve for one of them.
func (t sharing) private(strips *Line) ([]string, bool) {
	var variables []*ir.Variable
	stores := map[*ir.Variable][]*Statement{}
	for s := range t.loop.Statements() {
		if t.schedule.Storage[s.Variable.Name] == nil {
			continue
		}
		if stores[s.Variable] == nil {
			variables = append(variables, s.Variable)
		}
		stores[s.Variable] = append(stores[s.Variable], s)
	}
	var private []string
	for _, v := range variables {
		if proves(func() bool { return t.canShare(v, stores[v], strips) }) {
			continue
		}
		escapes := func(d *dependence) bool { return !t.inOneTask(d, strips) }
		if v.Role != ir.Local || slices.ContainsFunc(t.flow.memory[v], escapes) {
			return nil, false
		}
		private = append(private, v.Name)
	}
	return private, true
}

func (t sharing) holds(s *Statement) bool {
	for other := range t.loop.Statements() {
		return commonLoops(s, other) > t.loop.Depth
	}
	return false
}

// canShare reports whether no thread reuses a cell of a variable that another may be using.
func (t sharing) canShare(v *ir.Variable, stores []*Statement, strips *Line) bool {
	storage := t.schedule.Storage[v.Name]
	if storage.IsScalar() {
		return false // each thread has a copy of every scalar
	} else if storage.IsWhole() {
		return true
	}
	var accesses []access
	for _, s := range stores {
		accesses = append(accesses, s.access())
	}
	for _, d := range t.flow.memory[v] {
		if t.holds(d.reader) {
			accesses = append(accesses, d.access())
		}
	}
	for _, a := range accesses {
		if slices.ContainsFunc(stores, func(s *Statement) bool { return t.races(storage.reuse(a, s), strips) }) {
			return false
		}
	}
	return true
}

// races reports whether the two sides of a reuse can run in either order.
func (t sharing) races(r reuse, strips *Line) bool {
	where := r.where.Intersect(r.apart(t.loop.Depth))
	for depth := range t.loop.Depth {
		where = where.With(r.together(depth))
	}
	if strips != nil && strips.storesAtOnce(r.store) && r.statement.line == strips {
		where = where.Intersect(r.apart(strips.Depth))
	}
	return !where.Intersect(r.ofAnotherPoint()).IsEmpty()
}

// inOneTask reports whether a value is read by the thread that wrote it, before that takes other iterations.
func (t sharing) inOneTask(d *dependence, strips *Line) bool {
	if !t.holds(d.reader) || !t.holds(d.writer) ||
		strips != nil && (d.reader.line == strips || strips.storesAtOnce(d.writer)) {
		return false
	}
	for depth := range t.loop.Depth + 1 {
		if !d.level(depth) {
			return false
		}
	}
	return true
}

// storesAtOnce reports whether a statement is on the line, and its variable's stores have not moved out of it.
func (l *Line) storesAtOnce(s *Statement) bool {
	carried := l.Carried(s.Variable.Name)
	return s.line == l && (carried == nil || carried.Last == nil)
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

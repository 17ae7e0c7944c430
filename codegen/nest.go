package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// site is a place in a method of the frame, within some loops.
type site struct {
	*generator
	w        *gotext.Writer
	scope    *gotext.Scope
	counters []string  // in Go
	names    []string  // as the schedule has them, for comments
	inTile   bool      // the innermost of those loops is cut into tiles
	short    bool      // the lines are too short for vectors
	later    *[]func() // writes the methods that this one calls, once it is complete
}

// method writes a method of the frame, and then those that it calls.
func (s site) method(doc, name, signature string, body func(site)) {
	var later []func()
	inner := s.detached(&s.common)
	inner.later = &later
	s.common.Func(doc, s.frame.method(name)+signature, func() { body(inner) })
	for _, write := range later {
		write()
	}
}

// detached returns a site in another function that has the same counters.
func (s site) detached(w *gotext.Writer) site {
	s.w, s.scope = w, s.globals.Inner()
	for _, counter := range s.counters {
		s.scope.Name(counter)
	}
	return s
}

func (s site) afterwards(write func()) { *s.later = append(*s.later, write) }

func (s site) enter(counter schedule.Counter) site {
	s.scope = s.scope.Inner()
	// A counter is also a field of jobs, whose methods and embedded fields have capitals.
	s.counters = append(slices.Clip(s.counters), s.scope.Name(uncapitalise(gotext.Identifier(counter.Name))))
	s.names = append(slices.Clip(s.names), counter.Name)
	return s
}

func (s site) indices() gotext.Indices { return s.frame.indices(s.counters) }
func (s site) scalar() *gotext.Scalar  { return s.frame.scalar(s.w, s.scope, s.counters) }

// ints declares arguments of type int.
func ints(names ...string) string {
	if len(names) == 0 {
		return ""
	}
	return gotext.List(names...) + " int"
}

func (g *generator) writeRoot() {
	site{generator: g}.method("run computes every equation.", "run", "()", func(s site) {
		step := 0
		for _, node := range g.schedule.Root {
			if g.schedule.Options.NoFuse && schedule.Step(node) != step {
				step = schedule.Step(node)
				s.w.Line()
				s.w.Comment(fmt.Sprintf("Step %d.", step))
			}
			if primitive := g.schedule.Primitive(node); primitive != "" {
				s.primitive(primitive, node)
			} else {
				s.node(node)
			}
		}
	})
}

// primitive instantiates one of the thesis's array operations for the arrays of a node.
func (s site) primitive(kind string, node schedule.Node) {
	name := s.frame.members.Name(kind)
	what := "the last value of each line"
	if strings.HasSuffix(kind, "Prefix") {
		what = "every value"
	}
	s.w.Line("f.", name, "() // ", subject(slices.Collect(node.Statements())))
	s.afterwards(func() {
		s.method(fmt.Sprintf("%s stores %s of %s.", name, what, subject(slices.Collect(node.Statements()))), name, "()",
			func(inner site) { inner.node(node) })
	})
}

// subject lists the variables of some statements.
func subject(statements []*schedule.Statement) string {
	var names []string
	for _, statement := range statements {
		if !slices.Contains(names, statement.Variable.Name) {
			names = append(names, statement.Variable.Name)
		}
	}
	return strings.Join(names, ", ")
}

func (s site) node(node schedule.Node) {
	switch node := node.(type) {
	case *schedule.Statement:
		s.w.If(s.indices().Condition(node.Guard), func() { s.statement(s.scalar(), node) })
	case *schedule.Line:
		s.withRow(node, nil, func(r row) {
			r.segments(node.Segments)
			r.storeLast()
		})
	case *schedule.Loop:
		s.unlessTiny(node, s.span(node.Bounds))
	}
}

// unlessTiny writes a whole nest of three or more loops twice: in full, and as plain loops for a few points in all.
func (s site) unlessTiny(loop *schedule.Loop, rows span) {
	const tiny = 1 << 11 // points
	isLoop := func(stage schedule.Stage) bool { _, ok := stage.Inner.(*schedule.Loop); return ok }
	if s.Plain || loop.Depth > 0 || !slices.ContainsFunc(loop.Stages(), isLoop) {
		s.nest(loop, rows)
		return
	}
	cells := gotext.Call("scan.Cells", append([]string{rows.length()}, s.innerExtents(loop)...)...)
	s.w.Line("if uint(", cells, ") > ", gotext.Int(tiny), " {")
	s.nest(loop, rows)
	s.w.Line("} else {")
	s.short = true
	s.nest(loop, rows)
	s.w.Line("}")
}

// nest writes some rows of a loop, in tiles or on threads if it has those.
func (s site) nest(loop *schedule.Loop, rows span) {
	switch {
	case s.short:
		s.oneByOne(loop, rows, loop.Stages()...)
	case !s.Plain && loop.Tiling != nil:
		s.unlessShort(loop, rows, func() { s.tiled(loop, rows) })
	case !s.Plain && loop.Threading == schedule.Parallel:
		s.parallel(loop, rows)
	default:
		s.wholeRows(loop, rows)
	}
}

func (s site) nodes(nodes []schedule.Node) {
	for _, node := range nodes {
		s.node(node)
	}
}

func (s site) loop(counter schedule.Counter, points span, body func(site)) {
	inner := s.enter(counter)
	s.w.Block(loopHeader(inner.counters[counter.Depth], points.lo, points.hi, counter.Backward), func() { body(inner) })
}

func loopHeader(counter, lo, hi string, backward bool) string {
	if backward {
		return fmt.Sprintf("for %[1]s := %[3]s - 1; %[1]s >= %[2]s; %[1]s--", counter, lo, hi)
	}
	return fmt.Sprintf("for %[1]s := %[2]s; %[1]s < %[3]s; %[1]s++", counter, lo, hi)
}

// statement computes and stores one value, all of whose reads are from memory.
func (s site) statement(scalar *gotext.Scalar, statement *schedule.Statement) {
	if statement.Store {
		value := scalar.Values(statement.Value)[0]
		s.w.Line(s.cell(statement), " = ", value)
	} else if statement.Value.CanFault() {
		s.w.Line("_ = ", scalar.Values(statement.Value)[0])
	}
}

func (s site) cell(statement *schedule.Statement) string {
	return s.frame.address(s.indices(), statement.Variable.Name, statement.Point).cell(s.indices())
}

// equations returns the statements in the source's notation, as lines of a comment.
func (s site) equations(statements []*schedule.Statement) string {
	const longest = 60 // nodes; a shared expression could otherwise print at exponential length
	var text strings.Builder
	for _, statement := range statements {
		value, size := "…", map[*ir.Expr]int{}
		for _, e := range ir.Nodes(statement.Value) {
			size[e] = 1
			for _, arg := range e.Args {
				size[e] = min(size[e]+size[arg], longest)
			}
		}
		if size[statement.Value] < longest {
			value = statement.Value.Format(ir.Names{Indices: s.names})
		}
		fmt.Fprintf(&text, "\t%s = %s  (line %d)\n",
			statement.Target(s.names), value, statement.Variable.Branches[statement.Branch].Pos.Line)
	}
	return text.String()
}

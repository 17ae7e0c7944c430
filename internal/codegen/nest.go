package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

func (f *function) writeRoot() {
	root := f.plan.Schedule
	f.siteIn().method("run computes every equation.", "run", "()", func(s site) {
		step := 0
		for _, node := range root.Root {
			if root.Options.NoFuse && schedule.Step(node) != step {
				step = schedule.Step(node)
				s.w.Line()
				s.w.Comment(fmt.Sprintf("Step %d.", step))
			}
			if primitive := root.Primitive(node); primitive != "" {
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
	s.w.Line("f.", name, "() // ", plan.Subject(slices.Collect(node.Statements())))
	s.afterwards(func() {
		s.method(fmt.Sprintf("%s stores %s of %s.", name, what, plan.Subject(slices.Collect(node.Statements()))), name, "()",
			func(inner site) { inner.node(node) })
	})
}

func (s site) node(node schedule.Node) {
	switch node := node.(type) {
	case *schedule.Statement:
		s.w.If(s.indices().Condition(node.Guard), func() { s.statement(node) })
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
	if s.options.Plain || loop.Depth > 0 || !slices.ContainsFunc(loop.Stages(), isLoop) {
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
	case !s.options.Plain && loop.Tiling != nil:
		s.unlessShort(loop, rows, func() { s.tiled(loop, rows) })
	case !s.options.Plain && loop.Threading == schedule.Parallel:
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
	inner := s.enter(counter.Name)
	s.w.Block(loopHeader(inner.counter(), points, counter.Backward), func() { body(inner) })
}

func loopHeader(counter string, points span, backward bool) string {
	if backward {
		return fmt.Sprintf("for %[1]s := %[3]s - 1; %[1]s >= %[2]s; %[1]s--", counter, points.lo, points.hi)
	}
	return fmt.Sprintf("for %[1]s := %[2]s; %[1]s < %[3]s; %[1]s++", counter, points.lo, points.hi)
}

// statement computes and stores one value, all of whose reads are from memory.
func (s site) statement(statement *schedule.Statement) {
	if statement.Store {
		value := s.scalar().Values(statement.Value)[0]
		s.w.Line(s.cell(s.destination(statement)), " = ", value)
	} else if statement.Value.CanFault() {
		s.w.Line("_ = ", s.scalar().Values(statement.Value)[0])
	}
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

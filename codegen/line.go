package codegen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
	"github.com/scandetect/scandetect/schedule"
)

// carry is the struct that passes a line's latest values from one stretch to the next.
type carry struct {
	name   string
	fields history
	errors []errorField
	scope  *gotext.Scope
}

// history holds, for each carried variable, the Go for its values 1, 2, … points back.
type history map[string][]string

func (h history) in(holder string) history {
	selected := history{}
	for name, fields := range h {
		for _, field := range fields {
			selected[name] = append(selected[name], holder+"."+field)
		}
	}
	return selected
}

func (s site) carryOf(line *schedule.Line) *carry {
	if known := s.carries[line]; known != nil {
		return known
	}
	c := &carry{name: "scan.None", fields: history{}}
	s.carries[line] = c
	if len(line.Carry) == 0 {
		return c
	}
	c.name = s.global("Carry")
	c.scope = newScope()
	for _, carried := range line.Carry {
		for range carried.Depth {
			c.fields[carried.Variable.Name] = append(c.fields[carried.Variable.Name], c.scope.Name(carried.Variable.Name))
		}
	}
	s.afterwards(func() {
		w := &s.common
		w.Line()
		w.Comment(fmt.Sprintf("%s holds the latest values along %s, the newest first.", c.name, line.Name))
		w.Block("type "+c.name+" struct", func() {
			for _, carried := range line.Carry {
				w.Line(gotext.List(c.fields[carried.Variable.Name]...), " ", carried.Variable.Type.GoName())
			}
			for _, field := range c.errors {
				w.Line(field.name, " ", field.t.GoName())
			}
		})
	})
	return c
}

// row writes the stretches of one run of a line.
type row struct {
	site
	line   *schedule.Line
	holder string // the variable that has the carry
	clip   *span  // the columns of a tile, if the line is cut to those
}

// span is the Go for a range of a counter.
type span struct{ lo, hi string }

func (s site) span(bounds poly.Interval) span {
	lo, hi := s.indices().Span(bounds)
	return span{lo, hi}
}

func (a span) length() string { return strings.TrimSuffix(a.hi+" - ("+a.lo+")", " - (0)") }

// within returns the part of a range that lies in another, if there is one.
func (a span) within(b *span) span {
	if b == nil {
		return a
	}
	return span{gotext.Call("max", a.lo, b.lo), gotext.Call("min", a.hi, b.hi)}
}

// holds returns the test that a counter is in a range, if there is one.
func (a *span) holds(counter string) string {
	if a == nil {
		return ""
	}
	return fmt.Sprintf("%[1]s <= %[2]s && %[2]s < %[3]s", a.lo, counter, a.hi)
}

// withRow writes some stretches of a line, after declaring the carry if they use it.
func (s site) withRow(line *schedule.Line, clip *span, write func(row)) {
	var body gotext.Writer
	r, outer := row{s, line, s.scope.Name("carry"), clip}, s.w
	r.w = &body
	write(r)
	if gotext.Mentions(body.String(), r.holder) {
		outer.Line("var ", r.holder, " ", s.carryOf(line).name)
	}
	outer.Append(&body)
}

func (r row) latest() history { return r.carryOf(r.line).fields.in(r.holder) }

// storeLast stores the variables of which only the line's last value is kept.
func (r row) storeLast() {
	for _, carried := range r.line.Carry {
		if carried.Last != nil {
			r.w.If(r.indices().Condition(carried.Guard), func() {
				r.w.Line(r.enter(r.line.Counter).cell(carried.Last), " = ", r.latest()[carried.Variable.Name][0])
			})
		}
	}
}

func (r row) segments(segments []*schedule.Segment) {
	for _, segment := range segments {
		if segment.Single {
			r.single(segment)
			continue
		}
		r.w.If(r.indices().Condition(segment.Guard), func() {
			points := r.span(segment.Bounds).within(r.clip)
			if segment.Guards != nil {
				r.loop(r.line.Counter, points, func(inner site) { inner.alternate(segment) })
				return
			}
			switch r.preloadFor(segment); {
			case r.short && !slices.ContainsFunc(schedule.Values(segment.Body), (*ir.Expr).CanFault):
				r.runShort(segment, points)
			case r.short:
				r.inline(segment, points)
			case slices.ContainsFunc(schedule.Values(segment.Body), (*ir.Expr).CanFault):
				r.enter(r.line.Counter).newKernel(r.line, segment).run(points.lo, points.hi, r.holder)
			default:
				r.run(segment, points)
			}
		})
	}
}

// run calls a segment's kernel on some of its points.
func (r row) run(segment *schedule.Segment, points span) {
	r.driverOf(r.line, segment).at(r.site).writeCall(r.w, points.lo, points.hi, r.holder)
}

// runShort runs a few points in the plain loop, and the fewest without calling it.
func (r row) runShort(segment *schedule.Segment, points span) {
	const fewest = 4
	r.w.Line("if ", points.length(), " <= ", gotext.Int(fewest), " {")
	r.inline(segment, points)
	r.w.Line("} else {")
	r.runPlainly(segment, points)
	r.w.Line("}")
}

func (r row) inline(segment *schedule.Segment, points span) {
	r.loop(r.line.Counter, points, func(inner site) { inner.point(inner.scalar(), r.line, segment, r.latest(), inner.cell) })
}

func (r row) runPlainly(segment *schedule.Segment, points span) {
	d := r.driverOf(r.line, segment).at(r.site)
	r.w.Line(r.holder, " = ", d.call(cmp.Or(d.plain, d.name), points.lo, points.hi, r.holder))
}

func (r row) single(segment *schedule.Segment) {
	inner := r.enter(r.line.Counter)
	counter := inner.counters[r.line.Depth]
	guard := both(r.indices().Condition(segment.Guard), r.clip.holds(counter))
	var body gotext.Writer
	inner.w = &body
	inner.preload(r.line, segment, r.latest(), nil)
	inner.point(inner.scalar(), r.line, segment, r.latest(), inner.cell)
	define := ""
	if gotext.Mentions(guard+"\n"+body.String(), counter) {
		define = counter + " := " + r.span(segment.Bounds).lo
	}
	switch {
	case guard != "" && define != "":
		r.w.If(define+"; "+guard, func() { r.w.Append(&body) })
	case guard != "":
		r.w.If(guard, func() { r.w.Append(&body) })
	default:
		r.w.Block("", func() {
			r.w.Line(define, " // ", segment.Where(r.line, inner.names))
			r.w.Append(&body)
		})
	}
}

// preloadFor fills the registers that a segment of several points takes from memory.
func (r row) preloadFor(segment *schedule.Segment) {
	if !slices.ContainsFunc(r.line.Carry, func(c *schedule.Carried) bool { return slices.Contains(segment.Body, c.Preload) }) {
		return
	}
	inner, points := r.enter(r.line.Counter), r.span(segment.Bounds)
	counter, first := inner.counters[r.line.Depth], points.lo
	if r.line.Backward {
		first = points.hi + " - 1"
	}
	r.w.If(counter+" := "+first+"; "+both(points.lo+" < "+points.hi, r.clip.holds(counter)), func() {
		inner.preload(r.line, segment, r.latest(), []string{counter})
	})
}

func both(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return "(" + a + ") && " + b
}

// preload fills the registers from memory, with the counter at the segment's first point.
func (s site) preload(line *schedule.Line, segment *schedule.Segment, latest history, declared []string) {
	var text gotext.Writer
	for _, carried := range line.Carry {
		if !slices.Contains(segment.Body, carried.Preload) {
			continue
		}
		for back, register := range latest[carried.Variable.Name][:carried.Preloaded] {
			point := poly.SubstAll(carried.Preload.Point, line.Back(back+1))
			text.Line(register, " = ", s.frame.address(s.indices(), carried.Variable.Name, point).cell(s.indices()))
		}
	}
	for _, name := range declared {
		if !gotext.Mentions(text.String(), name) {
			s.w.Line("_ = ", name)
		}
	}
	s.w.Append(&text)
}

// alternate writes one point of a segment whose statements each have a guard.
func (s site) alternate(segment *schedule.Segment) {
	for _, statement := range segment.Body {
		s.w.If(s.indices().Condition(segment.Guards[statement]), func() { s.statement(s.scalar(), statement) })
	}
}

// point writes one point of a segment: its values, its stores, and the move of the registers to the next point.
func (s site) point(scalar *gotext.Scalar, line *schedule.Line, segment *schedule.Segment, latest history,
	cell func(*schedule.Statement) string) {
	body := usedStatements(line, segment)
	values := schedule.Values(body)
	for read, lag := range segment.Registers {
		if lag > 0 {
			scalar.Know(read, gotext.Atom(latest[read.Name][lag-1]))
		}
	}
	scalar.Plan(values...)

	now := map[string]string{}
	var stores gotext.Writer
	for _, statement := range body {
		name := statement.Variable.Name
		value := scalar.Bind(statement.Value, name)
		now[name] = value.Text
		used := statement.Store || line.Carried(name) != nil
		for _, read := range ir.Reads(values...) {
			if lag, ok := segment.Registers[read]; ok && lag == 0 && read.Name == name {
				scalar.Know(read, value)
				used = true
			}
		}
		switch {
		case !used:
			s.w.Line("_ = ", value.Text)
		case statement.Store && line.Interleaved:
			s.w.Line(cell(statement), " = ", value.Text)
		case statement.Store:
			stores.Line(cell(statement), " = ", value.Text)
		}
	}
	s.w.Append(&stores)
	for _, carried := range line.Carry {
		registers := latest[carried.Variable.Name]
		if value, computed := now[carried.Variable.Name]; computed {
			s.w.Assign(registers, "=", append([]string{value}, registers[:len(registers)-1]...))
		} else {
			s.w.Assign(registers[1:], "=", registers[:len(registers)-1])
		}
	}
}

// usedStatements returns the statements of a segment that are stored, carried or can fault, and those they read.
func usedStatements(line *schedule.Line, segment *schedule.Segment) []*schedule.Statement {
	var used []*schedule.Statement
	wanted := map[string]bool{}
	for _, statement := range slices.Backward(segment.Body) {
		name := statement.Variable.Name
		if !statement.Store && line.Carried(name) == nil && !wanted[name] && !statement.Value.CanFault() {
			continue
		}
		used = append(used, statement)
		for _, read := range ir.Reads(statement.Value) {
			if _, ok := segment.Registers[read]; ok {
				wanted[read.Name] = true
			}
		}
	}
	slices.Reverse(used)
	return used
}

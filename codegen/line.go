package codegen

import (
	"fmt"
	"slices"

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

// line writes an innermost loop, or the part of it that lies in a strip.
func (s site) line(line *schedule.Line, strip *strip) {
	c := s.carryOf(line)
	var body gotext.Writer
	holder, outer := s.scope.Name("carry"), s.w
	s.w = &body
	if strip != nil {
		s.w.If("!tile.First", func() { s.w.Line(holder, " = ", strip.carry) })
	}
	for _, segment := range line.Segments {
		s.segment(line, segment, holder, strip != nil)
	}
	if strip != nil {
		s.w.If("!tile.Last", func() {
			s.w.Line(strip.carry, " = ", holder)
			s.w.Line("continue")
		})
	}
	for _, carried := range line.Carry {
		if carried.Last != nil {
			s.w.If(s.indices().Condition(carried.Guard), func() {
				latest := c.fields.in(holder)[carried.Variable.Name][0]
				s.w.Line(s.enter(line.Counter).cell(carried.Last), " = ", latest)
			})
		}
	}
	if strip != nil {
		s.nodes(strip.rest)
	}
	if gotext.Mentions(body.String(), holder) {
		outer.Line("var ", holder, " ", c.name)
	}
	outer.Append(&body)
}

func (s site) segment(line *schedule.Line, segment *schedule.Segment, holder string, inStrip bool) {
	guard := s.indices().Condition(segment.Guard)
	lo, hi := s.indices().Span(segment.Bounds)
	inner := s.enter(line.Counter)
	latest := s.carryOf(line).fields.in(holder)
	if segment.Single {
		counter := inner.counters[line.Depth]
		if inStrip {
			guard = both(guard, fmt.Sprintf("tile.From <= %[1]s && %[1]s < tile.To", counter))
		}
		var body gotext.Writer
		inner.w = &body
		inner.preload(line, segment, latest, nil)
		inner.point(inner.scalar(), line, segment, latest, inner.cell)
		define := ""
		if gotext.Mentions(guard+"\n"+body.String(), counter) {
			define = counter + " := " + lo
		}
		switch {
		case guard != "" && define != "":
			s.w.If(define+"; "+guard, func() { s.w.Append(&body) })
		case guard != "":
			s.w.If(guard, func() { s.w.Append(&body) })
		default:
			s.w.Block("", func() {
				s.w.Line(define, " // ", segment.Where(line, inner.names))
				s.w.Append(&body)
			})
		}
		return
	}
	if inStrip {
		lo, hi = gotext.Call("max", lo, "tile.From"), gotext.Call("min", hi, "tile.To")
	}
	s.w.If(guard, func() {
		if segment.Guards != nil {
			s.loop(line.Counter, lo, hi, func(inner site) { inner.alternate(segment) })
			return
		}
		preloads := func(c *schedule.Carried) bool { return slices.Contains(segment.Body, c.Preload) }
		if slices.ContainsFunc(line.Carry, preloads) {
			first := lo
			if line.Backward {
				first = hi + " - 1"
			}
			s.w.If(fmt.Sprintf("%s := %s; %s < %s", inner.counters[line.Depth], first, lo, hi), func() {
				inner.preload(line, segment, latest, []string{inner.counters[line.Depth]})
			})
		}
		inner.newKernel(line, segment, inStrip).run(lo, hi, holder)
	})
}

func both(a, b string) string {
	if a == "" {
		return b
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
			var point []poly.Expr
			for _, index := range carried.Preload.Point {
				point = append(point, index.Subst(line.Back(back+1)))
			}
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
	var values []*ir.Expr
	for _, statement := range body {
		values = append(values, statement.Value)
	}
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

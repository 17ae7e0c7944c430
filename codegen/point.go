package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// This file writes one point of a segment in scalar code.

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

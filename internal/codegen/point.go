package codegen

// One point of a segment, in scalar code.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// history gives the Go for a carried variable's value that many points back.
type history func(name string, lag int) string

// preload fills the registers from memory, with the counter at the segment's first point.
func (s site) preload(line *schedule.Line, segment *schedule.Segment, latest history) {
	for _, carried := range line.Carry {
		if name := carried.Variable.Name; slices.Contains(segment.Body, carried.Preload) {
			for lag := 1; lag <= carried.Preloaded; lag++ {
				point := poly.SubstAll(carried.Preload.Point, line.Back(lag))
				s.w.Line(latest(name, lag), " = ", s.cell(s.plan.Memory.Array(name).At(point)))
			}
		}
	}
}

// alternate writes one point of a segment whose statements each have a guard.
func (s site) alternate(segment *schedule.Segment) {
	for _, statement := range segment.Body {
		s.w.If(s.indices().Condition(segment.Guards[statement]), func() { s.statement(statement) })
	}
}

// point writes one point of a segment: its values, its stores, and the move of the registers to the next point.
func (s site) point(scalar *gotext.Scalar, line *schedule.Line, segment *schedule.Segment, latest history,
	cell func(memory.Address) string) {
	body := vectorize.Needed(line, segment)
	values := schedule.Values(body)
	scalar.Read = func(_ *gotext.Scalar, read *ir.Expr) gotext.Operand {
		if lag := segment.Registers[read]; lag > 0 {
			return gotext.Atom(latest(read.Name, lag))
		}
		return gotext.Atom(cell(s.plan.Memory.Read(read)))
	}
	scalar.Plan(values...)
	readHere := map[string][]*ir.Expr{}
	for _, read := range ir.Reads(values...) {
		if lag, ok := segment.Registers[read]; ok && lag == 0 {
			readHere[read.Name] = append(readHere[read.Name], read)
		}
	}

	now := map[string]string{}
	var stores gotext.Writer
	for _, statement := range body {
		name := statement.Variable.Name
		value := scalar.Bind(statement.Value, name)
		now[name] = value.Text
		for _, read := range readHere[name] {
			scalar.Know(read, value)
		}
		switch {
		case statement.Store && line.Interleaved:
			s.w.Line(cell(s.destination(statement)), " = ", value.Text)
		case statement.Store:
			stores.Line(cell(s.destination(statement)), " = ", value.Text)
		case readHere[name] == nil && line.Carried(name) == nil:
			s.w.Line("_ = ", value.Text)
		}
	}
	s.w.Append(&stores)
	for _, carried := range line.Carry {
		name := carried.Variable.Name
		var registers, values []string
		if value, computed := now[name]; computed {
			registers, values = []string{latest(name, 1)}, []string{value}
		}
		for lag := 2; lag <= carried.Depth; lag++ {
			registers, values = append(registers, latest(name, lag)), append(values, latest(name, lag-1))
		}
		s.w.Assign(registers, "=", values)
	}
}

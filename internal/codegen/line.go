package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// row writes the stretches of one run of a line.
type row struct {
	site
	line *schedule.Line
	clip *span // the columns of a tile, if the line is cut to those

	holder  string // the variable that has the carry
	carries *bool  // it has been used
}

// withRow writes some stretches of a line, after declaring the carry if they use it.
func (s site) withRow(line *schedule.Line, clip *span, write func(row)) {
	var body gotext.Writer
	r := row{s, line, clip, s.scope.Name("carry"), new(false)}
	r.w = &body
	if write(r); *r.carries {
		s.w.Line("var ", r.holder, " ", s.carryOf(line).name)
	}
	s.w.Append(&body)
}

func (r row) carry() string {
	*r.carries = true
	return r.holder
}

func (r row) latest(name string, lag int) string {
	return r.carry() + "." + r.carryOf(r.line).field(name, lag)
}

// storeLast stores the variables of which only the line's last value is kept.
func (r row) storeLast() {
	for _, carried := range r.line.Carry {
		if carried.Last != nil {
			r.w.If(r.indices().Condition(carried.Guard), func() {
				r.w.Line(r.cell(r.destination(carried.Last)), " = ", r.latest(carried.Variable.Name, 1))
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
			r.preloadFor(segment)
			switch loop := r.plan.Loop(segment); {
			case r.short && slices.ContainsFunc(schedule.Values(segment.Body), (*ir.Expr).CanFault):
				r.inline(segment, points)
			case r.short:
				r.runShort(loop, points)
			case loop.Cuts != nil:
				r.runInForms(loop, points)
			default:
				r.run(loop, points)
			}
		})
	}
}

// run calls a loop on some of its points. Within a nest, short lines go straight to the plain loop.
func (r row) run(loop *plan.Loop, points span) {
	d := r.driverOf(loop)
	if loop.IsPlain() || r.line.Depth == 0 {
		r.callOn(d.methods.entry, points)
		return
	}
	r.w.Line("if from, to := ", points.lo, ", ", points.hi, "; to-from < ", gotext.Int(plan.MinStretch), " {")
	r.callOn(d.methods.plain, span{"from", "to"})
	r.w.Line("} else {")
	r.callOn(d.methods.entry, span{"from", "to"})
	r.w.Line("}")
}

func (r row) callOn(method string, points span) {
	r.w.Line(r.carry(), " = ", r.call(method, points.lo, points.hi, r.carry()))
}

// runShort runs a few points in the plain loop, and the fewest without calling it.
func (r row) runShort(loop *plan.Loop, points span) {
	const fewest = 4
	r.w.Line("if ", points.length(), " <= ", gotext.Int(fewest), " {")
	r.inline(loop.Body.Segment, points)
	r.w.Line("} else {")
	r.callOn(r.driverOf(loop).methods.plain, points)
	r.w.Line("}")
}

func (r row) inline(segment *schedule.Segment, points span) {
	r.loop(r.line.Counter, points, func(inner site) { inner.point(inner.scalar(), r.line, segment, r.latest, inner.cell) })
}

func (r row) single(segment *schedule.Segment) {
	r.atFirst(r.span(segment.Bounds).lo, r.indices().Condition(segment.Guard), segment, func(inner site) {
		inner.preload(r.line, segment, r.latest)
		inner.point(inner.scalar(), r.line, segment, r.latest, inner.cell)
	})
}

// preloadFor fills the registers that a segment of several points takes from memory.
func (r row) preloadFor(segment *schedule.Segment) {
	preloads := func(c *schedule.Carried) bool { return slices.Contains(segment.Body, c.Preload) }
	if !slices.ContainsFunc(r.line.Carry, preloads) {
		return
	}
	points := r.span(segment.Bounds)
	first := points.lo
	if r.line.Backward {
		first = points.hi + " - 1"
	}
	r.atFirst(first, points.lo+" < "+points.hi, segment, func(inner site) { inner.preload(r.line, segment, r.latest) })
}

// atFirst writes a block with the counter at a segment's first point, if a guard holds and the point is in the tile.
func (r row) atFirst(first, guard string, segment *schedule.Segment, write func(site)) {
	inner, counts := r.enter(r.line.Name).watched()
	inner.w = &gotext.Writer{}
	write(inner)
	guard = both(guard, r.clip.holds(inner.counter()))
	define := ""
	if *counts || r.clip != nil {
		define = inner.counter() + " := " + first
	}
	switch {
	case guard != "" && define != "":
		r.w.If(define+"; "+guard, func() { r.w.Append(inner.w) })
	case guard != "":
		r.w.If(guard, func() { r.w.Append(inner.w) })
	default:
		r.w.Block("", func() {
			r.w.Line(define, " // ", segment.Where(r.line, inner.names))
			r.w.Append(inner.w)
		})
	}
}

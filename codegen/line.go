package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// carry is the struct that passes a line's latest values from one stretch to the next.
type carry struct {
	line   *schedule.Line
	name   string
	fields history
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
	c := &carry{line: line, name: "scan.None", fields: history{}}
	s.carries[line] = c
	if len(line.Carry) == 0 {
		return c
	}
	c.name = s.global("Carry")
	scope := newScope()
	for _, carried := range line.Carry {
		for range carried.Depth {
			c.fields[carried.Variable.Name] = append(c.fields[carried.Variable.Name], scope.Name(carried.Variable.Name))
		}
	}
	s.frame.carries = append(s.frame.carries, c)
	return c
}

func (c *carry) declare(w *gotext.Writer) {
	w.Line()
	w.Comment(fmt.Sprintf("%s holds the latest values along %s, the newest first.", c.name, c.line.Name))
	w.Block("type "+c.name+" struct", func() {
		for _, carried := range c.line.Carry {
			w.Line(gotext.List(c.fields[carried.Variable.Name]...), " ", carried.Variable.Type.GoName())
		}
	})
}

// row writes the stretches of one run of a line.
type row struct {
	site
	line   *schedule.Line
	holder string // the variable that has the carry
	clip   *span  // the columns of a tile, if the line is cut to those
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
	r.loop(r.line.Counter, points, func(inner site) {
		inner.point(inner.scalar(), r.line, segment, r.latest(), inner.cell)
	})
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
	preloads := func(c *schedule.Carried) bool { return slices.Contains(segment.Body, c.Preload) }
	if !slices.ContainsFunc(r.line.Carry, preloads) {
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

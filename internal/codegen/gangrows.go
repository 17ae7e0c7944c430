package codegen

// One attempt to run a gang: the test that it fits, and what its rows do on their own.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/poly"
)

// writeAttempt runs one gang and returns, if the rows share enough columns.
func (g *gangs) writeAttempt(s site) {
	const lastRow = "(gang.Rows - 1)"
	w, rows, of, last := s.w, g.choice.Rows, g.choice.Of(), g.atRow(s, lastRow)
	ends := s.indices()
	ends.Counters = append(slices.Clip(s.counters), last.counter())
	if guard := ends.Condition(g.guard()); guard != "" {
		w.If("!("+guard+")", func() { w.Line("continue") })
	}
	// The bounds are convex, so the first and last rows speak for all.
	first := s.span(of.Segment.Bounds).within(s.clip())
	other := last.span(of.Segment.Bounds).within(last.clip())
	common := first.within(&span{g.lagging(other.lo, lastRow, true), g.lagging(other.hi, lastRow, true)})
	w.Line("lo, hi := ", common.lo, ", ", common.hi)
	w.If("hi-lo < gang.Least || hi-lo > gang.Most", func() { w.Line("continue") })
	trims := g.trim(w)
	call := func(held string) { w.Line(s.call(inBuild+g.lanes, "lo", "hi", "gang.Kernel", held)) }
	defer w.Line("return gang.Rows")
	if g.choice.Kernels[0].Whole {
		call("")
		return
	}
	ragged := of.Skew > 0 || of.Segment.Bounds.Uses(rows.Depth) || g.inTile && rows.Tiling.Skew > 0

	held, passed := s.scope.Name("held"), ""
	if carries := g.carriesType(); carries != "" {
		w.Line("var ", held, " ", carries)
		passed = "&" + held
	}
	edge := func(r row, shared span, atStart bool) {
		points := r.span(of.Segment.Bounds).within(r.clip)
		if atStart != r.line.Backward {
			points.hi = shared.lo
		} else {
			points.lo = shared.hi
		}
		r.w.If(points.lo+" < "+points.hi, func() { r.run(g.choice.Loop, points) })
	}
	g.eachRow(s, func(r row, slot string, shared span) {
		r.open(rows, g.stage())
		r.segments(of.Before)
		if r.preloadFor(of.Segment); ragged {
			edge(r, shared, true)
		}
		if passed != "" {
			r.w.Line(held, "[", slot, "] = ", r.carry())
		}
	})
	call(passed)
	g.eachRow(s, func(r row, slot string, shared span) {
		end := r
		if end.w = new(gotext.Writer); ragged || trims {
			edge(end, shared, false)
		}
		end.segments(of.After)
		if end.close(rows, g.stage()); passed != "" && *r.carries {
			r.w.Line(r.carry(), " = ", held, "[", slot, "]")
		}
		r.w.Append(end.w)
	})
}

// guard returns where a row has the segment, and so has a later one, which is one more counter.
func (g *gangs) guard() poly.Set {
	rows, guard := g.choice.Rows, g.choice.Of().Segment.Guard
	dims, first, last := rows.Depth+2, poly.Dim(rows.Depth), poly.Dim(rows.Depth+1)
	later := poly.Where(dims, poly.Ge(last.Sub(first).Scale(rows.Sign()), poly.Const(0)))
	inLast := guard.Preimage(dims, append(poly.Identity(rows.Depth), last))
	return guard.Extend(dims).Intersect(inLast).Gist(later)
}

// atRow returns a site whose counter is that many rows after the gang's first.
func (g *gangs) atRow(s site, row string) site {
	return s.at(fmt.Sprintf("(%s %s %s)", s.counter(), signOf(g.choice.Rows.Counter), row))
}

func signOf(c schedule.Counter) string {
	if c.Backward {
		return "-"
	}
	return "+"
}

// lagging returns a column of the first row as it is in a later one, or the other way round.
func (g *gangs) lagging(column, row string, inFirst bool) string {
	skew := g.choice.Of().Skew
	if skew == 0 {
		return column
	}
	return fmt.Sprintf("%s %s %s", column, signOf(schedule.Counter{Backward: g.line().Backward == inFirst}), gotext.Times(row, skew))
}

// trim leaves to the end of each row the points that do not fill a vector, and reports whether there can be any.
func (g *gangs) trim(w *gotext.Writer) bool {
	test := ""
	switch repeats := g.choice.Kernels[0].Repeats; {
	case !g.choice.Of().Along, repeats && len(g.choice.Loop.Body.Overwriting()) == 0:
		return false
	case repeats:
		test = "f.inPlace"
	}
	end := "hi -="
	if g.line().Backward {
		end = "lo +="
	}
	w.If(test, func() { w.Line(end, " (hi - lo) & (gang.Pace - 1)") })
	return true
}

// eachRow writes a loop over the gang's rows. It gives body the place of each row's carry, and its shared columns.
func (g *gangs) eachRow(s site, body func(r row, slot string, shared span)) {
	s.scope = s.scope.Inner()
	w, copies := s.w, g.choice.Copies
	place, jammed := s.scope.Name("row"), s.scope.Name("jammed")
	slot := place
	if s = g.atRow(s, place); copies > 1 {
		around := len(s.counters) - 2
		slot, s.counters[around] = jammed+"*gang.Rows + "+place, "("+s.counters[around]+" + "+jammed+")"
	}
	s.w = new(gotext.Writer)
	s.withRow(g.line(), s.clip(), func(r row) {
		body(r, slot, span{g.lagging("lo", place, false), g.lagging("hi", place, false)})
	})
	rows := func() { w.Block(loopHeader(place, span{"0", "gang.Rows"}, false), func() { w.Append(s.w) }) }
	switch {
	case s.w.IsEmpty():
	case copies > 1:
		w.Block(loopHeader(jammed, span{"0", gotext.Int(copies)}, false), rows)
	default:
		rows()
	}
}

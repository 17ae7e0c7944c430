package codegen

// The rows of a loop: one at a time, or in gangs where the plan has those.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
)

// wholeRows writes a range of the rows of a loop that has no tiles.
func (s site) wholeRows(loop *schedule.Loop, rows span) {
	s.unlessShort(loop, rows, func() { s.rows(loop, rows, false) })
}

// unlessShort writes a loop over lines twice: as plain nested loops for lines too short for vectors, and then in
// the way that long writes.
func (s site) unlessShort(loop *schedule.Loop, rows span, long func()) {
	var tests []string
	for k, stage := range loop.Stages() {
		least := plan.MinStretch
		if gangs := s.plan.Gangs(stage); gangs != nil {
			least = min(least, gangs.Least())
		}
		if _, isLine := stage.Inner.(*schedule.Line); s.options.Plain || !isLine || least < 2 {
			long()
			return
		}
		if test := fmt.Sprint(s.span(loop.Columns[k]).length(), " > ", least); !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	s.w.Line("if ", strings.Join(tests, " || "), " {")
	long()
	s.w.Line("} else {")
	s.inTile, s.short = false, true
	s.oneByOne(loop, rows, loop.Stages()...)
	s.w.Line("}")
}

func (s site) oneByOne(loop *schedule.Loop, rows span, stages ...schedule.Stage) {
	s.loop(loop.Counter, rows, func(inner site) {
		for _, stage := range stages {
			inner.stage(loop, stage)
		}
	})
}

// rows writes a range of a loop's rows. In a tile, only the tile's part of each.
func (s site) rows(loop *schedule.Loop, rows span, inTile bool) {
	s.inTile = inTile
	stages := loop.Stages()
	switch {
	case s.plan.Jammed(loop) != nil:
		s.jam(loop, rows)
	case !s.hasGangs(loop):
		s.oneByOne(loop, rows, stages...)
	case len(stages) == 1:
		s.gangRows(loop, 0, rows)
	default:
		window, all := s.scope.Name("window"), s.scope.Name("rows")
		own := span{s.scope.Name("first"), s.scope.Name("past")}
		s.w.Line(all, " := ", s.spanOf(loop, rows))
		s.w.Block(fmt.Sprintf("for %s := range %s.Parts(%d)", window, all, schedule.Window), func() {
			s.w.Line(fmt.Sprintf("%s, %s := %s.Part(%s, %d)", own.lo, own.hi, all, window, schedule.Window))
			for k := range stages {
				s.gangRows(loop, k, own)
			}
		})
	}
}

// stage writes one stage of one row.
func (s site) stage(loop *schedule.Loop, stage schedule.Stage) {
	switch inner := stage.Inner.(type) {
	case *schedule.Line:
		s.withRow(inner, s.clip(), func(r row) {
			r.open(loop, stage)
			r.segments(inner.Segments)
			r.close(loop, stage)
		})
	case *schedule.Loop:
		s.inStrip("tile.First", stage.Before)
		s.nest(inner, s.span(inner.Bounds).within(s.clip()))
		s.inStrip("tile.Last", stage.After)
	}
}

// clip returns the columns of the present row that are in the tile, if there is one.
func (s site) clip() *span {
	if !s.inTile {
		return nil
	}
	return &span{gotext.Call("tile.Left", s.counter()), gotext.Call("tile.Right", s.counter())}
}

// inStrip writes statements that, in tiles, only one strip runs.
func (s site) inStrip(test string, statements []schedule.Node) {
	if !s.inTile || len(statements) == 0 {
		test = ""
	}
	s.w.If(test, func() { s.nodes(statements) })
}

// passed returns where the present row's carry waits between strips, if it has to.
func (r row) passed(loop *schedule.Loop) string {
	if !r.inTile || len(r.line.Carry) == 0 {
		return ""
	}
	return "carries[" + span{r.span(loop.Bounds).lo, r.counters[loop.Depth]}.length() + "]"
}

// open writes what comes before the segments of a stage's line.
func (r row) open(loop *schedule.Loop, stage schedule.Stage) {
	r.inStrip("tile.First", stage.Before)
	if passed := r.passed(loop); passed != "" {
		r.w.If("!tile.First", func() { r.w.Line(r.carry(), " = ", passed) })
	}
}

// close writes what comes after them, to end the body of a loop.
func (r row) close(loop *schedule.Loop, stage schedule.Stage) {
	passed := r.passed(loop)
	if passed == "" {
		r.storeLast()
		r.inStrip("tile.Last", stage.After)
		return
	}
	r.w.If("!tile.Last", func() {
		r.w.Line(passed, " = ", r.carry())
		r.w.Line("continue")
	})
	r.storeLast()
	r.nodes(stage.After)
}

// hasGangs reports whether any stage of a loop runs in gangs.
func (s site) hasGangs(loop *schedule.Loop) bool {
	return slices.ContainsFunc(loop.Stages(), func(stage schedule.Stage) bool { return s.plan.Gangs(stage) != nil })
}

// grain returns the Go for a number of rows that is a whole number of any gang of a loop, or "" if it has none.
func (s site) grain(loop *schedule.Loop, rows span) string {
	switch jammed := s.plan.Jammed(loop); {
	case jammed != nil:
		return gotext.Int(jammed.Copies)
	case !s.hasGangs(loop):
		return ""
	case len(loop.Stages()) > 1:
		return gotext.Int(schedule.Window)
	}
	return s.gangsOf(s.plan.Gangs(loop.Stages()[0])).grain(rows)
}

// skipped returns how many of some rows come before the first that can be in a gang. It may be negative.
func (s site) skipped(loop *schedule.Loop, rows span) string {
	skipped := "0"
	for _, stage := range loop.Stages() {
		if line, ok := stage.Inner.(*schedule.Line); ok && line.Gang != nil {
			own := s.span(line.Gang.Rows.Bounds(loop.Depth))
			if skipped = (span{rows.lo, own.lo}).length(); loop.Backward {
				skipped = span{own.hi, rows.hi}.length()
			}
		}
	}
	return skipped
}

// gangRows writes one stage of a range of rows. At each row it tries a gang, and otherwise runs that row alone.
func (s site) gangRows(loop *schedule.Loop, k int, rows span) {
	stage := loop.Stages()[k]
	gangs := s.gangsOf(s.plan.Gangs(stage))
	if gangs == nil {
		s.oneByOne(loop, rows, stage)
		return
	}
	wide, skip := s.scope.Name("wide"), s.scope.Name("skip")
	s.w.Line(fmt.Sprintf("%s, %s := %s >= %d, max(%s, 0)",
		wide, skip, s.span(loop.Columns[k]).length(), gangs.choice.Least(), s.skipped(loop, rows)))
	s.loop(loop.Counter, rows, func(inner site) {
		counter, move := inner.counters[loop.Depth], " += "
		done, left := span{rows.lo, counter}.length(), span{counter, rows.hi}.length()
		if loop.Backward {
			done, left, move = left+" - 1", done+" + 1", " -= "
		}
		taken := inner.scope.Name("taken")
		inner.w.If(wide, func() {
			inner.w.If(taken+" := "+gangs.attempt(inner.counters, done+" - "+skip, left)+"; "+taken+" > 0", func() {
				inner.w.Line(counter, move, taken, " - 1")
				inner.w.Line("continue")
			})
		})
		inner.stage(loop, stage)
	})
}

// jam writes the rows of a loop a few at a time. Gangs take the leading columns of them all, and each row then finishes
// on its own.
func (s site) jam(loop *schedule.Loop, rows span) {
	gangs, columns := s.gangsOf(s.plan.Jammed(loop)), loop.Body[0].(*schedule.Loop)
	first, column, taken := s.scope.Name("first"), s.scope.Name("column"), s.scope.Name("taken")
	header := fmt.Sprintf("for %[1]s := %[2]s; %[1]s < %[3]s; %[1]s += %[4]d", first, rows.lo, rows.hi, gangs.choice.Copies)
	s.w.Block(header, func() {
		leader := s
		leader.counters = append(slices.Clip(s.counters), first)
		all := leader.span(columns.Bounds).within(leader.clip())
		s.w.Line(column, " := ", all.lo)
		past := first + " + " + gotext.Int(gangs.choice.Copies)
		header := fmt.Sprintf("for %[1]s := 1; %[1]s > 0 && %[2]s <= %[3]s; %[4]s += %[1]s", taken, past, rows.hi, column)
		s.w.Block(header, func() {
			s.w.Line(taken, " = ", gangs.attempt(append(leader.counters, column), "0", span{column, all.hi}.length()))
		})
		s.w.If(column+" < "+all.hi, func() {
			s.loop(loop.Counter, span{first, gotext.Call("min", past, rows.hi)}, func(inner site) {
				inner.nest(columns, span{column, all.hi})
			})
		})
	})
}

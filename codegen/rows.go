package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
)

// This file writes the rows of a loop: one at a time, or in gangs where the cost model finds those faster.

// wholeRows writes a range of the rows of a loop that has no tiles.
func (s site) wholeRows(loop *schedule.Loop, rows span) {
	s.unlessShort(loop, rows, func() { s.rows(loop, rows, false) })
}

// unlessShort writes a loop over lines twice: as plain nested loops for lines too short for vectors, and then in
// the way that long writes.
func (s site) unlessShort(loop *schedule.Loop, rows span, long func()) {
	var tests []string
	for k, stage := range loop.Stages() {
		least := minStretch
		if gangs := s.gangsOf(loop, k, false); gangs != nil {
			least = min(least, gangs.least())
		}
		if _, isLine := stage.Inner.(*schedule.Line); s.Plain || !isLine || least < 2 {
			long()
			return
		}
		if test := fmt.Sprint(s.span(loop.Columns[k]).length(), " > ", least); !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	// The long lines come first, since they decide how each kernel is written.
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
	case s.jammed(loop) != nil:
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
		s.withRow(inner, s.clip(loop), func(r row) {
			r.open(loop, stage)
			r.segments(inner.Segments)
			r.close(loop, stage)
		})
	case *schedule.Loop:
		s.inStrip("tile.First", stage.Before)
		s.nest(inner, s.span(inner.Bounds).within(s.clip(loop)))
		s.inStrip("tile.Last", stage.After)
	}
}

// columns names the columns of the present row that are in the tile, if there is one.
func (s site) columns(loop *schedule.Loop) (*span, gotext.Declaration) {
	if !s.inTile {
		return nil, gotext.Declaration{}
	}
	lo, hi := s.scope.Name("left"), s.scope.Name("right")
	value := gotext.Call("tile.Columns", s.counters[loop.Depth])
	return &span{lo, hi}, gotext.Declaration{Names: []string{lo, hi}, Value: value}
}

// clip declares them.
func (s site) clip(loop *schedule.Loop) *span {
	clip, declaration := s.columns(loop)
	s.w.Assign(declaration.Names, ":=", []string{declaration.Value})
	return clip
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
		r.w.If("!tile.First", func() { r.w.Line(r.holder, " = ", passed) })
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
		r.w.Line(passed, " = ", r.holder)
		r.w.Line("continue")
	})
	r.storeLast()
	r.nodes(stage.After)
}

// hasGangs reports whether any stage of a loop runs in gangs.
func (s site) hasGangs(loop *schedule.Loop) bool {
	for k := range loop.Stages() {
		if s.gangsOf(loop, k, false) != nil {
			return true
		}
	}
	return false
}

// grain returns the Go for a number of rows that is a whole number of any gang of a loop, or "" if it has none.
func (s site) grain(loop *schedule.Loop, rows span) string {
	switch jammed := s.jammed(loop); {
	case jammed != nil:
		return gotext.Int(jammed.copies)
	case !s.hasGangs(loop):
		return ""
	case len(loop.Stages()) > 1:
		return gotext.Int(schedule.Window)
	}
	return s.gangsOf(loop, 0, false).grain(rows)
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
	gangs, stage := s.gangsOf(loop, k, false), loop.Stages()[k]
	if gangs == nil {
		s.oneByOne(loop, rows, stage)
		return
	}
	wide, skip := s.scope.Name("wide"), s.scope.Name("skip")
	s.w.Line(fmt.Sprintf("%s, %s := %s >= %d, max(%s, 0)",
		wide, skip, s.span(loop.Columns[k]).length(), gangs.least(), s.skipped(loop, rows)))
	s.loop(loop.Counter, rows, func(inner site) {
		counter, move := inner.counters[loop.Depth], " += "
		done, left := span{rows.lo, counter}.length(), span{counter, rows.hi}.length()
		if loop.Backward {
			done, left, move = left+" - 1", done+" + 1", " -= "
		}
		taken := inner.scope.Name("taken")
		inner.w.If(wide, func() {
			inner.w.If(taken+" := "+gangs.call(inner.counters, done+" - "+skip, left)+"; "+taken+" > 0", func() {
				inner.w.Line(counter, move, taken, " - 1")
				inner.w.Line("continue")
			})
		})
		inner.stage(loop, stage)
	})
}

// jammed returns the gangs that take several rows of a loop and several columns together, if any are worth it.
func (s site) jammed(loop *schedule.Loop) *gangs {
	if !loop.Jammed {
		return nil
	}
	return s.enter(loop.Counter).gangsOf(loop.Body[0].(*schedule.Loop), 0, true)
}

// jam writes the rows of a loop a few at a time. Gangs take the leading columns of them all, and each row then finishes
// on its own.
func (s site) jam(loop *schedule.Loop, rows span) {
	gangs, columns := s.jammed(loop), loop.Body[0].(*schedule.Loop)
	first, column, taken := s.scope.Name("first"), s.scope.Name("column"), s.scope.Name("taken")
	header := fmt.Sprintf("for %[1]s := %[2]s; %[1]s < %[3]s; %[1]s += %[4]d", first, rows.lo, rows.hi, gangs.copies)
	s.w.Block(header, func() {
		leader := s
		leader.counters = append(slices.Clip(s.counters), first)
		all := leader.span(columns.Bounds).within(leader.clip(loop))
		s.w.Line(column, " := ", all.lo)
		past := first + " + " + gotext.Int(gangs.copies)
		header := fmt.Sprintf("for %[1]s := 1; %[1]s > 0 && %[2]s <= %[3]s; %[4]s += %[1]s", taken, past, rows.hi, column)
		s.w.Block(header, func() {
			s.w.Line(taken, " = ", gangs.call(append(leader.counters, column), "0", span{column, all.hi}.length()))
		})
		s.w.If(column+" < "+all.hi, func() {
			s.loop(loop.Counter, span{first, gotext.Call("min", past, rows.hi)}, func(inner site) {
				inner.nest(columns, span{column, all.hi})
			})
		})
	})
}

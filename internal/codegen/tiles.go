package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// tiled writes a loop that runs in tiles if it is large.
func (s site) tiled(loop *schedule.Loop, rows span) {
	name, what := s.rowsName(loop)
	j, carries := s.newJob(s.counters), s.carriesOf(loop)
	var field, shared, none string
	if carries != "" {
		field, shared, none = "carries []"+carries, "job.carries", "nil"
	}
	s.w.Line("if grid := (", s.grid(loop, rows), "); grid.IsLarge() {")
	var taking gotext.Writer
	var taken []string
	if carries != "" {
		taken = []string{"carries"}
		taking.Line("carries := scan.Take[", carries, "](&scratch, ", s.span(loop.Bounds).length(), ")")
	}
	s.w.WithScratch(&taking, func() {
		j.begin(s.w, taken...)
		s.w.Line(s.frame.fault("f"), ".Merge(scan.RunTiles(job, grid))")
		if loop.Threading == schedule.Serial {
			s.w.Line("*f = job.f")
		}
	})
	s.w.Line("} else {")
	s.w.Line(s.call(name, "grid.Whole()", none))
	s.w.Line("}")
	s.afterwards(func() {
		j.declare(s.g.common(), s.frame, "runs the tiles of "+name+".", "scan.Tiles", field)
		s.runPrivately(j, loop, "tile scan.Tile", j.call("f."+name, "tile", shared))
		doc := fmt.Sprintf("%s computes %s on one tile.", name, what)
		if carries != "" {
			doc += " Each row's carry passes from strip to strip in carries."
		}
		s.method(doc, name, gotext.Call("", ints(s.counters...), "tile scan.Tile", field), func(body site) {
			body.rows(loop, span{"tile.Lo", "tile.Hi"}, true)
		})
	})
}

// carriesOf returns the type of what each row of a tiled loop passes from strip to strip, if anything.
func (s site) carriesOf(loop *schedule.Loop) string {
	if line, ok := loop.Stages()[0].Inner.(*schedule.Line); ok && len(line.Carry) > 0 {
		return s.carryOf(line).name
	}
	return ""
}

// grid returns the scan.Grid of a tiled loop.
func (s site) grid(loop *schedule.Loop, rows span) string {
	const cacheLine = "64" // points, of the smallest type
	var counter schedule.Counter
	var bounds poly.Interval
	grain, depth, columns := cacheLine, "", s.span(loop.Columns[0])
	switch inner := loop.Stages()[0].Inner.(type) {
	case *schedule.Line:
		counter, bounds = inner.Counter, inner.Bounds
	case *schedule.Loop:
		counter, bounds, grain = inner.Counter, inner.Bounds, cmp.Or(s.enter(loop.Name).grain(inner, columns), "1")
		if jammed := s.gangsOf(s.plan.Jammed(loop)); jammed != nil {
			grain = jammed.grain(columns)
		}
		depth = "Depth: " + gotext.Call("scan.Cells", s.innerExtents(loop)[1:]...)
	}
	fields := []string{
		"\nRows: " + s.spanOf(loop, rows),
		fmt.Sprintf("\nColumns: scan.Span{Lo: %s, Hi: %s, Backward: %t, Grain: %s}",
			columns.lo, columns.hi, counter.Backward, grain),
		fmt.Sprintf("\nSkew: %d, Exact: %t, Independent: %t, Threads: %t",
			loop.Tiling.Skew, isExact(loop), loop.Tiling.Independent, loop.Threading != schedule.Serial),
		fmt.Sprintf("\nLeast: %d, Strip: %d", s.leastSharedOf(loop), s.options.Tuning.Strip),
		depth,
	}
	if band := s.band(bounds, loop.Depth); band != "" {
		fields = slices.Insert(fields, 2, "\nRow: "+band)
	}
	return "scan.Grid{" + gotext.List(fields...) + ",\n}"
}

// band returns the most columns that a row has, if both its ends move with the row and the length does not.
func (s site) band(bounds poly.Interval, row int) string {
	var lengths []poly.Expr
	texts := []string{"1"}
	for _, uppers := range bounds.Upper {
		for _, lowers := range bounds.Lower {
			var length *poly.Expr
			for _, upper := range uppers {
				for _, lower := range lowers {
					if apart := upper.Sub(lower).Plus(1); upper.Uses(row) && !apart.Uses(row) {
						length = &apart
					}
				}
			}
			if length != nil && !slices.ContainsFunc(lengths, length.Equal) {
				lengths, texts = append(lengths, *length), append(texts, s.indices().Affine(*length).Text)
			}
		}
	}
	if lengths == nil {
		return ""
	}
	return gotext.Call("max", texts...)
}

// isExact reports whether a loop gives the same bits however its lines are cut.
func isExact(loop *schedule.Loop) bool {
	rounds := func(s *ir.Summary) bool { return s != nil && !s.Exact }
	for statement := range loop.Statements() {
		if r := statement.Recurrence(); r != nil && (rounds(r.Summary) || rounds(r.Unordered)) {
			return false
		}
	}
	return true
}

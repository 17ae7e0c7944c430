package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Gang says that consecutive rows of a loop may run one segment of a line together, usually each in a lane. What
// comes before that in each row runs first, row by row, and what comes after it last.
type Gang struct {
	Segment *Segment
	Skew    int // each row runs this many points behind the one before
	Most    int // rows

	// Along says that nothing is carried along the line. Each row then has a vector of its own, whose lanes are
	// consecutive points: the rows are unrolled and jammed.
	Along bool

	Rows          poly.Set   // those that have the segment
	Before, After []*Segment // the others that those rows may have

	// Forwarded holds the reads of what the segment computes in earlier rows, which must come from registers.
	Forwarded map[*ir.Expr]Distance

	// Kept holds the variables of which a gang need store only its last rows, and the last points of the others.
	Kept map[string]Distance

	Rim *Rim // nil unless all the rest of a row is the same few points in each
}

// Distance is how far back a value was computed: in rows, and in steps of a gang.
type Distance struct{ Rows, Lag int }

const (
	maxGang      = 64 // rows
	maxForwarded = 4  // rows

	// Window is how many rows go through one stage of a loop before the next, if any of its lines has a gang.
	Window = 16
)

// assignGangs finds the lines whose rows can run together.
func (s *Schedule) assignGangs(f *flow, body []Node) {
	for _, node := range body {
		if loop, ok := node.(*Loop); ok {
			proves(s.newRows(f, loop).formGangs)
			s.assignGangs(f, loop.Body)
		}
	}
}

func (r *rows) formGangs() (formed bool) {
	stages := r.Stages()
	segments := make([]*Segment, len(stages))
	scans := false
	for k, stage := range stages {
		if line, ok := stage.Inner.(*Line); ok {
			options, along := r.schedule.Options, len(line.Carry) == 0
			if along && options.NoJam || !along && options.NoAcross {
				continue
			}
			segments[k] = r.mainSegment(line)
			scans = scans || segments[k] != nil && slices.ContainsFunc(line.Carry, (*Carried).isScan)
		}
	}
	// Taking stages apart costs cache, which only a recurrence that is kept along its line can repay.
	if !scans && (len(stages) > 1 || segments[0] == nil) {
		return false
	}
	folds := map[*ir.Variable][]int64{}
	defer func() {
		for v, fold := range folds {
			if !formed {
				r.schedule.Storage[v.Name].Fold = fold
			}
		}
	}()
	most, conflicts := r.separate(folds)
	gangs := map[*Line]*Gang{}
	for k, segment := range segments {
		if segment != nil && most > 0 {
			line := stages[k].Inner.(*Line)
			if gang := r.gang(line, segment, k, most, conflicts); gang != nil {
				gangs[line] = gang
			}
		}
	}
	for line, gang := range gangs {
		line.Gang = gang
	}
	return len(gangs) > 0
}

func (c *Carried) isScan() bool { return c.Last == nil }

// separate widens folded storage until several rows can go through each part of the loop before the next. It returns
// how many rows that is, or 0, and the conflicts among so many. It notes the folds that it has changed.
func (r *rows) separate(before map[*ir.Variable][]int64) (most int, conflicts []conflict) {
	r.findConflicts()
	if len(r.Stages()) == 1 && !slices.ContainsFunc(r.conflicts, r.crosses) {
		return maxGang, r.conflicts
	}
	for fold := int64(Window); ; fold *= 2 {
		conflicts = nil
		crossing := map[*ir.Variable]bool{}
		for _, c := range r.conflicts {
			if c.where = c.where.With(poly.Lt(c.distance(r.Depth), poly.Const(Window))); c.where.IsEmpty() {
				continue
			}
			if conflicts = append(conflicts, c); r.crosses(c) {
				if crossing[c.variable] = true; c.flows || fold > 2*Window {
					return 0, nil
				}
			}
		}
		if len(crossing) == 0 {
			return Window, conflicts
		}
		for s := range r.Statements() {
			if !crossing[s.Variable] {
				continue
			}
			storage := r.schedule.Storage[s.Variable.Name]
			if before[s.Variable] == nil {
				before[s.Variable] = slices.Clone(storage.Fold)
			}
			for k, index := range s.Point {
				if storage.Fold[k] != 0 && index.Uses(r.Depth) && !s.movesAlongLine(index) {
					storage.Fold[k] = fold
				}
			}
		}
		r.findConflicts()
	}
}

// mainSegment returns the segment of a line that does the most in many rows and columns, if it suits a gang.
func (r *rows) mainSegment(line *Line) *Segment {
	const few = 8
	var main *Segment
	for _, segment := range line.Segments {
		later := poly.Identity(line.Depth + 1)
		later[r.Depth] = later[r.Depth].Plus(few)
		if segment.Single || segment.Domain.Intersect(segment.Domain.Preimage(line.Depth+1, later)).IsEmpty() {
			continue
		}
		if main == nil || segment.size() > main.size() {
			main = segment
		}
	}
	if main == nil || main.Guards != nil || main.InOrder || len(main.Reach) > 0 || line.Interleaved {
		return nil
	}
	// The first and last rows of a gang must speak for those between.
	for _, c := range slices.Concat(main.Domain.Pieces()...) {
		slope := c.Expr.Coeff(line.Depth)
		if !c.Expr.Linear(r.Depth) || !c.Expr.Linear(line.Depth) || max(slope, -slope) > 1 {
			return nil
		}
	}
	for _, s := range main.Body {
		if s.Value.CanFault() || !line.onePointOf(s) {
			return nil
		}
	}
	return main
}

func (s *Segment) size() int { return len(ir.Nodes(Values(s.Body)...)) }

func (r *rows) gang(line *Line, segment *Segment, stage, most int, conflicts []conflict) *Gang {
	offsets, ok := r.forwarded(line, segment, most)
	if !ok {
		return nil
	}
	along, least, lag := len(line.Carry) == 0, 0, 1 // a lane cannot have what its neighbour computes in the same step
	if along {
		lag = 0
	}
	for _, offset := range offsets {
		for offset.Lag+least*offset.Rows < lag {
			least++
		}
	}
	skew, ok := r.leastSkew(conflicts, stage, least)
	if !ok {
		return nil
	}
	g := &Gang{
		Segment: segment, Skew: skew, Most: most, Along: along,
		Rows:      segment.Domain.Project(line.Depth),
		Forwarded: map[*ir.Expr]Distance{}, Kept: map[string]Distance{},
	}
	others := &g.Before
	for _, other := range line.Segments {
		if other == segment {
			others = &g.After
		} else if !other.Domain.Intersect(g.Rows.Extend(line.Depth + 1)).IsEmpty() {
			*others = append(*others, other)
		}
	}
	for read, offset := range offsets {
		if g.Forwarded[read] = (Distance{offset.Rows, offset.Lag + skew*offset.Rows}); g.Forwarded[read].Lag > maxLag {
			return nil
		}
	}
	for _, s := range segment.Body {
		if kept, ok := r.kept(g, s, conflicts); ok {
			g.Kept[s.Variable.Name] = kept
		}
	}
	if len(g.Rows.Pieces()) != 1 {
		return nil
	}
	g.Rim = r.rim(line, g)
	return g
}

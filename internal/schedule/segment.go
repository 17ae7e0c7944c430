package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/poly"
)

// maxSegments bounds the code that one line can grow to.
const maxSegments = 64

// cell is a set of points at which the same statements run.
type cell struct {
	domain poly.Set
	body   []*Statement
}

// cut divides the line into segments. Where that cannot be done, the line is one segment of guarded statements.
func (l *Line) cut(context poly.Set) {
	l.context = context
	if segments, ok := l.segments(context); ok {
		l.Segments = segments
		return
	}
	domain := context.Extend(l.Depth + 1).With(implied(l.Bounds, l.Depth)...)
	whole := &Segment{
		Domain: domain, Guard: poly.Where(l.Depth), Bounds: l.Bounds, Body: l.statements,
		Guards: map[*Statement]poly.Set{},
	}
	for _, s := range l.statements {
		whole.Guards[s] = s.Domain.Gist(domain)
	}
	l.Segments, l.Interleaved = []*Segment{whole}, true
}

// alternates reports whether the line is one segment of guarded statements, which has no registers.
func (l *Line) alternates() bool { return l.Segments[0].Guards != nil }

func (l *Line) segments(context poly.Set) ([]*Segment, bool) {
	cells, ok := l.cells()
	if !ok {
		return nil, false
	}
	var segments []*Segment
	for _, c := range cells {
		for _, piece := range c.domain.Disjoint().Pieces() {
			domain := poly.Where(l.Depth+1, piece...)
			if domain.IsEmpty() {
				continue
			}
			segment, ok := l.segment(domain, context)
			if !ok || len(segments) == maxSegments {
				return nil, false
			}
			segment.Body = c.body
			segments = append(segments, segment)
		}
	}
	return l.inOrder(segments)
}

// cells returns the common refinement of the statements' domains.
func (l *Line) cells() ([]cell, bool) {
	var cells []cell
	for _, s := range l.statements {
		var refined []cell
		rest := s.Domain
		for _, c := range cells {
			both := c.domain.Intersect(s.Domain)
			if both.IsEmpty() {
				refined = append(refined, c)
				continue
			}
			if only := c.domain.Subtract(s.Domain); only.IsEmpty() {
				both = c.domain
			} else {
				refined, both = append(refined, cell{only.Simplify(), c.body}), both.Simplify()
			}
			refined = append(refined, cell{both, append(slices.Clip(c.body), s)})
			rest = rest.Subtract(both)
		}
		if !rest.IsEmpty() {
			refined = append(refined, cell{rest.Simplify(), []*Statement{s}})
		}
		if cells = refined; len(cells) > maxSegments {
			return nil, false
		}
	}
	return cells, true
}

// segment describes a convex set by bounds on the counter and a guard, if it has no holes along the line.
func (l *Line) segment(domain, context poly.Set) (*Segment, bool) {
	bounds := domain.Bounds(l.Depth)
	within := implied(bounds, l.Depth)
	guard := domain.Project(l.Depth)
	if len(bounds.Lower) != 1 || len(bounds.Upper) != 1 || !guard.Extend(l.Depth+1).With(within...).SubsetOf(domain) {
		return nil, false
	}
	next := poly.Identity(l.Depth + 1)
	next[l.Depth] = next[l.Depth].Plus(1)
	single := domain.Intersect(domain.Preimage(l.Depth+1, next)).IsEmpty()
	if !single {
		// A loop needs no guard against being empty.
		context = context.Intersect(poly.Where(l.Depth+1, within...).Project(l.Depth))
	}
	return &Segment{Domain: domain, Guard: guard.Gist(context), Bounds: bounds, Single: single}, true
}

// IsShort reports whether the segment always has fewer than the given number of points.
func (s *Segment) IsShort(line *Line, points int) bool {
	return s.Domain.Intersect(s.Domain.Preimage(line.Depth+1, line.Back(points-1))).IsEmpty()
}

// inOrder sorts segments along the line, if one order holds on every line.
func (l *Line) inOrder(segments []*Segment) ([]*Segment, bool) {
	dims := l.Depth + 2
	this, other := poly.Dim(l.Depth), poly.Dim(l.Depth+1)
	earlier := poly.Lt(other.Scale(l.Sign()), this.Scale(l.Sign()))
	var ordered []*Segment
	for _, members := range depend.Components(len(segments), func(k int) (before []int) {
		for b, segment := range segments {
			elsewhere := segment.Domain.Preimage(dims, append(poly.Identity(l.Depth), other))
			if b != k && !segments[k].Domain.Extend(dims).Intersect(elsewhere).With(earlier).IsEmpty() {
				before = append(before, b)
			}
		}
		return before
	}) {
		if len(members) > 1 {
			return nil, false
		}
		ordered = append(ordered, segments[members[0]])
	}
	return ordered, true
}

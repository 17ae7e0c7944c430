package distribute

// Whether the carry of a phase can be predicted, and in what order.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// findLevels sorts the scans of a group with one index, so that the data of each depends only on those before it. If
// the carry is anything but the states of scans, it says why.
func (p *planner) findLevels(g *group, layout Layout) (levels [][]*ir.Recurrence, why string) {
	uses := p.among(g.members)
	interior := func(v *ir.Variable) poly.Set {
		return layout.interior(1, poly.Dim(0).Plus(g.blocks.shifts[v.Name]).Sub(layout.Origin), p.Margin)
	}
	scanOf := map[string]*ir.Recurrence{}
	for _, v := range g.members {
		for _, r := range recurrences(v) {
			if p.System.Allowed(interior(v)).SubsetOf(r.Domain) {
				scanOf[v.Name] = r
			}
		}
	}
	var scans []*ir.Recurrence
	depths := map[string]int64{}
	for _, u := range uses {
		d, r := u.distance(g.blocks.offset(u)), scanOf[u.of.Name]
		switch {
		case d.isZero() || r == nil && u.where.Intersect(interior(u.reader).Extend(u.where.Dims())).IsEmpty():
			continue
		case r == nil:
			return nil, fmt.Sprintf("%v, which is not one scan from end to end", u)
		case r.Summary == nil:
			return nil, u.of.Source + " may not be regrouped"
		case !d.hasLo || !d.hasHi || max(-d.lo, d.hi) > lag(r, u.of.Name) || !isUnit(r.Directions):
			return nil, fmt.Sprintf("%v, which is further back than the state of its scan", u)
		case !slices.Contains(scans, r):
			scans = append(scans, r)
		}
		depths[u.of.Name] = max(depths[u.of.Name], -d.lo, d.hi)
	}
	for _, r := range scans {
		if slices.ContainsFunc(r.State, func(c ir.Carried) bool { return depths[c.Variable] < int64(c.Lag) }) {
			return nil, "the equations carry less than the state of a scan"
		}
	}
	if scans == nil {
		return nil, "it holds no scan"
	}
	for len(scans) > 0 {
		var ready, waiting []*ir.Recurrence
		for _, r := range scans {
			if needsAny(ir.Reads(r.Summary.Lift...), scans, uses) {
				waiting = append(waiting, r)
			} else {
				ready = append(ready, r)
			}
		}
		if ready == nil {
			return nil, "its scans depend on each other"
		}
		levels, scans = append(levels, ready), waiting
	}
	return levels, ""
}

func lag(r *ir.Recurrence, variable string) (most int64) {
	for _, carried := range r.State {
		if carried.Variable == variable {
			most = max(most, int64(carried.Lag))
		}
	}
	return most
}

func isUnit(directions []ir.Direction) bool {
	step, _ := directions[0][0].AsConst()
	return len(directions) == 1 && (step == 1 || step == -1)
}

// needsAny reports whether some reads lead to the state of one of the scans.
func needsAny(reads []*ir.Expr, scans []*ir.Recurrence, uses []*use) bool {
	reached := map[string]bool{}
	for _, read := range reads {
		reached[read.Name] = true
	}
	for known := 0; known < len(reached); {
		known = len(reached)
		for _, u := range uses {
			if reached[u.reader.Name] {
				reached[u.of.Name] = true
			}
		}
	}
	return slices.ContainsFunc(scans, func(r *ir.Recurrence) bool {
		return slices.ContainsFunc(r.State, func(c ir.Carried) bool { return reached[c.Variable] })
	})
}

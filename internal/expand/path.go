// Package expand spells out a Scan or a reduce as accumulators with plain branches.
package expand

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Path is the order in which a Scan or reduce visits its domain.
type Path struct {
	First poly.Set      // the points that start an accumulation
	Steps []poly.Choice // the others, each with the whole point that comes before it
}

// ScanPath returns the path of a Scan. Several directions must be constant and independent of one another.
func ScanPath(s *ir.System, domain poly.Set, directions []ir.Direction) Path {
	if len(directions) == 1 {
		return pathAlong(s, domain, directions[0], nil)
	}
	return pathAlong(s, domain, directions[len(directions)-1], directions)
}

// pathAlong goes back by step where the domain allows, and elsewhere to the nearest earlier point that jumps reach.
func pathAlong(s *ir.System, domain poly.Set, step ir.Direction, jumps []ir.Direction) Path {
	dims := domain.Dims()
	back := poly.Identity(dims)
	for k := range back {
		back[k] = back[k].Sub(step[k])
	}
	steps := []poly.Choice{{Where: domain.Intersect(domain.Preimage(dims, back)), Point: back}}
	if len(jumps) > 0 {
		steps = append(steps, nearestEarlier(s, uncovered(domain, steps), domain, jumps)...)
	}
	return Path{First: uncovered(domain, steps), Steps: tidy(s, steps)}
}

// nearestEarlier finds, for the points of from that have one, the latest point of a domain that comes before them in
// the lexicographic order of the jumps.
func nearestEarlier(s *ir.System, from, domain poly.Set, jumps []ir.Direction) []poly.Choice {
	dims := domain.Dims()
	all := dims + len(jumps) // a point, then how many of each jump lead from it
	target := poly.Identity(dims)
	earlier, level := poly.Empty(all), poly.Where(all)
	for j, jump := range jumps {
		count := poly.Dim(dims + j)
		for k := range target {
			target[k] = target[k].Add(count.Scale(jump[k].Constant()))
		}
		earlier = earlier.Union(level.With(poly.Lt(count, poly.Const(0))))
		level = level.With(poly.Eq(count, poly.Const(0)))
	}
	candidates := from.Extend(all).Intersect(earlier).Intersect(domain.Preimage(all, target))
	if s.Allowed(candidates).IsEmpty() {
		return nil
	}
	choices := candidates.LexMax(dims)
	for c, choice := range choices {
		counts := append(poly.Identity(dims), choice.Point...)
		choices[c].Point = make([]poly.Expr, dims)
		for k := range target {
			choices[c].Point[k] = target[k].Subst(counts)
		}
	}
	return choices
}

// tidy drops the choices that no allowed parameters reach, joins those that agree, and simplifies their sets.
func tidy(s *ir.System, choices []poly.Choice) []poly.Choice {
	var kept []poly.Choice
	for _, choice := range choices {
		if s.Allowed(choice.Where).IsEmpty() {
			continue
		}
		same := func(c poly.Choice) bool { return slices.EqualFunc(c.Point, choice.Point, poly.Expr.Equal) }
		if k := slices.IndexFunc(kept, same); k >= 0 {
			kept[k].Where = kept[k].Where.Union(choice.Where)
		} else {
			kept = append(kept, choice)
		}
	}
	for k := range kept {
		kept[k].Where = kept[k].Where.Simplify()
	}
	return kept
}

func uncovered(domain poly.Set, choices []poly.Choice) poly.Set {
	for _, choice := range choices {
		domain = domain.Subtract(choice.Where).Simplify()
	}
	return domain
}

// Accumulate gives the parts their branches: init at the first points, and at the others the operator applied to the
// point before and the data. It completes written with the parts' names, and records it in each.
func (p Path) Accumulate(parts []*ir.Variable, written ir.Written, init []*ir.Expr) {
	for _, v := range parts {
		written.Parts = append(written.Parts, v.Name)
		v.Written = &written
	}
	define(parts, p.First, init)
	for _, step := range p.Steps {
		sides := map[ir.SlotKind][]*ir.Expr{ir.Earlier: ir.ReadAll(parts, step.Point), ir.Later: written.Data}
		define(parts, step.Where, ir.Fill(written.Operator.Combine, sides))
	}
}

// define adds a branch to each of the parts.
func define(parts []*ir.Variable, domain poly.Set, values []*ir.Expr) {
	for k, v := range parts {
		v.Branches = append(v.Branches, &ir.Branch{Domain: domain, Value: values[k], Pos: v.Pos})
	}
}

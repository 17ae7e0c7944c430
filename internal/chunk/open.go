package chunk

// Streams whose length is not known until they end.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// leaveOpen delays each point whose equation depends on the length until the inputs have ended. If that cannot be done
// it delays none, and says why.
func (p *plan) leaveOpen() error {
	if p.sign < 0 {
		return errors.New("it runs backwards")
	}
	if len(p.long) > 1 || !p.allowsAnyLonger() {
		return fmt.Errorf("the constraints on its parameters limit %s", p.length)
	}
	for _, n := range p.nodes {
		if err := p.checkShape(n); err != nil {
			return err
		}
	}
	ended := p.shortestInput()
	delays := map[*node]poly.Expr{}
	for _, n := range p.nodes {
		if delays[n] = n.delay; n.timing == final || n.Role == ir.Input {
			continue
		}
		for _, points := range p.undecided(n) {
			if points.IsEmpty() {
				continue
			}
			wait, ok := p.most(points, ended.Sub(p.time(n, poly.Dim(0))))
			if !ok || n.timing == fixed {
				return fmt.Errorf("%s depends on %s", n.Source, p.length)
			}
			delays[n] = p.larger(delays[n], wait)
		}
	}
	for n, delay := range delays {
		n.delay = delay
	}
	return nil
}

// shortestInput returns a step at which some input has ended, as early as can be shown. With none, the length does.
func (p *plan) shortestInput() poly.Expr {
	ended, fed := poly.Param(p.length), false
	for _, n := range p.with(streamed) {
		if n.Role == ir.Input && (!fed || p.atLeast(ended, n.rows())) {
			ended, fed = n.rows(), true
		}
	}
	return ended
}

// settles reports whether a constraint holds for all lengths from some one on.
func (p *plan) settles(c poly.Constraint) bool {
	for _, t := range c.Expr.Terms() {
		if t.Kind == poly.ParamTerm && t.Param == p.length {
			return t.Coeff > 0 && !c.Equality && !p.isLong(c.Expr.Sub(t.Atom().Scale(t.Coeff)))
		}
	}
	return false
}

func (p *plan) allowsAnyLonger() bool {
	return !slices.ContainsFunc(slices.Concat(p.sys.Context.Simplify().Pieces()...), func(c poly.Constraint) bool {
		return p.isLong(c.Expr) && !p.settles(c)
	})
}

// checkShape makes sure that a longer run only has more rows of each stream, one for each step.
func (p *plan) checkShape(n *node) error {
	if n.timing == final && n.Role == ir.Local && !p.grows(n.Domain, 0) && n.Domain.Dims() <= 1 {
		return nil
	}
	for k, interval := range n.Domain.Box() {
		if k == 0 && n.timing == streamed {
			if p.isLong(n.first) || p.isLong(n.last.Sub(poly.Param(p.length))) {
				return fmt.Errorf("%s does not have one more row for each step of %s", n.Source, p.length)
			}
		} else if slices.ContainsFunc(slices.Concat(slices.Concat(interval.Lower, interval.Upper)...), p.isLong) {
			return fmt.Errorf("the shape of %s depends on %s", n.Source, p.length)
		}
	}
	return nil
}

// undecided returns the points of a variable that might be computed differently, or not at all, in a longer run.
func (p *plan) undecided(n *node) (sets []poly.Set) {
	domains := []poly.Set{n.Domain}
	for _, branch := range n.Branches {
		domains = append(domains, branch.Domain)
	}
	if n.Reduce != nil {
		domains = append(domains, n.Reduce.Range)
	}
	for _, domain := range domains {
		for _, piece := range domain.Pieces() {
			endless, settles := poly.Where(domain.Dims()), true
			for _, c := range piece {
				if !p.isLong(c.Expr) {
					endless = endless.With(c)
				} else if !p.settles(c) && !c.Equality && mentionsInQuotient(c.Expr, p.length) {
					return []poly.Set{p.sys.Allowed(domain)}
				} else {
					settles = settles && p.settles(c)
				}
			}
			points := poly.Where(domain.Dims(), piece...)
			if settles {
				points = endless.Subtract(points)
			}
			sets = append(sets, p.sys.Allowed(points))
		}
	}
	for _, e := range p.equations(n) {
		usesLength := func(part *ir.Expr) bool { return part.Op == ir.OpIndex && p.isLong(part.Affine) }
		if slices.ContainsFunc(ir.Nodes(e.values...), usesLength) {
			sets = append(sets, e.points)
		}
	}
	return sets
}

func mentionsInQuotient(e poly.Expr, param string) bool {
	return slices.ContainsFunc(e.Terms(), func(t poly.Term) bool {
		return t.Kind == poly.FloorTerm && mentions(t.Numerator, param)
	})
}

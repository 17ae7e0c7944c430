package lang

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// define checks a variable's equation, and gives each of its parts their branches.
func (c *checker) define(v *variable) {
	equation, dims := v.equation, v.domain().Dims()
	indices := v.parts[0].Indices
	if len(equation.Branches) > 0 {
		indices = branchIndices(v, equation.Branches[0])
	}
	for _, part := range v.parts {
		part.Indices, part.Pos = indices, equation.Name.Pos()
	}
	cover := coverage{checker: c, variable: v, rest: v.domain(), known: true}
	for _, branch := range equation.Branches {
		var where region
		if !c.guard(branch, func() {
			where = region{domain: v.domain(), indices: branchIndices(v, branch)}
			if branch.Domain != nil {
				where.domain = where.domain.Intersect(c.constraints(dims, branch.Domain.Constraints))
			}
			cover.add(branch, where)
		}) {
			cover.known = false
			continue
		}
		c.guard(branch, func() { c.newScope(v, where).branch(branch) })
	}
	cover.checkComplete()
}

// branchIndices returns the names that a branch gives the indices: its own, or else the equation's.
func branchIndices(v *variable, branch *syntax.Branch) []string {
	check := func(at syntax.Node, names []*syntax.Name) []string {
		if dims := v.domain().Dims(); len(names) != dims {
			panic(refuse(at, "%s has %s, but this gives it %d",
				v.name.Text, count(dims, "index", "indices"), len(names)))
		}
		return syntax.Texts(names)
	}
	if branch.Domain == nil || len(branch.Domain.Indices) == 0 {
		return check(v.equation.Name, v.equation.Indices)
	}
	if len(v.equation.Indices) > 0 {
		check(v.equation.Name, v.equation.Indices)
	}
	return check(branch, branch.Domain.Indices)
}

func (s scope) branch(branch *syntax.Branch) {
	v := s.owner
	if e, ok := branch.Value.(*syntax.Reduce); ok && len(v.equation.Branches) == 1 {
		s.checkContext(e, v.types())
		reduce, _ := s.reduction(e, v.types())
		attachReduce(reduce, v.parts)
		return
	}
	for k, value := range s.values(branch.Value, v.types()) {
		v.parts[k].Branches = append(v.parts[k].Branches, &ir.Branch{Domain: s.domain, Value: value, Pos: branch.Pos()})
	}
}

// coverage checks that the branches of an equation define each point exactly once.
type coverage struct {
	*checker
	variable *variable
	branches []*syntax.Branch
	domains  []poly.Set
	rest     poly.Set // the points that no branch has defined so far
	known    bool     // whether every branch's domain could be read
}

func (c *coverage) add(branch *syntax.Branch, where region) {
	if branch.Domain == nil {
		c.rest = poly.Empty(c.rest.Dims())
		return
	}
	if len(c.domains) > 0 && !c.system.Allowed(where.domain).SubsetOf(c.rest) {
		for k, earlier := range c.domains {
			if w, when, found := c.witness(earlier.Intersect(where.domain), where.indices); found {
				c.report(branch, "this branch overlaps the one on line %d: both define %s%s",
					c.branches[k].Line, element(c.variable.name.Text, w.Point), when)
				break
			}
		}
	}
	c.branches, c.domains = append(c.branches, branch), append(c.domains, where.domain)
	if c.rest = c.rest.Subtract(where.domain); len(c.rest.Pieces()) > 2 {
		c.rest = c.rest.Simplify()
	}
}

func (c *coverage) checkComplete() {
	if !c.known {
		return
	}
	if w, when, found := c.witness(c.rest, c.variable.parts[0].Indices); found {
		c.report(c.variable.equation.Name, "the branches leave a gap: none defines %s%s",
			element(c.variable.name.Text, w.Point), when)
	}
}

// newLocals adds the variables that hold a Scan or reduce of the equation in hand, named as "y.scan1".
func (s scope) newLocals(purpose string, serial int, where region, types []ir.Type) []*ir.Variable {
	name := fmt.Sprintf("%s.%s%d", s.owner.name.Text, purpose, serial)
	parts := make([]*ir.Variable, len(types))
	for k, t := range types {
		parts[k] = &ir.Variable{
			Name: partName(name, k, len(types)), Source: s.owner.name.Text, Type: t,
			Indices: slices.Clone(where.indices), Domain: where.domain, Pos: s.owner.equation.Name.Pos(),
		}
	}
	s.made = append(s.made, parts...)
	return parts
}

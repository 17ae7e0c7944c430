package eval

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Point is one point of a variable.
type Point struct {
	Variable *ir.Variable
	Indices  []int64
}

// String returns the point as a read of the source's variable, such as "a[1, 2]".
func (p Point) String() string {
	if len(p.Indices) == 0 {
		return p.Variable.Source
	}
	return p.Variable.Source + "[" + list(p.Indices) + "]"
}

// Cycle is points of which each reads the next, and the last reads the first.
type Cycle []Point

// String returns, for example, "a[1] needs b[1], which needs a[1]". It leaves out the middle of a long cycle.
func (c Cycle) String() string {
	const shown = 5
	if len(c) == 0 {
		return "no cycle"
	}
	var needed []string
	for _, p := range c[1:min(len(c), shown)] {
		needed = append(needed, p.String())
	}
	if len(c) > shown {
		needed = append(needed, fmt.Sprintf("%v by way of %d more", c[0], len(c)-shown))
	} else {
		needed = append(needed, c[0].String())
	}
	return c[0].String() + " needs " + strings.Join(needed, ", which needs ")
}

// searchBudget is how many points and reads FindCycle looks at among variables that depend on each other.
const searchBudget = 50_000

// FindCycle looks for a point that needs itself for the given parameters, whatever the data: every read counts, under
// any if, and a computed subscript reads every point along its index. It returns nil if it finds none. The search is
// meant for small sizes, and at large ones gives up early.
func FindCycle(sys *ir.System, params map[string]int64) (cycle Cycle, err error) {
	defer poly.Catch(&err)
	parts, groupOf := groups(sys, func(*ir.Variable) bool { return true })
	for _, component := range components(parts, groupOf) {
		s := search{sys: sys, params: params, budget: searchBudget, members: map[string]*member{}}
		for _, k := range component {
			shared := &member{Variable: parts[k][0], states: map[string]progress{}}
			for _, part := range parts[k] {
				s.members[part.Name] = shared
			}
		}
		for _, k := range component {
			if s.explore(s.members[parts[k][0].Name]) {
				return s.path, nil
			}
		}
	}
	return nil, nil
}

// search is a depth-first walk over the points of one component.
type search struct {
	sys     *ir.System
	params  map[string]int64
	budget  int
	members map[string]*member
	path    Cycle
}

// member is a variable of the component, or the first part of a reduce.
type member struct {
	*ir.Variable
	points nest
	rules  []rule
	states map[string]progress // by the list of a point's indices
}

// rule is a branch or the range of a reduce, with its reads of the component.
type rule struct {
	set    poly.Set
	points nest // through the indices that it adds to the variable's
	reads  []*ir.Expr
}

// prepare finds the rules of v, the first time that it is called.
func (s *search) prepare(v *member) {
	if v.rules != nil {
		return
	}
	v.rules = []rule{}
	domain := pin(s.sys, v.Domain, s.params)
	add := func(set poly.Set, values ...*ir.Expr) {
		reads := slices.DeleteFunc(ir.Reads(values...), func(read *ir.Expr) bool { return s.members[read.Name] == nil })
		if len(reads) > 0 {
			bounded := set.Intersect(domain.Extend(set.Dims()))
			v.rules = append(v.rules, rule{set, compileNest(bounded, domain.Dims(), s.params), reads})
		}
	}
	for _, b := range v.Branches {
		add(b.Domain, b.Value)
	}
	if v.Reduce != nil {
		add(v.Reduce.Range, expressions(v.Variable)...)
	}
	if len(v.rules) > 0 {
		v.points = compileNest(domain, 0, s.params)
	}
}

// within yields the points of a set that begin with the given indices, as long as the budget lasts.
func (s *search) within(set poly.Set, points nest, outer []int64) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		point := make([]int64, set.Dims())
		copy(point, outer)
		for more := points.start(point); more && s.budget > 0; more = points.advance(point) {
			if s.budget--; set.Contains(point, s.params) && !yield(point) {
				return
			}
		}
	}
}

// explore visits each point of v, and reports whether the path has become a cycle.
func (s *search) explore(v *member) bool {
	if s.prepare(v); len(v.rules) == 0 {
		return false
	}
	return s.visitAll(v, func([]int64) bool { return true })
}

func (s *search) visitAll(v *member, wanted func([]int64) bool) bool {
	for point := range s.within(v.Domain, v.points, nil) {
		if wanted(point) && s.visit(v, point) {
			return true
		}
	}
	return false
}

func (s *search) visit(v *member, point []int64) bool {
	key := list(point)
	switch v.states[key] {
	case done:
		return false
	case waiting:
		s.path = s.path[slices.IndexFunc(s.path, func(p Point) bool {
			return p.Variable == v.Variable && slices.Equal(p.Indices, point)
		}):]
		return true
	}
	v.states[key], s.path = waiting, append(s.path, Point{v.Variable, slices.Clone(point)})
	for _, r := range v.rules {
		for at := range s.within(r.set, r.points, point) {
			if slices.ContainsFunc(r.reads, func(read *ir.Expr) bool { return s.follow(read, at) }) {
				return true
			}
		}
	}
	v.states[key], s.path = done, s.path[:len(s.path)-1]
	return false
}

// follow visits the points that a read may touch.
func (s *search) follow(read *ir.Expr, at []int64) bool {
	s.budget--
	v, target := s.members[read.Name], make([]int64, len(read.Args))
	s.prepare(v)
	for k, subscript := range read.Args {
		target[k] = subscript.Affine.Eval(at, s.params)
	}
	if !read.Faults() {
		return v.Domain.Contains(target, s.params) && s.visit(v, target)
	}
	return s.visitAll(v, func(point []int64) bool {
		for k, subscript := range read.Args {
			if subscript.Op == ir.OpIndex && point[k] != target[k] {
				return false
			}
		}
		return true
	})
}

package lang

import (
	"fmt"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// declareImplied declares the names that a bare listing uses freely, in order of first use: a parameter if it appears
// in a domain, or else a real input.
func (c *checker) declareImplied(uses []use) {
	inDomain := map[string]bool{}
	for _, u := range uses {
		inDomain[u.Text] = inDomain[u.Text] || u.inDomain && len(u.Subscripts) == 0
	}
	for _, u := range uses {
		switch {
		case c.globals[u.Text] != nil:
		case inDomain[u.Text]:
			c.addParameter(u.Name)
		case len(u.Subscripts) > MaxDimensions:
			c.report(u, "%s has more subscripts than the limit of %d", u.Text, MaxDimensions)
		default:
			c.addVariable(impliedInput(u))
		}
	}
}

func impliedInput(first use) *variable {
	input := &ir.Variable{
		Name: first.Text, Source: first.Text, Role: ir.Input, Type: ir.Real, Pos: first.Pos(),
		Domain: poly.Where(len(first.Subscripts)),
	}
	v := &variable{name: first.Name, parts: []*ir.Variable{input}}
	for k := range first.Subscripts {
		input.Indices = append(input.Indices, fmt.Sprintf("i%d", k+1))
		v.reach = append(v.reach, reach{poly.Empty(1), poly.Empty(1)})
	}
	return v
}

// reach bounds the reads along one index: the values at or above some read, and those at or below some read.
type reach struct{ above, below poly.Set }

// noteRead widens an undeclared input to hold its reads at a point, from all of a domain.
func (v *variable) noteRead(domain poly.Set, point []poly.Expr) {
	dims := domain.Dims() + 1 // a value of one index, then the reader's indices
	value, reader := poly.Dim(0), poly.Identity(dims)[1:]
	readers := domain.Preimage(dims, reader)
	for k, subscript := range point {
		r, read := &v.reach[k], subscript.Subst(reader)
		r.above = r.above.Union(readers.With(poly.Ge(value, read)).Project(1)).Simplify()
		r.below = r.below.Union(readers.With(poly.Le(value, read)).Project(1)).Simplify()
	}
}

// fitToReads gives an undeclared input the smallest box that holds its reads.
func (v *variable) fitToReads(system *ir.System) {
	dims := len(v.reach)
	box := poly.Where(dims)
	for k, r := range v.reach {
		box = box.Intersect(r.above.Intersect(r.below).Preimage(dims, []poly.Expr{poly.Dim(k)})).Simplify()
	}
	v.parts[0].Domain = box.Gist(system.Context.Extend(dims))
}

package lang

import (
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// constraints returns the points, of dims dimensions, that meet all the constraints.
func (c *checker) constraints(dims int, exprs []syntax.Expr) poly.Set {
	return (&setBuilder{checker: c, dims: dims}).all(exprs)
}

// setBuilder makes the set of one list of constraints, all on one budget.
type setBuilder struct {
	*checker
	dims   int
	budget poly.Budget
}

func (b *setBuilder) all(exprs []syntax.Expr) poly.Set {
	set := poly.Where(b.dims)
	for _, e := range exprs {
		set = b.budget.Intersect(set, b.one(e))
	}
	return set
}

func (b *setBuilder) one(e syntax.Expr) poly.Set {
	switch e := e.(type) {
	case *syntax.Truth:
		if !e.Value {
			return poly.Empty(b.dims)
		}
		return poly.Where(b.dims)
	case *syntax.Unary:
		if e.Op == ir.OpNot {
			return b.budget.Subtract(poly.Where(b.dims), b.one(e.X))
		}
	case *syntax.Binary:
		switch e.Op {
		case ir.OpAnd:
			return b.all(e.Operands())
		case ir.OpOr:
			return b.budget.Union(b.one(e.X), b.one(e.Y))
		}
	case *syntax.Comparison:
		set, left := poly.Where(b.dims), b.mustBeAffine(e.Terms[0], b.dims)
		with := func(c poly.Constraint) poly.Set { return b.budget.Intersect(set, poly.Where(b.dims, c)) }
		for k, link := range e.Links {
			right := b.mustBeAffine(e.Terms[k+1], b.dims)
			if link.Op == ir.OpNe {
				set = b.budget.Union(with(poly.Lt(left, right)), with(poly.Gt(left, right)))
			} else {
				set = with(relations[link.Op](left, right))
			}
			left = right
		}
		return set
	}
	panic(refuse(e, "a constraint must be an affine comparison, such as 0 <= i < n"))
}

var relations = map[ir.Op]func(a, b poly.Expr) poly.Constraint{
	ir.OpEq: poly.Eq, ir.OpLt: poly.Lt, ir.OpLe: poly.Le, ir.OpGt: poly.Gt, ir.OpGe: poly.Ge,
}

// mustBeAffine returns e as an affine expression of dims indices and the parameters.
func (c *checker) mustBeAffine(e syntax.Expr, dims int) poly.Expr {
	a, obstacle := c.affine(e)
	if ref, ok := obstacle.(*syntax.Ref); ok {
		panic(refuse(ref, "%s is a variable, but this must be affine in indices and parameters", ref.Text))
	}
	if obstacle != nil {
		panic(refuse(obstacle, "this is not affine: a domain can add indices, parameters and integers, "+
			"multiply them by a constant, and use / and %% by a positive constant"))
	}
	if a.Depth() > dims {
		panic(refuse(e, "this can use only integers and parameters"))
	}
	return a
}

// affine returns e as an affine expression whose quotients round down, or else the part of it that is not affine.
func (c *checker) affine(e syntax.Expr) (a poly.Expr, obstacle syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Number:
		if e.IsWhole() {
			return poly.Const(literal(e, ir.Int).Value.Int()), nil
		}
	case *syntax.Ref:
		switch meaning := c.meaning(e).(type) {
		case index:
			return poly.Dim(int(meaning)), nil
		case parameter:
			return poly.Param(e.Text), nil
		}
	case *syntax.Unary:
		if e.Op == ir.OpNeg {
			a, obstacle = c.affine(e.X)
			return a.Neg(), obstacle
		}
	case *syntax.Binary:
		x, obstacle := c.affine(e.X)
		if obstacle != nil {
			return a, obstacle
		}
		y, obstacle := c.affine(e.Y)
		if obstacle != nil {
			return a, obstacle
		}
		if a, ok := affineOperation(e.Op, x, y); ok {
			return a, nil
		}
	}
	return a, e
}

func affineOperation(op ir.Op, x, y poly.Expr) (poly.Expr, bool) {
	left, leftIsConst := x.AsConst()
	right, rightIsConst := y.AsConst()
	switch {
	case op == ir.OpAdd:
		return x.Add(y), true
	case op == ir.OpSub:
		return x.Sub(y), true
	case op == ir.OpMul && leftIsConst:
		return y.Scale(left), true
	case op == ir.OpMul && rightIsConst:
		return x.Scale(right), true
	case op == ir.OpDiv && rightIsConst && right > 0:
		return x.FloorDiv(right), true
	case op == ir.OpRem && rightIsConst && right > 0:
		return x.Mod(right), true
	case op == ir.OpShl && leftIsConst && rightIsConst && 0 <= right && right < 63:
		return x.Scale(1 << right), true
	}
	return poly.Expr{}, false
}

// checkBounded refuses a set that is endless along one of its last indices, those that d names.
func checkBounded(set poly.Set, d *syntax.Domain) {
	for k, interval := range set.Box()[set.Dims()-len(d.Indices):] {
		if interval.Bounded() {
			continue
		}
		side := "upper"
		if !(poly.Interval{Lower: interval.Lower, Upper: interval.Lower}).Bounded() {
			side = "lower"
		}
		panic(refuse(d.Indices[k], "%s has no %s bound; every domain must be bounded", d.Indices[k].Text, side))
	}
}

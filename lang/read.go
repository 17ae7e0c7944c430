package lang

import (
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// read lowers a read of each part of a variable, and checks that it stays within the domain.
func (s scope) read(e *syntax.Ref, v *variable) []*ir.Expr {
	dims := v.domain().Dims()
	if len(e.Subscripts) != dims {
		panic(refuse(e, "%s has %s, but is read here with %s",
			e.Text, count(dims, "index", "indices"), count(len(e.Subscripts), "subscript", "subscripts")))
	}
	if dims > 0 {
		s.checkOutsideOperator(e, "an array")
	}
	subscripts := make([]*ir.Expr, dims)
	for k, subscript := range e.Subscripts {
		subscripts[k] = s.subscript(subscript)
	}
	reads := make([]*ir.Expr, len(v.parts))
	for k, part := range v.parts {
		reads[k] = ir.Lookup(part.Name, part.Type, subscripts...).At(s.owner.name.Text)
	}
	if !s.checked[reads[0]] {
		s.checked[reads[0]] = true
		s.checkRead(e, v, reads[0])
	}
	return reads
}

func (s scope) subscript(e syntax.Expr) *ir.Expr {
	t := s.integerType(e, "a subscript")
	if s.roundsDown = s.kind(e).open; s.roundsDown {
		if a, obstacle := s.affine(e); obstacle == nil {
			return ir.Index(a)
		}
	}
	return s.value(e, t)
}

func (s scope) checkRead(e *syntax.Ref, v *variable, read *ir.Expr) {
	point, isAffine := read.Point()
	switch {
	case v.declaration == nil && !isAffine:
		panic(refuse(e, "%s must be declared, since its size cannot be found from a computed subscript", e.Text))
	case v.declaration == nil:
		v.noteRead(s.system.Allowed(s.domain), point)
	case !isAffine:
		s.checkComputedRead(e, v, read)
	case v.declaration.Domain != nil:
		w, when, found := s.witness(s.domain.Subtract(v.domain().Preimage(s.domain.Dims(), point)), s.indices)
		if found {
			reached := make([]int64, len(point))
			for k, a := range point {
				reached[k] = a.Eval(w.Point, w.Params)
			}
			s.report(e, "this reads %s%s, outside the domain of %s, %s",
				element(e.Text, reached), when, e.Text, v.domainText())
		}
	}
}

// checkComputedRead refuses a read whose affine subscripts miss the domain, whatever the computed ones may be. A domain
// with no points at all is left to the check at run time.
func (s scope) checkComputedRead(e *syntax.Ref, v *variable, read *ir.Expr) {
	dims := s.domain.Dims()
	point, all := make([]poly.Expr, len(read.Args)), dims
	for k, subscript := range read.Args {
		if point[k] = subscript.Affine; subscript.Op != ir.OpIndex {
			point[k] = poly.Dim(all)
			all++
		}
	}
	possible, inhabited := v.domain().Preimage(all, point).Project(dims), v.domain().Project(0).Extend(dims)
	missing := s.domain.Intersect(inhabited).Subtract(possible)
	if _, when, found := s.witness(missing, s.indices); found {
		s.report(e, "this reads %s%s outside its domain, %s, whatever the data", e.Text, when, v.domainText())
	}
}

func (v *variable) domainText() string {
	return v.domain().Format(syntax.Texts(v.declaration.Domain.Indices))
}

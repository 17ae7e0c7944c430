package plan

// A computed subscript is often the line's counter shifted by something that does not change along the line, as in
// best[k-1, c - weight[k]]. With the shift as a further parameter it is affine, and so are the comparisons, minima and
// maxima that keep it in range. This file finds the forms that a segment then takes; cuts.go says where each serves.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Limits on code size, and on affine forms so that testing them cannot overflow.
const (
	maxForms     = 6
	maxTerms     = 8 // the sum of the coefficients' magnitudes
	maxConstant  = 1 << 20
	maxNarrowInt = 1 << 30
)

// form is a segment as it is where each comparison of its counter has one outcome.
type form struct {
	general *vectorize.Body
	shift   func(*ir.Expr) Shift
	segment *schedule.Segment

	outcomes []bool            // of the comparisons, in the order met
	decided  []poly.Constraint // what those say

	// valid holds what makes the form equal to the segment: the outcomes, no wrapping, and each subscript in range.
	valid   []poly.Constraint
	shifts  []Shift
	lookups int // how many became plain reads
	tooWide bool

	rewritten, tested map[*ir.Expr]*ir.Expr
	affine            map[*ir.Expr]poly.Expr
	linear            map[*ir.Expr]bool
}

// forms returns those of a loop's segment, or none if they are too many or no subscript is a shifted counter.
func (f *Function) forms(l *Loop) []*form {
	var tooComplex error
	defer poly.Catch(&tooComplex)
	k := l.Body
	if f.options.Plain || k.Segment.InOrder || !k.CanFault() || k.Segment.IsShort(k.Line, MinStretch) {
		return nil
	}
	var forms []*form
	for pending := [][]bool{nil}; len(pending) > 0; pending = pending[1:] {
		next := newForm(k, pending[0], func(value *ir.Expr) Shift { return f.shift(value, l.Counters) })
		for turn := len(pending[0]); turn < len(next.outcomes); turn++ {
			pending = append(pending, append(slices.Clone(next.outcomes[:turn]), false))
		}
		if forms = append(forms, next); next.tooWide || len(forms) > maxForms {
			return nil
		}
	}
	forms = slices.DeleteFunc(forms, func(f *form) bool { return k.Segment.Domain.With(f.valid...).IsEmpty() })
	if !slices.ContainsFunc(forms, func(f *form) bool { return f.lookups > 0 }) {
		return nil
	}
	return forms
}

// newForm rewrites the segment for the given outcomes of its first comparisons. Any further ones hold.
func newForm(k *vectorize.Body, outcomes []bool, shift func(*ir.Expr) Shift) *form {
	segment := *k.Segment
	f := &form{
		general: k, shift: shift, segment: &segment, outcomes: outcomes, affine: map[*ir.Expr]poly.Expr{}, linear: map[*ir.Expr]bool{},
		rewritten: map[*ir.Expr]*ir.Expr{}, tested: map[*ir.Expr]*ir.Expr{},
	}
	segment.Body, segment.Scans = nil, nil
	for _, statement := range k.Segment.Body {
		changed := *statement
		changed.Value = f.rewrite(statement.Value)
		segment.Body = append(segment.Body, &changed)
	}
	for _, scan := range k.Segment.Scans {
		changed := *scan
		changed.Recurrence = scan.Rewrite(f.rewrite)
		segment.Scans = append(segment.Scans, &changed)
	}
	segment.Domain = segment.Domain.With(f.decided...)
	return f
}

// decide returns whether an affine expression is at least zero, in this form.
func (f *form) decide(e poly.Expr) bool {
	holds, fails := poly.Ge(e, poly.Const(0)), poly.Lt(e, poly.Const(0))
	known := f.general.Segment.Domain.With(f.decided...)
	if always := known.With(fails).IsEmpty(); always || known.With(holds).IsEmpty() {
		return always
	}
	if len(f.decided) == len(f.outcomes) {
		f.outcomes = append(f.outcomes, true)
	}
	outcome := f.outcomes[len(f.decided)]
	if !outcome {
		holds = fails
	}
	f.decided, f.valid = append(f.decided, holds), append(f.valid, holds)
	return outcome
}

func memoised[T ~bool | *ir.Expr | poly.Expr](known map[*ir.Expr]T, e *ir.Expr, compute func() T) T {
	if _, ok := known[e]; !ok {
		known[e] = compute()
	}
	return known[e]
}

// rewrite takes the branches that the form decides on the way to each lookup, and makes the lookups plain reads.
func (f *form) rewrite(e *ir.Expr) *ir.Expr {
	if !e.CanFault() {
		return e
	}
	return memoised(f.rewritten, e, func() *ir.Expr {
		switch {
		case e.Op == ir.OpAnd || e.Op == ir.OpOr || e.Op == ir.OpNot:
			return f.test(e)
		case e.Op == ir.OpSelect:
			test := f.test(e.Args[0])
			if outcome, decided := test.Constant(); decided && outcome.Bool() {
				return f.rewrite(e.Args[1])
			} else if decided {
				return f.rewrite(e.Args[2])
			}
			return e.WithArgs(test, f.rewrite(e.Args[1]), f.rewrite(e.Args[2]))
		case e.Op == ir.OpRead && f.areLinear(e.Args):
			if read, ok := f.plainRead(e); ok {
				return read
			}
		}
		return e.WithArgs(ir.Map(e.Args, f.rewrite)...)
	})
}

// test rewrites a condition.
func (f *form) test(e *ir.Expr) *ir.Expr {
	return memoised(f.tested, e, func() *ir.Expr {
		switch e.Op {
		case ir.OpNot:
			return e.WithArgs(f.test(e.Args[0]))
		case ir.OpAnd, ir.OpOr:
			return f.connective(e)
		case ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe:
			if !f.general.Varies(e) || !f.areLinear(e.Args) {
				break
			}
			excess := f.value(e.Args[0]).Sub(f.value(e.Args[1]))
			if e.Op == ir.OpLt || e.Op == ir.OpLe {
				excess = excess.Neg()
			}
			if e.Op == ir.OpLt || e.Op == ir.OpGt {
				excess = excess.Plus(-1)
			}
			return ir.Truth(f.decide(excess))
		}
		return f.rewrite(e)
	})
}

func (f *form) connective(e *ir.Expr) *ir.Expr {
	settles := func(side *ir.Expr) bool {
		outcome, decided := side.Constant()
		return decided && outcome.Bool() == (e.Op == ir.OpOr)
	}
	left := f.test(e.Args[0])
	if settles(left) {
		return left
	}
	right := f.test(e.Args[1])
	if _, decided := left.Constant(); decided || settles(right) && !left.CanFault() {
		return right
	} else if _, decided := right.Constant(); decided && !settles(right) {
		return left
	}
	return e.WithArgs(left, right)
}

// plainRead returns a lookup as an affine read, if the two ends of a stretch tell whether all of it is in range.
func (f *form) plainRead(lookup *ir.Expr) (*ir.Expr, bool) {
	k := f.general
	point := make([]poly.Expr, len(lookup.Args))
	for index, subscript := range lookup.Args {
		point[index] = f.value(subscript)
	}
	inside := k.Memory.Array(lookup.Name).Domain.Preimage(k.Line.Depth+1, point).Pieces()
	rounds := func(c poly.Constraint) bool { return !c.Expr.Linear(k.Line.Depth) }
	if len(inside) != 1 || slices.ContainsFunc(inside[0], rounds) {
		return nil, false
	}
	f.valid = append(f.valid, inside[0]...)
	f.lookups++
	return ir.Read(lookup.Name, lookup.Type, point...), true
}

// areLinear reports whether some expressions are integers that the form can make affine.
func (f *form) areLinear(exprs []*ir.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *ir.Expr) bool {
		return !memoised(f.linear, e, func() bool {
			if !e.Type.IsInteger() || !f.general.Varies(e) {
				return e.Type.IsInteger()
			}
			switch e.Op {
			case ir.OpIndex:
				return e.Affine.Linear(f.general.Line.Depth)
			case ir.OpAdd, ir.OpSub, ir.OpNeg, ir.OpConvert, ir.OpMin, ir.OpMax:
				return f.areLinear(e.Args)
			}
			return false
		})
	})
}

// value returns a linear integer as an affine expression.
func (f *form) value(e *ir.Expr) poly.Expr {
	return memoised(f.affine, e, func() poly.Expr {
		value := f.unwrapped(e)
		var terms int64
		for _, term := range value.Terms() {
			terms += min(max(term.Coeff, -term.Coeff), maxTerms+1)
		}
		f.tooWide = f.tooWide || terms > maxTerms || max(value.Constant(), -value.Constant()) > maxConstant
		mayWrap := e.Type != ir.Int && !f.isShift(e)
		if mayWrap || e.Type == ir.Uint {
			f.valid = append(f.valid, poly.Ge(value, poly.Const(max(e.Type.Lowest().Int(), -maxNarrowInt))))
		}
		if mayWrap && e.Type.Bits() < 64 {
			f.valid = append(f.valid, poly.Le(value, poly.Const(min(e.Type.Highest().Int(), maxNarrowInt))))
		}
		return value
	})
}

// isShift reports whether a linear integer needs a parameter of its own.
func (f *form) isShift(e *ir.Expr) bool {
	if constant, ok := e.Constant(); ok {
		return constant.Int() < -maxConstant || constant.Int() > maxConstant
	}
	isAffine := e.Op == ir.OpIndex || e.Op == ir.OpConvert && e.Args[0].Op == ir.OpIndex
	return !isAffine && !f.general.Varies(e)
}

func (f *form) unwrapped(e *ir.Expr) poly.Expr {
	switch constant, isConstant := e.Constant(); {
	case f.isShift(e):
		f.shifts = append(f.shifts, f.shift(e))
		return poly.Param(f.shift(e).Param)
	case isConstant:
		return poly.Const(constant.Int())
	case e.Op == ir.OpIndex:
		return e.Affine
	case e.Op == ir.OpConvert:
		return f.value(e.Args[0])
	case e.Op == ir.OpNeg:
		return f.value(e.Args[0]).Neg()
	}
	x, y := f.value(e.Args[0]), f.value(e.Args[1])
	switch {
	case e.Op == ir.OpAdd:
		return x.Add(y)
	case e.Op == ir.OpSub:
		return x.Sub(y)
	case f.decide(x.Sub(y)) == (e.Op == ir.OpMax):
		return x
	}
	return y
}

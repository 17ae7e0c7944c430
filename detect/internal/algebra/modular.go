package algebra

import (
	"math/bits"
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxModulus leaves room to add two residues.
const maxModulus = 1 << 62

// residues is arithmetic modulo a constant.
type residues struct {
	step    *Step
	modulus int64
	work    ir.Type // unsigned, and wide enough for a sum or a product of two residues
	ranges  *ranges
	spelt   map[*ir.Expr]*ir.Expr
	failed  bool
}

// fitModular finds sums, products and affine steps modulo a constant. They are that only while nothing wraps or turns
// negative; where the ranges of the data do not prove it, the seams check it.
func fitModular(step *Step) (*Fit, *Obstacle) {
	f := newResidues(step)
	if f == nil || !f.staysReduced(true) {
		return nil, nil
	}
	spelt := step.respelt(ir.Map(step.Next, f.spell))
	if f.failed {
		return nil, nil
	}
	ring := semiring{zero: expr.Zero(f.work), neutral: expr.Zero(f.work), one: ir.Number(f.work, 1), add: f.add,
		mul: f.mul}
	summary, obstacle := ring.summarise(spelt, ir.OpAdd, ir.OpMul)
	if summary == nil {
		return nil, obstacle
	}
	convertApply(step, summary)
	summary.Exact, summary.Seams = true, !f.staysReduced(false)

	found := &Fit{Operator: "modular", Summary: summary, Scan: f.scanForm()}
	if f.modulus <= maxStates && len(step.Next) == 1 {
		found.Operator = "finite"
	}
	if !summary.Seams {
		summary.Safe = ir.Truth(true)
		for _, part := range step.State {
			reduced := ir.Binary(ir.OpLt, expr.Converted(ir.Uint, part), ir.Number(ir.Uint, f.modulus))
			summary.Safe = expr.And(summary.Safe, reduced)
		}
		if len(step.Next) == 1 && len(summary.Lift) == 1 { // only sums or only products, which commute
			found.Unordered = new(*summary)
		}
	}
	return found, nil
}

// newResidues returns nil unless the step reduces its state by a modulus that it can work with.
func newResidues(step *Step) *residues {
	if !step.onIntegers() {
		return nil
	}
	for _, e := range ir.Nodes(step.Next...) {
		operand, modulus := reducedBy(e)
		if operand == nil || !step.DependsOnState(operand) {
			continue
		}
		f := &residues{step: step, modulus: modulus, work: ir.Uint32, ranges: newRanges(step),
			spelt: map[*ir.Expr]*ir.Expr{}}
		width := bits.Len64(uint64(modulus - 1))
		switch {
		case f.masks():
		case len(step.Next) > 1 || step.uses(ir.OpMul, ir.OpShl, ir.OpNeg) || !f.onlyAdds():
			width *= 2
		default:
			width++
		}
		if width > 64 {
			return nil
		} else if width > 32 {
			f.work = ir.Uint
		}
		return f
	}
	return nil
}

// onlyAdds reports whether no sum negates the state or takes it twice, so that its coefficient is 1 or 0.
func (f *residues) onlyAdds() bool {
	return !slices.ContainsFunc(ir.Nodes(f.step.Next...), func(e *ir.Expr) bool {
		_, _, once := f.step.operands(e)
		return e.Op == ir.OpAdd && !once || e.Op == ir.OpSub && f.step.DependsOnState(e.Args[1])
	})
}

// reducedBy returns the operand and the modulus of a remainder, a mask or a conditional subtraction, or nil.
func reducedBy(e *ir.Expr) (operand *ir.Expr, modulus int64) {
	switch {
	case !e.Type.IsInteger():
	case e.Op == ir.OpSelect:
		return subtractsOnce(e)
	case e.Op == ir.OpRem && e.Args[1].Op == ir.OpConst:
		operand, modulus = e.Args[0], e.Args[1].Value.Int()
	case e.Op == ir.OpBitAnd:
		for k, mask := range e.Args {
			if mask.Op == ir.OpConst && mask.Value&(mask.Value+1) == 0 {
				operand, modulus = e.Args[1-k], mask.Value.Int()+1
			}
		}
	}
	if modulus < 2 || modulus > maxModulus {
		return nil, 0
	}
	return operand, modulus
}

// subtractsOnce returns t and m if e is `if t >= m then t - m else t` in any spelling, or nil.
func subtractsOnce(e *ir.Expr) (operand *ir.Expr, modulus int64) {
	test, reduced, operand := e.Args[0], e.Args[1], e.Args[2]
	if test.Op == ir.OpNot {
		test, reduced, operand = test.Args[0], operand, reduced
	}
	greater, lesser, strict := ordering(test)
	if lesser == reduced {
		greater, lesser, strict, reduced, operand = lesser, greater, !strict, operand, reduced
	}
	if greater != operand || lesser.Op != ir.OpConst || !e.Type.IsInteger() {
		return nil, 0
	}
	if modulus = lesser.Value.Int(); strict {
		modulus++
	}
	if modulus < 2 || modulus >= maxModulus || !wholeType(e.Type).holds(modulus) ||
		!difference(operand, reduced).equal(termsOf(ir.Number(e.Type, modulus))) {
		return nil, 0
	}
	return operand, modulus
}

// masks reports whether the modulus is a power of two, to which wrapping makes no difference.
func (f *residues) masks() bool { return f.modulus&(f.modulus-1) == 0 }

// staysReduced reports whether the step takes residues to residues as exact arithmetic would.
func (f *residues) staysReduced(hopeful bool) bool {
	r, reduced := newRanges(f.step), between(0, f.modulus-1)
	r.hopeful = hopeful
	for _, slot := range f.step.State {
		r.known[slot] = reduced
	}
	for _, e := range f.step.Next {
		if !r.of(e).inside(reduced) {
			return false
		}
	}
	for e := range r.wraps {
		if f.step.DependsOnState(e) && !(f.masks() && wholeType(e.Type).holds(f.modulus-1)) {
			return false
		}
	}
	return true
}

// spell returns e as sums and products of residues.
func (f *residues) spell(e *ir.Expr) *ir.Expr {
	if f.spelt[e] == nil {
		f.spelt[e] = f.translate(e)
	}
	return f.spelt[e]
}

func (f *residues) translate(e *ir.Expr) *ir.Expr {
	scaled := func(factor int64, x *ir.Expr) *ir.Expr {
		if !f.step.DependsOnState(x) && factor == f.modulus-1 {
			return f.add(expr.Binary(ir.OpSub, ir.Number(f.work, f.modulus), f.spell(x)), expr.Zero(f.work))
		}
		return ir.Binary(ir.OpMul, ir.Number(f.work, factor), f.spell(x))
	}
	switch operand, modulus := reducedBy(e); {
	case !e.Type.IsInteger():
	case !f.step.DependsOnState(e):
		return f.residue(e)
	case e.Op == ir.OpSlot:
		return ir.Hole(ir.State, e.Slot.Part, f.work)
	case modulus == f.modulus:
		return f.spell(operand)
	case e.Op == ir.OpConvert:
		return f.spell(e.Args[0])
	case e.Op == ir.OpSelect && !f.step.DependsOnState(e.Args[0]):
		return ir.Select(e.Args[0], f.spell(e.Args[1]), f.spell(e.Args[2]))
	case e.Op == ir.OpAdd, e.Op == ir.OpMul:
		return ir.Binary(e.Op, f.spell(e.Args[0]), f.spell(e.Args[1]))
	case e.Op == ir.OpSub:
		return ir.Binary(ir.OpAdd, f.spell(e.Args[0]), scaled(f.modulus-1, e.Args[1]))
	case e.Op == ir.OpNeg:
		return scaled(f.modulus-1, e.Args[0])
	case e.Op == ir.OpShl && e.Args[1].Op == ir.OpConst && e.Args[1].Value < 63:
		return scaled(1<<e.Args[1].Value%f.modulus, e.Args[0])
	}
	f.failed = true
	return expr.Zero(f.work)
}

// residue reduces data, with no division where its range allows.
func (f *residues) residue(e *ir.Expr) *ir.Expr {
	bounds := f.ranges.of(e)
	switch {
	case bounds.inside(between(0, f.modulus-1)):
		return expr.Converted(f.work, e)
	case f.masks():
		return f.reduce(expr.Converted(f.work, e))
	case bounds.natural():
		if e.Type.Bits() <= f.work.Bits() {
			e = expr.Converted(f.work, e)
		}
		return expr.Converted(f.work, f.reduce(e))
	case !wholeType(e.Type).holds(f.modulus):
		e = expr.Converted(ir.Int, e)
	}
	return f.add(expr.Converted(f.work, f.reduce(e)), ir.Number(f.work, f.modulus))
}

func (f *residues) reduce(x *ir.Expr) *ir.Expr {
	if f.masks() {
		return expr.Binary(ir.OpBitAnd, x, ir.Number(x.Type, f.modulus-1))
	}
	return expr.Binary(ir.OpRem, x, ir.Number(x.Type, f.modulus))
}

// add reduces a sum below twice the modulus: if subtracting the modulus wraps, the sum is the smaller.
func (f *residues) add(a, b *ir.Expr) *ir.Expr {
	sum := expr.Binary(ir.OpAdd, a, b)
	if f.masks() {
		return f.reduce(sum)
	}
	return expr.Binary(ir.OpMin, sum, expr.Binary(ir.OpSub, sum, ir.Number(f.work, f.modulus)))
}

func (f *residues) mul(a, b *ir.Expr) *ir.Expr { return f.reduce(expr.Binary(ir.OpMul, a, b)) }

// scanForm prints a plain sum or product with its own operator.
func (f *residues) scanForm() *ScanForm {
	next := f.step.Next[0]
	if next.Op != ir.OpRem || next.Args[0].Op != ir.OpAdd && next.Args[0].Op != ir.OpMul {
		return InOrder(f.step)
	}
	state, data, ok := f.step.operands(next.Args[0])
	if !ok || state != f.step.State[0] || next.Type.Bits() < 16 {
		return InOrder(f.step)
	}
	op := func(a, b *ir.Expr) *ir.Expr { return next.WithArgs(next.Args[0].WithArgs(a, b), next.Args[1]) }
	return faithful(f.step, monoid{name: "modular", op: op}.fit(ir.Truth(false), data).Scan)
}

package algebra

import (
	"cmp"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// fitFlag finds any step of one bool, such as a carry chain. Its summary is the images of false and true.
func fitFlag(step *Step) (*Fit, *Obstacle) {
	if step.Next[0].Type != ir.Bool {
		return nil, nil
	}
	f, obstacle := evaluateBits(step)
	if f == nil {
		return nil, obstacle
	}
	lift := expr.List(f.whenClear, f.whenSet)
	earlier, later, state := ir.Holes(ir.Earlier, lift), ir.Holes(ir.Later, lift), step.State[0]
	summary := &ir.Summary{Exact: true, Lift: lift, Identity: expr.List(ir.Truth(false), ir.Truth(true)),
		Combine: ir.Map(earlier, func(image *ir.Expr) *ir.Expr { return expr.Choose(image, later[1], later[0]) }),
		Apply:   expr.List(expr.Choose(state, earlier[1], earlier[0]))}
	return &Fit{Operator: "finite", Summary: summary, Scan: &ScanForm{Name: "finite", Combine: summary.Combine,
		Data: lift, Init: expr.List(state, state), Result: earlier[:1]}}, nil
}

// shiftedBits is a bitMap of the state after a shift. The count is nil if the function ignores the state.
type shiftedBits struct {
	bitMap
	count *ir.Expr
}

// fitBitwise finds the steps in which each bit depends on one bit of the state, a fixed distance away: any mixture of
// &, | and ^ with data, and of shifts in one direction, as in a shift register or in shift-and matching.
func fitBitwise(step *Step) (*Fit, *Obstacle) {
	t, shift := step.Next[0].Type, ir.OpShl
	if step.uses(ir.OpShr) && !t.IsSigned() {
		shift = ir.OpShr
	}
	if len(step.Next) > 1 || !t.IsInteger() {
		return nil, nil
	}
	f, ok := evaluateShiftedBits(step, shift)
	if !ok {
		return nil, nil
	}

	// The step is shifted(s) & mask ^ flip. Once the count could wrap, the mask is zero.
	lift, identity := expr.List(expr.Binary(ir.OpXor, f.whenClear, f.whenSet), f.whenClear),
		expr.List(expr.Ones(t), expr.Zero(t))
	if step.uses(shift) {
		lift, identity = append(lift, f.count), append(identity, expr.Zero(f.count.Type))
	}
	earlier, later := ir.Holes(ir.Earlier, lift), ir.Holes(ir.Later, lift)
	masked := func(x *ir.Expr, by []*ir.Expr) *ir.Expr {
		if len(by) > 2 {
			x = ir.Binary(shift, x, by[2])
		}
		return ir.Binary(ir.OpBitAnd, x, by[0])
	}
	summary := &ir.Summary{Exact: true, Lift: lift, Identity: identity,
		Combine: expr.List(masked(earlier[0], later), ir.Binary(ir.OpXor, masked(earlier[1], later), later[1])),
		Apply:   expr.List(ir.Binary(ir.OpXor, masked(step.State[0], earlier), earlier[1]))}
	if len(lift) > 2 {
		summary.Combine = append(summary.Combine, ir.Binary(ir.OpAdd, earlier[2], later[2]))
	}
	return &Fit{Operator: "bitwise", Summary: summary, Scan: &ScanForm{Name: "bitwise", Combine: summary.Combine,
		Data: lift, Init: append(expr.List(expr.Zero(t), step.State[0]), identity[2:]...), Result: earlier[1:2]}}, nil
}

func evaluateShiftedBits(step *Step, shift ir.Op) (shiftedBits, bool) {
	t := step.Next[0].Type
	counter := map[int]ir.Type{8: ir.Uint8, 16: ir.Uint16, 32: ir.Uint32, 64: ir.Uint}[t.Bits()]
	members, obstacle := Family[shiftedBits]{
		Data:  func(e *ir.Expr) shiftedBits { return shiftedBits{bitMap{e, e}, nil} },
		State: func(int) shiftedBits { return shiftedBits{bitMap{expr.Zero(t), expr.Ones(t)}, expr.Zero(counter)} },
		Choose: func(test *ir.Expr, yes, no shiftedBits) shiftedBits {
			either := func(a, b *ir.Expr) *ir.Expr { return expr.Choose(test, a, b) }
			return shiftedBits{bitMap{either(yes.whenClear, no.whenClear), either(yes.whenSet, no.whenSet)},
				expr.Joined(either, yes.count, no.count)}
		},
		Operate: func(e *ir.Expr, of func(*ir.Expr) shiftedBits) (shiftedBits, *Obstacle) {
			switch e.Op {
			case ir.OpBitAnd, ir.OpBitOr, ir.OpXor:
				if a, b := of(e.Args[0]), of(e.Args[1]); a.count == nil || b.count == nil || a.count == b.count {
					mixed := bitMap{expr.Binary(e.Op, a.whenClear, b.whenClear),
						expr.Binary(e.Op, a.whenSet, b.whenSet)}
					return shiftedBits{mixed, cmp.Or(a.count, b.count)}, nil
				}
			case shift:
				if a, by := of(e.Args[0]), e.Args[1]; by.Op == ir.OpConst && !e.Faults() {
					return shiftedBits{bitMap{expr.Binary(shift, a.whenClear, by), expr.Binary(shift, a.whenSet, by)},
						expr.Joined(expr.Plus, a.count, expr.Converted(counter, by))}, nil
				}
			}
			return shiftedBits{}, &Obstacle{Term: e}
		},
	}.Evaluate(step)
	return members[0], obstacle == nil
}

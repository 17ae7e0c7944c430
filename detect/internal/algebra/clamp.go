package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// clamp is the function min(max(scale*s + shift, low), high). A part that is nil is absent.
type clamp [4]*ir.Expr

const (
	scalePart = iota
	shiftPart
	lowPart
	highPart
)

// clamps is the family of the clamps of one step.
type clamps struct {
	step      *Step
	pick      picker
	identity  clamp
	scaled    bool
	reversing bool // a scale may be negative, and so exchange the limits
}

// fitClamp finds sums held between two limits, and affine steps held by one or two, such as a decaying peak.
func fitClamp(step *Step) (*Fit, *Obstacle) {
	spelt := spellExtrema(step)
	if spelt == nil || len(spelt.Next) > 1 {
		return nil, nil
	}
	f := newClamps(spelt, quickPick)
	c, ok := f.evaluate()
	twoSided := spelt.uses(ir.OpMin) && spelt.uses(ir.OpMax)
	if !ok || !twoSided && c[scalePart] == nil {
		return nil, nil
	}
	if f.reversing = f.mayReverse(c); f.reversing {
		c, _ = f.evaluate()
		c[lowPart], c[highPart] = f.present(c, lowPart), f.present(c, highPart)
	}
	earlier := c.holes(ir.Earlier)
	summary := &ir.Summary{Lift: c.parts(c), Identity: c.parts(f.identity),
		Combine: c.parts(f.compose(earlier, c.holes(ir.Later))), Apply: expr.List(f.apply(earlier, spelt.State[0]))}
	predict(step, summary)
	if c[scalePart] != nil && !summary.Exact {
		scale := earlier[scalePart]
		summary.Normalise = append(flushed(scale), c.parts(earlier)[1:]...)
		summary.Safe = inRange(step, summary, isConditional(c[scalePart]) || spelt.uses(ir.OpAdd))
		// With no sum an error grows only as the state does, so that seams relative to the state bound it.
		summary.Relative = !spelt.uses(ir.OpAdd) && expr.OutcomesOf(c[scalePart], expr.MostTests) == nil
	}

	found := &Fit{Operator: "clamp", Summary: summary, Selects: true, Scan: InOrder(step)}
	if !twoSided && !spelt.uses(ir.OpAdd) {
		found.Operator = map[bool]string{true: "max-times", false: "min-times"}[spelt.uses(ir.OpMax)]
	}
	if !f.reversing {
		found.Scan = faithful(step, newClamps(spelt, expr.Binary).scanForm(), f.scanForm())
	}
	return found, nil
}

func newClamps(step *Step, pick picker) *clamps {
	t := step.Next[0].Type
	f := &clamps{step: step, pick: pick, scaled: step.uses(ir.OpMul, ir.OpDiv, ir.OpNeg),
		identity: clamp{ir.Number(t, 1), expr.AddsNothing(t), unbeating(ir.OpMax, t), unbeating(ir.OpMin, t)}}
	if huge := expr.LimitsOf(t).Huge; f.scaled && t.IsReal() {
		// A scale of zero would turn an infinite limit into NaN.
		f.identity[lowPart], f.identity[highPart] = expr.Real(t, -huge), expr.Real(t, huge)
	}
	return f
}

// mayReverse reports whether to provide for negative factors. The factor of a decay is assumed not to be one.
func (f *clamps) mayReverse(c clamp) bool {
	return slices.ContainsFunc(ir.Nodes(f.step.Next...), func(e *ir.Expr) bool {
		if !f.step.DependsOnState(e) || e.Op != ir.OpMul && e.Op != ir.OpDiv {
			return e.Op == ir.OpNeg && f.step.DependsOnState(e)
		}
		if factor, constant := e.Args[1].Constant(); constant {
			return factor.Real() < 0
		}
		return e.Args[1].Op != ir.OpExp && (c[lowPart] != nil && c[highPart] != nil ||
			f.step.uses(ir.OpAdd) && !f.step.Invariant(e.Args[1]))
	})
}

func (f *clamps) evaluate() (clamp, bool) {
	members, obstacle := Family[clamp]{
		State: func(int) clamp { return clamp{} },
		Data: func(e *ir.Expr) clamp {
			if f.scaled {
				return clamp{scalePart: expr.Zero(e.Type), shiftPart: e}
			}
			return clamp{lowPart: e, highPart: e}
		},
		Choose: func(test *ir.Expr, yes, no clamp) (chosen clamp) {
			for k := range chosen {
				if yes[k] != nil || no[k] != nil {
					chosen[k] = expr.Choose(test, f.present(yes, k), f.present(no, k))
				}
			}
			return chosen
		},
		Operate: f.operate,
	}.Evaluate(f.step)
	return members[0], obstacle == nil
}

func (f *clamps) operate(e *ir.Expr, of func(*ir.Expr) clamp) (clamp, *Obstacle) {
	if e.Op == ir.OpNeg {
		return f.compose(of(e.Args[0]), clamp{scalePart: ir.Number(e.Type, -1)}), nil
	}
	state, data, ok := f.step.operands(e)
	if !ok {
		return clamp{}, &Obstacle{Term: e}
	}
	var next clamp
	switch e.Op {
	case ir.OpMul:
		next[scalePart] = data
	case ir.OpDiv:
		next[scalePart] = expr.Binary(ir.OpDiv, f.identity[scalePart], data)
	case ir.OpAdd:
		next[shiftPart] = data
	case ir.OpMax:
		next[lowPart] = data
	case ir.OpMin:
		next[highPart] = data
	}
	return f.compose(of(state), next), nil
}

func (f *clamps) present(c clamp, part int) *ir.Expr {
	if c[part] == nil {
		return f.identity[part]
	}
	return c[part]
}

func (f *clamps) limit(op ir.Op, a, b *ir.Expr) *ir.Expr {
	return expr.Joined(func(a, b *ir.Expr) *ir.Expr { return f.pick(op, a, b) }, a, b)
}

// moved returns x scaled and shifted by c, or nil if x is.
func (c clamp) moved(x *ir.Expr) *ir.Expr {
	if x == nil {
		return nil
	}
	return expr.Joined(expr.Plus, expr.Joined(expr.Times, c[scalePart], x), c[shiftPart])
}

func (f *clamps) apply(c clamp, x *ir.Expr) *ir.Expr {
	return f.limit(ir.OpMin, f.limit(ir.OpMax, c.moved(x), c[lowPart]), c[highPart])
}

func (f *clamps) compose(earlier, later clamp) clamp {
	low, high := later.moved(earlier[lowPart]), later.moved(earlier[highPart])
	if f.reversing && later[scalePart] != nil && (low != nil || high != nil) {
		top := f.present(earlier, highPart)
		a, b := later.moved(f.pick(ir.OpMin, f.present(earlier, lowPart), top)), later.moved(top)
		low, high = f.pick(ir.OpMin, a, b), f.pick(ir.OpMax, a, b)
	}
	if high != nil {
		high = f.limit(ir.OpMax, high, later[lowPart])
	}
	shift := later[shiftPart]
	if earlier[shiftPart] != nil {
		shift = later.moved(earlier[shiftPart])
	}
	return clamp{expr.Joined(expr.Times, later[scalePart], earlier[scalePart]), shift,
		f.limit(ir.OpMax, low, later[lowPart]), f.limit(ir.OpMin, high, later[highPart])}
}

// parts returns the parts of another clamp that are present in c.
func (c clamp) parts(other clamp) []*ir.Expr {
	var parts []*ir.Expr
	for k, part := range c {
		if part != nil {
			parts = append(parts, other[k])
		}
	}
	return parts
}

// holes returns a clamp with a slot for each part that is present in c.
func (c clamp) holes(kind ir.SlotKind) clamp {
	slots := ir.Holes(kind, c.parts(c))
	for k, part := range c {
		if part != nil {
			c[k], slots = slots[0], slots[1:]
		}
	}
	return c
}

// scanForm starts from a clamp whose limits are both the state, and stay so.
func (f *clamps) scanForm() *ScanForm {
	c, _ := f.evaluate()
	state, earlier := f.step.State[0], c.holes(ir.Earlier)
	slots := c.parts(earlier)
	return &ScanForm{Name: "clamp", Combine: c.parts(f.compose(earlier, c.holes(ir.Later))), Data: c.parts(c),
		Init: c.parts(clamp{expr.Zero(state.Type), expr.Zero(state.Type), state, state}), Result: slots[len(slots)-1:]}
}

// Package extension adds an algebra to scandetect from outside its module: rotations of a word, mixed with exclusive
// or, as in a rolling hash by cyclic polynomials.
package extension

import (
	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang/ir"
)

const wordBits = 32

func word(n int64) *ir.Expr { return ir.Number(ir.Uint32, n) }

// rotation is the function s -> rotate(s, count) ^ flip.
type rotation struct{ count, flip *ir.Expr }

func rotate(x, count *ir.Expr) *ir.Expr {
	count = ir.Binary(ir.OpBitAnd, count, word(wordBits-1))
	return ir.Binary(ir.OpBitOr, ir.Binary(ir.OpShl, x, count),
		ir.Binary(ir.OpShr, x, ir.Binary(ir.OpSub, word(wordBits), count)))
}

func (r rotation) apply(x *ir.Expr) *ir.Expr { return ir.Binary(ir.OpXor, rotate(x, r.count), r.flip) }

func (r rotation) then(later rotation) *rotation {
	return &rotation{ir.Binary(ir.OpAdd, r.count, later.count), later.apply(r.flip)}
}

func (r rotation) parts() []*ir.Expr { return []*ir.Expr{r.count, r.flip} }

func holes(kind ir.SlotKind) rotation {
	return rotation{ir.Hole(kind, 0, ir.Uint32), ir.Hole(kind, 1, ir.Uint32)}
}

// rotated returns x and the count if e is `x << count | x >> (32 - count)`.
func rotated(e *ir.Expr) (x, count *ir.Expr, ok bool) {
	if e.Op != ir.OpBitOr || e.Args[0].Op != ir.OpShl || e.Args[1].Op != ir.OpShr {
		return nil, nil, false
	}
	left, right := e.Args[0].Args, e.Args[1].Args
	up, upKnown := left[1].Constant()
	down, downKnown := right[1].Constant()
	return left[0], word(up.Int()), left[0] == right[0] && upKnown && downKnown && up < wordBits && up+down == wordBits
}

// evaluate returns e as a rotation, or nil.
func evaluate(step *detect.Step, e *ir.Expr) *rotation {
	operand, next := e, rotation{word(0), word(0)}
	if x, count, ok := rotated(e); ok {
		operand, next.count = x, count
	} else if e.Op == ir.OpXor && !step.DependsOnState(e.Args[1]) {
		operand, next.flip = e.Args[0], e.Args[1]
	} else if e == step.State[0] {
		return &next
	} else {
		return nil
	}
	if earlier := evaluate(step, operand); earlier != nil {
		return earlier.then(next)
	}
	return nil
}

// Rotations is the algebra.
func Rotations(step *detect.Step) (*detect.Fit, *detect.Obstacle) {
	if len(step.Next) != 1 || step.Next[0].Type != ir.Uint32 {
		return nil, nil
	}
	lift := evaluate(step, step.Next[0])
	if lift == nil {
		return nil, nil
	}
	return &detect.Fit{Operator: "rotation", Summary: &ir.Summary{
		Exact:    true,
		Lift:     lift.parts(),
		Identity: []*ir.Expr{word(0), word(0)},
		Combine:  holes(ir.Earlier).then(holes(ir.Later)).parts(),
		Apply:    []*ir.Expr{holes(ir.Earlier).apply(step.State[0])},
	}}, nil
}

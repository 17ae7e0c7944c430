package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// along is the gang in which each row has a vector of consecutive points: unroll-and-jam.
type along struct{}

func (along) kernel(b *Body, target lir.Target) *kernel {
	return newKernel(b, target, b.widest(b.Values()), b.Line.Backward)
}

func (along) layOut(g *gang) (lanes shape, rowPitch int) { return consecutive(1, g.k.b.Lanes), 1 }

func (along) relayed(*gang) []*ir.Expr { return nil }

// supply loads the rows before the gang.
func (along) supply(t *turn, e *ir.Expr, at offset) (vector.Value, bool) {
	if at.row >= 0 {
		return vector.Value{}, false
	}
	return t.load(e, at), true
}

// repeats reports whether computing a point twice does no harm, unless an output is in the place of an input.
func (along) repeats(g *gang) bool {
	b := g.body
	independent := len(g.of.Forwarded) == 0 && g.of.Skew == 0 && len(g.of.Kept) == 0
	return independent && !slices.ContainsFunc(ir.Nodes(b.Values()...), func(e *ir.Expr) bool {
		return b.Varies(e) && b.isRamp(e) && b.counts(e) || e.Op == ir.OpRead && !b.inRegister(e) && g.mayOverwrite(e)
	})
}

// counts reports whether an index is used as a number.
func (b *Body) counts(index *ir.Expr) bool {
	values := b.Values()
	return slices.Contains(values, index) || slices.ContainsFunc(ir.Nodes(values...), func(e *ir.Expr) bool {
		return e.Op != ir.OpRead && slices.Contains(e.Args, index)
	})
}

// mayOverwrite reports whether the gang stores into cells that a read of the same variable could reach.
func (g *gang) mayOverwrite(read *ir.Expr) bool {
	owner := g.body.owner[read.Name]
	if owner == nil || !owner.Store {
		return false
	}
	point, _ := read.Point()
	for k, fold := range g.body.Memory.Array(read.Name).Fold {
		// An index of an outer loop can keep the two apart.
		apart, constant := point[k].Sub(owner.Point[k]).AsConst()
		if constant && point[k].Depth() <= g.k.rows.Depth && apart != 0 && (fold == 0 || apart%fold != 0) {
			return false
		}
	}
	return true
}

package fortran

import (
	"math"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// reductions gives the dummy arguments of each intrinsic that reduces an array.
var reductions = map[string][]string{
	"sum": {"array", "dim", "mask"}, "product": {"array", "dim", "mask"},
	"maxval": {"array", "dim", "mask"}, "minval": {"array", "dim", "mask"},
	"maxloc": {"array", "dim", "mask"}, "minloc": {"array", "dim", "mask"},
	"count": {"mask", "dim"}, "any": {"mask", "dim"}, "all": {"mask", "dim"},
	"dot_product": {"vector_a", "vector_b"},
}

// reduction emits the loops of a reducing intrinsic, in the order of the elements in memory.
func (l *lowering) reduction(call *parse.Expr) operand {
	name, actuals := call.Text, append(l.actuals(call, reductions[call.Text]), nil)
	if actuals[0] == nil || name == "dot_product" && actuals[1] == nil {
		panic(l.unknown(call))
	}
	array, mask, along := l.expression(actuals[0]), scalarOperand(number{Re: ir.Truth(true)}), int64(0)
	switch second := actuals[1]; {
	case name == "dot_product":
		name, array = "sum", l.elementwise(call.Pos, func(x ...number) number {
			if x[0].Im != nil {
				x[0] = ofComplex("conjg", loops.Complex(x[0]))
			}
			return l.operate("*", x[0], x[1], call.Pos)
		}, array, l.expression(second))
	case second != nil && l.expression(second).extents != nil:
		actuals[2] = second
	case second != nil:
		along = l.constantInteger(second)
	}
	if actuals[2] != nil {
		mask = l.expression(actuals[2])
	}
	rank, isPosition := len(array.extents), name == "maxloc" || name == "minloc"
	isAlongNothing := rank == 0 || along < 0 || along > int64(rank) || isPosition && along == 0
	if isAlongNothing || mask.extents != nil && len(mask.extents) != rank {
		panic(l.Refusal(call.Pos, build.Call, call.Text+" is not modelled for these arguments"))
	}
	if along == 0 {
		return scalarOperand(l.reduce(name, array, mask, call.Pos))
	}
	k := int(along - 1)
	rest := ir.Map(slices.Delete(slices.Clone(array.extents), k, k+1), l.Hold)
	var result *entity
	l.sweep(rest, func(outer []*ir.Expr) {
		line := func(o operand) operand {
			return operand{array.extents[k : k+1], func(inner []*ir.Expr) number {
				return o.at(slices.Insert(slices.Clone(outer), k, inner[0]))
			}}
		}
		total := l.reduce(name, line(array), line(mask), call.Pos)
		result = l.temporary(total.kind(), rest)
		l.write(result, result.subscripts(outer), total, "")
	})
	return l.valueOf(result, call.Pos)
}

func (l *lowering) reduce(name string, array, mask operand, pos ir.Pos) number {
	k := array.sample().kind()
	each := func(body func(x number, offsets []*ir.Expr)) {
		l.sweep(array.extents, func(offsets []*ir.Expr) {
			if chosen := l.convert(mask.at(offsets), kind{part: ir.Bool}, pos).Re; chosen == ir.Truth(true) {
				body(array.at(offsets), offsets)
			} else {
				l.If(chosen, func() { body(array.at(offsets), offsets) }, nil)
			}
		})
	}
	op, first := "+", number{Re: build.Int(0)}
	switch name {
	case "maxval", "minval", "maxloc", "minloc":
		if k.isComplex || k.part == ir.Bool {
			panic(l.Refusal(pos, build.Type, name+" needs integers or reals"))
		}
		return number{Re: l.extreme(name, k.part, each)}
	case "product":
		op, first.Re = "*", build.Int(1)
	case "any":
		op, first.Re = ".or.", ir.Truth(false)
	case "all":
		op, first.Re = ".and.", ir.Truth(true)
	case "count":
		k = kind{part: ir.Int32}
	}
	total := l.newEntity(loops.Variable{Name: name, Pos: pos}, k)
	l.write(total, nil, first, "")
	each(func(x number, _ []*ir.Expr) {
		if name == "count" {
			x.Re = ir.Convert(ir.Int32, l.convert(x, kind{part: ir.Bool}, pos).Re)
		}
		l.write(total, nil, l.operate(op, total.read(nil), x, pos), "")
	})
	return total.read(nil)
}

// extreme finds the first best element or its position. As in gfortran, a NaN counts only if all are NaN.
func (l *lowering) extreme(name string, t ir.Type, each func(func(number, []*ir.Expr))) *ir.Expr {
	beats, worst, ofNone := ir.OpGt, t.Lowest(), ir.Const(t, t.Lowest())
	if t.IsReal() {
		ofNone = ir.Constants.Fold(ir.Unary(ir.OpNeg, huge(t)))
	}
	if name[:3] == "min" {
		beats, worst, ofNone = ir.OpLt, t.Highest(), huge(t)
	}
	best, seen, place := l.Local(name[:3]+"val", t), l.Local("any", ir.Bool), l.Local(name, ir.Int32)
	if t.IsReal() {
		worst = t.Round(math.NaN())
	}
	l.Set(best, ir.Const(t, worst))
	l.Set(seen, ir.Truth(false))
	l.Set(place, ir.Number(ir.Int32, 0))
	each(func(x number, offsets []*ir.Expr) {
		wins := ir.Binary(beats, x.Re, best.Read())
		if t.IsReal() {
			wins = ir.Binary(ir.OpOr, wins, ir.Unary(ir.OpIsNaN, best.Read()))
		}
		if name[3:] == "loc" {
			moves := wins
			if t.IsReal() {
				moves = ir.Binary(ir.OpAnd, wins, ir.Unary(ir.OpNot, ir.Unary(ir.OpIsNaN, x.Re)))
			}
			moves = ir.Binary(ir.OpOr, ir.Unary(ir.OpNot, seen.Read()), moves)
			l.Set(place, ir.Select(moves, build.Convert(ir.Int32, build.Add(offsets[0], build.Int(1))), place.Read()))
		}
		l.Set(best, ir.Select(wins, x.Re, best.Read()))
		l.Set(seen, ir.Truth(true))
	})
	if name[3:] == "loc" {
		return place.Read()
	}
	return ir.Select(seen.Read(), best.Read(), ofNone)
}

package ir_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func TestFormatSpelling(t *testing.T) {
	i, x, u := poly.Dim(0), ir.Read("x", ir.Real), ir.Read("u", ir.Uint8)
	sum := ir.Binary(ir.OpAdd, x, ir.Number(ir.Real, 1))
	for want, e := range map[string]*ir.Expr{
		"x + 1.0 + (x + 1.0)": ir.Binary(ir.OpAdd, sum, sum),
		"u ^ 0xff":            ir.Binary(ir.OpXor, u, ir.Number(ir.Uint8, 255)),
		"uint8(200) + 100":    ir.Binary(ir.OpAdd, ir.Number(ir.Uint8, 200), ir.Number(ir.Uint8, 100)),
		"a[i / 2, u]":         ir.Lookup("a", ir.Real, ir.Index(i.FloorDiv(2)), u),
		"a[int(i) / 2]":       ir.Lookup("a", ir.Real, ir.Binary(ir.OpDiv, ir.Index(i), ir.Number(ir.Int, 2))),
		"i >> 2":              ir.Index(i.FloorDiv(4)),
		"-inf":                ir.Const(ir.Real, ir.Real.Lowest()),
	} {
		if got := e.Format(ir.Names{Indices: []string{"i"}}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// exprSource makes random expressions over one index, and for each type a scalar and a table named after it.
type exprSource struct{ *rand.Rand }

func oneOf[T any](s exprSource, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s exprSource) typeFrom(first, last ir.Type) ir.Type {
	return first + ir.Type(s.IntN(int(last-first)+1))
}

func (s exprSource) value(t ir.Type) ir.Value {
	switch {
	case t == ir.Bool:
		return ir.Value(s.IntN(2))
	case t.IsReal():
		special := oneOf(s, 0, math.Copysign(0, -1), math.Inf(1), math.NaN())
		return t.Round(oneOf(s, special, special, 1, 0.1, -3, 1e30, 7.038531e-26, s.NormFloat64()))
	}
	return oneOf(s, t.Lowest(), t.Highest(), t.Wrap(s.Int64()), t.Wrap(s.Int64N(9)-4), t.Wrap(s.Int64N(9)))
}

func (s exprSource) affine() poly.Expr {
	a := poly.Dim(0).Scale(s.Int64N(5) - 2).Plus(s.Int64N(5) - 2)
	return oneOf(s, a, a, a.FloorDiv(2+s.Int64N(3)).Sub(poly.Dim(0)), a.Mod(2+s.Int64N(3)))
}

func (s exprSource) expr(t ir.Type, depth int) *ir.Expr {
	if depth == 0 || s.IntN(8) == 0 {
		if t == ir.Int && s.IntN(2) == 0 {
			return ir.Index(s.affine())
		}
		return oneOf(s, ir.Const(t, s.value(t)), ir.Const(t, s.value(t)), ir.Read("a_"+t.String(), t))
	}
	next := func(t ir.Type) *ir.Expr { return s.expr(t, depth-1) }
	binary := func(t ir.Type, ops ...ir.Op) *ir.Expr { return ir.Binary(oneOf(s, ops...), next(t), next(t)) }
	switch choice := s.IntN(8); {
	case choice == 0:
		return ir.Select(next(ir.Bool), next(t), next(t))
	case choice == 1 && t != ir.Bool:
		return ir.Convert(t, next(s.typeFrom(ir.Bool, ir.Real)))
	case choice == 2:
		subscript := next(oneOf(s, ir.Int, s.typeFrom(ir.Int8, ir.Uint)))
		return ir.Lookup("table_"+t.String(), t, subscript)
	case t == ir.Bool && choice == 3:
		return oneOf(s, ir.Unary(ir.OpNot, next(t)), ir.Unary(ir.OpIsNaN, next(s.typeFrom(ir.Real32, ir.Real))))
	case t == ir.Bool && choice < 6:
		return binary(t, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpEq, ir.OpNe)
	case t == ir.Bool:
		of := s.typeFrom(ir.Int8, ir.Real)
		return oneOf(s, binary(of, ir.OpEq, ir.OpLt, ir.OpGe), ir.Binary(ir.OpSame, s.expr(of, 0), s.expr(of, 0)))
	case choice == 3:
		return ir.Unary(oneOf(s, ir.OpNeg, ir.OpAbs), next(t))
	case choice < 6:
		return binary(t, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpMin, ir.OpMax)
	case t.IsReal():
		return oneOf(s, binary(t, ir.OpPow), ir.Unary(oneOf(s, ir.OpSqrt, ir.OpFloor), next(t)))
	case choice == 6:
		shift := ir.Binary(oneOf(s, ir.OpShl, ir.OpShr), next(t), next(s.typeFrom(ir.Int8, ir.Uint)))
		return oneOf(s, shift, ir.Check(shift.Args[0], next(ir.Bool), "it fails"))
	}
	return binary(t, ir.OpRem, ir.OpBitAnd, ir.OpBitOr, ir.OpXor)
}

// outcome spells the value of e at index i, or its fault. A read gives a value that depends on its subscript.
func outcome(e *ir.Expr, i int64) string {
	withoutTables := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		switch {
		case e.Op != ir.OpRead || len(e.Args) == 0:
			return e
		case e.Type == ir.Bool:
			return ir.Binary(ir.OpGt, e.Args[0], ir.Number(e.Args[0].Type, 0))
		}
		return ir.Convert(e.Type, ir.Convert(ir.Int, e.Args[0]))
	})
	values, err := ir.Evaluate([]*ir.Expr{withoutTables(e)}, func(leaf *ir.Expr) ir.Value {
		if leaf.Op == ir.OpIndex {
			return ir.Value(leaf.Affine.Eval([]int64{i}, nil))
		}
		return exprSource{rand.New(rand.NewPCG(uint64(i), 0))}.value(leaf.Type)
	})
	if err != nil {
		return "a fault"
	}
	return values[0].Format(e.Type)
}

func TestFormatReadsBack(t *testing.T) {
	s := exprSource{rand.New(rand.NewPCG(1, 2))}
	declarations := "system s;\n"
	for of := ir.Bool; of <= ir.Real; of++ {
		declarations += fmt.Sprintf("input a_%v : %[1]v; input table_%[1]v : { k | -99 < k < 99 } of %[1]v;\n", of)
	}
	for range 1000 {
		e := s.expr(s.typeFrom(ir.Bool, ir.Real), 1+s.IntN(4))
		text := e.Format(ir.Names{Indices: []string{"i"}})
		source := fmt.Sprintf("%soutput y : { i | -4 < i < 4 } of %v; y[i] = %s;", declarations, e.Type, text)
		system, err := lang.Parse("s.sys", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		back := system.WithRole(ir.Output)[0].Branches[0].Value
		for i := int64(-3); i < 4; i++ {
			if got, want := outcome(back, i), outcome(e, i); got != want {
				t.Fatalf("%s reads back as %s at i = %d, want %s", text, got, i, want)
			}
		}
	}
}

package ir_test

import (
	"math/rand/v2"
	"testing"

	"github.com/scandetect/scandetect/lang/ir"
)

func TestFoldingRules(t *testing.T) {
	k, x, p := ir.Read("k", ir.Int), ir.Read("x", ir.Real), ir.Read("p", ir.Bool)
	one, zero := ir.Number(ir.Int, 1), ir.Number(ir.Int, 0)
	nested := ir.Unary(ir.OpNeg, ir.Binary(ir.OpAdd, one, one))
	risky := ir.Binary(ir.OpAnd, ir.Binary(ir.OpLt, ir.Binary(ir.OpDiv, one, k), one), ir.Truth(false))
	for _, row := range []struct {
		rules ir.Folding
		e     *ir.Expr
		want  string
	}{
		{ir.Literals, nested.Args[0], "2"},
		{ir.Literals, nested, "-(1 + 1)"},
		{ir.Constants, nested, "-2"},
		{ir.Constants, ir.Binary(ir.OpDiv, one, zero), "1 / 0"},
		{ir.Units, ir.Binary(ir.OpAdd, zero, k), "k"},
		{ir.Units, ir.Binary(ir.OpAdd, x, ir.Number(ir.Real, 0)), "x + 0.0"},
		{ir.Logic, ir.Binary(ir.OpAdd, zero, k), "0 + k"},
		{ir.Logic, ir.Binary(ir.OpOr, p, ir.Unary(ir.OpNot, p)), "true"},
		{ir.Logic, ir.Select(ir.Unary(ir.OpNot, p), k, one), "if p then 1 else k"},
		{ir.Logic, risky, "1 / k < 1 and false"},
		{ir.Logic | ir.DropFaults, risky, "false"},
	} {
		if got := row.rules.Fold(row.e).Format(ir.Names{}); got != row.want {
			t.Errorf("%s folds to %s, want %s", row.e.Format(ir.Names{}), got, row.want)
		}
	}
}

func TestFoldingKeepsValuesAndFaults(t *testing.T) {
	s := exprSource{rand.New(rand.NewPCG(3, 4))}
	fold := ir.Rewriter((ir.Constants | ir.Units | ir.Logic).Fold)
	for range 3000 {
		e := s.expr(s.typeFrom(ir.Bool, ir.Real), 1+s.IntN(4))
		for i := int64(-3); i < 4; i++ {
			if got, want := outcome(fold(e), i), outcome(e, i); got != want {
				t.Fatalf("folded, %s is %s at i = %d, want %s", e.Format(ir.Names{Indices: []string{"i"}}), got, i, want)
			}
		}
	}
}

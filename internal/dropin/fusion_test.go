package dropin

import (
	"slices"
	"testing"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/lang/ir"
)

func TestNamesakeOfARegroupedSumStaysFused(t *testing.T) {
	pkg, file, err := golang.Load("absent/f.go", []byte(`package f
func F(below []bool, w, x []float64, k float64) float64 {
	s := 0.0
	for _, v := range w {
		s += v
	}
	total := s
	{
		s := 0.0
		for i, v := range x {
			s += k * (v - s)
			below[i] = s < v
		}
	}
	return total
}`))
	must(t, err)
	translation, refusal := pkg.Functions(file)[0].TranslateExactly()
	if refusal != nil {
		t.Fatal(refusal)
	}
	regrouped, err := regroupedIn(translation.Model.System, compiler.Options{})
	must(t, err)
	if len(regrouped) != 1 {
		t.Errorf("%v are regrouped, not just the sum", regrouped)
	}
	program, err := compile(translation.Model, "F", regrouped, compiler.Options{})
	must(t, err)
	if !slices.ContainsFunc(program.Source.Variables, func(v *ir.Variable) bool {
		return slices.ContainsFunc(ir.Nodes(v.Values()...), func(e *ir.Expr) bool { return e.Op.MayFuse() })
	}) {
		t.Error("the filter is no longer fused")
	}
	if !mayFuse(program.Source, regrouped, false) {
		t.Error("the drop-in would run however Go fuses the filter")
	}
}

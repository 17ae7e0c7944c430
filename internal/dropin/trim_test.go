package dropin

import (
	"testing"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/lang/ir"
)

func TestUntouchedElementsAreNotStored(t *testing.T) {
	outcomes, err := golang.Read("absent/f.go", []byte(`package f
func F(x []int, lo, hi int) {
	for i := lo + 2; i < hi; i += 2 {
		x[i] += x[i-2]
	}
}`))
	if err != nil || outcomes[0].Refusal != nil {
		t.Fatal(err, outcomes)
	}
	program, err := compile(outcomes[0].Model, "F", nil, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	stored := program.Source.WithRole(ir.Output)[0].Domain
	for i := range int64(12) {
		touched := i == 5 || i == 7 || i == 9
		if got := stored.Contains([]int64{i}, map[string]int64{"lo": 5, "hi": 11}); got != touched {
			t.Errorf("whether x[%d] is stored is %t", i, got)
		}
	}
}

package schedule_test

import (
	"slices"
	"testing"

	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func TestTiesKeepUnrelatedVariablesInOneLoop(t *testing.T) {
	sys, err := lang.Parse("s.sys", []byte(`system s; param n : n >= 2;
		output a, b : { i | 0 <= i < n } of int;
		a[i] = case { i | i = 0 } : 1; { i | i > 0 } : 3 * a[i-1]; esac;
		b[i] = case { i | i = 0 } : 1; { i | i > 0 } : 5 * b[i-1]; esac;`))
	if err != nil {
		t.Fatal(err)
	}
	apart, err := schedule.New(sys, schedule.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for k, v := range sys.Variables {
		other := sys.Variables[1-k]
		v.Branches[1].Value = ir.Tie(v.Branches[1].Value, ir.Read(other.Name, other.Type, poly.Dim(0).Plus(-1)))
	}
	tied, err := schedule.New(sys, schedule.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(apart.Root) != 2 || len(tied.Root) != 1 {
		t.Fatalf("there are %d loops without ties and %d with them, want 2 and 1", len(apart.Root), len(tied.Root))
	}
	for s := range tied.Root[0].Statements() {
		if slices.ContainsFunc(ir.Reads(s.Value), func(read *ir.Expr) bool { return read.Name != s.Variable.Name }) {
			t.Errorf("%s makes the read of its tie", s.Variable.Name)
		}
	}
}

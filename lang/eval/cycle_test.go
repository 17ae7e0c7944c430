package eval_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// knot returns a system whose reads of a have become reads of y, which the checker might have refused.
func knot(t *testing.T, equations string) *ir.System {
	t.Helper()
	sys := parse(t, vector+equations)
	redirect := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpRead && e.Name == "a" {
			return ir.Lookup("y", ir.Int, e.Args...)
		}
		return e
	})
	for _, v := range sys.Variables {
		for _, b := range v.Branches {
			b.Value = redirect(b.Value)
		}
		if v.Reduce != nil {
			v.Reduce.Data = ir.Map(v.Reduce.Data, redirect)
		}
	}
	return sys
}

const rotation = "y[i] = case { i | i < n-1 } : a[i+1]; { i | i = n-1 } : a[0]; esac;"

func TestFindCycle(t *testing.T) {
	for _, row := range []struct {
		equations string
		n         int64
		want      string
	}{
		{"y[i] = case { i | i = 0 } : 0; { i | i > 0 } : a[i-1]; esac;", 9, "no cycle"},
		{"y[i] = reduce(+, { j | i < j < n }, a[j]);", 9, "no cycle"},
		{"y[i] = reduce(+, { j | i <= j < n }, a[j]);", 9, "y[0] needs y[0]"},
		{"y[i] = if i < 0 then a[n-1-i] else 0;", 3, "y[0] needs y[2], which needs y[0]"},
		{"s : int; s = a[n-1]; y[i] = s;", 3, "s needs y[2], which needs s"},
		{"input p : int; y[i] = case { i | i != 2 } : 0; { i | i = 2 } : a[p]; esac;", 4, "y[2] needs y[2]"},
		{rotation, 9,
			"y[0] needs y[1], which needs y[2], which needs y[3], which needs y[4], which needs y[0] by way of 4 more"},
		{rotation, 1 << 40, "no cycle"}, // beyond the budget
	} {
		cycle, err := eval.FindCycle(knot(t, row.equations), map[string]int64{"n": row.n})
		if err != nil || cycle.String() != row.want {
			t.Errorf("%s at n = %d: got %v, %v; want %s", row.equations, row.n, cycle, err, row.want)
		}
	}
}

func TestCycleIsAFault(t *testing.T) {
	_, err := run(knot(t, rotation), ints(0, 0))
	const want = "a point needs itself: y[0] needs y[1], which needs y[0]"
	if !errors.Is(err, eval.ErrCycle) || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestCycleThatIsNotTakenRuns(t *testing.T) {
	sys := knot(t, "y[i] = if 2*i < n then a[n-1-i] + 1 else i;")
	outputs, err := run(sys, ints(0, 0, 0, 0))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := describe(sys, outputs), "[4] [4 3 2 3]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

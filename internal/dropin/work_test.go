package dropin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/load"
)

// planFor returns the text of the adapter for a function F, if it gets one, and the notes.
func planFor(t *testing.T, function string, regroup bool) (adapter, notes string) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module p\n\ngo 1.26\n"), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "p.go"), []byte("package p\n\n"+function), 0o666))
	file, err := load.ReadLoops(filepath.Join(dir, "p.go"))
	must(t, err)
	plan, said, err := Plan(file, []Request{{Func: "F", Regroup: regroup}}, nil)
	must(t, err)
	must(t, plan.Apply())
	text, _ := os.ReadFile(filepath.Join(dir, kernelFolder, "runf_scan.go"))
	adapter, _, _ = strings.Cut(string(text), "\n}\n")
	return adapter, strings.Join(said, "\n")
}

func TestNoDropInDoesFarMoreWorkThanItsOriginal(t *testing.T) {
	const total = "var s int32\nfor _, v := range x { s += v }\n"
	for name, test := range map[string]struct{ body, reason string }{
		"a search":           {"for i, v := range x { if v == 10 { return int32(i) } }\nreturn 0", "can end early"},
		"a search after all": {total + "for i, v := range x { if v > s { return int32(i) } }\nreturn 0", ""},
		"a longer search":    {total + "for i, v := range y { if v > s { return int32(i) } }\nreturn 0", "can end early"},
		"a rare inner loop": {
			"var s int32\nfor _, v := range x { if v > 100 { for _, w := range y { s += v ^ w } } }\nreturn s", "data decides whether",
		},
		"a second pass":             {total + "var t int32\nif s > 0 { for _, v := range x { t = max(t, v-s) } }\nreturn t", ""},
		"a shortcut":                {"if k == 0 { return 0 }\nfor i, v := range x { y[i] += k * v }\nreturn 1", ""},
		"a loop in each":            {"var s int32\nif x[0] > k { for _, v := range x { s += v } } else { for _, v := range x { s ^= v } }\nreturn s", ""},
		"a convolution":             {"for i := range x { for j := range n { y[i+j] += x[i] * int32(j) } }\nreturn 0", "far more memory"},
		"a distance that is a size": {"for i := n; i < len(x); i++ { y[i] = x[i] * y[i-n] }\nreturn 0", ""},
		"a sparse diagonal": {
			"for i := range n { if v := x[i]; v > 0 { y[i*n+i] = v } }\nreturn 0", "would copy all of y",
		},
	} {
		adapter, notes := planFor(t, "func F(x, y []int32, k int32, n int) int32 {\n"+test.body+"\n}\n", false)
		if (adapter == "") != (test.reason != "") || !strings.Contains(notes, test.reason) {
			t.Errorf("%s: has generated code: %t; notes: %s", name, adapter != "", notes)
		}
	}
}

func TestOnlyCertainStoresGoStraightToAnArgument(t *testing.T) {
	const heavy = "(x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i]*x[i])"
	for name, test := range map[string]struct{ body, stores string }{
		"always":        {"y[i] = " + heavy, ""},
		"in every arm":  {"switch {\ncase x[i] > 5: y[i] = " + heavy + "\ncase x[i] < 0: y[i] += 2\ndefault: y[i] = 3\n}", ""},
		"and sometimes": {"y[i] += " + heavy + "\nif x[i] > 5 { y[i] = 1 }", ""},
		"sometimes":     {"if x[i] > 5 { y[i] = " + heavy + " }", "scan.Commit(y"},
		"until a panic": {"y[i] = " + heavy + "\nif x[i] == 5 { panic(0) }", "copy(y"},
	} {
		const forced = "//scandetect:run select way lanes\n"
		adapter, notes := planFor(t, forced+"func F(x, y []int32) {\nfor i := range x {\n"+test.body+"\n}\n}\n", false)
		if adapter == "" || !strings.Contains(adapter, test.stores) || strings.Contains(adapter, "yAfter") != (test.stores != "") {
			t.Errorf("%s: notes: %s\n%s", name, notes, adapter)
		}
	}
}

func TestFusionIsMatchedOrLeftToTheOriginal(t *testing.T) {
	const matched, onARM64, left = "Racing || scan.FusesOtherwise", "scan.FusesUnlessLoaded", "scan.Fuses "
	for name, test := range map[string]struct {
		body    string
		regroup bool
		want    string
	}{
		"in one expression":      {"y[i] = v*k + 0.3", false, matched},
		"onto a load":            {"y[i] += v * k", false, onARM64},
		"of two loads":           {"y[i] = v*y[i] + k", false, onARM64},
		"rounded":                {"y[i] = float64(v*k) + y[i]", false, ""},
		"through a variable":     {"p := v * k\ny[i] = p + y[i]", false, left},
		"rounded in a variable":  {"p := float64(v * k)\ny[i] = p + y[i]", false, ""},
		"two products":           {"y[i] = v*k + y[i]*v", false, left},
		"by a power of two":      {"y[i] = v/4 + y[i]", false, left},
		"constants in variables": {"a, b := 0.1, 0.3\nb += 1\ny[i] = a*b + v", false, left},
		"from the last turn":     {"y[i], s = s+v, v*k", false, ""},
		"a regrouped filter":     {"s = s*0.5 + v*k\ny[i] = s", true, ""},
		"a checked filter":       {"s = s*0.5 + v*k\ny[i] = 1 / (s - v)", true, left},
		"beside a comparison":    {"if v*k+1 > 0 { s += x[i] }", true, matched},
		"a cancelling sum":       {"s += v\ny[i] = v*k - v*v", true, left},
		"onto a call":            {"y[i] = v*k + math.Exp(v)", false, onARM64},
		"in a callee":            {"y[i] = func(k float64) float64 { return x[i]*k + 0.3 }(v)", false, onARM64},
		"after a loop":           {"y[i] = v }\ng := 0.0\nfor _, v := range y { g = 1 / v }\nfor i, v := range x { y[i] = v*g + k", false, onARM64},
	} {
		source := "import \"math\"\n\nvar _ = math.Exp\n\n//scandetect:run select way lanes\n" +
			"func F(x, y []float64, k float64) (s float64) {\nfor i, v := range x {\n" + test.body + "\n}\nreturn s\n}\n"
		adapter, notes := planFor(t, source, test.regroup)
		if adapter == "" || !strings.Contains(adapter, test.want) || test.want == "" && strings.Contains(adapter, "scan.Fuses") ||
			test.want == matched && strings.Contains(adapter, onARM64) {
			t.Errorf("%s: notes: %s\n%s", name, notes, adapter)
		}
	}
}

func TestGenSaysWhatRegroupingWouldGain(t *testing.T) {
	const sum = "func F(x []float64) (s float64) {\nfor _, v := range x { s += v }\nreturn s\n}\n"
	adapter, notes := planFor(t, sum, false)
	if adapter != "" || !strings.Contains(notes, "with --regroup") || !strings.Contains(notes, "times as fast") {
		t.Errorf("has generated code: %t; notes: %s", adapter != "", notes)
	}
	if adapter, notes = planFor(t, sum, true); adapter == "" || notes != "" {
		t.Errorf("with --regroup, has generated code: %t; notes: %s", adapter != "", notes)
	}
}

func TestOneRowOfAMatrixIsNotWorthLookingAtAll(t *testing.T) {
	adapter, _ := planFor(t, "func F(d [][]int32, r int) {\nfor j := 1; j < len(d[r]); j++ { d[r][j] += d[r][j-1] }\n}\n", false)
	if weighs := strings.Index(adapter, "uint(len(d))/8 > work"); weighs < 0 || weighs > strings.Index(adapter, "scan.Width") {
		t.Errorf("the rows are not counted before they are looked at:\n%s", adapter)
	}
}

package dropin

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/load"
)

// inaccurate holds loops that are far from the truth on some of the test's data. Each has its result in r.
var inaccurate = map[string]string{
	"Sum":      "for _, v := range x { r += v }",
	"Tenths":   "for _, v := range x { if v > 0 { r += 0.1 } }",
	"Offset":   "s := float32(1000)\nfor _, v := range x { s += v * v }\nr = s - 1000",
	"Smooth":   "for i, v := range x { r += 0.002 * (v - r); y[i] = r }",
	"Residual": "m := x[0]\nfor i, v := range x { m += 0.01 * (v - m); r = v - m; y[i] = r }",
	"LowPass":  "var q float32\nfor i, v := range x { r, q = 0.003*v+1.92*r-0.923*q, r; y[i] = r }",
}

// wrongTest runs each generated test at its largest size alone, on a drop-in whose result is off by half a per cent.
const wrongTest = `
func TestWrongNAME(t *testing.T) {
	p := pairOfNAMEScan
	last := len(p.Sizes) - 1
	p.Sizes, p.Doubts = p.Sizes[last:last+1], map[int]map[string]float64{0: p.Doubts[last]}
	p.Fast = func(y, x []float32) float32 { return NAMEScan(y, x) * 1.005 }
	p.Test(t)
}
`

func TestRegroupedTestsPassWhatIsRightAndFailWhatIsNearlyRight(t *testing.T) {
	dir, source, tests := t.TempDir(), "package p\n", "package p\n\nimport \"testing\"\n"
	var requests []Request
	for name, body := range inaccurate {
		source += "\nfunc " + name + "(y, x []float32) (r float32) {\n" + body + "\nreturn r\n}\n"
		requests = append(requests, Request{Func: name, Regroup: true})
		test := strings.ReplaceAll(wrongTest, "NAME", name)
		if name == "Tenths" { // the loop itself is off by more at the largest size
			test = strings.Replace(test, "len(p.Sizes) - 1", "1", 1)
		}
		tests += test
	}
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	write("go.mod", "module p\n\ngo 1.26\n")
	write("p.go", source)
	file, err := load.ReadLoops(filepath.Join(dir, "p.go"))
	must(t, err)
	plan, _, err := Plan(file, requests, nil)
	must(t, err)
	must(t, plan.Apply())
	write("wrong_test.go", tests)

	command := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=off")
	command.Dir, command.Env = dir, append(os.Environ(), "GOFLAGS=", "GOWORK=off", "GOEXPERIMENT=simd")
	output, _ := command.CombinedOutput()
	for name := range inaccurate {
		for _, want := range []string{"--- PASS: Test" + name + "Scan ", "TestWrong" + name + "/original\n.* on noise: result 1 is"} {
			if !regexp.MustCompile(want).Match(output) {
				t.Errorf("nothing matches %q", want)
			}
		}
	}
	if t.Failed() {
		t.Logf("%s", output)
	}
}

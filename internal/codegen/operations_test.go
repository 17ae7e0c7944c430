package codegen_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/trial"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

var everyProbe = flag.Bool("all", false, "try each type in every width of lane and both directions, for some minutes")

// function is a program that has been added to a module.
type function struct {
	system *ir.System
	number driver.Function
}

func TestBackEnds(t *testing.T) {
	var module driver.Module
	var probed []function
	for _, p := range trial.Probes() {
		if *everyProbe || p.IsQuick() {
			t.Run(p.Name(), func(t *testing.T) { probed = append(probed, addProbe(t, p, &module)) })
		}
	}
	all := slices.Clone(probed)
	for _, program := range programsIn(t, "contract") {
		number, _, err := module.Add(program)
		check(t, err)
		all = append(all, function{program.Source, number})
	}
	t.Setenv(cache.Variable, t.TempDir())
	binary, err := module.Build(driver.SIMD)
	check(t, err)
	rig, err := verify.Start(binary)
	check(t, err)
	defer rig.Close()
	for _, f := range probed {
		t.Run(f.system.Name+"/results", func(t *testing.T) { check(t, trial.Compare(rig, f.system, f.number)) })
	}
	if hasNEON() {
		return // the rest is about x86, and builds for this machine
	}
	t.Run("unmapped_pages", func(t *testing.T) { checkBetweenUnmappedPages(t, &module, all) })
	t.Run("features", func(t *testing.T) { checkFeatures(t, &module) })
}

func hasNEON() bool { return slices.Contains(driver.BackEnds(), "neon") }

func addProbe(t *testing.T, p trial.Probe, module *driver.Module) function {
	program := compile(t, p.Name(), p.Source(), p.Options())
	number, generated, err := module.Add(program)
	check(t, err)

	points, widest := fmt.Sprintf("%d to n-1", trial.MaxLag), 512
	if p.Backward {
		points = fmt.Sprintf("n-%d down to 0", trial.MaxLag+1)
	}
	if p.OnlyAVX2 {
		widest = 256
	}
	want := regexp.MustCompile(fmt.Sprintf(`for i = %s: AVX-512: [^;]* x %d lanes; AVX2: [^;]* x %d lanes;`,
		points, widest/p.LaneBits, 256/p.LaneBits))
	if p.Mixes() {
		want = regexp.MustCompile(fmt.Sprintf(`for i = %s: .*mixed widths`, points))
	} else if hasNEON() {
		// Its registers are too narrow for some of the interleaved lines.
		want = regexp.MustCompile(fmt.Sprintf(`for i = %s: .*NEON: [^;]* x %d lanes;`, points, 128/p.LaneBits))
		if !slices.ContainsFunc(generated.Ways, want.MatchString) && strings.Contains(p.Name(), "line") {
			t.Skip("NEON keeps the plain loop")
		}
	}
	if len(generated.Ways) != 2 || !slices.ContainsFunc(generated.Ways, want.MatchString) {
		t.Errorf("the first points are not followed by one loop that matches %q:\n%q", want, generated.Ways)
	}
	return function{program.Source, number}
}

// checkBetweenUnmappedPages adds testdata/fenced_test.go to a module, with the sizes of the calls that it is to make.
func checkBetweenUnmappedPages(t *testing.T, module *driver.Module, functions []function) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("it needs mprotect")
	}
	type call struct {
		Name                    string
		Function                driver.Function
		Params, Inputs, Outputs []int64
	}
	var calls []call
	for _, f := range functions {
		// Some of these leave no tail after the last group, whatever its size.
		for _, base := range []int64{256, 4096} {
			for _, past := range []int64{0, 1, 2, trial.MaxLag, 63} {
				others := 3 + 32*(past%2) + 45*(past/2%2) // enough for gangs, in either role
				params := sample.NewSizer(f.system).Near(map[string]int64{"n": base + past}, others)
				sizes := func(role ir.Role) (sizes []int64) {
					for _, v := range f.system.WithRole(role) {
						shape, err := eval.Shape(v, params)
						check(t, err)
						sizes = append(sizes, int64(eval.Array{Shape: shape}.Len()*v.Type.Bits()/8))
					}
					return sizes
				}
				c := call{Name: f.system.Name, Function: f.number, Inputs: sizes(ir.Input), Outputs: sizes(ir.Output)}
				for _, name := range f.system.Params {
					c.Params = append(c.Params, params[name])
				}
				calls = append(calls, c)
			}
		}
	}
	dir := t.TempDir()
	check(t, module.Write(dir))
	text, err := json.Marshal(calls)
	check(t, err)
	writeFile(t, dir, "calls.json", text)
	text, err = os.ReadFile("testdata/fenced_test.go")
	check(t, err)
	writeFile(t, dir, "fenced_test.go", text)
	testOnEachBackEnd(t, dir, "0")
}

package codegen_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

var everyProbe = flag.Bool("all", false, "try each type in every width of lane and both directions, for some minutes")

// isQuick picks each type in lanes of its own width and a few in wider ones, in one direction.
func (p probe) isQuick() bool {
	wider := map[ir.Type]int{ir.Bool: 32, ir.Int8: 64, ir.Real32: 64}
	if p.backward != (p.typ%2 == 0) {
		return false
	}
	if p.triesOperations() {
		return p.laneBits == p.typ.Bits() || p.laneBits == wider[p.typ]
	}
	return p.laneBits == p.typ.Bits() && p.typ.IsSigned()
}

// function is a program that has been added to a module.
type function struct {
	system *ir.System
	number driver.Function
}

func TestBackEnds(t *testing.T) {
	var module driver.Module
	var probed []function
	for _, p := range probes() {
		if *everyProbe || p.isQuick() {
			t.Run(p.name(), func(t *testing.T) { probed = append(probed, p.addTo(t, &module)) })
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
		t.Run(f.system.Name+"/results", func(t *testing.T) { f.compareWithEvaluator(t, rig) })
	}
	if hasNEON() {
		return // the rest is about x86, and builds for this machine
	}
	t.Run("unmapped_pages", func(t *testing.T) { checkBetweenUnmappedPages(t, &module, all) })
	t.Run("features", func(t *testing.T) { checkFeatures(t, &module) })
}

func hasNEON() bool { return slices.Contains(driver.BackEnds(), "neon") }

func (p probe) addTo(t *testing.T, module *driver.Module) function {
	program := compile(t, p.name(), p.source(), compiler.Options{Disable: []string{"threads"}})
	number, generated, err := module.Add(program)
	check(t, err)

	points, widest := fmt.Sprintf("%d to n-1", maxLag), 512
	if p.backward {
		points = fmt.Sprintf("n-%d down to 0", maxLag+1)
	}
	if p.onlyAVX2 {
		widest = 256
	}
	want := regexp.MustCompile(fmt.Sprintf(`for i = %s: AVX-512: [^;]* x %d lanes; AVX2: [^;]* x %d lanes;`,
		points, widest/p.laneBits, 256/p.laneBits))
	if hasNEON() {
		// Its registers are too narrow for some of the interleaved lines.
		want = regexp.MustCompile(fmt.Sprintf(`for i = %s: .*NEON: [^;]* x %d lanes;`, points, 128/p.laneBits))
		if !slices.ContainsFunc(generated.Ways, want.MatchString) && strings.Contains(p.name(), "line") {
			t.Skip("NEON keeps the plain loop")
		}
	}
	if len(generated.Ways) != 2 || !slices.ContainsFunc(generated.Ways, want.MatchString) {
		t.Errorf("the first points are not followed by one loop that matches %q:\n%q", want, generated.Ways)
	}
	return function{program.Source, number}
}

func (f function) compareWithEvaluator(t *testing.T, rig *verify.Rig) {
	// The first is a few groups and a tail, and the second is past the longest chunk of a partition.
	for _, n := range []int64{333, 4500} {
		args := &driver.Arguments{System: f.system, Params: map[string]int64{"n": n}, Inputs: map[string]eval.Array{}}
		random := rand.New(rand.NewPCG(uint64(n), 0))
		for _, v := range f.system.WithRole(ir.Input) {
			shape, err := eval.Shape(v, args.Params)
			check(t, err)
			args.Inputs[v.Name] = awkwardArray(v, shape, random)
		}
		reference := verify.Evaluate(args, 0)
		check(t, reference.Fault)
		check(t, rig.Try(reference, []verify.Variant{{Name: fmt.Sprint("n = ", n, ": the"), Function: f.number}}))
	}
	// A block that was replayed has the results of the plain loop, and says nothing about vectors.
	for k, tally := range rig.Tallies {
		if rig.Tallies[k].Replayed = 0; tally.Replayed > 0 {
			t.Errorf("%s replayed %d blocks", tally.BackEnd, tally.Replayed)
		}
	}
}

// awkwardArray draws mostly from so few edge values that each pair of them meets, and otherwise any bits.
func awkwardArray(v *ir.Variable, shape []int, random *rand.Rand) eval.Array {
	array, edges := eval.NewArray(v.Type, shape), edgeValues(v.Type)
	for k := range array.Len() {
		switch bits := random.Uint64(); {
		case v.Name == "count" && k%4 > 0:
			array.Set(k, ir.Value(bits%67))
		case v.Type == ir.Bool || random.IntN(4) > 0:
			array.Set(k, edges[bits%uint64(len(edges))])
		case v.Type.IsReal():
			array.Set(k, v.Type.Round(math.Ldexp(float64(int64(bits)), random.IntN(100)-90)))
		default:
			array.Set(k, v.Type.Wrap(int64(bits)>>random.IntN(64)))
		}
	}
	return array
}

func edgeValues(t ir.Type) (values []ir.Value) {
	switch {
	case t == ir.Bool:
		return []ir.Value{0, 1}
	case t.IsReal():
		for _, x := range []float64{
			0, 0.5, 1, 2.5, 0.1, 255.5, 0x1p31, 0x1p63, 0x1p64, math.Inf(1), math.NaN(),
			math.MaxFloat32, math.MaxFloat64, math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64,
		} {
			values = append(values, t.Round(x), t.Round(-x))
		}
		return values
	}
	sign, half := int64(1)<<(t.Bits()-1), int64(1)<<(t.Bits()/2)
	// Of the last two, one becomes another real32 by way of a real, and the other lies halfway between two.
	for _, x := range []int64{
		0, 1, 2, 7, 64, 128, half - 1, half, half / 2, sign - 1, sign, 1<<60 + 1<<36 + 1, 1<<24 + 1,
	} {
		values = append(values, t.Wrap(x), t.Wrap(-x))
	}
	return values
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
			for _, past := range []int64{0, 1, 2, maxLag, 63} {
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

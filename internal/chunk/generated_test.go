package chunk_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/random"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

var (
	built      = flag.Uint64("built", 3, "how many random systems to build")
	builtFiles = flag.String("files", "structure/slid*.sys", "which files of the corpus to build")
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestGenerated compares the generated code for a block, on random chunks, with plain evaluation of the whole.
func TestGenerated(t *testing.T) {
	t.Setenv(cache.Variable, t.TempDir())
	var systems []*ir.System
	paths, _ := filepath.Glob("../../corpus/" + *builtFiles)
	for _, path := range paths {
		if sys, err := load.System(path); err == nil {
			systems = append(systems, sys)
		}
	}
	for seed := range *built {
		if sys, err := lang.Parse(fmt.Sprint("seed", seed, ".sys"), []byte(random.New(seed).Source)); err == nil {
			systems = append(systems, sys)
		}
	}
	var module driver.Module
	var tests []func(*driver.Process)
	for k, sys := range systems {
		cut, err := chunk.New(sys)
		if err != nil {
			continue
		}
		options := compiler.Options{Strict: k%4 == 3}
		program, err := compiler.CompileBlock(cut, options)
		if err != nil {
			t.Errorf("%s: %v", sys.File, err)
			continue
		}
		function, _, err := module.Add(program)
		check(t, err)
		tests = append(tests, func(process *driver.Process) {
			t.Run(sys.File, func(t *testing.T) {
				compareGenerated(t, cut, options, func(params map[string]int64, inputs arrays) (arrays, error) {
					args := &driver.Arguments{System: cut.Block, Params: params, Inputs: inputs}
					result, err := process.Call(args, driver.Call{Function: function})
					check(t, err)
					return result.Outputs, result.Fault
				})
			})
		})
	}
	binary, err := module.Build(driver.SIMD)
	check(t, err)
	process, err := driver.Start(binary)
	check(t, err)
	defer process.Close()
	for _, test := range tests {
		test(process)
	}
}

func compareGenerated(t *testing.T, cut *chunk.Cut, options compiler.Options, run engine) {
	sys, r := cut.Source, rand.New(rand.NewPCG(3, 4))
	recipe, ordinary, err := sample.Ordinary(sys, nil)
	check(t, err)
	detected, err := compiler.Detect(sys, options)
	check(t, err)
	regrouped := verify.Regrouped(sys, detected)
	for _, points := range []int{1, 40, 20_000} {
		params := sample.NewSizer(sys).Within(nil, points)
		inputs, err := recipe.Inputs(sys, params, 1, nil)
		check(t, err)
		want, wantErr := evaluator(sys)(params, inputs)
		got, err := inBlocks(t, cut, params, inputs, run,
			func() int64 { return r.Int64N(1 + r.Int64N(2+params[cut.Length])) })
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("with %v, the blocks meet %v and the whole meets %v", params, err, wantErr)
		}
		for name, array := range want {
			allowance := 0.0
			if regrouped[name] && !ordinary {
				continue
			} else if regrouped[name] {
				allowance = verify.Rounding(array.Type, float64(points)) * max(1, verify.Magnitude(array))
			}
			if err := verify.Compare(name, got[name], array, allowance); err != nil {
				t.Fatalf("with %v: %v", params, err)
			}
		}
	}
}

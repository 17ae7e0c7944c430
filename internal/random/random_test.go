// A long run, a quicker one, one system of it again, and a run of loop nests alone:
//
//	go test ./internal/random -timeout 0 -seed 1000 -compared 2000 -typed 10000
//	go test ./internal/random -timeout 0 -run Compared -compared 5000 -quick
//	go test ./internal/random -seed 1234 -compared 1 -typed 1
//	go test ./internal/random -timeout 0 -nests -compared 500 -typed 0
package random_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/random"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first system")
	compared  = flag.Uint64("compared", 12, "how many systems to build and compare with the evaluator")
	typed     = flag.Uint64("typed", 100, "how many systems to generate and type-check")
	onlyNests = flag.Bool("nests", false, "draw only loop nests")
	large     = flag.Uint64("large", 1, "try the sizes that reach threads on one system in this many")
	quick     = flag.Bool("quick", false, "use one vector back end for each system, fewer large sizes, and no vet")
	vet       = flag.Bool("lint", true, "run go vet on the systems that are built")
)

// subject is a random system, and the options that it is compiled with.
type subject struct {
	random.System
	*rand.Rand
	name    string
	system  *ir.System
	options compiler.Options
	variant verify.Variant

	alwaysVectorise bool // so that the cost model hides no kernel
	tuning          codegen.Tuning
}

// disabledPasses turns passes off for every third seed, so that each is off once in each dozen seeds.
func disabledPasses(seed uint64) (names []string) {
	turns := rand.New(rand.NewPCG(seed/12, 2))
	for _, pass := range compiler.Passes() {
		if seed%12 == 3*turns.Uint64N(4) {
			names = append(names, pass.Name)
		}
	}
	return names
}

// withSubject runs a subtest on the system of a seed, and shows the system if that fails.
func withSubject(t *testing.T, seed uint64, test func(*testing.T, *subject)) {
	draw := random.New
	if *onlyNests {
		draw = random.NewNest
	}
	s := &subject{System: draw(seed), Rand: rand.New(rand.NewPCG(seed, 1)), name: fmt.Sprint("seed", seed)}
	s.options = compiler.Options{Strict: s.Strict, Disable: disabledPasses(seed)}
	if s.alwaysVectorise = seed%4 == 1; seed%4 == 2 {
		s.tuning.Method = codegen.Methods[1+s.IntN(len(codegen.Methods)-1)]
		s.tuning.Unroll = codegen.Unrollings[s.IntN(len(codegen.Unrollings))]
	}
	s.run(t, func(t *testing.T) {
		var err error
		s.system, err = lang.Parse(s.name+".sys", []byte(s.Source))
		check(t, err)
		test(t, s)
	})
}

func (s *subject) run(t *testing.T, test func(*testing.T)) {
	t.Run(s.name, func(t *testing.T) {
		defer func() {
			if r := recover(); r != nil {
				t.Errorf("panic: %v\n%s", r, debug.Stack())
			}
			if t.Failed() {
				t.Logf("with %+v, %+v and AlwaysVectorise %t:\n%s", s.options, s.tuning, s.alwaysVectorise, s.Source)
			}
		}()
		test(t)
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if _, tooComplex := errors.AsType[*poly.LimitError](err); tooComplex || errors.Is(err, schedule.ErrNoOrder) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

// TestCompared builds systems and compares them with the evaluator on every back end, with threads and in place.
func TestCompared(t *testing.T) {
	const batch = 50 // systems in one program
	t.Setenv(cache.Variable, t.TempDir())
	if *quick {
		t.Setenv("GOGC", "400") // the compiler is the cost, and much of that is collecting its garbage
		defer debug.SetGCPercent(debug.SetGCPercent(400))
	}
	t.Run("seeds", func(t *testing.T) {
		for from, end := *firstSeed, *firstSeed+*compared; from < end; from += batch {
			t.Run(fmt.Sprint("from", from), func(t *testing.T) {
				t.Parallel()
				compareBatch(t, from, min(from+batch, end))
			})
		}
	})
}

// omitted returns the back end that a system goes without. Kernels that this machine cannot run would only slow the
// build, and TestTyped checks their types.
func omitted(seed uint64) string {
	switch {
	case !cpu.X86.HasAVX512VBMI:
		return "avx512"
	case *quick:
		return []string{"avx2", "avx512"}[seed/4%2]
	}
	return ""
}

func compareBatch(t *testing.T, from, to uint64) {
	var module driver.Module
	var subjects []*subject
	for seed := from; seed < to; seed++ {
		withSubject(t, seed, func(t *testing.T, s *subject) {
			var err error
			module.AlwaysVectorise, module.Tuning, module.Omitted = s.alwaysVectorise, s.tuning, omitted(seed)
			s.variant, err = verify.AddVariant(&module, "generated", s.system, s.options)
			check(t, err)
			subjects = append(subjects, s)
		})
	}
	binary, err := module.Build(driver.SIMD)
	check(t, err)
	defer os.Remove(binary)
	for _, s := range subjects {
		s.run(t, func(t *testing.T) { s.compare(t, binary) })
	}
	if *vet && !*quick {
		check(t, module.Vet(t.TempDir()))
	}
}

func (s *subject) compare(t *testing.T, binary string) {
	rig, err := verify.Start(binary)
	check(t, err)
	defer rig.Close()
	ordinary, _, err := sample.Ordinary(s.system, nil)
	check(t, err)
	sizer := sample.NewSizer(s.system)
	for _, params := range s.sizes(sizer) {
		for _, recipe := range s.recipes(ordinary, sizer.Points(params)) {
			inputs, err := recipe.Inputs(s.system, params, s.Uint64(), nil)
			check(t, err)
			reference := verify.Evaluate(&driver.Arguments{System: s.system, Params: params, Inputs: inputs}, 0)
			if err := rig.Try(reference, []verify.Variant{s.variant}); err != nil {
				t.Fatalf("with %s and %s: %v", data.FormatParams(s.system, params), recipe.Name, err)
			}
		}
	}
}

// recipes returns the data for one size. A system that regroups also gets data that comes to rest, where it is large
// enough for vectors.
func (s *subject) recipes(ordinary sample.Recipe, points float64) []sample.Recipe {
	recipes, still := []sample.Recipe{ordinary}, ordinary.Still()
	if awkward := ordinary.Awkward(); points < 10_000 && s.IntN(3) == 0 {
		recipes[0] = awkward[s.IntN(len(awkward))]
	}
	switch regroups := slices.Contains(slices.Collect(maps.Values(s.variant.Regrouped)), true); {
	case !regroups || points < 1000:
		return recipes
	case points < 10_000:
		return append(recipes, still...)
	}
	return append(recipes, still[s.IntN(len(still))])
}

// sizes returns tiny sizes, and then those that reach vector kernels, partition chunks, threads and pipelines.
func (s *subject) sizes(sizer sample.Sizer) []map[string]int64 {
	const threaded = 150_000
	mostPoints := 3.0 * threaded
	if s.Uint64N(*large) > 0 || *quick && s.IntN(10) > 0 {
		mostPoints = threaded / 3
	}
	var sizes []map[string]int64
	add := func(params map[string]int64) {
		if sizer.Points(params) <= mostPoints {
			sizes = append(sizes, params)
		}
	}
	fixed := func() map[string]int64 { return map[string]int64{s.Distance: 1 + s.Int64N(1<<s.IntN(6))} }
	for _, limit := range []int64{1, 2, 3, 4, 4, 6, 8, 8, 12, 24, 40, 70, 140} {
		params := fixed()
		for _, name := range s.Sizes {
			params[name] = s.Int64N(limit)
		}
		add(sizer.Near(params, 0))
	}
	if s.IsNest && len(s.Sizes) > 1 {
		// Groups of rows with their remainders, then several tiles of a line, then many short lines.
		addShape := func(rows, columns, others int64) {
			inner := len(s.Sizes) - 1
			if s.IntN(4) == 0 {
				inner = 1 + s.IntN(inner)
			}
			params := fixed()
			params[s.Sizes[max(s.IntN(inner), s.IntN(inner))]], params[s.Sizes[inner]] = rows, columns
			for others > 1 && sizer.Points(sizer.Near(params, others)) > mostPoints {
				others--
			}
			add(sizer.Near(params, others))
		}
		for range 3 {
			addShape(20+s.Int64N(51), 40+s.Int64N(111), 3+s.Int64N(3))
		}
		addShape(35+s.Int64N(16), 5000+s.Int64N(4001), 3)
		addShape(1000+s.Int64N(2000), 1+s.Int64N(20), 3)
		add(sizer.Within(fixed(), threaded))
		return sizes
	}
	for _, name := range s.Sizes {
		params := fixed()
		params[name] = 2600 + s.Int64N(3000)
		add(sizer.Near(params, 3))
		if len(s.Sizes) > 1 {
			add(sizer.Within(params, threaded))
		}
	}
	add(sizer.Within(fixed(), threaded+s.IntN(1000)))
	return sizes
}

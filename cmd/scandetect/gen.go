package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/dropin"
	"github.com/scandetect/scandetect/internal/gen"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/memory"
	"github.com/scandetect/scandetect/internal/release"
	"github.com/scandetect/scandetect/internal/tune"
)

type genCommand struct {
	someFiles
	Func []string `sep:"none" placeholder:"NAME" help:"A function of loop code to take, such as Ema, Filter.Run or Sum[int32]. May be repeated."`
	tunedFlags
	Output  string `short:"o" placeholder:"DIR" help:"The package's folder, inside a Go module."`
	Package string `placeholder:"NAME" help:"The package's name, if not the folder's."`
	Replace bool   `help:"Give a drop-in the function's own name, and rename the loop: Ema becomes emaPlain."`
	Regroup bool   `help:"Let a drop-in regroup reals, which then differ by rounding. --strict takes it back."`
	Reset   bool   `help:"Forget the --regroup, --back-ends, --disable and --untuned that a drop-in was given before."`
	Stream  string `enum:"plain,fast,none" default:"plain" help:"${stream}"`
	Check   bool   `help:"Write nothing; list the files that are stale, and fail if there are any."`

	BackEnds []string `placeholder:"NAME" help:"Write vector code only for these of avx512, avx2 and neon; portable gives none."`
	mpiFlags
}

func (genCommand) Help() string {
	return "For a Go file F.go and no --output, it writes a drop-in beside it: F_scan.go, where EmaScan has the " +
		"signature of Ema, and a test and a benchmark against the original. A drop-in has the original's bits " +
		"unless it is given --regroup, and keeps its flags from one run to the next."
}

func (c genCommand) Validate() error {
	isDropIn := c.Output == "" && len(c.Files) == 1 && load.IsGo(c.Files[0])
	switch {
	case c.Output == "" && !isDropIn:
		return errors.New("give --output DIR, or else one Go file, for a drop-in beside it")
	case c.Replace && !isDropIn:
		return errors.New("--replace is for a drop-in, which takes one Go file and no --output")
	case c.Reset && !isDropIn:
		return errors.New("--reset is for a drop-in, which takes one Go file and no --output")
	case c.Regroup && c.Strict:
		return errors.New("--strict takes --regroup back, so give only one of them")
	case c.MPI && isDropIn:
		return errors.New("a drop-in runs in one process, so --mpi needs --output")
	case c.Redistribute && !c.MPI:
		return errors.New("--redistribute needs --mpi")
	case gen.Streams(c.Stream) == gen.FastStreams && isDropIn:
		return errors.New("a drop-in has no stream type, so --stream needs --output")
	case c.Package != "" && isDropIn:
		return errors.New("a drop-in is in the package of its file, so --package needs --output")
	case c.Package != "" && !gen.IsPackageName(c.Package):
		return fmt.Errorf("--package: %q cannot name a Go package", c.Package)
	case c.BackEnds != nil && len(c.BackEnds) == 0:
		return errors.New("--back-ends names none; choose among avx512, avx2, neon and portable")
	}
	for _, name := range c.BackEnds {
		if !slices.Contains([]string{"avx512", "avx2", "neon", "portable"}, name) {
			return fmt.Errorf("--back-ends: there is no %q; choose among avx512, avx2, neon and portable", name)
		}
	}
	return nil
}

// folder returns that of the package.
func (c genCommand) folder() string { return cmp.Or(c.Output, filepath.Dir(c.Files[0])) }

// functions returns each name once, or else the empty one, which stands for a file's only function.
func (c genCommand) functions() []string {
	if len(c.Func) == 0 {
		return []string{""}
	}
	return slices.Compact(slices.Sorted(slices.Values(c.Func)))
}

func (c genCommand) requests() (requests []dropin.Request) {
	for _, function := range c.functions() {
		requests = append(requests, dropin.Request{
			Func: function, Replace: c.Replace, Regroup: c.Regroup, Disable: c.Disable, Untuned: c.Untuned,
			Strict: c.Strict, Reset: c.Reset, BackEnds: c.BackEnds,
		})
	}
	return requests
}

func (c genCommand) plan(tried []release.Build) (plan *gen.Plan, notes []string, err error) {
	if c.Output == "" {
		file, err := load.ReadLoops(c.Files[0])
		if err != nil {
			return nil, nil, err
		}
		return dropin.Plan(file, c.requests(), tried)
	}
	var programs []*compiler.Program
	if err := c.each(func(path string) error {
		var faults []error
		for _, function := range c.functions() {
			program, err := c.compile(path, function, tune.Committed)
			programs, faults = append(programs, program), append(faults, err)
		}
		return cmp.Or(faults...)
	}); err != nil {
		return nil, nil, err
	}
	options := codegen.Options{Package: c.Package, BackEnds: c.BackEnds, Tried: tried}
	plan, err = gen.NewPlan(programs, c.Output, options, gen.Streams(c.Stream).With(c.options()), c.forRanks)
	return plan, nil, err
}

func (c genCommand) Run() error {
	// Pricing kernels makes much garbage and keeps little, so collecting less often halves the time.
	defer memory.CollectRarely()()
	defer gen.Lock(c.folder())()
	tried, aboutGo, err := c.triedBuilds()
	if err != nil {
		return err
	}
	plan, notes, err := c.plan(tried)
	if err != nil {
		return err
	}
	if c.Check {
		var stale []error
		for _, path := range slices.Concat(plan.Write, plan.Remove) {
			stale = append(stale, fmt.Errorf("%s is stale", path))
		}
		return errors.Join(stale...)
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	printNotes(slices.Concat(notes, aboutGo, plan.Notes))
	return nil
}

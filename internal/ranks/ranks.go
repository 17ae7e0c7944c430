// Package ranks writes a distributed system as Go: a function that every rank of an MPI job calls on its own part of
// the data, the kernels that it runs, and their runtime.
package ranks

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/ranks/mpi"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Margin is what the runtime needs as [distribute.Options.Margin].
const Margin = mpi.Margin

// Runtime is the folder of the runtime, within the generated package.
const Runtime = "mpi"

//go:embed mpi/*.go
var runtimeSource embed.FS

// PlanName returns the name of the package's variable that holds the mpi.Plan of a function.
func PlanName(function string) string { return strings.ToLower(function[:1]) + function[1:] + "Plan" }

type generator struct {
	codegen.Options
	plan    *distribute.Plan
	kernels map[*ir.System]*codegen.Package
	w       gotext.Writer
}

// Generate writes the Go for a plan. The function is named as the system's own, and then MPI.
func Generate(plan *distribute.Plan, passes schedule.Options, options codegen.Options) (p *codegen.Package, err error) {
	defer poly.Catch(&err)
	if options.Function == "" {
		options.Function = codegen.FunctionName(plan.System.Name)
	}
	g := &generator{Options: options, plan: plan, kernels: map[*ir.System]*codegen.Package{}}
	p = &codegen.Package{Function: options.Function + "MPI"}
	kernels, err := g.generateKernels(passes)
	if err != nil {
		return nil, err
	}
	for _, kernel := range kernels {
		p.Files, p.Runtime = append(p.Files, kernel.Files...), kernel.Runtime
	}
	for _, phase := range plan.Phases {
		p.Ways = append(p.Ways, phase.Describe())
	}
	g.writeEntries(p)
	g.writePlan(PlanName(p.Function))
	imports := [][]string{{"errors"}, {g.ImportPath + "/internal/scan", g.ImportPath + "/" + Runtime}}
	text, err := gotext.File(codegen.Header+"\n", g.Package, imports, g.w.String())
	if err != nil {
		return nil, err
	}
	p.Files = append(p.Files, codegen.File{Path: strings.ToLower(g.Function) + "_mpi.go", Text: text})
	paths, _ := fs.Glob(runtimeSource, Runtime+"/*.go") // embedded files cannot fail
	for _, path := range paths {
		if source, _ := runtimeSource.ReadFile(path); !strings.HasSuffix(path, "_test.go") {
			p.Runtime = append(p.Runtime, codegen.File{Path: path, Text: append([]byte(codegen.Header+"\n\n"), source...)})
		}
	}
	return p, nil
}

// generateKernels returns the code of each kernel, in order of name.
func (g *generator) generateKernels(passes schedule.Options) ([]*codegen.Package, error) {
	named := map[string]*ir.System{}
	for k, phase := range g.plan.Phases {
		stem := fmt.Sprintf("mpi%sPhase%d", g.Function, k+1)
		if named[stem+"Finish"] = phase.Finish; phase.InOrder != nil {
			named[stem+"InOrder"] = phase.InOrder
		}
		for n, level := range phase.Levels {
			named[fmt.Sprint(stem, "Summarise", n+1)] = level.Summarise
			named[fmt.Sprint(stem, "Apply", n+1)] = level.Apply
		}
	}
	names := slices.Sorted(maps.Keys(named))
	generated := make([]*codegen.Package, len(names))
	var group errgroup.Group
	for k, name := range names {
		group.Go(func() error {
			s, err := schedule.New(named[name], passes)
			if err != nil {
				return err
			}
			options := g.Options
			options.Function = name
			generated[k], err = codegen.Generate(s, options)
			return err
		})
	}
	err := group.Wait()
	for k, name := range names {
		g.kernels[named[name]] = generated[k]
	}
	return generated, err
}

// Package dropin writes, beside a Go file, functions with the signatures of its own that run generated code.
//
// For F.go, F_scan.go holds the drop-ins and lists how each was asked for, so that asking for one more keeps the rest.
// F_scan_test.go compares them with the originals. Where some builds of F.go cannot have the generated code,
// F_scan_plain.go has drop-ins for them that only call the originals. Their code goes in the package
// internal/scandetect below.
package dropin

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/gen"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/release"
)

const kernelFolder = gen.KernelFolder

// project is the drop-ins of one file, while they are being written.
type project struct {
	file      *load.File
	ledger    *ledger
	target    gen.Target
	condition constraint.Expr // under which the file is built
	taken     map[string]bool // the names that are declared in those builds, and those handed out since
	kernels   map[string]bool // in lower case, as they name files
	edits     []edit
	output    gen.Loops
	notes     []string
}

// dropIn is one function and what is generated for it.
type dropIn struct {
	Request
	decl           *ast.FuncDecl
	signature      *golang.Function // any instance
	fast, original string           // the names, without any receiver
	instances      []instance       // those that can be modelled

	alternatives []*golang.Translation // of the functions that a directive lets stand for it
}

// Plan returns the changes that give a file some drop-ins and bring its others up to date, and notes for the user. They
// also cover the package's other files, where functions have moved, the runtime that all share is not this version's, or
// a release of Go has just been tried.
func Plan(file *load.File, requests []Request, tried []release.Build) (*gen.Plan, []string, error) {
	if strings.HasSuffix(file.Path, "_test.go") {
		return nil, nil, fmt.Errorf("%s is a test, and its functions cannot have drop-ins", file.Path)
	}
	l, err := readLedger(filepath.Dir(file.Path))
	if err != nil {
		return nil, nil, err
	}
	l.tried = tried
	isNewlyTried := slices.ContainsFunc(tried, l.lacks)
	first, err := l.generate(file, requests)
	if err != nil {
		return nil, nil, err
	}
	outputs, pkg := []gen.Loops{first}, file.Go.Types.Name()
	planWith := func(needsRefresh func(source string) bool) (*gen.Plan, error) {
		for _, source := range l.sources() {
			isDone := slices.ContainsFunc(outputs, func(done gen.Loops) bool { return done.Source == source.Path })
			if isDone || !needsRefresh(source.Path) {
				continue
			}
			output, err := l.refresh(source.Path)
			if err != nil {
				return nil, fmt.Errorf("the drop-ins of %s must be generated again too: %w", source.Path, err)
			}
			outputs = append(outputs, output)
		}
		return l.Plan(pkg, outputs, tried)
	}
	plan, err := planWith(func(source string) bool { return l.moved[source] })
	if err == nil && (plan.ChangesRuntime() || isNewlyTried) {
		plan, err = planWith(func(source string) bool { return l.requests[source] != nil })
	}
	return plan, l.notes, err
}

// lacks reports whether the package has vector code for a build's architecture, but none for its release.
func (l *ledger) lacks(b release.Build) (lacks bool) {
	for _, f := range l.Files {
		if own, _ := release.BuildOf(f.Condition); own.Is(b) {
			return false
		} else if own.Arch == b.Arch {
			lacks = true
		}
	}
	return lacks
}

func (l *ledger) refresh(source string) (gen.Loops, error) {
	file, err := load.ReadLoops(filepath.Join(l.Dir, source))
	if err != nil {
		return gen.Loops{}, err
	}
	l.notes = append(l.notes, fmt.Sprintf("the drop-ins of %s are generated again too", source))
	return l.generate(file, nil)
}

// generate returns all that is written for a file, with some more requests.
func (l *ledger) generate(file *load.File, more []Request) (gen.Loops, error) {
	p, err := newProject(file, l)
	if err != nil {
		return gen.Loops{}, err
	}
	requests, asked := l.requests[p.output.Source], map[string]bool{}
	for _, request := range more {
		r, err := p.complete(request, requests)
		if err != nil {
			return gen.Loops{}, err
		} else if asked[r.Func] { // under another spelling, or at another type
			continue
		}
		r, asked[r.Func] = p.recall(r, requests), true
		requests = append(slices.DeleteFunc(requests, func(earlier Request) bool { return earlier.Func == r.Func }), r)
	}
	slices.SortFunc(requests, func(a, b Request) int { return strings.Compare(a.Func, b.Func) })
	l.requests[p.output.Source] = requests
	dropIns, err := p.generateAll(requests, asked)
	if err == nil && dropIns != nil {
		err = p.write(dropIns)
	}
	p.output.Edited = p.edited()
	l.enter(p.output)
	l.notes = append(l.notes, p.notes...)
	return p.output, err
}

func (p *project) generateAll(requests []Request, wanted map[string]bool) ([]*dropIn, error) {
	var dropIns []*dropIn
	for _, r := range requests {
		asked := wanted[r.Func]
		d, err := p.find(r, asked)
		if err != nil {
			return nil, err
		} else if d == nil {
			continue
		}
		err = p.generate(d, asked)
		_, mendable := errors.AsType[tuningError](err)
		if mendable || err != nil && asked && !isFutile(err) {
			return nil, err
		} else if err != nil {
			p.notes = append(p.notes, fmt.Sprintf("%s only calls %s: %v", d.fast, d.original, err))
		}
		dropIns = append(dropIns, d)
	}
	return dropIns, nil
}

func newProject(file *load.File, l *ledger) (p *project, err error) {
	p = &project{file: file, ledger: l, taken: map[string]bool{}, kernels: map[string]bool{}}
	p.output = gen.Loops{Source: filepath.Base(file.Path), Text: file.Text}
	p.condition = buildtag.Of(file.Path, file.GoSyntax)
	for _, f := range l.Files {
		isKernel := path.Dir(f.Path) == kernelFolder
		if f.Source == p.output.Source || isKernel && f.Source == "" {
			continue
		}
		counts := f.Package == file.Go.Types.Name() && buildtag.Possible(f.Condition, p.condition)
		for _, name := range f.Names {
			if isKernel {
				p.kernels[strings.ToLower(name)] = true
			} else if counts {
				p.taken[name] = true
			}
		}
	}
	p.target, err = gen.Locate(l.Dir)
	return p, err
}

// stem returns the start of the names of the files beside the source.
func (p *project) stem() string {
	return strings.TrimSuffix(filepath.Base(p.file.Path), ".go") + "_scan"
}

func (p *project) write(dropIns []*dropIn) error {
	basis, err := p.basisOf(dropIns)
	if err != nil {
		return err
	}
	wrappers, err := p.wrapperFile(dropIns, basis)
	if err != nil {
		return err
	}
	tests, err := p.testFile(dropIns, basis)
	if err != nil {
		return err
	}
	return p.addFiles(dropIns, basis.conditions, wrappers, tests)
}

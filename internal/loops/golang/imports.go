package golang

// Reading the packages that the go command lists. They are read from source: what one release of Go compiles, another
// may be unable to read, and only the source tells which build tags chose a declaration.

import (
	_ "embed"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"
)

const listing = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule

// LoadPatterns reads the packages that some patterns match. One with errors is left out, and the error names it.
func LoadPatterns(patterns []string) ([]*Package, error) {
	matched, err := packages.Load(&packages.Config{Mode: listing}, patterns...)
	if err != nil {
		return nil, err
	} else if len(matched) == 0 {
		return nil, fmt.Errorf("no Go package matches %s", strings.Join(patterns, " "))
	}
	r := newReader(token.NewFileSet(), matched, true)
	loaded, faults := make([]*Package, len(matched)), make([]error, len(matched))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for k, listed := range matched {
		reading.Go(func() error {
			loaded[k], faults[k] = r.readSound(listed)
			return nil
		})
	}
	err = errors.Join(reading.Wait(), errors.Join(faults...))
	if loaded = slices.DeleteFunc(loaded, func(p *Package) bool { return p == nil }); len(loaded) == 0 {
		return nil, err
	}
	return loaded, err
}

// reader reads each listed package once, when it is first needed.
type reader struct {
	read    map[*packages.Package]func() (*Package, error)
	byTypes sync.Map // from *types.Package to *Package
}

// newReader reads only declarations, but for the roots if bodies is set.
func newReader(fset *token.FileSet, roots []*packages.Package, bodies bool) *reader {
	r := &reader{read: map[*packages.Package]func() (*Package, error){}}
	for listed := range packages.Postorder(roots) {
		whole := bodies && slices.Contains(roots, listed)
		r.read[listed] = sync.OnceValues(func() (*Package, error) { return r.check(fset, listed, whole) })
	}
	return r
}

func (r *reader) readSound(listed *packages.Package) (*Package, error) {
	p, err := r.read[listed]()
	if err != nil || len(p.Files) == 0 {
		return nil, err
	}
	if fault, found := p.Fault(languageOf(listed)); found && !p.IsStandard {
		return nil, fault
	}
	return p, nil
}

func languageOf(listed *packages.Package) string {
	if listed.Module == nil {
		return ""
	}
	return "go" + listed.Module.GoVersion
}

func (r *reader) check(fset *token.FileSet, listed *packages.Package, bodies bool) (*Package, error) {
	if len(listed.Errors) > 0 && listed.Errors[0].Pos != "" {
		return nil, listed.Errors[0]
	} else if len(listed.Errors) > 0 {
		return nil, fmt.Errorf("%s: %s", listed.ID, listed.Errors[0].Msg)
	}
	p := NewPackage(fset)
	p.imported, p.IsStandard = r, listed.Module == nil && listed.PkgPath != "command-line-arguments"
	needed := map[string]bool{}
	for _, path := range listed.GoFiles {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if file := p.Parse(nearby(path), text); !bodies {
			dropBodies(file)
			noteNeededImports(file, listed.Imports, needed)
		}
	}
	p.Check(listed.PkgPath, ImporterFunc(func(path string) (*types.Package, error) {
		if !bodies && !needed[path] {
			return types.NewPackage(path, "_"), nil
		}
		return r.types(path, listed.Imports[path])
	}), bodies)
	r.byTypes.Store(p.Types, p)
	return p, nil
}

func (r *reader) types(path string, listed *packages.Package) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	} else if listed == nil {
		return nil, fmt.Errorf("the go command did not find %s", path)
	}
	p, err := r.read[listed]()
	if err != nil {
		return nil, err
	}
	return p.Types, nil
}

func dropBodies(file *ast.File) {
	for _, d := range file.Decls {
		if function, ok := d.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}

// noteNeededImports finds those that a file mentions. Most are only for the bodies of functions, and need not be read.
func noteNeededImports(file *ast.File, imports map[string]*packages.Package, needed map[string]bool) {
	mentioned := map[string]bool{".": true}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				mentioned[name.Name] = true
			}
		}
	}
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil && mentioned[spec.Name.Name] || imports[path] != nil && mentioned[imports[path].Name] {
			needed[path] = true
		}
	}
}

// nearby returns a path from the working folder, if it lies below that.
func nearby(path string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// ImporterFunc is a function as a [types.Importer].
type ImporterFunc func(path string) (*types.Package, error)

// Import calls the function.
func (f ImporterFunc) Import(path string) (*types.Package, error) { return f(path) }

//go:embed math.txt
var mathDeclarations []byte

func declareMath(fset *token.FileSet) *types.Package {
	p := NewPackage(fset)
	p.Parse("math", mathDeclarations)
	p.Check("math", nil, false)
	return p.Types
}

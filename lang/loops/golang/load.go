package golang

import (
	_ "embed"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/loops"
)

// sizes are those that the models assume, whatever the platform.
var sizes = types.SizesFor("gc", "amd64")

const parsing = parser.ParseComments | parser.SkipObjectResolution

// Load type-checks a file, given as its text, with the files of the same package that lie beside it. It runs the go
// command only for imports other than math. The error for a fault in the file is a [*loops.Refusal]. Faults in the
// other files, such as stale generated code, matter only to the functions that use them.
func Load(path string, text []byte) (*Package, *ast.File, error) {
	p := &Package{Fset: token.NewFileSet(), Info: &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Instances:  map[*ast.Ident]types.Instance{},
	}}
	file, err := parser.ParseFile(p.Fset, path, text, parsing)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		at := ir.Pos{Line: list[0].Pos.Line, Column: list[0].Pos.Column}
		return nil, nil, &loops.Refusal{File: path, Pos: at, Code: "syntax", Message: list[0].Msg}
	} else if err != nil {
		return nil, nil, err
	}
	p.Files = append([]*ast.File{file}, siblings(p.Fset, path, file.Name.Name)...)

	var first error
	config := types.Config{Sizes: sizes, FakeImportC: true, Importer: newImporter(filepath.Dir(path), p.Files)}
	config.Error = func(err error) {
		fault := err.(types.Error)
		if strings.HasPrefix(fault.Msg, "\t") { // the other half of a fault that lies elsewhere
			return
		}
		p.faults = append(p.faults, fault.Pos)
		if first == nil && contains(file, fault.Pos) {
			first = &loops.Refusal{File: path, Pos: p.position(fault.Pos), Code: "syntax", Message: fault.Msg}
		}
	}
	p.Types, _ = config.Check(file.Name.Name, p.Fset, p.Files, p.Info) // config.Error has seen each error
	if first != nil {
		return nil, nil, first
	}
	return p, file, nil
}

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// siblings parses the other files that a build would put in the same package, as far as they can be read.
func siblings(fset *token.FileSet, path, name string) []*ast.File {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // the text need not come from a folder
	var files []*ast.File
	for _, entry := range entries {
		other := entry.Name()
		if filepath.Ext(other) != ".go" || other == filepath.Base(path) || isTest(other) && !isTest(path) {
			continue
		}
		if built, err := build.Default.MatchFile(dir, other); err != nil || !built {
			continue
		}
		file, err := parser.ParseFile(fset, filepath.Join(dir, other), nil, parsing)
		if err == nil && file.Name.Name == name {
			files = append(files, file)
		}
	}
	return files
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

// importer holds what one run of the go command said about a package's imports.
type importer struct {
	loaded map[string]*packages.Package
	err    error
}

func newImporter(dir string, files []*ast.File) *importer {
	var paths []string
	for _, file := range files {
		for _, spec := range file.Imports {
			if path, _ := strconv.Unquote(spec.Path.Value); needsListing(path) {
				paths = append(paths, path)
			}
		}
	}
	found := &importer{loaded: map[string]*packages.Package{}}
	if len(paths) == 0 {
		return found
	}
	slices.Sort(paths)
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: dir}
	var loaded []*packages.Package
	loaded, found.err = packages.Load(config, slices.Compact(paths)...)
	for _, pkg := range loaded {
		found.loaded[pkg.PkgPath] = pkg
	}
	return found
}

// needsListing reports whether the go command should be asked about an import. It is never given a text that it would
// take for a flag or a pattern.
func needsListing(path string) bool {
	reserved := []string{"math", "unsafe", "C", "all", "std", "cmd", "tool", "work"}
	return module.CheckImportPath(path) == nil && !strings.Contains(path, "...") && !slices.Contains(reserved, path)
}

func (i *importer) Import(path string) (*types.Package, error) {
	pkg := i.loaded[path]
	switch {
	case path == "unsafe":
		return types.Unsafe, nil
	case path == "math":
		return declareMath()
	case i.err != nil:
		return nil, i.err
	case pkg == nil:
		return nil, fmt.Errorf("the go command did not find %s", path)
	case len(pkg.Errors) > 0:
		return nil, errors.New(pkg.Errors[0].Msg)
	}
	return pkg.Types, nil
}

//go:embed math.txt
var mathDeclarations string

func declareMath() (*types.Package, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "math", mathDeclarations, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	return (&types.Config{Sizes: sizes, IgnoreFuncBodies: true}).Check("math", fset, []*ast.File{file}, nil)
}

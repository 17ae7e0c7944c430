package golang

// Parsing and type-checking that go on past a fault, which then only refuses the functions that it touches. That is also
// how code for a newer Go than this program's is read.

import (
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/buildtag"
)

// sizes are those that the models assume, whatever the platform.
var sizes = types.SizesFor("gc", "amd64")

// NewPackage returns a package with no files, for [Package.Parse] and then [Package.Check].
func NewPackage(fset *token.FileSet) *Package {
	return &Package{Fset: fset, Info: &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Instances:  map[*ast.Ident]types.Instance{},
	}}
}

// Parse adds as much of a file as it can understand.
func (p *Package) Parse(path string, text []byte) *ast.File {
	file, faults := parse(p.Fset, path, text)
	p.Files, p.faults = append(p.Files, file), append(p.faults, faults...)
	return file
}

func parse(fset *token.FileSet, path string, text []byte) (_ *ast.File, faults []types.Error) {
	file, err := parser.ParseFile(fset, path, text, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
	list, _ := errors.AsType[scanner.ErrorList](err)
	for _, fault := range list {
		faults = append(faults, types.Error{Fset: fset, Pos: file.FileStart + token.Pos(fault.Pos.Offset), Msg: fault.Msg})
	}
	return file, faults
}

// Check gives the package its types. It may pass over the bodies of functions, as an importer has no use for them.
func (p *Package) Check(path string, importer types.Importer, bodies bool) {
	config := types.Config{Sizes: sizes, FakeImportC: true, Importer: importer, IgnoreFuncBodies: !bodies}
	config.Error = func(err error) {
		if fault := err.(types.Error); !strings.HasPrefix(fault.Msg, "\t") { // or it is the other half of one
			p.faults = append(p.faults, fault)
		}
	}
	p.Types, _ = config.Check(path, p.Fset, p.Files, p.Info) // config.Error has seen each error
}

// Fault returns the package's first fault, given its version of the language, unless that may be none to the go command.
func (p *Package) Fault(language string) (_ types.Error, found bool) {
	if len(p.faults) == 0 || isNewer(language) || slices.ContainsFunc(p.Files, buildtag.UsesCgo) {
		return types.Error{}, false
	}
	return p.faults[0], true
}

// isNewer reports whether a version of the language, such as go1.27, came after that of this program's parser.
func isNewer(language string) bool {
	return version.Compare(version.Lang(language), build.Default.ReleaseTags[len(build.Default.ReleaseTags)-1]) > 0
}

// Path returns the name under which one of the package's files was read.
func (p *Package) Path(file *ast.File) string { return p.Fset.File(file.FileStart).Name() }

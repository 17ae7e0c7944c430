package golang

// Reading one file with the rest of its package.

import (
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/loops"
)

// Load type-checks a file, given as its text, with the files of the same package that lie beside it. It takes those of
// the present build or, if that leaves the file out, of one that has it. It runs the go command only for imports other
// than math, and for a fault. The error for a fault in the file is a [*loops.Refusal]. But a type error within a
// function, or in another file such as stale generated code, only refuses the functions that it touches.
func Load(path string, text []byte) (*Package, *ast.File, error) {
	p, dir := NewPackage(token.NewFileSet()), filepath.Dir(path)
	file := p.Parse(path, text)
	fatal := slices.Clone(p.faults)
	chosen := buildtag.Satisfy(buildtag.Of(path, file))
	p.addSiblings(path, chosen)
	p.Check(file.Name.Name, p.importer(dir, chosen), true)
	for _, fault := range p.faults {
		if contains(file, fault.Pos) && !inCode(file, fault.Pos) {
			fatal = append(fatal, fault)
		}
	}
	if len(fatal) > 0 && !(file.Package.IsValid() && isNewer(languageIn(dir))) {
		return nil, nil, &loops.Refusal{File: path, Pos: p.position(fatal[0].Pos), Code: codeSyntax, Message: fatal[0].Msg}
	}
	return p, file, nil
}

// languageIn returns the version of the language that the module around a folder is written in, if it is known.
func languageIn(dir string) string {
	listed, _ := packages.Load(&packages.Config{Mode: packages.NeedModule, Dir: dir}, ".")
	if len(listed) == 0 {
		return ""
	}
	return languageOf(listed[0])
}

// inCode reports whether a position is in a function or in the first value of a variable. Either may name a drop-in
// that has yet to be generated.
func inCode(file *ast.File, pos token.Pos) bool {
	holds := func(e ast.Expr) bool { return contains(e, pos) }
	return slices.ContainsFunc(file.Decls, func(d ast.Decl) bool {
		group, isGroup := d.(*ast.GenDecl)
		if !isGroup {
			return contains(d, pos)
		}
		return group.Tok == token.VAR && slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool {
			return slices.ContainsFunc(spec.(*ast.ValueSpec).Values, holds)
		})
	})
}

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// addSiblings adds the other files that a build puts in the package of the first, as far as they can be read.
func (p *Package) addSiblings(path string, chosen build.Context) {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // the text need not come from a folder
	var generated []*ast.File
	for _, entry := range entries {
		name, other := entry.Name(), filepath.Join(dir, entry.Name())
		if filepath.Ext(name) != ".go" || name == filepath.Base(path) || isTest(name) && !isTest(path) {
			continue
		}
		if built, err := chosen.MatchFile(dir, name); err != nil || !built {
			continue
		}
		text, err := os.ReadFile(other)
		if err != nil {
			continue
		}
		file, faults := parse(p.Fset, other, text)
		if file.Name.Name != p.Files[0].Name.Name || buildtag.UsesCgo(file) && !chosen.CgoEnabled {
			continue
		}
		if p.faults = append(p.faults, faults...); IsDropIn(file) {
			generated = append(generated, file)
		} else {
			p.Files = append(p.Files, file)
		}
	}
	p.Files = append(p.Files, generated...) // so that the user's declaration counts, where a stale one clashes with it
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

// importer lists the package's imports, with one run of the go command.
func (p *Package) importer(dir string, chosen build.Context) ImporterFunc {
	var paths []string
	for k, file := range p.Files {
		if k > 0 && IsDropIn(file) {
			continue // its declarations are enough
		}
		for _, spec := range file.Imports {
			if path, _ := strconv.Unquote(spec.Path.Value); needsListing(path) {
				paths = append(paths, path)
			}
		}
	}
	var listed []*packages.Package
	var err error
	if slices.Sort(paths); len(paths) > 0 {
		cgo := map[bool]string{false: "0", true: "1"}[chosen.CgoEnabled]
		listed, err = packages.Load(&packages.Config{
			Mode: listing, Dir: dir, BuildFlags: []string{"-tags=" + strings.Join(chosen.BuildTags, ",")},
			Env: append(os.Environ(), "GOOS="+chosen.GOOS, "GOARCH="+chosen.GOARCH, "CGO_ENABLED="+cgo),
		}, slices.Compact(paths)...)
	}
	p.imported = newReader(p.Fset, listed, false)
	byPath := map[string]*packages.Package{}
	for _, pkg := range listed {
		byPath[pkg.PkgPath] = pkg
	}
	return func(path string) (*types.Package, error) {
		if path == "math" {
			return declareMath(p.Fset), nil
		} else if err != nil && path != "unsafe" {
			return nil, err
		}
		return p.imported.types(path, byPath[path])
	}
}

// needsListing reports whether the go command should be asked about an import. It is never given a text that it would
// take for a flag or a pattern.
func needsListing(path string) bool {
	reserved := []string{"math", "unsafe", "C", "all", "std", "cmd", "tool", "work"}
	return module.CheckImportPath(path) == nil && !strings.Contains(path, "...") && !slices.Contains(reserved, path)
}

package dropin

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
)

// goFile is a file of the user's package that is being written. Its imports keep clear of the user's names.
type goFile struct {
	strings.Builder
	*project
	imports map[string]string // the name for each path
	names   map[string]bool   // of the imports
}

func (p *project) newFile() *goFile {
	return &goFile{project: p, imports: map[string]string{}, names: map[string]bool{}}
}

func (f *goFile) line(layout string, args ...any) { fmt.Fprintf(f, layout+"\n", args...) }

func (f *goFile) comment(text string) {
	for line := range strings.Lines(text) {
		f.line("%s", strings.TrimRight("// "+line, " \n"))
	}
}

// imported returns the name of a package.
func (f *goFile) imported(importPath, name string) string {
	if f.imports[importPath] == "" {
		f.imports[importPath] = fresh(name, f.names, f.taken)
	}
	return f.imports[importPath]
}

// support returns the name of the generated package, or of one of the runtime, whose true path is filled in later.
func (f *goFile) support(folder string) string {
	importPath := path.Join(f.kernelPath(), folder)
	return f.imported(importPath, path.Base(importPath))
}

func (f *goFile) spell(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == f.file.Go.Types {
			return ""
		}
		return f.imported(other.Path(), other.Name())
	})
}

// written returns a type as the source has it, with this file's names for packages. Unlike what spell gives, it suits
// every build: it keeps the constant in [lanes]float32.
func (f *goFile) written(expr ast.Expr) string {
	var text strings.Builder
	done := f.offset(expr.Pos())
	ast.Inspect(expr, func(node ast.Node) bool {
		name, _ := node.(*ast.Ident) // perhaps from an import with a dot
		if selector, ok := node.(*ast.SelectorExpr); ok {
			name = selector.Sel
		}
		object := f.file.Go.Info.Uses[name]
		isImported := object != nil && object.Pkg() != nil && object.Pkg() != f.file.Go.Types
		if !isImported || object.Parent() != object.Pkg().Scope() {
			return true
		}
		text.Write(f.file.Text[done:f.offset(node.Pos())])
		text.WriteString(f.qualified(object))
		done = f.offset(node.End())
		return false
	})
	text.Write(f.file.Text[done:f.offset(expr.End())])
	return text.String()
}

// qualified returns the name of something that a package declares.
func (f *goFile) qualified(object types.Object) string {
	if object.Pkg() == f.file.Go.Types {
		return object.Name()
	}
	return f.imported(object.Pkg().Path(), object.Pkg().Name()) + "." + object.Name()
}

// writtenTypes returns the type of each variable in some lists.
func (f *goFile) writtenTypes(lists ...*ast.FieldList) (spelt []string) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			spelt = append(spelt, slices.Repeat([]string{f.written(field.Type)}, max(len(field.Names), 1))...)
		}
	}
	return spelt
}

// finish returns the formatted file, with the imports that it uses.
func (f *goFile) finish() ([]byte, error) {
	used := identifiers(f.String())
	var groups [2]string
	for _, importPath := range slices.Sorted(maps.Keys(f.imports)) {
		name, group := f.imports[importPath], 0
		if !used[name] {
			continue
		} else if name == path.Base(importPath) {
			name = ""
		}
		if strings.HasPrefix(importPath, f.kernelPath()) || strings.Contains(importPath, ".") {
			group = 1
		}
		groups[group] += fmt.Sprintf("%s %q\n", name, importPath)
	}
	imports := ""
	if list := strings.TrimSpace(groups[0] + "\n" + groups[1]); list != "" {
		imports = "import (\n" + list + "\n)\n"
	}
	pkg := f.file.Go.Types.Name()
	text, err := format.Source(fmt.Appendf(nil, "%s\n\npackage %s\n\n%s\n%s", codegen.Header, pkg, imports, f))
	if err != nil {
		return nil, fmt.Errorf("internal error: the drop-in does not parse: %w", err)
	}
	return text, nil
}

// identifiers returns the names that some Go text uses.
func identifiers(text string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	names := map[string]bool{}
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		if kind == token.IDENT {
			names[word] = true
		}
	}
	return names
}

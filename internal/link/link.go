// Package link makes one runtime for all the generated code of a module. It joins packages, drops the declarations that
// nothing uses, and merges the files that have the same build constraint.
package link

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/gotext"
)

// File is a Go file that has been parsed.
type File struct {
	Path string // with slashes
	text []byte
	tree *ast.File
}

// Parse reads a file. If that is broken, it also returns what could be read.
func Parse(name string, text []byte) (*File, error) {
	tree, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments|parser.SkipObjectResolution)
	return &File{name, text, tree}, err
}

func (f *File) offset(pos token.Pos) int { return int(pos - f.tree.FileStart) }

func (f *File) source(from, to token.Pos) string { return string(f.text[f.offset(from):f.offset(to)]) }

// Condition returns the one under which the file is built.
func (f *File) Condition() constraint.Expr { return buildtag.Of(f.Path, f.tree) }

// Imports returns the paths that the file imports.
func (f *File) Imports() (paths []string) {
	for _, spec := range f.tree.Imports {
		paths = append(paths, pathOf(spec))
	}
	return paths
}

func pathOf(spec *ast.ImportSpec) string {
	importPath, _ := strconv.Unquote(spec.Path.Value)
	return importPath
}

func nameOf(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(majorVersion.ReplaceAllString(pathOf(spec), ""))
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// Redirect returns the file with some imports moved to other paths. Where a package's name changes, the file must use
// neither the old nor the new one for anything else.
func (f *File) Redirect(moved map[string]string) []byte {
	var text strings.Builder
	done := f.tree.FileStart
	replace := func(node ast.Node, with string) {
		text.WriteString(f.source(done, node.Pos()) + with)
		done = node.End()
	}
	renamed, imported := map[string]string{}, map[string]bool{}
	for _, spec := range f.tree.Imports {
		to, moves := moved[pathOf(spec)]
		if !moves {
			continue
		} else if spec.Name == nil {
			renamed[nameOf(spec)] = path.Base(to)
		}
		if imported[to] {
			replace(spec, "")
			done++ // the end of its line
		} else {
			replace(spec.Path, strconv.Quote(to))
		}
		imported[to] = true
	}
	var pieces []string
	for _, decl := range f.declarations() {
		for node := range ast.Preorder(decl) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if qualifier, ok := selector.X.(*ast.Ident); ok && renamed[qualifier.Name] != "" {
					replace(qualifier, renamed[qualifier.Name])
				}
			}
		}
		// Nothing is aligned across a blank line.
		if bytes.HasPrefix(f.text[f.offset(decl.End()):], []byte("\n\n")) {
			pieces = append(pieces, text.String()+f.source(done, decl.End()))
			text.Reset()
			done = decl.End()
		}
	}
	formatted, err := gotext.Format(append(pieces, text.String()+f.source(done, f.tree.FileEnd)))
	if err != nil {
		return f.text // it was broken before
	}
	return formatted
}

// Merge returns one file with a head, which ends in the package clause, and the declarations of some others. If keeps is
// not nil, it has only those that are in it, and of their comments only the directives.
func Merge(head string, files []*File, keeps map[ast.Decl]bool) ([]byte, error) {
	var body strings.Builder
	var groups [2][]string // of imports: the standard library's, and others
	wasShort := false      // declarations of one line stand together
	for _, f := range files {
		used := newMentions()
		for _, decl := range f.declarations() {
			if keeps == nil || keeps[decl] {
				used.add(decl)
			}
			if keeps[decl] {
				bare := f.withoutProse(decl)
				isShort := !strings.Contains(bare, "\n")
				if !isShort || !wasShort {
					body.WriteString("\n")
				}
				body.WriteString(bare + "\n")
				wasShort = isShort
			}
		}
		if keeps == nil {
			body.WriteString(f.afterImports())
		}
		for _, spec := range f.tree.Imports {
			group := &groups[0]
			if strings.Contains(pathOf(spec), "/internal/") {
				group = &groups[1]
			}
			if line := f.source(spec.Pos(), spec.End()); used.names[nameOf(spec)] {
				*group = append(*group, line)
			}
		}
	}
	imports := strings.TrimSpace(strings.Join(groups[0], "\n") + "\n\n" + strings.Join(groups[1], "\n"))
	if imports != "" {
		imports = "import (\n" + imports + "\n)\n" // formatting sorts them, and drops those that are repeated
	}
	text, err := format.Source([]byte(head + "\n\n" + imports + body.String()))
	if err != nil {
		return nil, fmt.Errorf("internal error: merged files do not parse: %w", err)
	}
	return text, nil
}

// Concatenate merges whole files, under the head of the first.
func Concatenate(texts ...[]byte) (_ []byte, err error) {
	files := make([]*File, len(texts))
	for k, text := range texts {
		if files[k], err = Parse("", text); err != nil {
			return nil, err
		}
	}
	first := files[0]
	return Merge(first.source(first.tree.FileStart, first.tree.Name.End()), files, nil)
}

// declarations leaves out the imports.
func (f *File) declarations() []ast.Decl {
	return slices.DeleteFunc(slices.Clone(f.tree.Decls), func(decl ast.Decl) bool {
		general, ok := decl.(*ast.GenDecl)
		return ok && general.Tok == token.IMPORT
	})
}

func (f *File) afterImports() string {
	end := f.tree.Name.End()
	if imports := len(f.tree.Decls) - len(f.declarations()); imports > 0 {
		end = f.tree.Decls[imports-1].End()
	}
	return f.source(end, f.tree.FileEnd)
}

// withoutProse returns a declaration after its directives, with no other comment.
func (f *File) withoutProse(decl ast.Decl) string {
	var text strings.Builder
	if function, ok := decl.(*ast.FuncDecl); ok && function.Doc != nil {
		for _, comment := range function.Doc.List {
			if strings.HasPrefix(comment.Text, "//go:") {
				text.WriteString(comment.Text + "\n")
			}
		}
	}
	done := decl.Pos()
	for _, group := range f.tree.Comments {
		if group.Pos() > done && group.End() < decl.End() {
			text.WriteString(strings.TrimRight(f.source(done, group.Pos()), " \t\n"))
			done = group.End()
		}
	}
	return text.String() + f.source(done, decl.End())
}

// Part is the files of a package that have one build constraint.
type Part struct {
	Condition constraint.Expr
	Files     []*File
}

// Parts groups files by their constraints. It leaves out those of which nothing is kept.
func Parts(files []*File, keeps map[ast.Decl]bool) []Part {
	parts := map[string]Part{}
	for _, f := range files {
		if slices.ContainsFunc(f.tree.Decls, func(decl ast.Decl) bool { return keeps[decl] }) {
			key := fmt.Sprint(f.Condition())
			parts[key] = Part{f.Condition(), append(parts[key].Files, f)}
		}
	}
	return slices.SortedFunc(maps.Values(parts), func(a, b Part) int { return cmp.Compare(a.Files[0].Path, b.Files[0].Path) })
}

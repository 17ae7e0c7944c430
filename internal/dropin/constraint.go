package dropin

import (
	"bytes"
	"go/build"
	"go/build/constraint"
	"go/version"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/codegen"
)

// language is the version of Go that generated code is written in.
const language = "go1.26"

// constrain gives the files beside the source its build constraints. In a module of an older Go, a constraint on each
// file also raises the version of the language.
func (p *project) constrain() error {
	var everywhere []constraint.Expr
	if version.Compare(version.Lang(p.target.GoVersion), language) < 0 {
		everywhere = append(everywhere, &constraint.TagExpr{Tag: language})
	}
	beside, err := p.sourceConstraints()
	if err != nil {
		return err
	}
	for _, files := range [][]codegen.File{p.output.Own, p.output.Runtime} {
		for k, file := range files {
			terms := everywhere
			if path.Dir(file.Path) == "." {
				terms = slices.Concat(beside, everywhere)
			}
			if files[k].Text, err = withConstraints(file.Text, terms); err != nil {
				return err
			}
		}
	}
	return nil
}

// sourceConstraints returns those in the source's text and those in its name.
func (p *project) sourceConstraints() (terms []constraint.Expr, _ error) {
	for _, group := range p.file.GoSyntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < p.file.GoSyntax.Package && constraint.IsGoBuild(comment.Text) {
				stated, err := constraint.Parse(comment.Text)
				if err != nil {
					return nil, err
				}
				terms = append(terms, stated)
			}
		}
	}
	name, _, _ := strings.Cut(filepath.Base(p.file.Path), ".")
	words := strings.Split(name, "_")[1:]
	for k := len(words) - 1; k >= max(len(words)-2, 0) && isPlatform(words[k]); k-- {
		terms = append(terms, &constraint.TagExpr{Tag: words[k]})
	}
	return terms, nil
}

// isPlatform reports whether Go takes a word at the end of a file's name for an operating system or a processor.
func isPlatform(word string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	built, _ := nowhere.MatchFile(".", "file_"+word+".go")
	return !built
}

func withConstraints(text []byte, terms []constraint.Expr) ([]byte, error) {
	if len(terms) == 0 {
		return text, nil
	}
	header, rest, _ := bytes.Cut(text, []byte("\n\n"))
	if line, after, _ := bytes.Cut(rest, []byte("\n\n")); constraint.IsGoBuild(string(line)) {
		own, err := constraint.Parse(string(line))
		if err != nil {
			return nil, err
		}
		terms, rest = append(slices.Clip(terms), own), after
	}
	all := terms[0]
	for _, term := range terms[1:] {
		all = &constraint.AndExpr{X: all, Y: term}
	}
	return slices.Concat(header, []byte("\n\n//go:build "+all.String()+"\n\n"), rest), nil
}

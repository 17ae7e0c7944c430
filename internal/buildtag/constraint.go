// Package buildtag reads, combines and writes the conditions under which Go builds a file. A nil condition always holds.
package buildtag

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// Of returns the condition of a file that was parsed with its comments: what its header states, what its name implies,
// and cgo if it imports "C".
func Of(path string, file *ast.File) constraint.Expr {
	terms := append(stated(file), named(path)...)
	if UsesCgo(file) {
		terms = append(terms, Tag("cgo"))
	}
	return And(terms...)
}

// UsesCgo reports whether a file imports "C".
func UsesCgo(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}

// stated returns the //go:build line or else the +build lines. Those count only above a blank line, and below no block
// comment.
func stated(file *ast.File) (plus []constraint.Expr) {
	counts := true
	for _, group := range file.Comments {
		if group.Pos() > file.Package {
			break
		}
		isBlock := func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "/*") }
		counts = counts && group != file.Doc && !slices.ContainsFunc(group.List, isBlock)
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && constraint.IsGoBuild(comment.Text) {
				return []constraint.Expr{expr}
			} else if err == nil && counts {
				plus = append(plus, expr)
			}
		}
	}
	return plus
}

// named returns the tags at the end of a file's name: an operating system, a processor, or both in that order.
func named(path string) []constraint.Expr {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	words := strings.Split(strings.TrimSuffix(name, "_test"), "_")[1:]
	switch last := len(words) - 1; {
	case last >= 1 && isSystem(words[last-1]) && isProcessor(words[last]):
		return []constraint.Expr{Tag(words[last-1]), Tag(words[last])}
	case last >= 0 && (isSystem(words[last]) || isProcessor(words[last])):
		return []constraint.Expr{Tag(words[last])}
	}
	return nil
}

// Go keeps its lists of platforms to itself, but shows by a file's name whether a word is on them.
func isSystem(word string) bool {
	return !strings.ContainsAny(word, "_.") && !matches(build.Context{GOARCH: "amd64"}, "f_"+word+"_amd64.go", nil)
}

func isProcessor(word string) bool {
	return !strings.ContainsAny(word, "_.") && !isSystem(word) && !matches(build.Context{}, "f_"+word+".go", nil)
}

func matches(c build.Context, name string, condition constraint.Expr) bool {
	text := "package p"
	if condition != nil {
		text = "//go:build " + condition.String() + "\n\n" + text
	}
	c.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	built, _ := c.MatchFile(".", name)
	return built
}

// Tag returns the condition that a tag is set.
func Tag(name string) constraint.Expr { return &constraint.TagExpr{Tag: name} }

// Not returns the opposite of a condition that is not nil.
func Not(condition constraint.Expr) constraint.Expr {
	if negated, ok := condition.(*constraint.NotExpr); ok {
		return negated.X // Go refuses two negations in a row
	}
	return &constraint.NotExpr{X: condition}
}

// And returns the condition that all of some hold.
func And(terms ...constraint.Expr) (all constraint.Expr) {
	for _, term := range terms {
		if all == nil {
			all = term
		} else if term != nil {
			all = &constraint.AndExpr{X: all, Y: term}
		}
	}
	return all
}

// Lines returns the comment that states a condition. With plus it also has the +build lines, without which a Go before
// 1.17 refuses the file.
func Lines(condition constraint.Expr, plus bool) string {
	if !plus {
		return "//go:build " + condition.String()
	}
	lines, err := constraint.PlusBuildLines(condition)
	if err != nil { // they cannot nest
		condition = flatten(condition)
		lines, _ = constraint.PlusBuildLines(condition)
	}
	return Lines(condition, false) + "\n" + strings.Join(lines, "\n")
}

// flatten returns a condition in disjunctive normal form.
func flatten(condition constraint.Expr) constraint.Expr {
	all := alternatives(condition, false)
	flat := all[0]
	for _, alternative := range all[1:] {
		flat = &constraint.OrExpr{X: flat, Y: alternative}
	}
	return flat
}

// alternatives returns conjunctions of tags and their opposites, one of which holds just when a condition does, or when
// it does not if negated.
func alternatives(condition constraint.Expr, negated bool) (all []constraint.Expr) {
	var x, y constraint.Expr
	needsBoth := negated
	switch e := condition.(type) {
	case *constraint.NotExpr:
		return alternatives(e.X, !negated)
	case *constraint.AndExpr:
		x, y, needsBoth = e.X, e.Y, !negated
	case *constraint.OrExpr:
		x, y = e.X, e.Y
	default:
		if negated {
			condition = Not(condition)
		}
		return []constraint.Expr{condition}
	}
	left, right := alternatives(x, negated), alternatives(y, negated)
	if !needsBoth {
		return append(left, right...)
	}
	for _, first := range left {
		for _, second := range right {
			all = append(all, And(first, second))
		}
	}
	return all
}

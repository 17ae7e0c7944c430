// Package stamp tells whether a drop-in was made from the code as it now stands. A stamp names the declarations that went
// into one, and has a digest of their tokens, so that comments and layout do not count.
package stamp

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Mark starts the line of a generated file that holds a stamp, as JSON.
const Mark = "//scandetect:stamp "

// Here stands for the drop-in's own package.
const Here = "."

// Stamp is what a drop-in was made from.
type Stamp struct {
	Func      string              `json:"func"`
	Exact     bool                `json:"exact,omitempty"`     // it has reals, and must keep their bits
	Regrouped string              `json:"regrouped,omitempty"` // the drop-in's own name, if it regroups reals
	Names     map[string][]string `json:"names"`               // by import path
	Twins     []string            `json:"twins,omitempty"`     // files that declare some of the names for other builds
	Digest    string              `json:"digest"`
}

// Seal completes a stamp for the package in a folder. It is told which files the drop-in's build has.
func (s *Stamp) Seal(dir string, isBuilt func(importPath, name string) bool) error {
	digest, _, err := s.digest(dir, func(importPath, name string) bool {
		if twin := path.Join(importPath, name); !isBuilt(importPath, name) && !slices.Contains(s.Twins, twin) {
			s.Twins = append(s.Twins, twin)
		}
		return isBuilt(importPath, name)
	})
	s.Digest = digest
	return err
}

// Stale is a drop-in whose original has changed.
type Stale struct {
	Func, File string // the file is that which now declares the original
}

func (s Stale) Error() string {
	return fmt.Sprintf("the drop-in for %s is stale, as the function or something that it uses has changed; "+
		"in its folder: %s", s.Func, Command(s.File, s.Func))
}

// Command returns the command that generates the drop-in for a function of a file.
func Command(file, function string) string {
	return "scandetect gen " + Quote(file) + " --func " + function
}

// Quote returns paths as the arguments of a shell's command.
func Quote(paths ...string) string {
	words := slices.Clone(paths)
	for k, word := range words {
		if strings.ContainsAny(word, " \t\n'\"$&;|<>()*?[]{}#~!`") {
			words[k] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Check returns an error if a drop-in of the package under test is stale. A test that runs away from its source passes.
func Check(function string) error {
	all, err := Find(".")
	faults := []error{err}
	for _, stale := range all {
		if stale.Func == function {
			faults = append(faults, stale)
		}
	}
	return errors.Join(faults...)
}

// Find returns the stale drop-ins of the package in a folder, whichever builds they are for.
func Find(dir string) (found []Stale, _ error) {
	files, err := read(dir)
	if err != nil {
		return nil, err
	}
	var stamps []Stamp
	var sources []string
	for _, f := range files {
		for line := range bytes.Lines(f.text) {
			if encoded, ok := bytes.CutPrefix(line, []byte(Mark)); ok && IsGenerated(f.text) {
				var s Stamp
				if err := json.Unmarshal(encoded, &s); err != nil {
					return nil, fmt.Errorf("%s has been edited: %w", filepath.Join(dir, f.name), err)
				}
				stamps, sources = append(stamps, s), append(sources, strings.TrimSuffix(f.name, "_scan.go")+".go")
			}
		}
	}
	for k, s := range stamps {
		digest, source, err := s.digest(dir, func(importPath, name string) bool {
			return !slices.Contains(s.Twins, path.Join(importPath, name))
		})
		if err != nil {
			return nil, err
		} else if source == "" {
			source = sources[k]
		}
		if digest != s.Digest || slices.ContainsFunc(stamps, func(other Stamp) bool { return s.Calls(other.Regrouped) }) {
			found = append(found, Stale{s.Func, source})
		}
	}
	return found, nil
}

// Calls reports whether an exact drop-in's original calls one that regroups reals, whose bits it then cannot have.
func (s *Stamp) Calls(regrouped string) bool {
	return s.Exact && regrouped != s.Func && slices.Contains(s.Names[Here], regrouped)
}

// digest covers the declarations of the names in the files that count. It also returns the function's own file.
func (s *Stamp) digest(dir string, counts func(importPath, name string) bool) (digest, source string, _ error) {
	var entries []string
	for _, importPath := range slices.Sorted(maps.Keys(s.Names)) {
		folder, err := locate(dir, importPath)
		if err != nil {
			return "", "", err
		}
		files, err := read(folder)
		if err != nil {
			return "", "", err
		}
		for _, f := range slices.DeleteFunc(files, func(f file) bool { return IsGenerated(f.text) }) {
			// A fault is the compiler's to report.
			tree, _ := parser.ParseFile(token.NewFileSet(), f.name, f.text, parser.ParseComments|parser.AllErrors)
			for declared, node := range Declarations(tree) {
				for _, name := range s.Names[importPath] {
					if !IsOriginal(declared, name) || !counts(importPath, f.name) {
						continue
					} else if importPath == Here && name == s.Func {
						source = f.name
					}
					words := tokens(node)
					entries = append(entries, fmt.Sprintf("%s %s %q %q", importPath, name, words, context(tree, words)))
				}
			}
		}
	}
	slices.Sort(entries)
	sum := sha256.Sum256([]byte(strings.Join(entries, "\n")))
	return fmt.Sprintf("%x", sum[:12]), source, nil
}

// IsOriginal reports whether a declared name is a given one, or that of the loop whose drop-in has taken it.
func IsOriginal(declared, name string) bool {
	return declared == name || declared == PlainName(name)
}

// PlainName returns the name of the original of a drop-in that has taken its own.
func PlainName(function string) string {
	dot := strings.LastIndexByte(function, '.') + 1
	name := []rune(function[dot:])
	for k := 0; k < len(name) && unicode.IsUpper(name[k]); k++ {
		if k == 0 || k+1 == len(name) || !unicode.IsLower(name[k+1]) {
			name[k] = unicode.ToLower(name[k])
		}
	}
	return function[:dot] + string(name) + "Plain"
}

func locate(dir, importPath string) (string, error) {
	if importPath == Here {
		return dir, nil
	}
	var complaint strings.Builder
	list := exec.Command("go", "list", "-e", "-find", "-f", "{{.Dir}}", "--", importPath)
	list.Dir, list.Stderr = dir, &complaint
	folder, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("cannot find the source of %s: %w: %s", importPath, err, &complaint)
	}
	return strings.TrimSpace(string(folder)), nil
}

type file struct {
	name string
	text []byte
}

// IsGenerated reports whether a text starts as the files that scandetect writes do.
func IsGenerated(text []byte) bool {
	return bytes.HasPrefix(text, []byte("// Code generated by scandetect"))
}

// read returns the Go files of a package, but for its tests. One that has gone has no folder, and no files.
func read(dir string) (files []file, _ error) {
	if dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || name[0] == '.' || name[0] == '_' {
			continue
		}
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil { // Go would not build any other
			files = append(files, file{name, text})
		}
	}
	return files, err
}

// Declarations yields each name that a file adds to its package, such as Ema or Filter.Run, and the syntax that gives it
// its meaning. That leaves out a function's name, and the first value of a variable whose type is stated.
func Declarations(tree *ast.File) iter.Seq2[string, ast.Node] {
	return func(yield func(string, ast.Node) bool) {
		more := true
		add := func(name string, node ast.Node) { more = more && yield(name, node) }
		for _, decl := range tree.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				unnamed := &ast.FuncDecl{Recv: decl.Recv, Name: ast.NewIdent("_"), Type: decl.Type, Body: decl.Body}
				add(FuncName(decl), unnamed)
			case *ast.GenDecl:
				addSpecs(decl, add)
			}
		}
	}
}

func addSpecs(decl *ast.GenDecl, add func(string, ast.Node)) {
	var stated ast.ValueSpec
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			add(spec.Name.Name, spec)
		case *ast.ValueSpec:
			if spec.Type != nil || spec.Values != nil { // or else a constant repeats the one before
				stated.Type, stated.Values = spec.Type, spec.Values
			}
			if decl.Tok == token.VAR && spec.Type != nil {
				stated.Values = nil
			}
			meaning := &ast.ValueSpec{Names: spec.Names, Type: stated.Type, Values: stated.Values}
			for _, name := range spec.Names {
				add(name.Name, &ast.GenDecl{Tok: decl.Tok, Specs: []ast.Spec{meaning}})
			}
		}
	}
}

// FuncName returns the name of a function, after the type of any receiver: Ema or Filter.Run.
func FuncName(decl *ast.FuncDecl) string {
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		return decl.Name.Name
	}
	receiver, _, _ := strings.Cut(strings.Trim(types.ExprString(decl.Recv.List[0].Type), "(*)"), "[")
	return receiver + "." + decl.Name.Name
}

// tokens returns those of some syntax as gofmt prints it, without the separators that only a line break calls for.
func tokens(node ast.Node) (words []string) {
	var text bytes.Buffer
	if err := format.Node(&text, token.NewFileSet(), node); err != nil {
		return []string{err.Error()}
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, text.Len()), text.Bytes(), nil, 0)
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		if !kind.IsLiteral() {
			word = kind.String()
		}
		closes := kind == token.RPAREN || kind == token.RBRACK || kind == token.RBRACE
		if last := len(words) - 1; closes && (words[last] == "," || words[last] == ";") {
			words = words[:last]
		}
		words = append(words, word)
	}
	return words
}

// context returns what else in a file decides the meaning of some of its tokens: its build lines, and the imports that
// they may name.
func context(tree *ast.File, words []string) (lines []string) {
	for _, group := range tree.Comments {
		for _, comment := range group.List {
			if condition, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < tree.Package {
				lines = append(lines, condition.String())
			}
		}
	}
	for _, spec := range tree.Imports {
		names := strings.FieldsFunc(spec.Path.Value, func(c rune) bool { return strings.ContainsRune("\"`/.-", c) })
		if spec.Name != nil {
			names = []string{spec.Name.Name}
		}
		for k := 1; k < len(words); k++ {
			if slices.Contains(names, ".") || words[k] == "." && slices.Contains(names, words[k-1]) {
				lines = append(lines, spec.Path.Value)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

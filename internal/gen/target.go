package gen

import (
	"bytes"
	"errors"
	"fmt"
	"go/build/constraint"
	"go/token"
	"go/version"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/scandetect/scandetect/internal/buildtag"
)

// Target is the place of a package in its module.
type Target struct {
	ImportPath string
	GoVersion  string // of the module, as in go1.26

	Module string // the start of every import path in it
	Root   string // its folder, named as the package's was: from the working folder, or in full
	Folder string // the package's, from the root and with slashes
}

// ErrNoModule is wrapped by the error for a folder that no go.mod encloses.
var ErrNoModule = errors.New("not inside a Go module")

// Locate finds the module that encloses a folder, which need not exist yet.
func Locate(dir string) (Target, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return Target{}, err
	}
	for below := ""; ; below, root = path.Join(filepath.Base(root), below), filepath.Dir(root) {
		name := filepath.Join(root, "go.mod")
		text, err := os.ReadFile(name)
		switch {
		case err == nil:
			target, err := locateIn(name, text, below)
			target.Root = rootAsNamed(dir, root)
			return target, err
		case !errors.Is(err, fs.ErrNotExist):
			return Target{}, err
		case root == filepath.Dir(root):
			return Target{}, fmt.Errorf("%s is %w, and generated code imports its runtime by the "+
				"module's path: run `go mod init NAME` there or in a folder above it", dir, ErrNoModule)
		}
	}
}

func rootAsNamed(dir, root string) string {
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(dir) {
		// Through a symbolic link, ".." may lead somewhere else.
		relative, _ := filepath.Rel(here, root)
		named, _ := os.Stat(relative)
		if actual, _ := os.Stat(root); os.SameFile(named, actual) {
			return relative
		}
	}
	return root
}

// leavesByLink reports whether the package's folder really lies outside its module's.
func (t Target) leavesByLink() bool {
	actual := func(name string) string {
		name, _ = filepath.Abs(name)
		name, _ = filepath.EvalSymlinks(name)
		return name
	}
	for folder := t.Folder; folder != "."; folder = path.Dir(folder) {
		if existing := actual(filepath.Join(t.Root, folder)); existing != "" {
			below, err := filepath.Rel(actual(t.Root), existing)
			return err != nil || !filepath.IsLocal(below)
		}
	}
	return false
}

func locateIn(name string, text []byte, below string) (Target, error) {
	parsed, err := modfile.ParseLax(name, text, nil)
	if err != nil {
		return Target{}, err
	} else if parsed.Module == nil {
		return Target{}, fmt.Errorf("%s has no module line", name)
	}
	target := Target{Module: parsed.Module.Mod.Path, Folder: path.Clean(below), GoVersion: "go1.16"} // if none is named
	if target.Module == "std" {
		target.Module = ""
	}
	target.ImportPath = path.Join(target.Module, below)
	if parsed.Go != nil {
		target.GoVersion = "go" + parsed.Go.Version
	}
	return target, module.CheckImportPath(target.ImportPath)
}

// Language is the version of Go that generated code is written in.
const Language = "go1.26"

// Recent returns the condition that Go can compile generated code, or nil if the module asks for such a Go anyway. It
// also raises a file's version of the language.
func (t Target) Recent() constraint.Expr {
	if t.isOlderThan(Language) {
		return buildtag.Tag(Language)
	}
	return nil
}

// Constrain adds a condition to any that a generated text has.
func (t Target) Constrain(text []byte, condition constraint.Expr) []byte {
	if condition == nil {
		return text
	}
	header, rest, _ := bytes.Cut(text, []byte("\n\n"))
	line, after, _ := bytes.Cut(rest, []byte("\n\n"))
	if own, err := constraint.Parse(string(line)); err == nil {
		condition, rest = buildtag.And(condition, own), after
	}
	return fmt.Appendf(nil, "%s\n\n%s\n\n%s", header, buildtag.Lines(condition, t.isOlderThan("go1.17")), rest)
}

func (t Target) isOlderThan(release string) bool {
	return version.Compare(version.Lang(t.GoVersion), release) < 0
}

// IsPackageName reports whether a Go package can have a name.
func IsPackageName(name string) bool { return token.IsIdentifier(name) && name != "_" }

// packageName returns the name of a folder, less what a package's name cannot hold.
func packageName(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	name := strings.Map(func(c rune) rune {
		if c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return -1
	}, filepath.Base(absolute))
	if !IsPackageName(name) {
		return "", fmt.Errorf("a package cannot be named after the folder %q: give --package", filepath.Base(absolute))
	}
	return name, nil
}

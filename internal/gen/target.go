package gen

import (
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Target is the place of a package in its module.
type Target struct {
	ImportPath string
	GoVersion  string // of the module, as in go1.26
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
			return locateIn(name, text, below)
		case !errors.Is(err, fs.ErrNotExist):
			return Target{}, err
		case root == filepath.Dir(root):
			return Target{}, fmt.Errorf("%s is %w, and generated code imports its runtime by the "+
				"module's path: run `go mod init NAME` there or in a folder above it", dir, ErrNoModule)
		}
	}
}

func locateIn(name string, text []byte, below string) (Target, error) {
	parsed, err := modfile.ParseLax(name, text, nil)
	if err != nil {
		return Target{}, err
	} else if parsed.Module == nil {
		return Target{}, fmt.Errorf("%s has no module line", name)
	}
	target := Target{path.Join(parsed.Module.Mod.Path, below), "go1.16"} // which a go.mod that names none means
	if parsed.Module.Mod.Path == "std" {
		target.ImportPath = below
	}
	if parsed.Go != nil {
		target.GoVersion = "go" + parsed.Go.Version
	}
	return target, module.CheckImportPath(target.ImportPath)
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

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

// importPath returns the import path of a folder, which need not exist yet, from the go.mod that encloses it.
func importPath(dir string) (string, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for below := ""; ; below, root = path.Join(filepath.Base(root), below), filepath.Dir(root) {
		name := filepath.Join(root, "go.mod")
		text, err := os.ReadFile(name)
		switch {
		case err == nil && modfile.ModulePath(text) == "":
			return "", fmt.Errorf("%s has no module line", name)
		case err == nil:
			imported := path.Join(modfile.ModulePath(text), below)
			return imported, module.CheckImportPath(imported)
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		case root == filepath.Dir(root):
			return "", fmt.Errorf("%s is not inside a Go module, and generated code imports its runtime by the "+
				"module's path: run `go mod init NAME` there or in a folder above it", dir)
		}
	}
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

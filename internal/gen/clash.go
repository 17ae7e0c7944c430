package gen

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// checkDeclarations returns an error if the files that stay and those to be written would not make one package.
func checkDeclarations(dir, pkg string, kept, wanted map[string]file) error {
	declaredIn := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		for _, declared := range declarations(syntax(name, wanted[name])) {
			// One function may declare a name in several files, under different build constraints.
			if other, taken := declaredIn[declared]; taken && wanted[other].owner != wanted[name].owner {
				return clash(dir, declared, other, name)
			}
			declaredIn[declared] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		tree := syntax(name, kept[name])
		if tree == nil || tree.Name.Name == pkg+"_test" {
			continue
		}
		if tree.Name.Name != pkg {
			if built, _ := build.Default.MatchFile(dir, name); built {
				return fmt.Errorf("%s is in package %s, not %s: give --package %[2]s, or another folder",
					filepath.Join(dir, name), tree.Name.Name, pkg)
			}
			continue
		}
		for _, declared := range declarations(tree) {
			if other, taken := declaredIn[declared]; taken {
				return clash(dir, declared, name, other)
			}
		}
	}
	return nil
}

// DeclaredIn returns the names that the files of a folder declare, under any build constraints and in tests too, apart
// from those that were generated for the loops of one of them.
func DeclaredIn(dir, source string) (map[string]bool, error) {
	present, err := readFolders(dir, map[string]file{source: {}})
	names := map[string]bool{}
	for name, f := range present {
		if _, hasSource := present[f.owner.source]; f.generated && (f.owner.source == source || !hasSource) {
			continue
		}
		for _, declared := range declarations(syntax(name, f)) {
			names[declared] = true
		}
	}
	return names, err
}

func clash(dir, declared, first, second string) error {
	return fmt.Errorf("%s and %s would clash, as both declare %s: rename one, or use another folder",
		filepath.Join(dir, first), filepath.Join(dir, second), declared)
}

// syntax returns nil for a file of another package, and for one that is broken, which the compiler will report.
func syntax(name string, f file) *ast.File {
	if path.Dir(name) != "." || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") {
		return nil
	}
	tree, err := parser.ParseFile(token.NewFileSet(), name, f.text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	return tree
}

// declarations returns the names that a file adds to its package.
func declarations(tree *ast.File) []string {
	if tree == nil {
		return nil
	}
	var names []string
	ast.Inspect(tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		}
		return false
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" || name == "init" })
}

package scandetect_test

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

var loadModule = sync.OnceValues(func() ([]*packages.Package, error) {
	const mode = packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	return packages.Load(&packages.Config{Mode: mode}, "./...")
})

// modulePackages returns the module's packages with their types, without their tests.
func modulePackages(t *testing.T) []*packages.Package {
	loaded, err := loadModule()
	if err != nil {
		t.Fatal(err)
	}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			t.Fatal(pkg.Errors)
		}
	}
	return loaded
}

// exportedNames lists a package's exported declarations, with the exported fields and methods of its types.
func exportedNames(pkg *types.Package) (names []string) {
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		names = append(names, name)
		named, ok := types.Unalias(object.Type()).(*types.Named)
		if _, isType := object.(*types.TypeName); !ok || !isType {
			continue
		}
		add := func(member types.Object) {
			if member.Exported() {
				names = append(names, name+"."+member.Name())
			}
		}
		for method := range named.Methods() {
			add(method)
		}
		switch shape := named.Underlying().(type) {
		case *types.Struct:
			for field := range shape.Fields() {
				add(field)
			}
		case *types.Interface:
			for method := range shape.Methods() {
				add(method)
			}
		}
	}
	return names
}

// TestFewNamesAreExported lists them with -v.
func TestFewNamesAreExported(t *testing.T) {
	const limit = 600
	total := 0
	for _, pkg := range modulePackages(t) {
		if pkg.Name != "main" && !slices.Contains(strings.Split(pkg.PkgPath, "/"), "internal") {
			names := exportedNames(pkg.Types)
			t.Logf("%s exports %d: %s", pkg.PkgPath, len(names), strings.Join(names, " "))
			total += len(names)
		}
	}
	if total >= limit {
		t.Errorf("the module exports %d names, and must stay under %d", total, limit)
	}
}

// reach counts the fields of a struct, with those of each struct that it embeds.
func reach(typ types.Type, seen map[types.Type]bool) (fields int) {
	if pointer, ok := typ.Underlying().(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	shape, ok := typ.Underlying().(*types.Struct)
	if !ok || seen[shape] {
		return 0
	}
	seen[shape] = true
	for field := range shape.Fields() {
		if fields++; field.Embedded() {
			fields += reach(field.Type(), seen)
		}
	}
	return fields
}

func TestTypesReachFewFields(t *testing.T) {
	const limit = 25
	for _, pkg := range modulePackages(t) {
		for node, typed := range pkg.TypesInfo.Types {
			if _, ok := node.(*ast.StructType); ok {
				if fields := reach(typed.Type, map[types.Type]bool{}); fields > limit {
					t.Errorf("%s: the struct reaches %d fields, over %d", pkg.Fset.Position(node.Pos()), fields, limit)
				}
			}
		}
	}
}

package gen

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/link"
)

// checkDeclarations returns an error if the files that stay and those to be written would not make one package.
func checkDeclarations(dir, pkg string, kept, wanted map[string]file) error {
	declaredIn := map[string][]GoFile{}
	checkAgainstWanted := func(f GoFile) error {
		for _, declared := range f.Names {
			for _, other := range declaredIn[declared] {
				// One function's files are known to agree.
				_, isWanted := wanted[f.Path]
				agree := isWanted && wanted[f.Path].owner == wanted[other.Path].owner
				if !agree && f.Package == other.Package && buildtag.Possible(f.Condition, other.Condition) {
					return fmt.Errorf("%s and %s would clash, as both declare %s: rename one, or use another folder",
						filepath.Join(dir, f.Path), filepath.Join(dir, other.Path), declared)
				}
			}
		}
		return nil
	}
	for _, f := range ofPackage(wanted) {
		if err := checkAgainstWanted(f); err != nil {
			return err
		}
		for _, declared := range f.Names {
			declaredIn[declared] = append(declaredIn[declared], f)
		}
	}
	for _, f := range ofPackage(kept) {
		if f.Package != pkg && f.Package != pkg+"_test" && buildtag.Holds(buildtag.Present(), f.Condition) {
			return fmt.Errorf("%s is in package %s, not %s: give --package %[2]s, or another folder",
				filepath.Join(dir, f.Path), f.Package, pkg)
		} else if err := checkAgainstWanted(f); err != nil {
			return err
		}
	}
	return nil
}

// checkShadowing returns an error if the user's files declare a name that a system's code takes from Go or an import.
// Their own max would otherwise take the place of Go's without a word.
func checkShadowing(dir, pkg string, kept, wanted map[string]file) error {
	theirs := ofPackage(kept)
	if len(theirs) == 0 {
		return nil
	}
	for _, f := range ofPackage(wanted) {
		if own := wanted[f.Path].owner; own.function == "" && own.source != "" {
			continue // a drop-in is written around the names of its package
		}
		parsed, _ := link.Parse(f.Path, f.Text)
		borrowed := parsed.Borrowed()
		if borrowed["vec"] {
			borrowed["scan"] = true // as it is called in the module's runtime
		}
		for _, other := range theirs {
			k := slices.IndexFunc(other.Names, func(name string) bool { return borrowed[name] })
			if k >= 0 && other.Package == pkg && buildtag.Possible(f.Condition, other.Condition) {
				return fmt.Errorf("%s declares %s, and %s needs Go's own or an import of that name: rename it, or use another folder",
					filepath.Join(dir, other.Path), other.Names[k], filepath.Join(dir, f.Path))
			}
		}
	}
	return nil
}

// ofPackage leaves out the files of other folders, and those that are broken, which the compiler will report.
func ofPackage(files map[string]file) (parsed []GoFile) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Dir(name) != "." {
			continue
		} else if f := ParseGoFile(name, files[name].text); f.Fault == nil && f.Package != "" {
			parsed = append(parsed, f)
		}
	}
	return parsed
}

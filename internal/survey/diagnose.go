package survey

// What the vet tool reports.

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/origin/stamp"
)

// diagnostic has the fields of go vet's JSON.
type diagnostic struct {
	Position string `json:"posn"`
	End      string `json:"end"`
	Message  string `json:"message"`
}

// diagnose finds a package's stale drop-ins, and the loops that a drop-in would speed up and that have none yet.
func diagnose(pkg *golang.Package, dir, language string) (found []diagnostic, _ error) {
	report := func(pos token.Pos, message string) {
		at := pkg.Fset.Position(pos).String()
		found = append(found, diagnostic{at, at, message})
	}
	all, err := stamp.Find(dir)
	for _, stale := range all {
		if pos, isBuilt := placeOf(pkg, stale); isBuilt {
			report(pos, stale.Error())
		}
	}
	if fault, isBroken := pkg.Fault(language); isBroken {
		report(fault.Pos, fault.Msg)
		return found, err
	}
	for _, entry := range Package(pkg, compiler.Options{}).Entries {
		if entry.Promise <= 1 || entry.HasDropIn || strings.HasSuffix(entry.File, "_test.go") {
			continue
		}
		best := entry.Findings[slices.IndexFunc(entry.Findings, func(f detect.Finding) bool { return f.Reason == nil })]
		pos, verdict := entry.Function.Go.Decl.Name.Pos(), best.Verdict()
		if entry.Function.IsPart {
			pos = entry.Function.Go.Loop.Pos()
		}
		if entry.NeedsRegroup {
			verdict += "; " + WhyRegroup
		}
		report(pos, fmt.Sprintf("%s: %s: %s; in its folder: %s", entry.Function.Name, strings.Join(best.Variables, ", "),
			verdict, Advice(filepath.Base(entry.File), entry.Function, entry.NeedsRegroup)))
	}
	return found, err
}

// placeOf finds the original of a stale drop-in. Positions tell the file, since cgo hands over a copy of it.
func placeOf(pkg *golang.Package, stale stamp.Stale) (_ token.Pos, isBuilt bool) {
	for _, file := range pkg.Files {
		if filepath.Base(pkg.Fset.Position(file.Package).Filename) != stale.File {
			continue
		}
		if named := append(pkg.Named(file, stale.Func), pkg.Named(file, stamp.PlainName(stale.Func))...); named != nil {
			return named[0].Decl.Name.Pos(), true
		}
		return file.Package, true
	}
	return token.NoPos, false
}

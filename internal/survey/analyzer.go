package survey

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang/loops/golang"
)

// Analyzer reports the loops that a drop-in would speed up and that have none yet.
var Analyzer = &analysis.Analyzer{
	Name: "scandetect",
	Doc:  "report loops that are scans or reductions, which scandetect can turn into vector, threaded code",
	Run:  analyze,
}

func analyze(pass *analysis.Pass) (any, error) {
	pkg := &golang.Package{Fset: pass.Fset, Files: pass.Files, Types: pass.Pkg, Info: pass.TypesInfo}
	for _, entry := range Package(pkg, scandetect.Options{}).Entries {
		if entry.Promise <= 1 || entry.HasDropIn || strings.HasSuffix(entry.File, "_test.go") {
			continue
		}
		best := entry.Findings[slices.IndexFunc(entry.Findings, func(f detect.Finding) bool { return f.Reason == nil })]
		pos := entry.Function.Go.Decl.Name.Pos()
		if entry.Function.IsPart {
			pos = entry.Function.Go.Loop.Pos()
		}
		pass.Reportf(pos, "%s: %s: %s; in its folder: %s", entry.Function.Name, strings.Join(best.Variables, ", "),
			best.Verdict(), Advice(filepath.Base(entry.File), entry.Function))
	}
	return nil, nil
}

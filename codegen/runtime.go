package codegen

import (
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/gotext"
)

//go:embed internal/runtime
var runtimeSource embed.FS

// runtimeFolder is where the runtime's packages go, within the generated package.
const runtimeFolder = "internal"

// exported holds what a generated package offers beside its systems.
var exported = map[string]struct{ doc, signature, body string }{
	"SetMaxThreads": {
		"SetMaxThreads caps the threads that each later call uses. With 0, the default, only GOMAXPROCS does. " +
			"The results have the same bits for any number.",
		"(n int)", "scan.SetMaxThreads(n)",
	},
	"BackEnd": {
		`BackEnd names the instructions in use: "avx512", "avx2", "neon" or "portable". ` +
			"The first three need a build with GOEXPERIMENT=simd.",
		"() string", "return scan.Active.String()",
	},
	"ReplayedBlocks": {
		"ReplayedBlocks counts the blocks so far that could not safely be regrouped, and were run in order instead.",
		"() int64", "return scan.ReplayedBlocks()",
	},
}

func (g *generator) runtime() ([]File, error) {
	var w gotext.Writer
	for _, name := range slices.Sorted(maps.Keys(exported)) {
		f := exported[name]
		w.Func(f.doc, name+f.signature, func() { w.Line(f.body) })
	}
	text, err := g.file("", &w)
	if err != nil {
		return nil, err
	}
	files := []File{{"scandetect.go", text}}

	const root = "internal/runtime"
	paths, err := fs.Glob(runtimeSource, root+"/*/*.go")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		source, err := runtimeSource.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, File{runtimeFolder + strings.TrimPrefix(path, root), append([]byte(Header+"\n\n"), source...)})
	}
	return files, nil
}

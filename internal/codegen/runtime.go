package codegen

import (
	"bytes"
	"embed"
	"fmt"
	"go/build/constraint"
	"go/version"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/emit"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/release"
)

//go:embed runtime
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
		`BackEnd names the widest instructions that the module's generated code may use: "avx512", "avx2", "neon" or ` +
			`"portable". The first three need a build with GOEXPERIMENT=simd.`,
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
		w.Line()
		w.Comment(f.doc)
		w.Line("func ", name, f.signature, " { ", f.body, " }")
	}
	text, err := g.file("", &w)
	if err != nil {
		return nil, err
	}
	files, err := Library(g.options.Tried)
	return append([]File{{"scandetect.go", text}}, files...), err
}

// Library returns the source of the packages that a generated function may import, by its path from that code.
func Library(tried []release.Build) (files []File, _ error) {
	vectorBuilds := slices.Concat(release.Tested("amd64"), release.Tested("arm64"), tried)
	const root = "runtime"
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
		files = append(files, runtimeFiles(runtimeFolder+strings.TrimPrefix(path, root), source, vectorBuilds)...)
	}
	for _, b := range release.Tested("amd64") {
		text := "\npackage vec\n\nimport \"simd/archsimd\"\n" + emit.Adapters(b.Release)
		files = append(files, fileFor(b, runtimeFolder+"/vec/adapters.go", text))
	}
	for _, b := range tried {
		if b.WithoutAVX512 {
			const text = "\npackage scan\n\nfunc init() { Active = min(Active, AVX2) }\n"
			files = append(files, fileFor(b, runtimeFolder+"/scan/limit.go", text))
		}
	}
	return files, nil
}

// Spellings returns a text that changes whenever the spelling of an operation does, in any release of Go.
func Spellings() string { return emit.Table() }

func fileFor(b release.Build, path, text string) File {
	return File{strings.TrimSuffix(path, ".go") + b.Suffix() + ".go",
		fmt.Appendf(nil, "%s\n\n//go:build %s\n%s", Header, release.Constraint(b), text)}
}

// runtimeFiles returns a source of the runtime as it is or, if it needs archsimd, once for each build that it serves.
func runtimeFiles(path string, source []byte, vectorBuilds []release.Build) (files []File) {
	line, rest, _ := bytes.Cut(source, []byte("\n"))
	condition, err := constraint.Parse(string(line))
	if err != nil || !bytes.Contains(line, []byte(experiment)) {
		return []File{{path, append([]byte(Header+"\n\n"), source...)}}
	}
	for _, b := range vectorBuilds {
		if condition.Eval(func(tag string) bool { return tag == experiment || tag == b.Arch || isReached(b, tag) }) {
			files = append(files, fileFor(b, path, string(rest)))
		}
	}
	return files
}

const experiment = "goexperiment.simd"

// isReached reports whether a tag names the release whose spellings a build has, or an earlier one.
func isReached(b release.Build, tag string) bool {
	return version.IsValid(tag) && version.Compare(tag, b.Spelling()) <= 0
}

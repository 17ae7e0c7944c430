package random_test

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
)

const importPath = "example.com/kernel"

// TestTyped type-checks the code for more systems than there is time to build.
func TestTyped(t *testing.T) {
	defer func(tags []string) { build.Default.ToolTags = tags }(build.Default.ToolTags)
	build.Default.ToolTags = append(slices.Clip(build.Default.ToolTags), "goexperiment.simd")
	c := &checker{positions: token.NewFileSet(), runtime: map[string]*types.Package{}}
	c.standard = importer.ForCompiler(c.positions, "source", nil)
	for seed := range *typed {
		withSubject(t, *firstSeed+seed, func(t *testing.T, s *subject) {
			program, err := compiler.Compile(s.system, s.options)
			check(t, err)
			generated, err := program.Generate(codegen.Options{
				Package: "kernel", ImportPath: importPath, AlwaysVectorise: s.alwaysVectorise,
			})
			check(t, err)
			c.files = slices.Concat(generated.Files, generated.Runtime)
			_, err = c.check(".")
			check(t, err)
		})
	}
}

// checker type-checks generated files in memory, as they are built with the vector back ends.
type checker struct {
	positions *token.FileSet
	standard  types.Importer
	runtime   map[string]*types.Package
	files     []codegen.File
}

func (c *checker) Import(imported string) (p *types.Package, err error) {
	folder, isRuntime := strings.CutPrefix(imported, importPath+"/")
	if !isRuntime {
		return c.standard.Import(imported)
	}
	if c.runtime[folder] == nil {
		c.runtime[folder], err = c.check(folder)
	}
	return c.runtime[folder], err
}

func (c *checker) check(folder string) (*types.Package, error) {
	var parsed []*ast.File
	for _, file := range c.files {
		context := build.Default
		context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Text)), nil }
		if built, err := context.MatchFile(folder, path.Base(file.Path)); err != nil {
			return nil, err
		} else if !built || path.Dir(file.Path) != folder {
			continue
		}
		tree, err := parser.ParseFile(c.positions, file.Path, file.Text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, tree)
	}
	return (&types.Config{Importer: c}).Check(path.Join(importPath, folder), c.positions, parsed, nil)
}

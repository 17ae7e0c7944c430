package codegen_test

import (
	"testing"

	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
)

// TestStreamTypes has one system for each form that a stream's methods can take.
func TestStreamTypes(t *testing.T) {
	const name = "stream"
	dir := writeModule(t, name)
	for _, program := range programsIn(t, name) {
		cut, err := chunk.New(program.Source)
		check(t, err)
		block, err := compiler.CompileBlock(cut, compiler.Options{})
		check(t, err)
		generated, err := compiler.GenerateStream(cut, block, codegen.Options{Package: name, ImportPath: name})
		check(t, err)
		for _, file := range append(generated.Files, generated.Runtime...) {
			writeFile(t, dir, file.Path, file.Text)
		}
	}
	testOnEachBackEnd(t, dir, "0")
}

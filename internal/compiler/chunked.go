package compiler

// Programs that take their data a chunk at a time.

import (
	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/streamtype"
)

// CompileBlock compiles the block of a cut, so that a series of calls keeps the promise about results. A block cannot
// go back to mend an error that an earlier one made, so whatever a later block could magnify is not regrouped. The
// variants of the options are for the whole system, and are not used.
func CompileBlock(cut *chunk.Cut, options Options) (*Program, error) {
	options.Variants = nil
	return compile(cut.Block, options, detect.Resumed)
}

// GenerateStream writes a type that takes a system's data chunk by chunk, given a cut that runs forwards and the
// program that CompileBlock made of it. The type is named as the system's function, with "Stream".
func GenerateStream(cut *chunk.Cut, block *Program, options codegen.Options) (*codegen.Package, error) {
	return streamtype.Generate(cut, block.variants, options)
}

package scandetect

// Programs that take their data a chunk at a time.

import (
	"slices"

	"github.com/scandetect/scandetect/chunk"
	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/lang/ir"
)

// CompileBlock compiles the block of a cut, so that a series of calls keeps the promise about results. A block cannot
// go back to mend an error that an earlier one made, so whatever a later block could amplify is not regrouped. The
// variants of the options are for the whole system, and are not used.
func CompileBlock(cut *chunk.Cut, options Options) (*Program, error) {
	options.Variants = nil
	p, err := Compile(cut.Block, options)
	if err == nil && !options.Strict && p.needsOrderAcrossCalls() {
		options.Strict = true
		p, err = Compile(cut.Block, options)
	}
	if err != nil {
		return nil, err
	}
	p.resumed = true
	return p, nil
}

// needsOrderAcrossCalls reports whether no values of the scalar inputs could rule out a second start.
func (p *Program) needsOrderAcrossCalls() bool {
	return slices.ContainsFunc(p.Detection.System.Variables, func(v *ir.Variable) bool {
		isRoot := func(e *ir.Expr) bool { return e.Op == ir.OpSqrt }
		return p.AsWritten != nil && slices.ContainsFunc(ir.Nodes(v.Values()...), isRoot) ||
			slices.ContainsFunc(v.Branches, func(b *ir.Branch) bool {
				r := b.Recurrence
				return r != nil && r.Summary != nil && r.Summary.Drift != nil && r.Summary.Drift.Calm == ir.Truth(false)
			})
	})
}

// GenerateStream writes a type that takes a system's data chunk by chunk, given a cut that runs forwards and the
// program that CompileBlock made of it. The type is named as the system's function, with "Stream".
func GenerateStream(cut *chunk.Cut, block *Program, options codegen.Options) (*codegen.Package, error) {
	return codegen.GenerateStream(cut, block.variants, options)
}

// Package codegen holds what the Generate method of a compiled program takes and returns.
package codegen

import "github.com/scandetect/scandetect/internal/codegen"

// Options say where the code goes and what it may use.
type Options struct {
	Package    string
	ImportPath string // of the package's folder
	Function   string // by default, the system's name in Go's style

	// Plain asks for the loop that one would write by hand: no checks of the arguments, no vectors and no threads.
	Plain bool

	// AlwaysVectorise keeps a vector kernel even where the plain loop would be faster, to test or study it.
	AlwaysVectorise bool

	// BackEnds, if not nil, names the vector back ends to write loops for, as the generated BackEnd does.
	BackEnds []string

	Tuning Tuning
}

// Package is the code for one system.
type Package struct {
	Function string
	Files    []File   // the function's own
	Runtime  []File   // the same for every function of the package
	Ways     []string // for each loop, how it runs on each back end

	// Vectorised holds the variables of the source whose recurrences run on some vector back end.
	Vectorised map[string]bool
}

// File is a generated file. It has a Text, and a Path with slashes from the package's folder.
type File = codegen.File

// Tuning overrules the cost model. Its fields are those of a parameter file: Method, Unroll, VectorBits, BlockBytes,
// CachedBytes, MinShared and Strip. One that is zero leaves its choice to the model.
type Tuning = codegen.Tuning

// Method is a way of running that a Tuning can ask for.
type Method = codegen.Method

// The methods. A loop that the chosen one does not suit is left to the cost model.
const (
	PlainLoop   = codegen.PlainLoop   // no vectors
	Consecutive = codegen.Consecutive // consecutive points in the lanes
	Raking      = codegen.Raking      // each lane takes a few consecutive points
	Partition   = codegen.Partition   // each lane takes about a hundred
	RowByRow    = codegen.RowByRow    // a nest without gangs
	InGangs     = codegen.InGangs     // a nest in gangs, wherever they are legal
)

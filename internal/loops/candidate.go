package loops

import "github.com/scandetect/scandetect/lang/ir"

// Candidate is a function that holds loops, or one of those loops alone. Nothing is translated until it is asked for.
type Candidate struct {
	Name string // a loop's is that of its function and its line, as in smooth_line12
	Pos  ir.Pos

	// Parts are the outermost loops within, to be tried if the whole is refused. The arguments of a part are the
	// variables that it shares with the code around it, and it ends where it jumps out.
	Parts []*Candidate

	Translate func() Outcome
}

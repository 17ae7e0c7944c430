package build

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

// Candidate returns a function, or one of its loops, which lower builds when it is asked for.
func Candidate(heading loops.Function, isPart bool, notes []string, lower func(*Builder)) *loops.Candidate {
	if isPart {
		heading.Name = fmt.Sprint(heading.Name, "_line", heading.Pos.Line)
	}
	return &loops.Candidate{Name: heading.Name, Pos: heading.Pos, Translate: func() loops.Outcome {
		outcome := Translate(heading, isPart, lower)
		outcome.Notes = notes
		return outcome
	}}
}

// Unreadable returns the error for a file that cannot be parsed, with its line and a caret.
func Unreadable(source *syntax.Source, pos ir.Pos, message string) error {
	source.Report(syntax.Place(pos), message)
	return source.Err()
}

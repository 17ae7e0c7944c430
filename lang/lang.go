// Package lang reads, checks and prints systems of equations in the .sys language, which docs/language.md defines.
//
// The text of an error is complete: `file:line:col: message` with the source line and a caret, for each fault found.
package lang

import (
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

// The limits on a source. Past one it is refused, with an error that names the limit. Operations on its domains are
// also held to the budget of package poly.
const (
	MaxFileSize    = syntax.MaxFileSize    // bytes in a file
	MaxTokens      = syntax.MaxTokens      // words, symbols and comments in a file
	MaxTokenLength = syntax.MaxTokenLength // bytes in a name or a number
	MaxNesting     = syntax.MaxNesting     // brackets and ifs within one another
	MaxChain       = syntax.MaxChain       // operators and commas in one chain, counting those within its brackets
	MaxErrors      = syntax.MaxErrors      // errors shown in one run
	MaxDimensions  = 16                    // indices of a variable, with those of the reduces around an expression
	MaxParameters  = 256                   // parameters of a system
	MaxTupleSize   = 1024                  // parts of a tuple
)

// Parse reads and checks a system. The file's name appears in errors, and names a bare listing.
func Parse(file string, source []byte) (*ir.System, error) {
	text, err := syntax.NewSource(file, source)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	return check(file, text, tree)
}

// Format returns a source in canonical form, with its comments. The source need only be free of syntax errors.
func Format(file string, source []byte) ([]byte, error) {
	text, err := syntax.NewSource(file, source)
	if err != nil {
		return nil, err
	}
	return text.Format()
}

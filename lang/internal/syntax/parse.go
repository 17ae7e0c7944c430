package syntax

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// With no lookahead the parser never backtracks, so it takes linear time and stops at the first token that is wrong.
var statementParser = sync.OnceValue(func() *participle.Parser[statementRule] {
	return participle.MustBuild[statementRule](participle.Lexer(tokenTypes{}), participle.UseLookahead(0))
})

// Parse returns the syntax tree of a source, or its syntax errors: at most one for each statement.
func Parse(source *Source) (*File, error) {
	tokens, err := lexer.Upgrade(newScanner(source))
	if err != nil {
		return nil, err
	}
	if source.Faults() > 0 {
		return nil, source.Err()
	}
	b := builder{source: source, file: &File{}}
	for !tokens.Peek().EOF() && source.Faults() <= MaxErrors {
		start := tokens.MakeCheckpoint()
		rule, err := statementParser().ParseFromLexer(tokens, participle.AllowTrailing(true))
		if err == nil {
			b.statement(rule)
			continue
		}
		var unexpected *participle.UnexpectedTokenError
		if !errors.As(err, &unexpected) {
			source.Report(place(*tokens.Peek()), fmt.Sprintf("this list is longer than the limit of %d", participle.MaxIterations))
			break
		}
		tokens.LoadCheckpoint(start)
		source.Report(explain(skipStatement(tokens, unexpected.Unexpected), unexpected))
	}
	return b.file, source.Err()
}

// skipStatement moves past the statement that holds a wrong token, and returns the token before that one, if any.
func skipStatement(tokens *lexer.PeekingLexer, wrong lexer.Token) (before *lexer.Token) {
	for inCase := false; !tokens.Peek().EOF(); {
		t := tokens.Next()
		inCase = t.Value == "case" || inCase && t.Value != "esac"
		if t.Pos.Offset < wrong.Pos.Offset {
			before = t
		} else if next := tokens.Peek().Value; t.Value == ";" && !inCase && next != "{" && next != "esac" {
			break
		}
	}
	return before
}

// explain words a syntax error, and finds its place.
func explain(before *lexer.Token, err *participle.UnexpectedTokenError) (Place, string) {
	wrong, expected := err.Unexpected, "a declaration or an equation"
	if before != nil {
		expected = expectation(err)
	}
	found := "'" + wrong.Value + "'"
	switch {
	case wrong.EOF():
		found = "the end of the file"
	case wrong.Value == "if" && expected == anExpression:
		found += "; an if within an expression needs parentheses"
	case IsReserved(wrong.Value):
		found = "the reserved word " + found
	}
	if before != nil && (wrong.EOF() || expected == "';'" && before.Pos.Line < wrong.Pos.Line) {
		return place(*before), fmt.Sprintf("expected %s after '%s', found %s", expected, before.Value, found)
	}
	return place(wrong), fmt.Sprintf("expected %s, found %s", expected, found)
}

// expectation returns what the parser wanted. Its message ends with the rest of the failed rule, in EBNF.
func expectation(err *participle.UnexpectedTokenError) string {
	_, rest, _ := strings.Cut(strings.TrimSuffix(err.Message(), ")"), " (expected ")
	wanted, _, _ := strings.Cut(rest, " ")
	if words, ok := expectations[wanted]; ok {
		return words
	}
	return strings.ReplaceAll(wanted, `"`, "'")
}

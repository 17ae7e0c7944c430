package syntax

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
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
	for range newScanner(source).tokens { // a first pass, which keeps nothing, finds bad characters and passed limits
	}
	if source.Faults() > 0 {
		return nil, source.Err()
	}
	b := builder{source: source, file: &File{}}
	var batch []tokenList
	for tokens := range statements(source) {
		if batch = append(batch, slices.Clone(tokens)); len(batch) == batchSize {
			b.parseAll(batch)
			batch = batch[:0]
		}
	}
	b.parseAll(batch)
	return b.file, source.Err()
}

// statements cuts a source into the tokens of each statement. The branches of a case that lacks its keyword stay
// together, so that they give one error.
func statements(source *Source) iter.Seq[tokenList] {
	return func(yield func(tokenList) bool) {
		var tokens tokenList
		before, inCase := "", false
		for t := range newScanner(source).tokens {
			if before == ";" && !inCase && t.Value != "{" && t.Value != "esac" {
				if !yield(tokens) {
					return
				}
				tokens = tokens[:0]
			}
			inCase = before == "=" && t.Value == "case" || inCase && t.Value != "esac"
			tokens, before = append(tokens, t), t.Value
		}
		if len(tokens) > 0 {
			yield(tokens)
		}
	}
}

// tokenList hands its tokens to the parser.
type tokenList []lexer.Token

func (l *tokenList) Next() (lexer.Token, error) {
	if len(*l) == 0 {
		return lexer.EOFToken(lexer.Position{}), nil
	}
	t := (*l)[0]
	*l = (*l)[1:]
	return t, nil
}

// batchSize is how many statements are matched at a time. Matching is most of the work, so threads share it.
const batchSize = 2048

func (b builder) parseAll(batch []tokenList) {
	rules, errs := make([]*statementRule, len(batch)), make([]error, len(batch))
	var matching sync.WaitGroup
	threads := runtime.GOMAXPROCS(0)
	for first := range min(threads, len(batch)) {
		matching.Go(func() {
			for k := first; k < len(batch); k += threads {
				unread, _ := lexer.Upgrade(new(batch[k])) // a tokenList never fails
				rules[k], errs[k] = statementParser().ParseFromLexer(unread)
			}
		})
	}
	matching.Wait()
	for k, tokens := range batch {
		b.add(tokens, rules[k], errs[k])
	}
}

// add takes the outcome of matching a statement.
func (b builder) add(tokens tokenList, rule *statementRule, err error) {
	if unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok {
		b.source.Report(explain(tokens, unexpected))
	} else if err != nil {
		b.source.Report(place(tokens[0]), fmt.Sprint("a list here passes the limit of ", participle.MaxIterations))
	} else {
		b.statement(rule)
	}
}

// explain words a syntax error, and finds its place.
func explain(tokens tokenList, err *participle.UnexpectedTokenError) (Place, string) {
	wrong, expected := err.Unexpected, expectation(err)
	position := slices.Index(tokens, wrong)
	if wrong.EOF() {
		position = len(tokens)
	}
	if position == 0 || expected == "" {
		expected = "a declaration or an equation"
	}
	before := tokens[max(position-1, 0)]
	found := "'" + wrong.Value + "'"
	switch {
	case wrong.EOF():
		found = "the end of the file"
	case wrong.Value == "if" && expected == anExpression:
		found += "; an if within an expression needs parentheses"
	case IsReserved(wrong.Value):
		found = "the reserved word " + found
	}
	if wrong.EOF() || expected == colonOrEquals || expected == "';'" && before.Pos.Line < wrong.Pos.Line {
		return place(before), fmt.Sprintf("expected %s after '%s', found %s", expected, before.Value, found)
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

package syntax

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	nameToken lexer.TokenType = iota + 1
	numberToken
	keywordToken
	operatorToken // infix, though some have other uses too
	punctuationToken
	commentToken
	wrongToken
)

// keywords are the reserved words, apart from the operators `and` and `or`.
var keywords = strings.Fields(
	"system param input output op of case esac if then else not true false inf Scan proj reduce")

// IsReserved reports whether a word cannot be a name.
func IsReserved(word string) bool {
	return word == "and" || word == "or" || slices.Contains(keywords, word)
}

// synonyms are read as the operator that they plainly mean, so that a listing can be pasted from a paper.
var synonyms = map[string]string{
	"==": "=", "≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!=",
	"−": "-", "–": "-", "∗": "*",
}

// primes gives the marks that may end a name.
var primes = map[rune]string{'\'': "'", '′': "'", '’': "'", '‘': "'", 'ʹ': "'", 'ʼ': "'", '″': "''"}

// advice says what to write in place of a symbol from mathematics or from another language.
var advice = map[string]string{
	"×": "write * for a product, or x for a tuple", "·": "write *", "⋅": "write *", "÷": "write /", "—": "write -",
	"∞": "write inf", "∧": "write and", "∨": "write or", "¬": "write not", "∣": "write |",
	"&&": "write and", "||": "write or", "!": "write not", "**": "write pow(a, b)", ":=": "write =",
	"//": "a comment starts with #", "/*": "a comment starts with #", "'": "a prime can only end a name",
	"\x00": "save the file as UTF-8 text",
}

var numberPattern = regexp.MustCompile(`^(0[xX][0-9a-fA-F]+|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)`)

// scanner cuts a source into tokens. Columns count characters.
type scanner struct {
	source   *Source
	pos      lexer.Position
	last     lexer.Token
	count    int
	gauge    gauge
	comments []lexer.Token
}

func newScanner(source *Source) *scanner {
	return &scanner{source: source, pos: lexer.Position{Line: 1, Column: 1}}
}

// tokens yields each token that is no comment. It reports faults to the source, and ends early past a limit.
func (s *scanner) tokens(yield func(lexer.Token) bool) {
	for s.source.Faults() <= MaxErrors {
		s.take(prefixLength(s.rest(), unicode.IsSpace))
		if s.rest() == "" {
			return
		}
		token := lexer.Token{Pos: s.pos}
		token.Type, token.Value = s.scan()
		if err := s.measure(token); err != nil {
			s.source.Report(place(token), err.Error())
			return
		}
		switch token.Type {
		case commentToken:
			s.comments = append(s.comments, token)
		case wrongToken:
			s.source.Report(place(token), token.Value)
		default:
			if s.last = token; !yield(token) {
				return
			}
		}
	}
}

func (s *scanner) measure(token lexer.Token) error {
	if s.count++; s.count > MaxTokens && !s.source.anySize {
		return fmt.Errorf("the file has more words and symbols than the limit of %d", MaxTokens)
	}
	if token.Type != commentToken && len(token.Value) > MaxTokenLength {
		return fmt.Errorf("this name or number is longer than the limit of %d bytes", MaxTokenLength)
	}
	return s.gauge.add(token.Value, isInfix(s.last, token) || token.Value == "-" || token.Value == "not")
}

// scan takes one token. For text that is none it returns wrongToken and a message.
func (s *scanner) scan() (lexer.TokenType, string) {
	rest := s.rest()
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case first == '#':
		line, _, _ := strings.Cut(rest, "\n")
		return commentToken, strings.TrimRightFunc(s.take(len(line)), unicode.IsSpace)
	case isLetter(first):
		return s.word()
	case first == '.' || unicode.IsDigit(first):
		if number := numberPattern.FindString(rest[:min(len(rest), MaxTokenLength+1)]); number != "" {
			return s.number(number)
		}
	case strings.ContainsRune("()[]{},;", first) || first == ':' && !strings.HasPrefix(rest, ":="):
		return punctuationToken, s.take(1)
	}
	for _, symbol := range []string{rest[:min(2, len(rest))], rest[:size]} {
		if _, ok := infixes[symbol]; ok {
			return operatorToken, s.take(len(symbol))
		}
		if meaning, ok := synonyms[symbol]; ok {
			s.take(len(symbol))
			return operatorToken, meaning
		}
		if fix, ok := advice[symbol]; ok {
			return wrongToken, fmt.Sprintf("unexpected %s; %s", describe(s.take(len(symbol))), fix)
		}
	}
	if s.take(size); first == utf8.RuneError && size == 1 {
		return wrongToken, fmt.Sprintf("the byte 0x%02X is not UTF-8; save the file as UTF-8 text", rest[0])
	}
	return wrongToken, fmt.Sprintf("unexpected %s; remove it, or write it in ASCII", describe(string(first)))
}

func (s *scanner) word() (lexer.TokenType, string) {
	word := s.take(prefixLength(s.rest(), isAlphanumeric))
	if marks := s.take(prefixLength(s.rest(), func(r rune) bool { return primes[r] != "" })); marks != "" {
		word += strings.Join(each([]rune(marks), func(r rune) string { return primes[r] }), "")
	}
	switch {
	case slices.Contains(keywords, word):
		return keywordToken, word
	case IsReserved(word):
		return operatorToken, word
	}
	return nameToken, word
}

func (s *scanner) number(text string) (lexer.TokenType, string) {
	s.take(len(text))
	tail := s.take(prefixLength(s.rest(), func(r rune) bool { return r == '.' || isAlphanumeric(r) }))
	if tail != "" && len(text) <= MaxTokenLength {
		return wrongToken, fmt.Sprintf("%.40s is not a number such as 12, 1.5e-3 or 0xFF; a product needs *", text+tail)
	}
	return numberToken, text
}

func (s *scanner) rest() string { return s.source.text[s.pos.Offset:] }

func (s *scanner) take(bytes int) string {
	text := s.rest()[:bytes]
	s.pos.Advance(text)
	return text
}

func prefixLength(text string, accept func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, accept))
}

func isLetter(r rune) bool { return r == '_' || unicode.IsLetter(r) && primes[r] == "" }

func isAlphanumeric(r rune) bool { return isLetter(r) || unicode.IsDigit(r) }

// describe names a symbol, with its code point if it might be invisible or look like another.
func describe(symbol string) string {
	if r, _ := utf8.DecodeRuneInString(symbol); r < ' ' || r > '~' {
		return fmt.Sprintf("character %#U", r)
	}
	return "'" + symbol + "'"
}

// endsOperand reports whether an infix operator could follow a token. It takes every x for a name.
func endsOperand(t lexer.Token) bool {
	return t.Type == nameToken || t.Type == numberToken ||
		slices.Contains([]string{")", "]", "inf", "true", "false"}, t.Value)
}

// isInfix reports whether a token stands where it would be an infix operator.
func isInfix(before, t lexer.Token) bool {
	return (t.Type == operatorToken || t.Value == "x") && endsOperand(before)
}

func place(t lexer.Token) Place { return Place{Line: t.Pos.Line, Column: t.Pos.Column} }

// tokenTypes tells the parser the names that the grammar uses for the kinds of token.
type tokenTypes struct{}

func (tokenTypes) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"Name": nameToken, "Number": numberToken, "Infix": operatorToken}
}

func (tokenTypes) Lex(file string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	return new(tokenList(slices.Collect(newScanner(&Source{file: file, text: string(text)}).tokens))), err
}

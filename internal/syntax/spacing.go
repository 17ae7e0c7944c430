package syntax

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/scandetect/scandetect/internal/precedence"
	"github.com/scandetect/scandetect/lang/ir"
)

// word is a token or a comment, as the printer sees it.
type word struct {
	text        string
	space       string // before it, unless it starts a line
	linesBefore int    // line ends between it and the word before, in the source
	breakCost   int    // of starting a line with it
}

func (w word) isComment() bool { return strings.HasPrefix(w.text, "#") }

// role is the part that a token plays in its statement.
type role uint8

const (
	otherRole role = iota
	operandEnd
	prefixRole
	infixRole
)

// bracket is what an open bracket holds.
type bracket uint8

const (
	values bracket = iota
	subscripts
	constraints
	steps // of a direction
)

// spacer chooses the space before each token of a source that has no syntax errors.
type spacer struct {
	tokens   []lexer.Token
	roles    []role
	brackets []bracket // those that are open
	tight    bool      // the last token was an infix operator without spaces
}

// spacedWords returns the tokens and comments of a source, in order.
func spacedWords(source *Source) []word {
	scanner := newScanner(source)
	tokens := append(slices.Collect(scanner.tokens), lexer.EOFToken(scanner.pos))
	s, comments := spacer{tokens: tokens}, scanner.comments
	var words []word
	line := 0
	add := func(t lexer.Token, w word) {
		w.text, w.linesBefore, line = t.Value, t.Pos.Line-line, t.Pos.Line
		words = append(words, w)
	}
	for k, t := range tokens {
		for ; len(comments) > 0 && comments[0].Pos.Offset < t.Pos.Offset; comments = comments[1:] {
			add(comments[0], word{space: "  "})
		}
		if !t.EOF() {
			add(t, s.next(k))
		}
	}
	return words
}

// token returns token k, or an empty one outside the source.
func (s *spacer) token(k int) lexer.Token {
	if k < 0 || k >= len(s.tokens) {
		return lexer.Token{}
	}
	return s.tokens[k]
}

func (s *spacer) role(k int) role {
	if k < 0 {
		return otherRole
	}
	return s.roles[k]
}

func (s *spacer) inside() bracket {
	if len(s.brackets) == 0 {
		return values
	}
	return s.brackets[len(s.brackets)-1]
}

// next lays out token k, given all those before it.
func (s *spacer) next(k int) word {
	s.roles = append(s.roles, s.classify(k))
	w := word{breakCost: s.breakCost(k)}
	wasTight := s.tight
	if s.tight = s.roles[k] == infixRole && s.isTight(k); !s.tight && !wasTight && !s.isAttached(k) {
		w.space = " "
	}
	switch s.tokens[k].Value {
	case "(":
		s.brackets = append(s.brackets, s.inside())
	case "{":
		s.brackets = append(s.brackets, constraints)
	case "[":
		if s.role(k-1) == operandEnd && s.token(k-1).Value != "]" {
			s.brackets = append(s.brackets, subscripts)
		} else {
			s.brackets = append(s.brackets, steps)
		}
	case ")", "]", "}":
		s.brackets = s.brackets[:len(s.brackets)-1]
	}
	return w
}

func (s *spacer) classify(k int) role {
	t := s.tokens[k]
	switch {
	case (t.Type == operatorToken || t.Value == "x") && s.role(k-1) == operandEnd && s.inside() != steps:
		return infixRole
	case t.Value == "-":
		return prefixRole
	case endsOperand(t):
		return operandEnd
	}
	return otherRole
}

// isAttached reports whether token k follows the one before it without a space.
func (s *spacer) isAttached(k int) bool {
	before, text := s.token(k-1).Value, s.tokens[k].Value
	switch {
	case slices.Contains([]string{",", ";", ")", "]"}, text), before == "(", before == "[":
		return true
	case s.role(k-1) == prefixRole:
		return text != "-"
	case text == "(":
		return s.role(k-1) == operandEnd || before == "Scan" || before == "proj" || before == "reduce"
	}
	return text == "[" && s.role(k-1) == operandEnd && before != "]"
}

// isTight reports whether the infix operator k goes without spaces, as in y[i-1], x[2*i + j] and { i | i < n-1 }.
func (s *spacer) isTight(k int) bool {
	isPlain := func(k int) bool {
		t, after := s.token(k), s.token(k+1).Value
		return (t.Type == nameToken || t.Type == numberToken) && after != "[" && after != "("
	}
	isArithmetic := func(k int) bool {
		op, ok := infixes[s.token(k).Value]
		return ok && precedence.Of(op.String()) > precedence.Comparison && op != ir.OpBitOr
	}
	if s.inside() == values || !isPlain(k-1) || !isPlain(k+1) {
		return false
	}
	switch s.tokens[k].Value {
	case "*":
		return true
	case "+", "-":
		isWholeSum := !isArithmetic(k-2) && !isArithmetic(k+2)
		return isWholeSum && (s.inside() == subscripts || s.token(k+1).Type == numberToken)
	}
	return false
}

// breakCost ranks the joint before token k: by its depth in brackets, and then by how tightly it binds.
func (s *spacer) breakCost(k int) int {
	level := precedence.Atom
	switch text := s.tokens[k].Value; {
	case text == "else" || s.token(k-1).Value == ",":
		level = precedence.If
	case text == "then" || text == "of" || text == "x" && s.roles[k] == infixRole:
		level = precedence.Tuple
	case s.roles[k] == infixRole:
		level = precedence.Of(text)
	case s.role(k-1) == infixRole || s.token(k-1).Value == "if": // an operator should not end a line
		return (len(s.brackets) + 4) * int(precedence.Atom+1)
	}
	return len(s.brackets)*int(precedence.Atom+1) + int(level)
}

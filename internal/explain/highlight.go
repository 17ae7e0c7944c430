package explain

// Text in lines, with its comments, keywords and literals told apart.

import (
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/syntax"
)

// span is a stretch of a line in one style.
type span struct{ Class, Text string }

// The styles, as page.css has them.
const (
	commentClass = "c"
	keywordClass = "k"
	literalClass = "n"
	carriedClass = "v" // a variable of a recurrence
)

// language is enough of a syntax to colour it.
type language struct {
	tokens    *regexp.Regexp // its groups are a comment, a literal and a word
	isKeyword func(string) bool
}

func newLanguage(comment, text string, isKeyword func(string) bool) language {
	const number, word = `\d[\w.]*`, `[\pL_][\pL\d_]*`
	return language{regexp.MustCompile(`(?m)(` + comment + `)|(` + text + number + `)|(` + word + `)`), isKeyword}
}

// languageOf goes by the extension of a file.
func languageOf(path string) language {
	const slashes, quoted = `//.*|/\*(?s:.*?)\*/`, `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`
	const fortranWords = "call do else elseif end enddo endif function if implicit integer intent logical real " +
		"return subroutine then while continue double precision complex module"
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case !load.IsLoopCode(path):
		return newLanguage(`#.*`, "", syntax.IsReserved)
	case extension == ".go":
		return newLanguage(slashes, quoted+"`[^`]*`|", token.IsKeyword)
	case extension == ".c":
		return newLanguage(slashes, quoted, oneOf("break case char const continue do double else float for if int "+
			"long restrict return short static struct switch typedef unsigned void while"))
	case slices.Contains([]string{".f", ".for", ".ftn", ".f77"}, extension):
		return newLanguage(`^[cC*].*|!.*`, quoted, oneOf(fortranWords))
	}
	return newLanguage(`!.*`, quoted, oneOf(fortranWords))
}

func oneOf(words string) func(string) bool {
	list := strings.Fields(words)
	return func(word string) bool { return slices.Contains(list, strings.ToLower(word)) }
}

// highlight cuts a text into lines of spans. Marked, if not nil, says which words stand out on a line, counted from 1.
func (l language) highlight(text string, marked func(line int, word string) bool) [][]span {
	text = strings.TrimSuffix(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n"), "\n")
	lines, done := [][]span{nil}, 0
	take := func(class string, end int) {
		for k, part := range strings.Split(text[done:end], "\n") {
			if k > 0 {
				lines = append(lines, nil)
			}
			if last := len(lines) - 1; part != "" {
				lines[last] = append(lines[last], span{class, part})
			}
		}
		done = end
	}
	line, counted := 1, 0
	for _, match := range l.tokens.FindAllStringSubmatchIndex(text, -1) {
		line, counted = line+strings.Count(text[counted:match[0]], "\n"), match[0]
		var class string
		switch word := text[match[0]:match[1]]; {
		case match[2] >= 0:
			class = commentClass
		case match[4] >= 0:
			class = literalClass
		case marked != nil && marked(line, word):
			class = carriedClass
		case l.isKeyword(word):
			class = keywordClass
		default:
			continue
		}
		take("", match[0])
		take(class, match[1])
	}
	take("", len(text))
	return lines
}

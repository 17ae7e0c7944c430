package syntax

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	lineWidth    = 120
	branchIndent = 2
	wrapIndent   = 2 // more, for the later lines of a long statement or branch
)

// Print returns a source that Parse accepts in canonical form. It keeps every token and comment in order, and chooses
// only the space between them, so the result reads back as the same system.
func Print(source *Source) []byte {
	p := printer{}
	words := spacedWords(source)
	for inCase := false; len(words) > 0; {
		n := 1
		if !words[0].isComment() {
			n = clauseLength(words)
		}
		inCase = inCase && words[0].text != "esac"
		indent := 0
		if inCase {
			indent = branchIndent
		}
		inCase = inCase || slices.ContainsFunc(words[:n], func(w word) bool { return w.text == "case" })
		p.clause(words[:n], indent)
		words = words[n:]
	}
	return p.Bytes()
}

// clauseLength counts the words up to the next `;` or `case`, and a comment that follows on that line.
func clauseLength(words []word) int {
	n := 1 + slices.IndexFunc(words, func(w word) bool { return w.text == ";" || w.text == "case" })
	if n < len(words) && words[n].isComment() && words[n].linesBefore == 0 {
		n++
	}
	return n
}

type printer struct{ bytes.Buffer }

// clause prints a statement, a branch or a comment, on as many lines as it needs.
func (p *printer) clause(words []word, indent int) {
	if words[0].linesBefore > 1 && p.Len() > 0 {
		p.WriteByte('\n')
	}
	for margin := indent; len(words) > 0; margin = indent + wrapIndent {
		n := lineLength(words, margin)
		p.WriteString(strings.Repeat(" ", margin) + words[0].text)
		for _, w := range words[1:n] {
			p.WriteString(w.space + w.text)
		}
		p.WriteByte('\n')
		words = words[n:]
	}
}

// lineLength counts the words that go on a line. A comment ends one. A line that is too long is broken at the last of
// its loosest joints, if possible one that leaves more than a stub on each side.
func lineLength(words []word, margin int) int {
	const stubWidth, stubWords = lineWidth / 3, 3
	width, best, bestCost := margin-len(words[0].space), 0, math.MaxInt
	for k, w := range words {
		if w.isComment() {
			if k > 0 && w.linesBefore > 0 {
				return k
			}
			return k + 1
		}
		cost := w.breakCost
		if width < stubWidth || len(words)-k <= stubWords {
			cost = math.MaxInt
		}
		if k > 0 && w.space != "" && cost <= bestCost {
			best, bestCost = k, cost
		}
		if width += len(w.space) + uniseg.StringWidth(w.text); width > lineWidth && best > 0 {
			return best
		}
	}
	return len(words)
}

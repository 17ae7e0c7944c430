// Package gotext writes Go source: lines and blocks, identifiers, and scalar IR expressions.
package gotext

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Writer collects lines of Go. Indentation is left to go/format.
type Writer struct {
	text  bytes.Buffer
	guard guard // the latest
}

// guard is a test that leaves. Its condition ends at one place in the text, and its block at another.
type guard struct {
	exit             string
	tests            []string
	width, test, end int
}

// lineWidth is that past which statements no longer share a line.
const lineWidth = 120

// Line writes the parts as one line.
func (w *Writer) Line(parts ...string) {
	for _, part := range parts {
		w.text.WriteString(part)
	}
	w.text.WriteByte('\n')
}

// Block writes a header, then body within braces.
func (w *Writer) Block(header string, body func()) {
	w.Line(header, " {")
	body()
	w.Line("}")
}

// If writes body under a condition, or bare if the condition is empty.
func (w *Writer) If(condition string, body func()) {
	if condition == "" {
		body()
		return
	}
	w.Block("if "+condition, body)
}

// Guard writes a statement that leaves if any of some tests holds. Guards in a row that leave alike share one if, which
// repeats no test, as go vet would object.
func (w *Writer) Guard(exit string, tests ...string) {
	g := &w.guard
	if g.exit != exit || g.end != w.text.Len() {
		*g = guard{exit: exit}
	} else {
		w.text.Truncate(g.test)
	}
	for _, test := range tests {
		joint := " || "
		switch {
		case slices.Contains(g.tests, test):
			continue
		case g.tests == nil:
			joint = "if "
		case g.width+len(test) > lineWidth:
			joint, g.width = " ||\n", 0
		}
		w.text.WriteString(joint + test)
		g.tests, g.width = append(g.tests, test), g.width+len(joint)+len(test)
	}
	g.test = w.text.Len()
	w.Line(" {\n", exit, "\n}")
	g.end = w.text.Len()
}

// Func writes a function after its doc comment.
func (w *Writer) Func(doc, signature string, body func()) {
	w.Line()
	w.Comment(doc)
	w.Block("func "+signature, body)
	w.Line(endOfFunc)
}

// endOfFunc is a line of white space that marks where File may cut the text.
const endOfFunc = "\t \t"

// Assign writes a parallel assignment, if there is anything to assign.
func (w *Writer) Assign(targets []string, operator string, values []string) {
	if len(targets) > 0 {
		w.Line(List(targets...), " ", operator, " ", List(values...))
	}
}

// AssignEach writes assignments that do not depend on each other, as many to a line as fit.
func (w *Writer) AssignEach(targets []string, operator string, values []string) {
	first, width := 0, 0
	for k := range targets {
		own := len(targets[k]) + len(values[k]) + len(", , ")
		if width += own; width > lineWidth {
			w.Assign(targets[first:k], operator, values[first:k])
			first, width = k, own
		}
	}
	w.Assign(targets[first:], operator, values[first:])
}

const commentWidth = 112

// Comment writes text as line comments, wrapping all but the lines that start with a tab. Whatever the text holds, it
// stays a comment.
func (w *Writer) Comment(text string) {
	for line := range strings.Lines(text) {
		line = strings.Map(func(c rune) rune {
			if c == '\t' || unicode.IsPrint(c) {
				return c
			}
			return ' '
		}, strings.TrimRight(line, "\n"))
		if strings.HasPrefix(line, "\t") {
			w.Line("//", line)
			continue
		}
		wrapped := "//"
		for word := range strings.FieldsSeq(line) {
			if len(wrapped)+len(word) > commentWidth && wrapped != "//" {
				w.Line(wrapped)
				wrapped = "//"
			}
			wrapped += " " + word
		}
		w.Line(wrapped)
	}
}

// Append writes what another writer has collected.
func (w *Writer) Append(other *Writer) { w.text.Write(other.text.Bytes()) }

// Divert runs write, and moves what it writes to a new writer.
func (w *Writer) Divert(write func()) *Writer {
	kept, diverted := w.text.Len(), &Writer{}
	w.guard = guard{}
	write()
	diverted.text.Write(w.text.Bytes()[kept:])
	w.text.Truncate(kept)
	w.guard = guard{}
	return diverted
}

// IsEmpty reports whether nothing has been written.
func (w *Writer) IsEmpty() bool { return w.text.Len() == 0 }

// String returns the text so far.
func (w *Writer) String() string { return w.text.String() }

// List joins the items that are not empty with commas.
func List(items ...string) string {
	var kept []string
	for _, item := range items {
		if item != "" {
			kept = append(kept, item)
		}
	}
	return strings.Join(kept, ", ")
}

// Call returns a call of a function.
func Call(function string, args ...string) string { return function + "(" + List(args...) + ")" }

// Int returns an integer literal.
func Int[T int | int64](n T) string { return fmt.Sprint(n) }

// Times returns a multiple of a name or a call.
func Times(name string, factor int) string {
	switch factor {
	case 1:
		return name
	case -1:
		return "-" + name
	}
	return name + "*" + Int(factor)
}

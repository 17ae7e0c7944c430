package syntax

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scandetect/scandetect/lang/ir"
)

// Source is the text of a file, and the faults found in it so far.
type Source struct {
	file   string
	text   string // with \n for every line end
	faults []fault

	anySize bool // it is the compiler's own text
}

type fault struct {
	pos     ir.Pos
	message string
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// OwnSource returns text that the compiler wrote. That may pass the limits on size, though its own source kept them.
func OwnSource(file, text string) *Source { return &Source{file: file, text: text, anySize: true} }

// Format returns a source in canonical form, or its syntax errors.
func (s *Source) Format() ([]byte, error) {
	if _, err := Parse(s); err != nil {
		return nil, err
	}
	return Print(s), nil
}

// NewSource decodes a file: UTF-8, or what its byte-order mark says.
func NewSource(file string, data []byte) (*Source, error) {
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("%s:1:1: the file is larger than the limit of %d MiB", file, MaxFileSize>>20)
	}
	text, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s:1:1: %w", file, err)
	}
	return &Source{file: file, text: lineEnds.Replace(string(text))}, nil
}

// ReadFile returns the bytes of a file. Of one past MaxFileSize it reads just enough for NewSource to refuse.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFileSize+1))
}

// ErrorAt returns an error at a place in a source, in the form that the checker's have.
func ErrorAt(file string, source []byte, pos ir.Pos, message string) error {
	text, err := NewSource(file, source)
	if err != nil {
		return err
	}
	text.Report(Place(pos), message)
	return text.Err()
}

// Quote returns a line of a source above a caret, as errors show them, or nothing if the source has no such place.
func Quote(source []byte, pos ir.Pos) string {
	text, err := NewSource("", source)
	if err != nil {
		return ""
	}
	return text.Quote(pos)
}

// Text returns the decoded file, with \n for every line end.
func (s *Source) Text() string { return s.text }

// Report records a fault.
func (s *Source) Report(at Node, message string) {
	s.faults = append(s.faults, fault{at.Pos(), message})
}

// Faults returns the number of faults recorded.
func (s *Source) Faults() int { return len(s.faults) }

// Err returns the first MaxErrors faults in source order, each with its line and a caret, or nil if there are none.
func (s *Source) Err() error {
	if len(s.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(s.faults, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.pos.Line, b.pos.Line), cmp.Compare(a.pos.Column, b.pos.Column))
	})
	s.faults = slices.Compact(s.faults)
	var texts []string
	for _, f := range s.faults[:min(len(s.faults), MaxErrors)] {
		heading := fmt.Sprintf("%s:%d:%d: %s", s.file, f.pos.Line, f.pos.Column, f.message)
		texts = append(texts, heading, s.Quote(f.pos))
	}
	if len(s.faults) > MaxErrors {
		texts = append(texts, fmt.Sprintf("%s: only the first %d errors are shown", s.file, MaxErrors))
	}
	return &Error{strings.Join(texts, "\n"), s.faults[0]}
}

// Error lists the faults of a source.
type Error struct {
	text  string
	first fault
}

func (e *Error) Error() string { return e.text }

// First returns the place and the message of the earliest fault.
func (e *Error) First() (ir.Pos, string) { return e.first.pos, e.first.message }

// Quote returns the line of a place above a caret, or nothing if there is no such place.
func (s *Source) Quote(pos ir.Pos) string {
	number := 0
	for line := range strings.SplitSeq(s.text, "\n") {
		if number++; number == pos.Line && 1 <= pos.Column && pos.Column <= utf8.RuneCountInString(line)+1 {
			return excerpt(line, pos.Column)
		}
	}
	return ""
}

// excerpt returns a line, or the part of a long one around a column, above a caret at that column.
func excerpt(line string, column int) string {
	const indent, reach = "    ", 120
	runes := []rune(strings.Map(printable, line))
	before, after := runes[:column-1], runes[column-1:]
	left, right := string(before), string(after)
	if len(before) > reach {
		left = "..." + string(before[len(before)-reach/2:])
	}
	if len(after) > reach {
		right = string(after[:reach/2]) + "..."
	}
	// Tabs are repeated under the line, since only the terminal knows how wide they are.
	gaps := each(strings.Split(left, "\t"), func(s string) string { return strings.Repeat(" ", uniseg.StringWidth(s)) })
	return indent + left + right + "\n" + indent + strings.Join(gaps, "\t") + "^"
}

// printable keeps a quoted line from steering the terminal.
func printable(r rune) rune {
	if r == '\t' || unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}

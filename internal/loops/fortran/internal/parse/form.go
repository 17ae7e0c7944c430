package parse

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/scandetect/scandetect/lang/ir"
)

// A statement is the text of one statement, in lower case and without blanks, comments or continuation marks.
// A character constant keeps only its quotes.
type statement struct {
	label string
	text  string
	at    []ir.Pos // of each byte
	fault *Fault
}

const (
	labelColumns = 5
	lastColumn   = 72
	cardColumns  = 80
	ellipsis     = "..."
)

var (
	// Only a comment can start otherwise in fixed form.
	fixedStart  = regexp.MustCompile(`^([cC*!#]|[ 0-9]{0,4}(\t|\f|!|$)|[ 0-9]{5})`)
	feedInLabel = regexp.MustCompile(`^[ 0-9]{0,4}\f`)
	lineMarker  = regexp.MustCompile(`^#\s*(line\s+)?\d+`)
	sequence    = regexp.MustCompile(`^[\w .]{1,8}$`)
	elided      = regexp.MustCompile(`^\s*(\.\.\.+|…)\s*$`)
	continued   = regexp.MustCompile(`^[^cC*!][^!'"]*[^!'" \t][ \t]*&\s*(!.*)?$`)
)

// isFixed reports whether the lines keep to the columns of fixed form. Listings from papers seldom do.
func isFixed(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool {
		endsInAmpersand := continued.MatchString(line) && strings.IndexByte(line, '&') < lastColumn &&
			len(strings.TrimSpace(line)) > 1
		return !fixedStart.MatchString(line) && !elided.MatchString(line) || endsInAmpersand
	})
}

// splitter gathers statements from lines.
type splitter struct {
	done  []statement
	open  statement
	text  []byte
	quote rune // that opened the character constant being read, or 0
}

func split(text string, mayBeFixed bool) ([]statement, *Fault) {
	var s splitter
	lines := strings.Split(strings.TrimRight(text, "\x1a\n"), "\n")
	fixed, continues := mayBeFixed && isFixed(lines), false
	for k, line := range lines {
		pos := ir.Pos{Line: k + 1, Column: 1}
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || lineMarker.MatchString(line):
		case line[0] == '#':
			return nil, &Fault{pos, "preprocessor lines are not read; run the preprocessor first (gfortran -E -cpp)"}
		case elided.MatchString(line):
			s.end()
			s.done = append(s.done, statement{text: ellipsis, at: []ir.Pos{pos}})
		case fixed && feedInLabel.MatchString(line) && trimmed[0] != '!':
			pos.Column += strings.IndexByte(line, '\f')
			return nil, &Fault{pos, "a form feed stands in the columns of a label; give it a line of its own"}
		case fixed:
			s.fixedLine([]rune(line), pos.Line)
		case trimmed[0] != '!':
			continues = s.freeLine([]rune(line), pos.Line, continues)
		}
	}
	s.end()
	return s.done, nil
}

func (s *splitter) fixedLine(line []rune, number int) {
	first := slices.IndexFunc(line, func(r rune) bool { return !unicode.IsSpace(r) })
	if strings.ContainsRune("cC*", line[0]) || line[first] == '!' && first != labelColumns {
		return
	}
	// A tab ends the label field, and a digit after it marks a continuation.
	label, start := line[:min(labelColumns, len(line))], labelColumns+1
	continues := len(line) > labelColumns && !strings.ContainsRune(" 0", line[labelColumns])
	if tab := slices.Index(line[:min(start, len(line))], '\t'); tab >= 0 {
		label, start = line[:tab], tab+1
		if continues = start < len(line) && '1' <= line[start] && line[start] <= '9'; continues {
			start++
		}
	}
	end := min(len(line), start+lastColumn-labelColumns-1)
	if strings.TrimSpace(string(line[:end])) == "" {
		return
	}
	if !continues {
		s.end()
		s.open.label = strings.TrimLeft(strings.ReplaceAll(string(label), " ", ""), "0")
	}
	if comment := s.take(line[:end], start, number, false); comment < end || isSequenceField(line, end) {
		return
	}
	s.open.fault = &Fault{ir.Pos{Line: number, Column: end + 1},
		"text runs past column 72, where compilers differ; continue the line, or use free form in a .f90 file"}
}

// isSequenceField reports whether what follows the statement field is a comment or a card's number, not code.
func isSequenceField(line []rune, end int) bool {
	rest := strings.TrimRightFunc(string(line[end:]), unicode.IsSpace)
	if rest == "" || rest == "&" || strings.TrimSpace(rest)[0] == '!' {
		return true
	}
	apart := unicode.IsSpace(line[end-1]) || unicode.IsSpace(line[end]) || len(rest) == cardColumns-lastColumn
	return apart && sequence.MatchString(rest)
}

// freeLine reads a line, and reports whether the next continues it.
func (s *splitter) freeLine(line []rune, number int, continues bool) bool {
	start := slices.IndexFunc(line, func(r rune) bool { return !unicode.IsSpace(r) })
	if !continues {
		s.end()
	} else if line[start] == '&' {
		start++
	}
	stop := s.take(line, start, number, true)
	return stop < len(line) && line[stop] == '&'
}

// take adds the code of a line to the open statement, and returns where it stops.
func (s *splitter) take(line []rune, start, number int, free bool) int {
	for k := start; k < len(line); k++ {
		r, pos := line[k], ir.Pos{Line: number, Column: k + 1}
		switch {
		case r == '&' && free && endsLine(line[k+1:], s.quote == 0), r == '!' && s.quote == 0:
			return k
		case s.quote != 0:
			if r == s.quote {
				s.quote = 0
				s.add('\'', pos)
			}
		case r == '\'' || r == '"':
			s.quote = r
			s.add('\'', pos)
		case r == ';':
			s.end()
		case unicode.IsSpace(r):
		case len(s.text) == 0 && '0' <= r && r <= '9' && len(s.open.label) <= labelColumns:
			s.open.label = strings.TrimLeft(s.open.label+string(r), "0")
		case r > unicode.MaxASCII || !unicode.IsPrint(r):
			s.add('?', pos)
		default:
			s.add(byte(unicode.ToLower(r)), pos)
		}
	}
	return len(line)
}

func endsLine(rest []rune, commentMayFollow bool) bool {
	next := slices.IndexFunc(rest, func(r rune) bool { return !unicode.IsSpace(r) })
	return next < 0 || commentMayFollow && rest[next] == '!'
}

func (s *splitter) add(c byte, pos ir.Pos) {
	if len(s.text) < MaxStatement {
		s.text, s.open.at = append(s.text, c), append(s.open.at, pos)
	} else if s.open.fault == nil {
		message := fmt.Sprintf("this statement passes the limit of %d characters", MaxStatement)
		s.open.fault = &Fault{s.open.at[0], message}
	}
}

func (s *splitter) end() {
	if len(s.text) > 0 {
		s.open.text = string(s.text)
		s.done = append(s.done, s.open)
	}
	s.open, s.text, s.quote = statement{}, s.text[:0], 0
}

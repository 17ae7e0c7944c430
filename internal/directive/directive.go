// Package directive reads tuning directives. They are comments, so one reader serves systems and loop code.
package directive

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

// Layer says when a choice is settled.
type Layer string

// The layers.
const (
	Install Layer = "install" // once for a machine, whatever the sizes
	Before  Layer = "before"  // once for the sizes that the user names
	Run     Layer = "run"     // in each call, from its sizes
)

// Subject is what a directive chooses.
type Subject string

// The subjects.
const (
	Unroll    Subject = "unroll"
	Way       Subject = "way"
	Equations Subject = "equations"
)

// Directive marks something to tune.
type Directive struct {
	Pos     ir.Pos
	Layer   Layer
	Subject Subject

	// Of an unroll: its range, and the values to measure if those are not all.
	Least, Most int
	Samples     []int

	Alternatives []Alternative // of a select
}

// Alternative is one of the things that a select chooses among.
type Alternative struct {
	Pos  ir.Pos
	Name string
	Cost *ir.Expr // a real formula; nil if the choice is by measurement
}

// Scope says which directives of a file to read, and what their costs may name.
type Scope struct {
	Params, Figures []string // a cost at the install layer has only the figures of the machine

	// Owns, if not nil, is given the line of each directive and, if that is all comment, the next line of code.
	Owns func(line, next int) bool
}

// Mark starts a directive, at the start of a comment.
const Mark = "scandetect:"

var (
	// A quote before the comment may mean that it is within a string.
	directiveStart = regexp.MustCompile("^([^\"`]*?(//|/\\*|#|!)|[cC*]|\\s*\\*)[ \t]*" + Mark + `\pL`)
	commentLine    = regexp.MustCompile(`^(\s*($|//|/?\*|#|!)|[cC](\s|$))`)
	directiveWord  = regexp.MustCompile(`^[\pL_][\pL\d_.]*'*`)
	directiveCount = regexp.MustCompile(`^\d+`)
)

// Read returns the directives in the comments of a system or of loop code.
func Read(file string, source []byte, scope Scope) ([]Directive, error) {
	text, err := syntax.NewSource(file, source)
	if err != nil || !strings.Contains(text.Text(), Mark) {
		return nil, err
	}
	var directives []Directive
	lines := strings.Split(text.Text(), "\n")
	for k, line := range lines {
		if !strings.Contains(line, Mark) || !directiveStart.MatchString(line) {
			continue
		}
		next := k
		for next < len(lines) && commentLine.MatchString(lines[next]) {
			next++
		}
		line, _, _ = strings.Cut(line, "*/")
		_, rest, _ := strings.Cut(line, Mark)
		if strings.HasPrefix(rest, "dropin ") || scope.Owns != nil && !scope.Owns(k+1, next+1) {
			continue
		}
		r := reader{source: text, scope: scope, number: k + 1, line: line, rest: rest}
		directives = append(directives, r.directive())
	}
	if err := text.Err(); err != nil {
		return nil, err
	}
	return directives, nil
}

// reader reads one line. It reports only its first fault.
type reader struct {
	source     *syntax.Source
	scope      Scope
	number     int
	line, rest string
	failed     bool
}

// pos skips spaces, and returns the place after them.
func (r *reader) pos() ir.Pos {
	r.rest = strings.TrimLeft(r.rest, " \t")
	return ir.Pos{Line: r.number, Column: utf8.RuneCountInString(r.line[:len(r.line)-len(r.rest)]) + 1}
}

func (r *reader) fail(pos ir.Pos, message string) {
	if !r.failed {
		r.source.Report(syntax.Place(pos), message)
	}
	r.failed = true
}

// accept takes a word or a symbol, if it comes next.
func (r *reader) accept(text string) bool {
	r.pos()
	word := directiveWord.FindString(r.rest)
	rest, found := strings.CutPrefix(r.rest, text)
	if found = found && (word == "" || word == text); found {
		r.rest = rest
	}
	return found
}

func (r *reader) expect(pattern *regexp.Regexp, what string) string {
	pos := r.pos()
	text := pattern.FindString(r.rest)
	if r.rest = r.rest[len(text):]; text == "" {
		r.fail(pos, "expected "+what)
	}
	return text
}

func oneOf[T ~string](r *reader, expected string, words ...T) T {
	for _, word := range words {
		if r.accept(string(word)) {
			return word
		}
	}
	r.fail(r.pos(), "expected "+expected)
	return ""
}

func (r *reader) directive() (d Directive) {
	d.Layer = oneOf(r, "a layer: install, before or run", Install, Before, Run)
	if d.Pos = r.pos(); oneOf(r, "unroll or select", "unroll", "select") == "unroll" {
		r.unroll(&d)
	} else {
		d.Subject = oneOf(r, "what to select: way or equations", Way, Equations)
		r.alternatives(&d)
	}
	if pos := r.pos(); r.rest != "" {
		r.fail(pos, "expected a comma or the end of the directive")
	}
	return d
}

func (r *reader) count(least, most int) int {
	pos := r.pos()
	n, err := strconv.Atoi(r.expect(directiveCount, "a number"))
	if err != nil || n < least || n > most {
		r.fail(pos, fmt.Sprintf("this must be from %d to %d", least, most))
	}
	return n
}

func (r *reader) unroll(d *Directive) {
	const most = 64
	d.Subject, d.Least = Unroll, r.count(1, most)
	if d.Most = d.Least; r.accept("..") {
		d.Most = r.count(d.Least, most)
	}
	for more := r.accept("sample"); more; more = r.accept(",") {
		d.Samples = append(d.Samples, r.count(d.Least, d.Most))
	}
}

func (r *reader) alternatives(d *Directive) {
	for more := true; more && !r.failed; more = r.accept(",") {
		a := Alternative{Pos: r.pos(), Name: r.expect(directiveWord, "a name")}
		if r.accept("cost") {
			a.Cost = r.cost(d.Layer)
		}
		if slices.ContainsFunc(d.Alternatives, func(other Alternative) bool { return other.Name == a.Name }) {
			r.fail(a.Pos, a.Name+" is listed twice")
		} else if len(d.Alternatives) > 0 && (a.Cost == nil) != (d.Alternatives[0].Cost == nil) {
			r.fail(a.Pos, "give a cost for every alternative, or for none")
		}
		d.Alternatives = append(d.Alternatives, a)
	}
}

// cost reads a formula, up to a comma that is outside all brackets.
func (r *reader) cost(layer Layer) *ir.Expr {
	pos, depth := r.pos(), 0
	end := strings.IndexFunc(r.rest+",", func(c rune) bool {
		depth += strings.Count("(", string(c)) - strings.Count(")", string(c))
		return c == ',' && depth <= 0
	})
	if end < 0 {
		end = len(r.rest)
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.scope.Params, r.scope.Figures))))
	cost, fault := ParseFormula(r.rest[:end], names, ir.Real)
	if r.rest = r.rest[end:]; fault != nil {
		r.fail(ir.Pos{Line: pos.Line, Column: pos.Column + fault.Column - 1}, fault.Message)
		return nil
	}
	for _, read := range ir.Reads(cost) {
		if layer == Install && slices.Contains(r.scope.Params, read.Name) {
			r.fail(pos, read.Name+" is not known at the install layer; use before or run")
		}
	}
	return cost
}

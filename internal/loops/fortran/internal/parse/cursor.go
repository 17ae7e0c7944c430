package parse

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// cursor reads one statement. Its methods panic with a *Fault, which catch recovers.
type cursor struct {
	statement
	next, depth int
}

func catch(read func()) (fault *Fault) {
	defer func() {
		if thrown := recover(); thrown != nil {
			var ours bool
			if fault, ours = thrown.(*Fault); !ours {
				panic(thrown)
			}
		}
	}()
	read()
	return nil
}

func (c *cursor) rest() string { return c.text[c.next:] }

func (c *cursor) pos() ir.Pos {
	if c.next < len(c.at) {
		return c.at[c.next]
	}
	last := c.at[len(c.at)-1]
	return ir.Pos{Line: last.Line, Column: last.Column + 1}
}

func (c *cursor) fail(message string) { panic(&Fault{c.pos(), message}) }

func (c *cursor) expected(what string) {
	if c.rest() == "" {
		c.fail("expected " + what + " before the end of the statement")
	}
	c.fail("expected " + what)
}

func (c *cursor) sees(text string) bool { return strings.HasPrefix(c.rest(), text) }

func (c *cursor) accept(text string) bool {
	found := c.sees(text)
	if found {
		c.next += len(text)
	}
	return found
}

// oneOf accepts and returns the first of the texts that comes next, or returns "".
func (c *cursor) oneOf(texts ...string) string {
	for _, text := range texts {
		if c.accept(text) {
			return text
		}
	}
	return ""
}

func (c *cursor) expect(text string) {
	if !c.accept(text) {
		c.expected("'" + text + "'")
	}
}

func (c *cursor) expectEnd() {
	if c.rest() != "" {
		c.expected("the end of the statement")
	}
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isInName(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' || b == '$' }

func (c *cursor) isAt(class func(byte) bool) bool { return c.rest() != "" && class(c.text[c.next]) }

func (c *cursor) span(class func(byte) bool) string {
	start := c.next
	for c.isAt(class) {
		c.next++
	}
	return c.text[start:c.next]
}

func (c *cursor) name() string {
	if !c.isAt(isLetter) {
		c.expected("a name")
	}
	return c.span(isInName)
}

func (c *cursor) statementLabel() string {
	if !c.isAt(isDigit) {
		c.expected("a label")
	}
	return strings.TrimLeft(c.span(isDigit), "0")
}

// list reads one or more items with commas between them.
func (c *cursor) list(item func()) {
	for item(); c.accept(","); {
		item()
	}
}

// skipBrackets passes over the balanced brackets that come next, if any do.
func (c *cursor) skipBrackets() bool {
	if !c.sees("(") && !c.sees("[") {
		return false
	}
	for depth := 0; c.rest() != ""; {
		switch c.next++; c.text[c.next-1] {
		case '(', '[':
			depth++
		case ')', ']':
			if depth--; depth == 0 {
				return true
			}
		}
	}
	return true
}

// holds reports whether the rest of the statement has some text outside brackets.
func (c cursor) holds(text string) bool {
	for c.rest() != "" && !c.sees(text) {
		if !c.skipBrackets() {
			c.next++
		}
	}
	return c.rest() != ""
}

// atAssignment reports whether the rest is an assignment. Only the comma tells DO10I=1,5 from DO10I=1.5.
func (c cursor) atAssignment() bool {
	for c.isAt(isLetter) {
		c.span(isInName)
		for c.skipBrackets() {
		}
		if !c.accept("%") {
			return c.accept("=") && !c.holds(",")
		}
	}
	return false
}

// nest counts one more level of depth, until the function that it returns is called.
func nest(depth *int, at ir.Pos) (leave func()) {
	if *depth++; *depth > MaxNesting {
		panic(&Fault{at, fmt.Sprintf("this nests deeper than the limit of %d", MaxNesting)})
	}
	return func() { *depth-- }
}

package parse

import (
	"regexp"
	"strings"
)

// body reads the statements of one unit into constructs.
type body struct {
	unit   *Unit
	rest   []statement
	depth  int
	closed string // the label of the statement just read, which may end several loops
}

var (
	constructName = regexp.MustCompile(`^[a-z]\w*:[a-z]`)
	blockEnd      = regexp.MustCompile(`^(else|end(do|if|select|where|forall)|case(\(|default))`)
	paperLabel    = regexp.MustCompile(`[\w.)]\(([sv]\d+)\)$`)
)

func (b *body) atBlockEnd() bool {
	return len(b.rest) == 0 || blockEnd.MatchString(b.rest[0].text) && !(cursor{statement: b.rest[0]}).atAssignment()
}

func (b *body) take() *cursor {
	c := &cursor{statement: b.rest[0]}
	if b.rest, b.closed = b.rest[1:], c.label; c.fault != nil {
		panic(c.fault)
	}
	return c
}

// block reads up to the statement that ends a construct, or through the one with the given label.
func (b *body) block(label string) (list []*Stmt) {
	for b.closed = ""; (label == "" || b.closed != label) && !b.atBlockEnd(); {
		c := b.take()
		if constructName.MatchString(c.text) || c.atAssignment() || !b.passive(c) {
			s := b.named(c)
			s.Label = c.label
			if list = append(list, s); s.endLabel != "" {
				list = append(list, &Stmt{Pos: s.Pos, Label: s.endLabel})
			}
		}
	}
	return list
}

func (b *body) passive(c *cursor) bool {
	if c.text == ellipsis {
		b.unit.Skipped = append(b.unit.Skipped, c.pos())
		return true
	}
	return b.unit.declaration(c)
}

// closing takes the statement that ends a block of s, which starts with one of the words.
func (b *body) closing(s *Stmt, wanted string, words ...string) (*cursor, string) {
	if len(b.rest) > 0 {
		c := b.take()
		if word := c.oneOf(words...); word != "" {
			return c, word
		}
	}
	panic(&Fault{s.Pos, "this has no " + wanted})
}

func (b *body) named(c *cursor) *Stmt {
	name := ""
	if constructName.MatchString(c.text) {
		name = c.name()
		c.expect(":")
	}
	if label := b.paperLabel(c); label != "" {
		name = label
	}
	s := b.statement(c)
	if name != "" {
		s.Name = name
		if s.Kind == If && !strings.HasSuffix(c.text, ")then") { // the name is that of the statement it guards
			s.Arms[0].Body[0].Name = name
		}
	}
	return s
}

// paperLabel removes and returns the "(v1)" that stands apart at the end of a statement of a fragment.
func (b *body) paperLabel(c *cursor) string {
	match := paperLabel.FindStringSubmatch(c.text)
	if match == nil || b.unit.Kind != Fragment || b.unit.Symbols[match[1]] != nil {
		return ""
	}
	start := len(c.text) - len(match[0]) + 1
	if before := c.at[start-1]; c.at[start].Line == before.Line && c.at[start].Column == before.Column+1 {
		return ""
	}
	c.text, c.at = c.text[:start], c.at[:start]
	return match[1]
}

func (b *body) statement(c *cursor) *Stmt {
	s := &Stmt{Pos: c.pos()}
	defer nest(&b.depth, s.Pos)()
	if !c.atAssignment() {
		switch c.oneOf("do", "if", "selectcase", "where", "forall") {
		case "do":
			return b.loop(c, s)
		case "if":
			return b.conditional(c, s)
		case "selectcase":
			return b.selection(c, s)
		case "where":
			return b.where(c, s)
		case "forall":
			return b.forall(c, s)
		}
	}
	c.action(s)
	return s
}

func (c *cursor) condition() []*Expr {
	c.expect("(")
	test := c.expr()
	c.expect(")")
	return []*Expr{test}
}

func (b *body) loop(c *cursor, s *Stmt) *Stmt {
	label, inner := "", s
	if c.isAt(isDigit) {
		label = c.statementLabel()
	}
	switch c.accept(","); {
	case c.rest() == "":
		s.Kind = While
	case c.sees("while(") && c.accept("while"):
		s.Kind, s.Args = While, c.condition()
	case c.sees("concurrent(") && c.accept("concurrent"):
		inner = c.indexSpace(s)
	default:
		s.Kind, s.Args = Do, []*Expr{{Kind: Name, Pos: c.pos(), Text: c.name()}}
		c.expect("=")
		s.Args = append(s.Args, c.expr())
		c.expect(",")
		if s.Args = append(s.Args, c.expr()); c.accept(",") {
			s.Args = append(s.Args, c.expr())
		}
	}
	c.expectEnd()
	list := b.block(label)
	if label == "" || b.closed != label {
		if end, _ := b.closing(s, "END DO or closing label", "enddo"); end.label != "" {
			list = append(list, &Stmt{Pos: end.at[0], Label: end.label})
		}
	}
	if inner.Kind == If {
		inner.Arms[0].Body = list
	} else {
		inner.Body = list
	}
	return s
}

// indexSpace makes s the nest of loops for (i=1:n, j=1:m, mask), and returns the construct that takes the body.
func (c *cursor) indexSpace(s *Stmt) (inner *Stmt) {
	c.expect("(")
	c.list(func() {
		if inner == nil {
			inner = s
		} else {
			inner.Body = []*Stmt{{Pos: c.pos()}}
			inner = inner.Body[0]
		}
		if inner != s && !keyword.MatchString(c.rest()) {
			inner.Kind, inner.Arms = If, []Arm{{When: []*Expr{c.expr()}}}
			if !c.sees(")") {
				c.expected("')'")
			}
			return
		}
		inner.Kind, inner.Concurrent, inner.Args = Do, true, []*Expr{{Kind: Name, Pos: c.pos(), Text: c.name()}}
		for _, separator := range []string{"=", ":"} {
			c.expect(separator)
			inner.Args = append(inner.Args, c.expr())
		}
		if c.accept(":") {
			inner.Args = append(inner.Args, c.expr())
		}
	})
	c.expect(")")
	return inner
}

func (b *body) forall(c *cursor, s *Stmt) *Stmt {
	if c.skipBrackets(); c.rest() == "" {
		b.block("")
		b.closing(s, "END FORALL", "endforall")
	}
	s.Kind, s.Target = Unmodelled, "FORALL is not modelled; write a DO loop or an array assignment"
	return s
}

func (b *body) conditional(c *cursor, s *Stmt) *Stmt {
	s.Kind = If
	var when []*Expr
	ahead := *c
	if fault := catch(func() { when = ahead.condition() }); fault != nil {
		when = []*Expr{{Kind: Unreadable, Pos: fault.Pos, Text: fault.Message}}
	}
	switch c.skipBrackets(); {
	case c.isAt(isDigit):
		return c.arithmeticIf(s, when[0])
	case c.rest() != "then":
		s.Arms = []Arm{{when, []*Stmt{b.statement(c)}}}
		return s
	}
	return b.arms(s, when, "END IF", "endif", "elseif(", "else")
}

// arms reads the blocks of IF or WHERE, given the words that end it, open a further test, and open the last block.
func (b *body) arms(s *Stmt, when []*Expr, wanted, end, further, otherwise string) *Stmt {
	for {
		list := b.block("")
		c, word := b.closing(s, wanted, end, further, otherwise)
		if s.Arms = append(s.Arms, Arm{when, list}); word == end {
			s.endLabel = c.label
			return s
		}
		if when == nil {
			panic(&Fault{c.at[0], "expected " + wanted})
		}
		if when = nil; word == further {
			c.next--
			when = c.condition()
		}
	}
}

// arithmeticIf reads IF (x) 10, 20, 30 as the three jumps that it stands for.
func (c *cursor) arithmeticIf(s *Stmt, x *Expr) *Stmt {
	zero := &Expr{Kind: Integer, Pos: x.Pos, Text: "0"}
	for _, op := range []string{"<", "==", ""} {
		arm := Arm{Body: []*Stmt{{Kind: Goto, Pos: c.pos(), Target: c.statementLabel()}}}
		if op != "" {
			arm.When = []*Expr{{Binary, x.Pos, op, []*Expr{x, zero}}}
			c.expect(",")
		}
		s.Arms = append(s.Arms, arm)
	}
	c.expectEnd()
	return s
}

func (b *body) where(c *cursor, s *Stmt) *Stmt {
	s.Kind = Where
	when := c.condition()
	if c.rest() != "" {
		s.Arms = []Arm{{when, []*Stmt{b.statement(c)}}}
		return s
	}
	return b.arms(s, when, "END WHERE", "endwhere", "elsewhere(", "elsewhere")
}

func (b *body) selection(c *cursor, s *Stmt) *Stmt {
	s.Kind, s.Args = Select, c.condition()
	for {
		c, word := b.closing(s, "END SELECT", "endselect", "casedefault", "case")
		if word == "endselect" {
			s.endLabel = c.label
			return s
		}
		var arm Arm
		if word == "case" {
			arm.When = c.arguments()
		}
		arm.Body = b.block("")
		s.Arms = append(s.Arms, arm)
	}
}

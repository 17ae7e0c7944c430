package parse

import "regexp"

// levels holds the operators that group to the left, loosest first, each with its longer spellings first.
var levels = [][]string{
	{".eqv.", ".neqv.", ".xor."},
	{".or."},
	{".and."},
	{"==", "/=", "<=", ">=", "<", ">", ".eq.", ".ne.", ".le.", ".ge.", ".lt.", ".gt."},
	{"//"},
	{"+", "-"},
	{"*", "/"},
}

const comparisonLevel, sumLevel, productLevel = 3, 5, 6

var (
	synonyms = map[string]string{
		".eq.": "==", ".ne.": "/=", ".le.": "<=", ".ge.": ">=", ".lt.": "<", ".gt.": ">", ".xor.": ".neqv.",
	}
	dotted   = regexp.MustCompile(`^\.[a-z]+\.`)
	exponent = regexp.MustCompile(`^[ed][-+]?\d+`)
	keyword  = regexp.MustCompile(`^[a-z]\w*=($|[^=])`)
)

func (c *cursor) expr() *Expr { return c.level(0) }

func (c *cursor) level(level int) *Expr {
	if level == len(levels) {
		return c.power()
	}
	var left *Expr
	switch {
	case level == comparisonLevel && c.sees(".not."):
		return c.unary(".not.", func() *Expr { return c.level(level) })
	case level == sumLevel && c.isAt(isSign):
		left = c.unary(c.rest()[:1], func() *Expr { return c.level(productLevel) })
	default:
		left = c.level(level + 1)
	}
	for {
		if level == productLevel && (c.sees("//") || c.sees("/=") || c.sees("/)")) {
			return left
		}
		pos, op := c.pos(), c.oneOf(levels[level]...)
		if op == "" {
			return left
		}
		if symbol, found := synonyms[op]; found {
			op = symbol
		}
		left = &Expr{Binary, pos, op, []*Expr{left, c.level(level + 1)}}
	}
}

func isSign(b byte) bool { return b == '+' || b == '-' }

func (c *cursor) unary(op string, operand func() *Expr) *Expr {
	pos := c.pos()
	defer nest(&c.depth, pos)()
	c.expect(op)
	return &Expr{Unary, pos, op, []*Expr{operand()}}
}

// power reads x**y, which groups to the right. A sign may follow another operator, as compilers allow.
func (c *cursor) power() *Expr {
	if c.isAt(isSign) {
		return c.unary(c.rest()[:1], c.power)
	}
	defer nest(&c.depth, c.pos())()
	base := c.primary()
	if pos := c.pos(); c.accept("**") {
		return &Expr{Binary, pos, "**", []*Expr{base, c.power()}}
	}
	return base
}

func (c *cursor) primary() *Expr {
	e := &Expr{Pos: c.pos()}
	switch {
	case c.isAt(isLetter):
		return c.designator()
	case c.sees(".true.") || c.sees(".false."):
		e.Kind, e.Text = Logical, c.oneOf(".true.", ".false.")
	case c.isAt(isDigit) || c.sees(".") && len(c.rest()) > 1 && isDigit(c.rest()[1]):
		c.number(e)
	case c.accept("''"):
		for e.Kind = String; c.accept("''"); {
		}
	case c.sees("[") || c.sees("(/"):
		closing := map[string]string{"[": "]", "(/": "/)"}[c.oneOf("[", "(/")]
		e.Kind = List
		c.list(func() { e.Args = append(e.Args, c.expr()) })
		c.expect(closing)
	case c.accept("("):
		if e.Kind, e.Args = Paren, []*Expr{c.expr()}; c.accept(",") {
			e.Kind, e.Args = Pair, append(e.Args, c.expr())
		}
		c.expect(")")
	default:
		c.expected("an expression")
	}
	return e
}

func (c *cursor) number(e *Expr) {
	start := c.next
	e.Kind = Integer
	if c.span(isDigit); !dotted.MatchString(c.rest()) && c.accept(".") {
		e.Kind = Real
		c.span(isDigit)
	}
	if power := exponent.FindString(c.rest()); power != "" {
		e.Kind = Real
		c.expect(power)
	}
	e.Text = c.text[start:c.next]
	if c.accept("_") {
		kind := &Expr{Kind: Name, Pos: c.pos()}
		if c.isAt(isDigit) {
			kind.Kind, kind.Text = Integer, c.span(isDigit)
		} else {
			kind.Text = c.name()
		}
		e.Args = []*Expr{kind}
	}
}

func (c *cursor) designator() *Expr {
	e := &Expr{Kind: Name, Pos: c.pos()}
	if e.Text = c.name(); c.sees("(") {
		e.Kind, e.Args = Apply, c.arguments()
	}
	for c.skipBrackets() || c.accept("%") && c.name() != "" {
		e.Kind = Selected
	}
	return e
}

// arguments reads subscripts, bounds or actual arguments, with their brackets.
func (c *cursor) arguments() (args []*Expr) {
	if c.expect("("); !c.sees(")") {
		c.list(func() { args = append(args, c.argument()) })
	}
	c.expect(")")
	return args
}

func (c *cursor) argument() *Expr {
	pos := c.pos()
	if keyword.MatchString(c.rest()) {
		name := c.name()
		c.expect("=")
		return &Expr{Keyword, pos, name, []*Expr{c.expr()}}
	}
	var parts [3]*Expr
	for k := range parts {
		if c.accept("*") {
			return &Expr{Range, pos, "*", parts[:]}
		}
		if !c.sees(":") && (k == 0 || !c.sees(",") && !c.sees(")")) {
			parts[k] = c.expr()
		}
		if k == len(parts)-1 || !c.accept(":") {
			if k == 0 {
				return parts[0]
			}
			break
		}
	}
	return &Expr{Range, pos, "", parts[:]}
}

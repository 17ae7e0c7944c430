package parse

import (
	"strconv"
	"strings"
)

// declaration records a statement that is not executable, and reports whether it is one.
func (u *Unit) declaration(c *cursor) bool {
	if t := c.typeSpec(false); t != nil {
		u.entities(c, t)
		return true
	}
	switch word := c.oneOf("implicit", "parameter(", "use", "common", "equivalence", "data", "dimension", "save",
		"external", "intrinsic", "intent(in)", "intent(out)", "intent(inout)", "allocatable", "pointer", "target",
		"optional", "volatile", "value", "private", "public", "protected", "contiguous",
		"format(", "namelist", "import", "include'", "entry"); word {
	case "":
		return false
	case "implicit":
		u.implicit(c)
	case "parameter(":
		c.list(func() {
			s := u.symbol(c)
			c.expect("=")
			s.Value, s.Is["parameter"] = c.expr(), true
		})
		c.expect(")")
	case "use":
		u.use(c)
	case "equivalence":
		c.list(func() { u.Overlaid = append(u.Overlaid, c.arguments()) })
	case "data":
		u.data(c)
	case "format(", "namelist", "import":
		return true
	case "include'":
		panic(&Fault{c.at[0], "INCLUDE is not read; put the file's text in its place"})
	case "entry":
		panic(&Fault{c.at[0], "ENTRY is not modelled"})
	default:
		u.attribute(c, word)
	}
	c.expectEnd()
	return true
}

// typeSpec reads a type if one comes next. In IMPLICIT, the last brackets of an item hold letters and not a kind.
func (c *cursor) typeSpec(beforeLetters bool) *Type {
	t := &Type{Base: c.oneOf("integer", "real", "complex", "logical", "character", "doubleprecision", "doublecomplex")}
	switch {
	case c.sees("type(") || c.sees("class(") || c.sees("procedure("):
		c.span(isLetter)
		c.skipBrackets()
		return &Type{Base: "type"}
	case t.Base == "":
		return nil
	case t.Base == "doubleprecision":
		return &Type{Base: "real", Bytes: 8}
	case t.Base == "doublecomplex":
		return &Type{Base: "complex", Bytes: 16}
	}
	ahead := *c
	switch {
	case c.accept("*"):
		t.Bytes = c.length()
	case !ahead.skipBrackets() || beforeLetters && !ahead.sees("("):
	case t.Base == "character":
		c.skipBrackets()
	default:
		c.expect("(")
		c.accept("kind=")
		t.Kind = c.expr()
		c.expect(")")
	}
	return t
}

// length reads the 8 of REAL*8. One that is no plain number is -1.
func (c *cursor) length() int {
	if c.skipBrackets() {
		return -1
	}
	bytes, err := strconv.Atoi(c.span(isDigit))
	if err != nil {
		c.expected("a length")
	}
	return bytes
}

// symbol reads a name, and returns its entry.
func (u *Unit) symbol(c *cursor) *Symbol {
	pos, name := c.pos(), c.name()
	if u.Symbols[name] == nil {
		u.Symbols[name] = &Symbol{Name: name, Pos: pos, Is: map[string]bool{}}
	}
	return u.Symbols[name]
}

func (c *cursor) bounds() []*Expr {
	bounds := c.arguments()
	for k, b := range bounds {
		if b.Kind != Range {
			bounds[k] = &Expr{Range, b.Pos, "", []*Expr{nil, b, nil}}
		}
	}
	return bounds
}

func (u *Unit) entities(c *cursor, t *Type) {
	var attributes []string
	var bounds []*Expr
	for hasAttributes := c.holds("::"); c.accept(",") && hasAttributes; {
		start := c.next
		if c.name() == "dimension" {
			bounds = c.bounds()
			continue
		}
		c.skipBrackets()
		attributes = append(attributes, c.text[start:c.next])
	}
	c.accept("::")
	c.list(func() {
		s := u.symbol(c)
		if s.Type = t; c.sees("(") {
			s.Bounds = c.bounds()
		} else if bounds != nil {
			s.Bounds = bounds
		}
		if c.accept("*") {
			s.Type = &Type{Base: t.Base, Bytes: c.length()}
		}
		for _, attribute := range attributes {
			s.Is[attribute] = true
		}
		switch {
		case c.sees("/"):
			c.skipValues()
			s.Is["save"] = true
		case c.oneOf("=>", "=") != "":
			c.initialValue(s)
		}
	})
	c.expectEnd()
}

// initialValue reads a value. One that is beyond the parser leaves the symbol without, so only its readers suffer.
func (c *cursor) initialValue(s *Symbol) {
	s.Is["save"] = !s.Is["parameter"]
	value := *c
	for c.rest() != "" && !c.sees(",") {
		if !c.skipBrackets() {
			c.next++
		}
	}
	if catch(func() { s.Value = value.expr() }) != nil || value.next != c.next {
		s.Value = nil
	}
}

func (c *cursor) skipValues() {
	c.expect("/")
	c.span(func(b byte) bool { return b != '/' })
	c.expect("/")
}

// attribute reads a statement that gives one attribute to a list of names.
func (u *Unit) attribute(c *cursor, word string) {
	if c.accept("::"); c.rest() == "" {
		u.Private = u.Private || word == "private"
		u.SavesAll = u.SavesAll || word == "save"
	}
	for c.rest() != "" {
		if c.sees("/") { // the name of a common block
			c.skipValues()
		} else if c.sees("operator(") || c.sees("assignment(") {
			c.name()
			c.skipBrackets()
		} else {
			s := u.symbol(c)
			if s.Is[word] = true; c.sees("(") {
				s.Bounds = c.bounds()
			}
		}
		c.accept(",")
	}
}

// data marks the variables of a DATA statement as saved, and keeps their values if they are plainly listed.
func (u *Unit) data(c *cursor) {
	for c.rest() != "" {
		var names []*Symbol
		for !c.sees("/") {
			switch {
			case keyword.MatchString(c.rest()): // the range of an implied DO
				c.span(func(b byte) bool { return b != ')' })
			case c.isAt(isLetter):
				names = append(names, u.symbol(c))
				c.skipBrackets()
			case c.rest() == "":
				c.expected("'/'")
			default:
				c.next++
			}
		}
		start := c.next + 1
		c.skipValues()
		values := cursor{statement: statement{text: c.text[:c.next-1], at: c.at}, next: start}
		var list []*Expr
		plain := !values.holds("*") && !strings.Contains(c.text[:start], "(") &&
			catch(func() { values.list(func() { list = append(list, values.expr()) }); values.expectEnd() }) == nil
		for k, s := range names {
			if s.Is["save"] = true; plain && len(list) == len(names) {
				s.Value = list[k]
			} else if plain && len(names) == 1 {
				s.Value = &Expr{Kind: List, Pos: list[0].Pos, Args: list}
			}
		}
	}
}

func (u *Unit) implicit(c *cursor) {
	if c.accept("none") {
		for letter := byte('a'); letter <= 'z'; letter++ {
			u.Implicit[letter] = nil
		}
		c.skipBrackets()
		return
	}
	c.list(func() {
		t := c.typeSpec(true)
		if t == nil {
			c.expected("a type")
		}
		c.expect("(")
		c.list(func() {
			first := c.name()[0]
			last := first
			if c.accept("-") {
				last = c.name()[0]
			}
			for letter := first; letter <= last; letter++ {
				u.Implicit[letter] = t
			}
		})
		c.expect(")")
	})
}

func (u *Unit) use(c *cursor) {
	c.oneOf(",intrinsic", ",non_intrinsic")
	c.accept("::")
	use := Use{Module: c.name(), Only: c.accept(",only:"), Renames: map[string]string{}}
	for c.accept(","); c.rest() != ""; c.accept(",") {
		local := c.name()
		if use.Renames[local] = local; c.accept("=>") {
			use.Renames[local] = c.name()
		}
		c.skipBrackets()
	}
	u.Uses = append(u.Uses, use)
}

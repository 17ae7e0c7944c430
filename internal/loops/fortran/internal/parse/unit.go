package parse

import (
	"regexp"
	"slices"
)

var (
	unitEnd        = regexp.MustCompile(`^end((program|module|submodule|subroutine|function|blockdata|procedure)\w*)?$`)
	interfaceStart = regexp.MustCompile(`^(abstract)?interface(\w*)(\(.*\))?$`)
	typeStart      = regexp.MustCompile(`^type(,.*::|::)?[a-z]\w*$`)
	loopStart      = regexp.MustCompile(`^(\w+:)?do(\d*,?($|while\(|concurrent\()|.*=.*,)`)
)

// File returns the program units of a text. With mayBeFixed it is in fixed form, unless its columns rule that out.
// A fault within one unit is recorded in that unit, and leaves the others whole.
func File(text string, mayBeFixed bool) (units []*Unit, fault *Fault) {
	var f file
	if f.rest, fault = split(text, mayBeFixed); fault != nil {
		return nil, fault
	}
	fault = catch(func() {
		for len(f.rest) > 0 {
			units = append(units, f.unit(nil))
		}
	})
	return units, fault
}

// Mentions reports whether a name may occur among the unit's own statements.
func (u *Unit) Mentions(name string) bool {
	return u.matches(`(^|\W|^do\d*)` + regexp.QuoteMeta(name) + `($|\W)`)
}

// MayChange reports whether the unit or one within it assigns a name, reads into it or gives it to a subroutine.
func (u *Unit) MayChange(name string) bool {
	quoted := regexp.QuoteMeta(name)
	return u.matches(`(^|\W|^do\d*)`+quoted+`=[^=]|(^|\))(call|read).*\W`+quoted+`($|[,)])`) ||
		slices.ContainsFunc(u.Contains, func(inner *Unit) bool { return inner.MayChange(name) })
}

func (u *Unit) matches(expression string) bool {
	pattern := regexp.MustCompile(expression)
	return slices.ContainsFunc(u.text, func(s statement) bool { return pattern.MatchString(s.text) })
}

// file cuts statements into units.
type file struct {
	rest  []statement
	depth int
}

func (f *file) unit(host *Unit) *Unit {
	u := &Unit{Pos: f.rest[0].at[0], Host: host, Implicit: map[byte]*Type{}, Symbols: map[string]*Symbol{}}
	defer nest(&f.depth, u.Pos)()
	if u.heading(&cursor{statement: f.rest[0]}) {
		f.rest = f.rest[1:]
	} else if host != nil {
		panic(&Fault{u.Pos, "expected SUBROUTINE, FUNCTION or END after CONTAINS"})
	}
	u.text = f.ownStatements(u)
	b := body{unit: u, rest: u.text}
	if fault := catch(func() {
		if u.Body = b.block(""); len(b.rest) > 0 {
			b.take().fail("this closes nothing that is open")
		}
	}); u.Fault == nil {
		u.Fault = fault
	}
	return u
}

// ownStatements takes the rest of a unit. It reads the units within, and passes over interfaces and derived types.
func (f *file) ownStatements(u *Unit) (own []statement) {
	contains := false
	for len(f.rest) > 0 {
		s := f.rest[0]
		if contains && !unitEnd.MatchString(s.text) {
			u.Contains = append(u.Contains, f.unit(u))
			continue
		}
		switch f.rest = f.rest[1:]; {
		case unitEnd.MatchString(s.text):
			s.text = "continue"
			s.at = slices.Repeat(s.at[:1], len(s.text))
			return append(own, s)
		case s.text == "contains":
			contains = true
		case interfaceStart.MatchString(s.text) && !(cursor{statement: s}).atAssignment():
			f.skipInterface(u, s)
		case typeStart.MatchString(s.text):
			for len(f.rest) > 0 && !(&cursor{statement: f.rest[0]}).sees("endtype") {
				f.rest = f.rest[1:]
			}
			f.rest = f.rest[min(1, len(f.rest)):]
		default:
			if loopStart.MatchString(s.text) && !(cursor{statement: s}).atAssignment() {
				u.Loops = append(u.Loops, s.at[0])
			}
			own = append(own, s)
		}
	}
	if u.Kind != Fragment {
		panic(&Fault{u.Pos, u.Name + " has no END"})
	}
	return own
}

// skipInterface passes over an interface block, and marks the names that it declares, which hide intrinsics.
func (f *file) skipInterface(u *Unit, start statement) {
	hide := func(name, attribute string) {
		u.Symbols[name] = &Symbol{Name: name, Pos: start.at[0], Is: map[string]bool{attribute: true}}
	}
	hide(interfaceStart.FindStringSubmatch(start.text)[2], "generic")
	for depth := 1; depth > 0 && len(f.rest) > 0; f.rest = f.rest[1:] {
		c, declared := &cursor{statement: f.rest[0]}, Unit{Symbols: map[string]*Symbol{}}
		switch {
		case c.sees("endinterface"):
			depth--
		case interfaceStart.MatchString(c.text):
			depth++
		case depth == 1 && declared.heading(c):
			hide(declared.Name, "external")
		}
	}
}

// heading reads the first statement of a unit, and reports whether it is one.
func (u *Unit) heading(c *cursor) bool {
	if c.atAssignment() {
		return false
	}
	switch c.oneOf("program", "module", "blockdata") {
	case "program":
		u.Kind, u.Name = Program, c.rest()
	case "module", "blockdata":
		u.Kind, u.Name = Module, c.rest()
	default:
		u.Fault = catch(func() { u.procedure(c) })
	}
	if u.Kind == Fragment {
		u.Fault = nil
	} else if c.fault != nil {
		u.Fault = c.fault
	}
	return u.Kind != Fragment
}

func (u *Unit) procedure(c *cursor) {
	var resultType *Type
	for {
		if t := c.typeSpec(false); t != nil {
			resultType = t
		} else if c.oneOf("pure", "impure", "elemental", "recursive", "non_recursive") == "" {
			break
		}
	}
	switch {
	case resultType == nil && c.accept("subroutine"):
		u.Kind = Subroutine
	case c.accept("function"):
		u.Kind = Function
	default:
		return
	}
	result := *c
	if u.Name = c.name(); c.accept("(") {
		if !c.sees(")") {
			c.list(func() { u.Dummies = append(u.Dummies, u.symbol(c).Name) })
		}
		c.expect(")")
	}
	for c.rest() != "" {
		if c.accept("result(") {
			result = *c
			c.name()
			c.expect(")")
		} else if !c.accept("bind") || !c.skipBrackets() {
			c.expectEnd()
		}
	}
	if u.Kind == Function {
		s := u.symbol(&result)
		u.Result, s.Type = s.Name, resultType
	}
}

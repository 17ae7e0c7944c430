package random

import "fmt"

// iteration writes the body of a loop over slices. One that is sure to run may build new ones.
func (f *function) iteration(builds bool) {
	f.fresh = nil
	if f.oneIn(3) {
		v := variable{f.name("t"), f.anyType()}
		f.line("%s := %s\n_ = %[1]s", v.name, f.term(v.typ, 2))
		f.fresh = append(f.fresh, v)
	}
	switch f.IntN(24) {
	case 0:
		f.line("if %s {\ncontinue\n}", f.condition())
		builds = false
	case 1:
		x := pick(f, f.inputs...)
		f.line("if %s == %s {\npanic(\"a bad value\")\n}", f.at(x.name), pick(f, "0", "77", "101"))
	case 2:
		if !builds { // an earlier loop has been through the data
			f.line("if %s {\nbreak\n}", f.condition())
		}
	}
	states := f.IntN(3)
	for range states {
		s := f.state()
		f.update(s)
		f.fresh = append(f.fresh, s)
	}
	for range max(f.IntN(3), 1-states) {
		if builds && f.oneIn(4) {
			f.build()
		} else {
			f.store()
		}
	}
}

// state declares a scalar that outlives the loop.
func (f *function) state() variable {
	typ := f.anyType()
	if f.oneIn(5) {
		holder := f.parameter("p", "*cell[", typ+"]")
		return variable{holder.name + ".value", typ}
	}
	s := variable{f.name("s"), typ}
	f.declare("%s := %s", s.name, f.start(typ))
	f.result(typ, s.name)
	f.states = append(f.states, s)
	return s
}

func (f *function) start(typ string) string {
	for _, k := range f.scalars {
		if k.typ == typ && k.name[0] == 'k' && f.oneIn(2) {
			return k.name
		}
	}
	return typ + "(" + pick(f, "0", "0", f.constant(typ)) + ")"
}

// update writes a step of a recurrence.
func (f *function) update(s variable) {
	term, other := f.term(s.typ, 2), f.term(s.typ, 1)
	steps := []string{
		"%[1]s = max(%[1]s, %[2]s)", "%[1]s = min(%[2]s, %[1]s)",
		"if v := %[2]s; v > %[1]s {\n%[1]s = v\n}", "if v := %[2]s; v <= %[1]s {\n%[1]s = v\n}",
		"if %[4]s {\n%[1]s = %[2]s\n}",
	}
	arithmetic := []string{
		"%[1]s += %[2]s", "%[1]s -= %[2]s", "if %[4]s {\n%[1]s += %[2]s\n}", "%[1]s = %[1]s*%[5]s + %[2]s",
		"if %[4]s {\n%[1]s = %[3]s\n} else {\n%[1]s += %[2]s\n}", "%[1]s = max(%[1]s+%[2]s, %[3]s)",
	}
	if !isReal(s.typ) {
		steps = append(steps, "%[1]s ^= %[2]s", "%[1]s |= %[2]s", "if %[4]s {\n%[1]s++\n}")
		steps = append(steps, arithmetic...)
	} else if f.oneIn(4) != f.regroups { // which must otherwise run in order
		steps = arithmetic
	}
	f.line(pick(f, steps...), s.name, term, other, f.condition(), f.constant(s.typ))
	if f.oneIn(8) && f.length != "" {
		where := f.name("where")
		f.declare("%s := -1", where)
		f.result("int", where)
		f.line("if %s == %s {\n%s = i\n}", s.name, term, where)
	}
}

// store assigns an element of an argument.
func (f *function) store() {
	typ := f.anyType()
	y := f.array("y", typ)
	if f.oneIn(6) {
		y = pick(f, f.inputs...)
	} else {
		f.outputs = append(f.outputs, y)
	}
	cell, value := f.at(y.name), f.term(y.typ, 2)
	switch kind := f.IntN(12); {
	case kind < 2:
		f.line("if %s {\n%s = %s\n}", f.condition(), cell, value)
	case kind == 2:
		f.line("if %s {\n%s = %s\n} else {\n%[2]s = %[4]s\n}", f.condition(), cell, value, f.term(y.typ, 1))
	case kind == 3:
		f.line("%s %s %s", cell, pick(f, "+=", "-=", "*="), value)
	case kind < 8 && f.before != nil:
		f.line(pick(f, "%s = %s + %s", "%s = max(%s, %s)", "%s += min(%s, %s)"), cell, f.before(y.name), value)
	default:
		f.line("%s = %s", cell, value)
	}
}

// build makes a slice that is returned.
func (f *function) build() {
	x := f.inputs[0]
	made := variable{f.name("out"), pick(f, x.typ, f.anyType())}
	f.result("[]"+made.typ, made.name)
	value := f.term(made.typ, 2)
	appended := fmt.Sprintf("%s = append(%[1]s, %s)", made.name, value)
	assigned := f.at(made.name) + " " + pick(f, "=", "=", "+=") + " " + value
	switch kind := f.IntN(7); {
	case kind < 2 && made.typ == x.typ:
		f.declare("%s := "+pick(f, "slices.Clone(%s)", "append([]"+x.typ+"(nil), %s...)"), made.name, x.name)
		f.line("%s", pick(f, assigned, assigned, appended))
	case kind == 2:
		f.declare("var %s []%s", made.name, made.typ)
		f.line("%s", appended)
	case kind == 3:
		f.declare("%s := make([]%s, 0, %s)", made.name, made.typ, pick(f, f.length, "10", "2*"+f.length))
		f.line("%s", pick(f, appended, appended, fmt.Sprintf("%s = append(%[1]s, %s, 1)", made.name, value)))
	default:
		f.declare("%s := make([]%s, %s)", made.name, made.typ, pick(f, f.length, f.length+", "+f.length+"+3"))
		f.line("%s", assigned)
	}
}

package lang

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// variable is a variable of the source, which may be a tuple.
type variable struct {
	name        *syntax.Name
	declaration *syntax.Variables // nil for an input that a listing leaves undeclared
	equation    *syntax.Equation
	parts       []*ir.Variable // nil until the declaration has passed its checks
	reach       []reach        // for an undeclared input: how far it is read along each index

	scans, reduces int // how many its equation has made so far
}

func (v *variable) domain() poly.Set { return v.parts[0].Domain }

func (v *variable) types() []ir.Type {
	types := make([]ir.Type, len(v.parts))
	for k, part := range v.parts {
		types[k] = part.Type
	}
	return types
}

// declare enters every declared name, and pairs each variable with its equation.
func (c *checker) declare(statements []syntax.Statement) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *syntax.Params:
			for _, name := range s.Names {
				c.addParameter(name)
			}
		case *syntax.Variables:
			for _, name := range s.Names {
				c.addVariable(&variable{name: name, declaration: s})
			}
		case *syntax.Op:
			if first := c.ops[s.Name.Text]; first != nil {
				c.report(s.Name, "the operator %s is already declared on line %d", s.Name.Text, first.Name.Line)
			} else {
				c.ops[s.Name.Text] = s
			}
		}
	}
	for _, statement := range statements {
		if equation, ok := statement.(*syntax.Equation); ok {
			c.attach(equation)
		}
	}
}

func (c *checker) isNew(name *syntax.Name) bool {
	switch first := c.globals[name.Text].(type) {
	case parameter:
		c.report(name, "%s is already declared on line %d", name.Text, first.Line)
	case *variable:
		c.report(name, "%s is already declared on line %d", name.Text, first.name.Line)
	default:
		return true
	}
	return false
}

func (c *checker) addParameter(name *syntax.Name) {
	if !c.isNew(name) {
		return
	}
	if len(c.system.Params) == MaxParameters {
		c.report(name, "there are more parameters than the limit of %d", MaxParameters)
	}
	c.globals[name.Text] = parameter{name}
	c.system.Params = append(c.system.Params, name.Text)
}

func (c *checker) addVariable(v *variable) {
	if c.isNew(v.name) {
		c.globals[v.name.Text] = v
		c.variables = append(c.variables, v)
	}
}

func (c *checker) attach(equation *syntax.Equation) {
	name := equation.Name
	switch v := c.globals[name.Text].(type) {
	case nil:
		c.report(name, "%s has an equation but no declaration%s", name.Text, c.suggest(name.Text, c.globalNames()))
		c.globals[name.Text] = &variable{name: name, equation: equation} // so that its uses are not errors too
	case parameter:
		c.report(name, "%s is a parameter, so it cannot have an equation", name.Text)
	case *variable:
		switch {
		case v.equation != nil:
			c.report(name, "%s already has an equation on line %d; use one case for all its branches",
				name.Text, v.equation.Name.Line)
		case v.declaration.Role == ir.Input:
			c.report(name, "%s is an input, so it cannot have an equation", name.Text)
		default:
			v.equation = equation
		}
	}
}

// constrainParameters finds the allowed parameter values, and reports whether later checks can rely on them.
func (c *checker) constrainParameters(statements []syntax.Statement) bool {
	if len(c.system.Params) > MaxParameters {
		return false
	}
	context, sound := poly.Where(0), true
	for _, name := range c.system.Params {
		context = context.With(poly.Ge(poly.Param(name), poly.Const(0)))
	}
	for _, statement := range statements {
		if s, ok := statement.(*syntax.Params); ok && len(s.Constraints) > 0 {
			sound = sound && c.guard(s.Names[0], func() {
				if context = context.Intersect(c.constraints(0, s.Constraints)).Simplify(); context.IsEmpty() {
					panic(refuse(s.Constraints[0], "no values meet these constraints; a parameter is at least 0"))
				}
			})
		}
	}
	c.system.Context = context
	return sound
}

// shapeVariables checks each declaration, and splits its variables into their scalar parts.
func (c *checker) shapeVariables() {
	marksOutputs := slices.ContainsFunc(c.variables, func(v *variable) bool {
		return v.declaration != nil && v.declaration.Role == ir.Output
	})
	var declaration *syntax.Variables
	var shape []ir.Variable
	for _, v := range c.variables {
		if v.declaration == nil {
			continue
		}
		if v.declaration != declaration {
			declaration, shape = v.declaration, nil
			c.guard(v.name, func() { shape = c.shape(declaration) })
		}
		role := c.role(v, marksOutputs)
		for k, part := range shape {
			part.Name, part.Source = partName(v.name.Text, k, len(shape)), v.name.Text
			part.Role, part.Pos = role, v.name.Pos()
			v.parts = append(v.parts, &part)
		}
	}
}

// shape returns the type and domain of each part of a declaration's variables.
func (c *checker) shape(declaration *syntax.Variables) []ir.Variable {
	checkTupleSize(declaration.Type[0], len(declaration.Type))
	part := ir.Variable{Domain: poly.Where(0)}
	if d := declaration.Domain; d != nil {
		part.Indices = syntax.Texts(d.Indices)
		part.Domain = c.constraints(len(d.Indices), d.Constraints)
		checkBounded(part.Domain, d)
	}
	var parts []ir.Variable
	for _, name := range declaration.Type {
		var known bool
		if part.Type, known = ir.TypeNamed(name.Text); !known {
			panic(refuse(name, "unknown type %s%s", name.Text, c.suggestType(name.Text)))
		}
		parts = append(parts, part)
	}
	return parts
}

func (c *checker) role(v *variable, marksOutputs bool) ir.Role {
	role := v.declaration.Role
	switch {
	case c.isListing && role == ir.Local && v.equation == nil:
		return ir.Input
	case c.isListing && role == ir.Local && !marksOutputs:
		return ir.Output
	case role == ir.Output && v.equation == nil:
		c.report(v.name, "the output %s has no equation", v.name.Text)
	case role == ir.Local && v.equation == nil:
		c.report(v.name, "%s has no equation; define it, or declare it as an input", v.name.Text)
	}
	return role
}

// partName returns the name of the scalar variable for part k of a variable.
func partName(name string, k, parts int) string {
	if parts == 1 {
		return name
	}
	return fmt.Sprintf("%s.%d", name, k+1)
}

func checkTupleSize(at syntax.Node, parts int) {
	if parts > MaxTupleSize {
		panic(refuse(at, "this tuple has more parts than the limit of %d", MaxTupleSize))
	}
}

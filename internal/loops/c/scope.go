package c

import (
	"maps"
	"strings"

	"modernc.org/cc/v4"
)

// declaration is the syntax that gives a name its meaning. Types are worked out only for the names that a loop uses,
// so what cannot be modelled elsewhere in a file does no harm.
type declaration struct {
	name       string
	names      *scope // in which its type is read
	specifiers specifiers
	declarator *cc.Declarator
	value      *cc.Initializer

	isGlobal, isParameter bool

	fields *cc.StructOrUnionSpecifier // of a tag
	enum   *cc.EnumSpecifier          // of a tag or an enumerator

	body       *cc.CompoundStatement // of a function
	parameters []*declaration
	inner      *scope // with the parameters
}

// specifiers is what precedes the declarators of a declaration.
type specifiers struct {
	types []*cc.TypeSpecifier
	words map[string]bool // storage classes, qualifiers and the words of attributes
}

// scope is a chain of local names, which is never changed, above the names of the file.
type scope struct {
	newest  *declaration
	outer   *scope
	globals map[string]*declaration
}

func (s *scope) lookup(name string) *declaration {
	for ; s.newest != nil; s = s.outer {
		if s.newest.name == name {
			return s.newest
		}
	}
	return s.globals[name]
}

func (s *scope) with(d *declaration) *scope {
	if s.newest != nil {
		return &scope{newest: d, outer: s}
	}
	// A definition says more than the declarations that follow it.
	if old := s.globals[d.name]; old == nil || old.body == nil && old.value == nil && !d.specifiers.words["extern"] {
		s.globals[d.name] = d
	}
	d.isGlobal = true
	return s
}

// declared is the scope after a declaration, and the variables that it declares.
type declared struct {
	names     *scope
	variables []*declaration
}

// declare reads a declaration within a function once, so that a static is one variable however often it is inlined.
func (f *file) declare(s *scope, n *cc.Declaration) (*scope, []*declaration) {
	if n == nil {
		return s, nil
	}
	known, found := f.locals[n]
	if !found {
		known.names, known.variables = s.declare(n)
		f.locals[n] = known
	}
	return known.names, known.variables
}

// declare returns the scope after a declaration, which may be nil, and the variables that it declares.
func (s *scope) declare(n *cc.Declaration) (*scope, []*declaration) {
	if n == nil {
		return s, nil
	}
	if n.Case == cc.DeclarationAuto {
		d := &declaration{name: n.Declarator.Name(), names: s, declarator: n.Declarator,
			specifiers: specifiers{words: map[string]bool{"__auto_type": true}}}
		return s.with(d), []*declaration{d}
	}
	common := declarationSpecifiers(n.DeclarationSpecifiers)
	common.note(n.AttributeSpecifierList)
	s = s.tags(common)
	var variables []*declaration
	for list := n.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
		item, own := list.InitDeclarator, specifiers{common.types, maps.Clone(common.words)}
		own.note(item.AttributeSpecifierList)
		d := &declaration{name: item.Declarator.Name(), names: s, specifiers: own, declarator: item.Declarator,
			value: item.Initializer}
		s, variables = s.with(d), append(variables, d)
	}
	return s, variables
}

// tags declares the structures, unions and enumerations that some specifiers define.
func (s *scope) tags(of specifiers) *scope {
	for _, t := range of.types {
		if fields := t.StructOrUnionSpecifier; fields != nil && fields.Case == cc.StructOrUnionSpecifierDef {
			for list := fields.StructDeclarationList; list != nil; list = list.StructDeclarationList {
				s = s.tags(typeSpecifiers(list.StructDeclaration.SpecifierQualifierList))
			}
			s = s.with(&declaration{name: "tag " + fields.Token.SrcStr(), names: s, fields: fields})
		}
		if enum := t.EnumSpecifier; enum != nil && enum.EnumeratorList != nil {
			for list := enum.EnumeratorList; list != nil; list = list.EnumeratorList {
				s = s.with(&declaration{name: list.Enumerator.Token.SrcStr(), names: s, enum: enum})
			}
			s = s.with(&declaration{name: "tag " + enum.Token2.SrcStr(), names: s, enum: enum})
		}
	}
	return s
}

// define declares a function and its parameters.
func (s *scope) define(n *cc.FunctionDefinition) *declaration {
	d := &declaration{name: n.Declarator.Name(), names: s, specifiers: declarationSpecifiers(n.DeclarationSpecifiers),
		declarator: n.Declarator, body: n.CompoundStatement, isGlobal: true}
	d.inner = &scope{newest: &declaration{}, outer: s}
	s.globals[d.name] = d
	signature := n.Declarator.DirectDeclarator
	if signature.ParameterTypeList != nil {
		for list := signature.ParameterTypeList.ParameterList; list != nil; list = list.ParameterList {
			if p := list.ParameterDeclaration; p.Declarator != nil {
				d.addParameter(&declaration{name: p.Declarator.Name(), names: d.inner, declarator: p.Declarator,
					specifiers: declarationSpecifiers(p.DeclarationSpecifiers)})
			}
		}
	}
	old := d.inner // the declarations of an old-style definition
	for list := n.DeclarationList; list != nil; list = list.DeclarationList {
		old, _ = old.declare(list.Declaration)
	}
	for list := signature.IdentifierList; list != nil; list = list.IdentifierList {
		name := list.Token2.SrcStr()
		p := old.lookup(name)
		if p == nil || p.isGlobal {
			p = &declaration{name: name, names: s}
		}
		d.addParameter(p)
	}
	return d
}

func (d *declaration) addParameter(p *declaration) {
	p.isParameter = true
	d.parameters, d.inner = append(d.parameters, p), d.inner.with(p)
}

func declarationSpecifiers(n *cc.DeclarationSpecifiers) specifiers {
	s := specifiers{words: map[string]bool{}}
	for ; n != nil; n = n.DeclarationSpecifiers {
		s.add(n.TypeSpecifier, n.TypeQualifier, n.AttributeSpecifierList)
		if n.StorageClassSpecifier != nil {
			s.words[n.StorageClassSpecifier.Token.SrcStr()] = true
		}
	}
	return s
}

func typeSpecifiers(n *cc.SpecifierQualifierList) specifiers {
	s := specifiers{words: map[string]bool{}}
	for ; n != nil; n = n.SpecifierQualifierList {
		s.add(n.TypeSpecifier, n.TypeQualifier, n.AttributeSpecifierList)
	}
	return s
}

func (s *specifiers) add(t *cc.TypeSpecifier, q *cc.TypeQualifier, attributes *cc.AttributeSpecifierList) {
	if t != nil {
		s.types = append(s.types, t)
	}
	if q != nil {
		s.words[q.Token.SrcStr()] = true
		s.note(q.AttributeSpecifierList)
	}
	s.note(attributes)
}

func (s *specifiers) note(attributes *cc.AttributeSpecifierList) {
	for ; attributes != nil; attributes = attributes.AttributeSpecifierList {
		for list := attributes.AttributeSpecifier.AttributeValueList; list != nil; list = list.AttributeValueList {
			if list.AttributeValue != nil {
				s.words["attribute "+strings.Trim(list.AttributeValue.Token.SrcStr(), "_")] = true
			}
		}
	}
}

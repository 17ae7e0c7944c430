package c

import (
	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

type typeKind uint8

const (
	opaqueKind typeKind = iota // it can be named and pointed to, but not used
	voidKind
	numberKind
	pointerKind
	arrayKind
	structKind
)

// ctype is a type of C.
type ctype struct {
	kind    typeKind
	number  ir.Type
	element *ctype       // of a pointer or an array
	length  *ir.Expr     // of an array, or of the one that a parameter is declared as; nil if unknown
	tag     *declaration // of a structure
	name    string       // of an opaque type
	isConst bool
}

func numberType(t ir.Type) *ctype   { return &ctype{kind: numberKind, number: t} }
func opaqueType(name string) *ctype { return &ctype{name: name} }

// same reports whether values of two types are laid out alike.
func (t *ctype) same(u *ctype) bool {
	switch {
	case t.kind != u.kind || t.kind == opaqueKind:
		return false
	case t.kind == structKind:
		return t.tag.fields == u.tag.fields
	case t.element != nil:
		return t.element.same(u.element) && (t.kind == pointerKind || t.length == u.length)
	}
	return t.number == u.number
}

// unmodelledWords change what a type or a variable means.
var unmodelledWords = []string{"volatile", "__volatile__", "_Atomic", "__auto_type",
	"attribute vector_size", "attribute ext_vector_type", "attribute mode", "attribute alias", "attribute cleanup"}

// typeOf returns the type of a declared name.
func (l *lowering) typeOf(d *declaration) (t *ctype) {
	defer l.Descend()()
	l.within(d.names, func() { t = l.derive(l.baseType(d.specifiers), d.declarator) })
	if d.isParameter && t.kind == arrayKind {
		return &ctype{kind: pointerKind, element: t.element, length: t.length}
	}
	return t
}

func (l *lowering) baseType(s specifiers) *ctype {
	for _, word := range unmodelledWords {
		if s.words[word] {
			return opaqueType(word)
		}
	}
	t := *l.specifiedType(s.types)
	t.isConst = t.isConst || s.words["const"]
	return &t
}

func (l *lowering) specifiedType(types []*cc.TypeSpecifier) *ctype {
	has := map[cc.TypeSpecifierCase]bool{}
	for _, t := range types {
		switch has[t.Case] = true; t.Case {
		case cc.TypeSpecifierVoid:
			return &ctype{kind: voidKind}
		case cc.TypeSpecifierTypeName:
			if d := l.names.lookup(t.Token.SrcStr()); d != nil && d.specifiers.words["typedef"] {
				return l.typedef(d)
			}
			return opaqueType(t.Token.SrcStr())
		case cc.TypeSpecifierStructOrUnion:
			return l.structType(t.StructOrUnionSpecifier)
		case cc.TypeSpecifierEnum:
			return l.enumType(t.EnumSpecifier)
		case cc.TypeSpecifierBool, cc.TypeSpecifierChar, cc.TypeSpecifierShort, cc.TypeSpecifierInt,
			cc.TypeSpecifierLong, cc.TypeSpecifierSigned, cc.TypeSpecifierUnsigned,
			cc.TypeSpecifierFloat, cc.TypeSpecifierDouble:
		default:
			return opaqueType(cc.NodeSource(t))
		}
	}
	signed, unsigned := ir.Int32, ir.Uint32
	switch {
	case has[cc.TypeSpecifierDouble] && has[cc.TypeSpecifierLong]:
		return opaqueType("long double")
	case has[cc.TypeSpecifierDouble]:
		return numberType(ir.Real)
	case has[cc.TypeSpecifierFloat]:
		return numberType(ir.Real32)
	case has[cc.TypeSpecifierBool]:
		return numberType(ir.Bool)
	case has[cc.TypeSpecifierChar]:
		signed, unsigned = ir.Int8, ir.Uint8
	case has[cc.TypeSpecifierShort]:
		signed, unsigned = ir.Int16, ir.Uint16
	case has[cc.TypeSpecifierLong]:
		signed, unsigned = ir.Int, ir.Uint
	}
	if has[cc.TypeSpecifierUnsigned] {
		return numberType(unsigned)
	}
	return numberType(signed)
}

// typedef refuses lengths that vary, since they would have to be those at the typedef.
func (l *lowering) typedef(d *declaration) *ctype {
	t := l.typeOf(d)
	for part := t; part != nil; part = part.element {
		if part.length != nil && part.length.Op != ir.OpConst {
			return opaqueType(d.name)
		}
	}
	return t
}

func (l *lowering) structType(n *cc.StructOrUnionSpecifier) *ctype {
	tag := &declaration{fields: n, names: l.names}
	if n.Case != cc.StructOrUnionSpecifierDef {
		tag = l.names.lookup("tag " + n.Token.SrcStr())
	}
	if tag == nil || tag.fields == nil || n.StructOrUnion.Token.SrcStr() == "union" {
		return opaqueType(n.StructOrUnion.Token.SrcStr() + " " + n.Token.SrcStr())
	}
	return &ctype{kind: structKind, tag: tag}
}

// fieldNames has "" for a member without a name.
func fieldNames(of *ctype) (names []string) {
	for list := of.tag.fields.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		if list.StructDeclaration.StructDeclaratorList == nil {
			names = append(names, "")
		}
		for item := list.StructDeclaration.StructDeclaratorList; item != nil; item = item.StructDeclaratorList {
			names = append(names, item.StructDeclarator.Declarator.Name())
		}
	}
	return names
}

func (l *lowering) fieldType(of *ctype, name string) *ctype {
	for list := of.tag.fields.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		for item := list.StructDeclaration.StructDeclaratorList; item != nil; item = item.StructDeclaratorList {
			field := item.StructDeclarator
			switch {
			case field.Declarator == nil || field.Declarator.Name() != name:
			case field.Case == cc.StructDeclaratorBitField:
				return opaqueType("a bit-field")
			default:
				s := typeSpecifiers(list.StructDeclaration.SpecifierQualifierList)
				s.note(list.StructDeclaration.AttributeSpecifierList)
				return l.typeOf(&declaration{names: of.tag.names, specifiers: s, declarator: field.Declarator})
			}
		}
	}
	panic(l.refusal(build.Type, "the structure has no member "+name+" of its own"))
}

// enumType is unsigned unless an enumerator is negative, as in gcc and clang.
func (l *lowering) enumType(n *cc.EnumSpecifier) *ctype {
	if tag := l.names.lookup("tag " + n.Token2.SrcStr()); n.EnumeratorList == nil && tag != nil && tag.enum != nil {
		n = tag.enum
	}
	if n.EnumeratorList == nil || n.EnumTypeSpecifier != nil {
		return opaqueType("enum " + n.Token2.SrcStr())
	}
	for list := n.EnumeratorList; list != nil; list = list.EnumeratorList {
		d := l.names.lookup(list.Enumerator.Token.SrcStr())
		if d == nil || d.enum != n {
			return opaqueType("enum " + n.Token2.SrcStr())
		}
		if l.enumerator(d).Value.Int() < 0 {
			return numberType(ir.Int32)
		}
	}
	return numberType(ir.Uint32)
}

func (l *lowering) enumerator(d *declaration) *ir.Expr {
	var start cc.ExpressionNode
	value := build.Int(-1)
	for list := d.enum.EnumeratorList; ; list = list.EnumeratorList {
		if value = build.Add(value, build.Int(1)); list.Enumerator.ConstantExpression != nil {
			start, value = list.Enumerator.ConstantExpression, build.Int(0)
		}
		if list.Enumerator.Token.SrcStr() == d.name {
			break
		}
	}
	if start != nil {
		l.within(d.names, func() { value = build.Add(l.integer(start), value) })
	}
	if value.Op != ir.OpConst || ir.Int32.Wrap(value.Value.Int()) != value.Value {
		panic(l.refusal(build.Type, d.name+" is not a constant that fits an int"))
	}
	return build.Convert(ir.Int32, value)
}

// derive applies a declarator to a type. A function's declarator gives the type of its result.
func (l *lowering) derive(t *ctype, d *cc.Declarator) *ctype {
	if d == nil {
		return t
	}
	t = pointersTo(t, d.Pointer)
	for n := d.DirectDeclarator; n != nil; n = n.DirectDeclarator {
		switch n.Case {
		case cc.DirectDeclaratorIdent:
		case cc.DirectDeclaratorDecl:
			return l.derive(t, n.Declarator)
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			t = &ctype{name: "a function", element: t}
		default:
			t = l.arrayOf(t, n.AssignmentExpression)
		}
	}
	return t
}

func (l *lowering) typeName(n *cc.TypeName) *ctype {
	return l.deriveAbstract(l.baseType(typeSpecifiers(n.SpecifierQualifierList)), n.AbstractDeclarator)
}

func (l *lowering) deriveAbstract(t *ctype, d *cc.AbstractDeclarator) *ctype {
	if d == nil {
		return t
	}
	t = pointersTo(t, d.Pointer)
	for n := d.DirectAbstractDeclarator; n != nil; n = n.DirectAbstractDeclarator {
		switch n.Case {
		case cc.DirectAbstractDeclaratorDecl:
			return l.deriveAbstract(t, n.AbstractDeclarator)
		case cc.DirectAbstractDeclaratorFunc:
			t = opaqueType("a function")
		default:
			t = l.arrayOf(t, n.AssignmentExpression)
		}
	}
	return t
}

func pointersTo(t *ctype, p *cc.Pointer) *ctype {
	for ; p != nil; p = p.Pointer {
		t = &ctype{kind: pointerKind, element: t}
	}
	return t
}

// arrayOf leaves out a length that varies in a declaration outside the loop at hand, as it may have changed since.
func (l *lowering) arrayOf(element *ctype, length cc.ExpressionNode) *ctype {
	t := &ctype{kind: arrayKind, element: element}
	switch {
	case length == nil:
	case l.onlyConstants:
		l.Try(func() { t.length = l.pureInteger(length) })
	default:
		t.length = l.pureInteger(length)
	}
	if t.length != nil {
		t.length = build.Convert(ir.Int, t.length)
	}
	return t
}

// sizeOf returns the bytes of a type.
func (l *lowering) sizeOf(t *ctype) *ir.Expr {
	switch {
	case t.kind == numberKind:
		return build.Int(int64(t.number.Bits() / 8))
	case t.kind == pointerKind:
		return build.Int(8)
	case t.kind == arrayKind && t.length != nil:
		return build.Mul(t.length, l.sizeOf(t.element))
	}
	panic(l.refusal(build.Type, "the size of this type is not known"))
}

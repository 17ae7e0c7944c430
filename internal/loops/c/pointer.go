package c

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// pointee returns what a pointer from the caller points to: an array, or one object if it is never indexed.
func (l *lowering) pointee(o *object) address {
	s, t := o.storage, o.typ
	if s.Kind == loops.Local {
		panic(l.refusal(build.Pointer, "pointers that are kept in a local array or structure are not modelled"))
	}
	length := t.length
	if length == build.Int(1) { // an old way to write "any length"
		length = nil
	}
	if length == nil && !l.uses.indexed[s.path+"*"] {
		one := s.child("*", s.Name, loops.Reference, dimensions(t.element))
		return address{storage: one, subscripts: o.subscripts, alone: true}
	}
	bounds := append([]loops.Bound{dimension(length)}, dimensions(t.element)...)
	return address{storage: s.child("*", s.Name, loops.Reference, bounds), subscripts: extend(o.subscripts)}
}

// move returns a pointer plus an integer.
func (l *lowering) move(p value, by *ir.Expr) value {
	if p.element.kind == voidKind {
		panic(l.refusal(build.Pointer, "this moves a void pointer"))
	}
	if p.alone {
		if !strings.HasSuffix(p.storage.path, "*") || l.isFinal {
			panic(l.refusal(build.Pointer, "this moves a pointer to "+p.storage.Name+", which is not an array"))
		}
		l.uses.indexed[p.storage.path] = true
		return p
	}
	last := len(p.subscripts) - 1
	p.subscripts = slices.Clone(p.subscripts)
	if p.subscripts[last] != build.Int(0) {
		by = build.Add(p.subscripts[last], by)
	}
	p.subscripts[last] = by
	return p
}

func (l *lowering) dereference(p value) *object {
	if p.storage == nil {
		panic(l.refusal(build.Type, "this is not a pointer to an array"))
	}
	return &object{typ: p.element, storage: p.storage, subscripts: p.subscripts}
}

// addressOf returns a pointer to an object.
func (l *lowering) addressOf(n cc.ExpressionNode) value {
	if p, isElement := l.elementAddress(n); isElement {
		return p
	}
	o := l.object(n)
	if o.register != nil || o.constant != nil || o.typ.kind == pointerKind {
		panic(l.refusal(build.Pointer, "the address of a pointer or a constant is not modelled"))
	}
	return value{element: o.typ, address: address{storage: o.storage, subscripts: o.subscripts, alone: true}}
}

// point assigns to a pointer.
func (l *lowering) point(o *object, p value) {
	if o.register == nil {
		d := o.storage.root
		if l.frame.objects[d] != o && l.shared[d] != o || d.isGlobal || o.storage.isSaved {
			panic(l.refusal(build.Pointer, "this changes a pointer that outlives the function"))
		}
		l.uses.moved[d] = true
		l.makeRegister(o)
	}
	r, p := o.register, l.retyped(p, o.typ.element)
	if r.nullAt == l.Level() {
		r.nullAt = 0
	}
	switch {
	case p.isNull() && l.Level() == 1: // outside every loop, so no use that is already lowered can see it
		r.nullAt = 1
		return
	case p.mayBeNull:
		panic(l.refusal(build.Pointer, r.name+" is given a pointer that may be NULL"))
	case p.storage == nil || !p.element.same(o.typ.element):
		panic(l.refusal(build.Pointer, r.name+" is given something other than a pointer into an array of its own type"))
	case r.target.storage == nil:
		r.target = p.address
		for range p.subscripts {
			r.subscripts = append(r.subscripts, l.Local(r.name, ir.Int))
		}
	case r.target.storage != p.storage || len(r.subscripts) != len(p.subscripts) || r.target.alone != p.alone:
		panic(l.refusal(build.Pointer, r.name+" points into more than one array"))
	}
	if len(p.subscripts) > 1 {
		p = l.hold(p)
	}
	for k, subscript := range p.subscripts {
		l.Set(r.subscripts[k], build.Convert(ir.Int, subscript))
	}
}

// retyped converts a void pointer from the caller, which must always be converted alike.
func (l *lowering) retyped(p value, element *ctype) value {
	if p.storage == nil || p.element.kind != voidKind || element.kind != numberKind && element.kind != structKind {
		return p
	}
	if p.storage.content == nil {
		p.storage.content = element
	}
	p.element = p.storage.content
	return p
}

// makeRegister lets a pointer from the caller be assigned. It starts at subscript 0, as every local integer does.
func (l *lowering) makeRegister(o *object) {
	start := l.pointee(o)
	o.register = &register{name: o.storage.Name, target: start}
	for range start.subscripts {
		o.register.subscripts = append(o.register.subscripts, l.Local(o.storage.Name+"_at", ir.Int))
	}
}

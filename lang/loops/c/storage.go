package c

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/loops"
	"github.com/scandetect/scandetect/lang/loops/internal/build"
)

// storage is memory that no other storage overlaps. Each member of a structure has its own, and so has whatever a
// pointer from the caller points to, so an array of structures is a structure of arrays.
type storage struct {
	loops.Variable // to declare, once it is used as a number

	declared *loops.Variable
	path     string // names it in every pass
	children map[string]*storage
	root     *declaration
	isSaved  bool
	first    *ir.Expr // the value with which a saved scalar starts
}

// object is what an lvalue designates.
type object struct {
	typ        *ctype
	storage    *storage
	subscripts []*ir.Expr

	constant *ir.Expr // of a const scalar whose value is known
	register *register
}

// address is the value of a pointer: the subscripts of an object. A pointer moves only along the last.
type address struct {
	storage    *storage
	subscripts []*ir.Expr
	alone      bool // the object is not an element, so the pointer cannot move
}

// register is a pointer that the function assigns. It always points into one storage, so only subscripts vary.
type register struct {
	name       string
	target     address
	subscripts []*loops.Variable
}

// pointerUses is what the trial passes learn.
type pointerUses struct {
	moved   map[*declaration]bool // parameters and globals that are assigned
	indexed map[string]bool       // the paths of what is reached other than as *p or p->member
}

func dimensions(t *ctype) (bounds []loops.Bound) {
	for ; t.kind == arrayKind; t = t.element {
		bounds = append(bounds, dimension(t.length))
	}
	return bounds
}

func dimension(length *ir.Expr) loops.Bound {
	if length == nil {
		return loops.Bound{Lower: build.Int(0)}
	}
	return loops.Bound{Lower: build.Int(0), Upper: build.Sub(length, build.Int(1))}
}

func (l *lowering) newObject(d *declaration, t *ctype, kind loops.Kind) *object {
	s := &storage{Variable: loops.Variable{Name: d.name, Kind: kind, Bounds: dimensions(t), Pos: l.Pos}, root: d, path: d.name}
	if d.declarator != nil {
		s.path += d.declarator.Position().String()
		if pos, own := l.file.position(d.declarator.NameTok()); own {
			s.Pos = pos
		}
	}
	return &object{typ: t, storage: s}
}

// child returns the storage that a step leads to, with further dimensions.
func (s *storage) child(step, name string, kind loops.Kind, more []loops.Bound) *storage {
	if s.children == nil {
		s.children = map[string]*storage{}
	}
	if s.children[step] == nil {
		s.children[step] = &storage{root: s.root, path: s.path + step, isSaved: s.isSaved && step != "*",
			Variable: loops.Variable{Name: name, Kind: kind, Bounds: slices.Concat(s.Bounds, more), Pos: s.Pos}}
	}
	return s.children[step]
}

func (l *lowering) member(o *object, name string) *object {
	if o.typ.kind != structKind {
		panic(l.unusable(o.typ))
	}
	t, s := l.fieldType(o.typ, name), o.storage
	return &object{typ: t, storage: s.child("."+name, s.Name+"_"+name, s.Kind, dimensions(t)), subscripts: o.subscripts}
}

func (l *lowering) unusable(t *ctype) *loops.Refusal {
	if t.kind == opaqueKind {
		return l.refusal(build.Type, "this uses "+t.name+", which is not modelled")
	}
	return l.refusal(build.Type, "this uses a whole structure, or a value of the wrong type")
}

// variable declares the storage of a number.
func (l *lowering) variable(o *object) *loops.Variable {
	s := o.storage
	if l.onlyConstants {
		panic(l.refusal(build.Type, s.Name+" is not a constant"))
	}
	if s.declared == nil {
		s.Type = o.typ.number
		s.declared, l.used = l.Function.Declare(s.Variable), append(l.used, s)
		if s.isSaved {
			l.Save(s.declared, s.first)
		}
	}
	return s.declared
}

// load returns the value of an object. That of an array is a pointer to its first element.
func (l *lowering) load(o *object) value {
	switch {
	case o.constant != nil:
		return value{number: o.constant}
	case o.typ.kind == numberKind:
		return value{number: l.variable(o).Read(o.subscripts...)}
	case o.typ.kind == arrayKind:
		return value{element: o.typ.element, address: address{storage: o.storage, subscripts: extend(o.subscripts)}}
	case o.typ.kind != pointerKind:
		panic(l.unusable(o.typ))
	case o.register == nil:
		return value{element: o.typ.element, address: l.pointee(o)}
	case o.register.target.storage == nil:
		panic(l.refusal(build.Pointer, o.register.name+" is used before it points to an array"))
	}
	v := value{element: o.typ.element, address: o.register.target}
	v.subscripts = nil
	for _, subscript := range o.register.subscripts {
		v.subscripts = append(v.subscripts, subscript.Read())
	}
	return v
}

func extend(subscripts []*ir.Expr) []*ir.Expr { return append(slices.Clone(subscripts), build.Int(0)) }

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
		return address{s.child("*", s.Name, loops.Reference, dimensions(t.element)), o.subscripts, true}
	}
	bounds := append([]loops.Bound{dimension(length)}, dimensions(t.element)...)
	return address{storage: s.child("*", s.Name, loops.Reference, bounds), subscripts: extend(o.subscripts)}
}

// move returns a pointer plus an integer.
func (l *lowering) move(p value, by *ir.Expr) value {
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
	return value{element: o.typ, address: address{o.storage, o.subscripts, true}}
}

// store assigns to an object, and returns the value of the assignment.
func (l *lowering) store(o *object, v value, isUsed bool) value {
	if o.typ.kind == pointerKind {
		l.point(o, v)
		return l.load(o)
	}
	if o.typ.kind != numberKind || o.constant != nil {
		panic(l.unusable(o.typ))
	}
	number, target := convert(o.typ.number, l.numberOf(v)), l.variable(o)
	if isUsed && len(o.subscripts) > 0 {
		number = l.Hold(number)
	}
	if l.Set(target, number, o.subscripts...); len(o.subscripts) == 0 {
		number = target.Read()
	}
	return value{number: number}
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
	r := o.register
	switch {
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

// makeRegister lets a pointer from the caller be assigned. It starts at subscript 0, as every local integer does.
func (l *lowering) makeRegister(o *object) {
	start := l.pointee(o)
	o.register = &register{name: o.storage.Name, target: start}
	for range start.subscripts {
		o.register.subscripts = append(o.register.subscripts, l.Local(o.storage.Name+"_at", ir.Int))
	}
}

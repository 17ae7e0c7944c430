package c

import (
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// storage is memory that no other storage overlaps. Each member of a structure has its own, and so has whatever a
// pointer from the caller points to, so an array of structures is a structure of arrays.
type storage struct {
	loops.Variable // to declare, once it is used as a number

	declared    *loops.Variable
	path        string // names it in every pass
	children    map[string]*storage
	root        *declaration
	isSaved     bool
	isAllocated bool
	content     *ctype   // what a void pointer from the caller was first converted to point to
	first       *ir.Expr // the value with which a saved scalar starts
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
	mayBeNull  bool
	alone      bool // the object is not an element, so the pointer cannot move
}

// register is a pointer that the function assigns. It always points into one storage, so only subscripts vary.
type register struct {
	name       string
	target     address
	subscripts []*loops.Variable
	nullAt     int // the level at which it was given NULL, for as long as it may still hold that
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
	s := &storage{root: d, path: d.name}
	s.Variable = loops.Variable{Name: d.name, Kind: kind, Bounds: dimensions(t), Pos: l.Pos}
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
	return l.refusal(build.Type, "this copies an array, or uses a value of the wrong type")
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
		if s.isSaved && s.first != nil {
			l.Save(func() { l.Set(s.declared, s.first) }, s.declared)
		} else if s.isSaved {
			l.Save(nil, s.declared)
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
	case o.typ.kind == structKind:
		return value{record: o}
	case o.typ.kind != pointerKind:
		panic(l.unusable(o.typ))
	case o.register == nil:
		return value{element: o.typ.element, address: l.pointee(o)}
	case o.register.target.storage == nil:
		panic(l.refusal(build.Pointer, o.register.name+" is used before it points to an array"))
	}
	v := value{element: o.typ.element, address: o.register.target}
	v.subscripts, v.mayBeNull = nil, o.register.nullAt != 0
	for _, subscript := range o.register.subscripts {
		v.subscripts = append(v.subscripts, subscript.Read())
	}
	return v
}

func extend(subscripts []*ir.Expr) []*ir.Expr { return append(slices.Clone(subscripts), build.Int(0)) }

// store assigns to an object, and returns the value of the assignment.
func (l *lowering) store(o *object, v value, isUsed bool) value {
	if o.typ.kind == pointerKind {
		if l.point(o, v); !isUsed {
			return value{}
		}
		return l.load(o)
	}
	if o.typ.kind == structKind && v.record != nil && v.record.typ.same(o.typ) {
		to, from := *o, *v.record // their subscripts may read a member that is assigned
		to.subscripts, from.subscripts = ir.Map(to.subscripts, l.Hold), ir.Map(from.subscripts, l.Hold)
		for _, name := range fieldNames(o.typ) {
			l.store(l.member(&to, name), l.load(l.member(&from, name)), false)
		}
		o = &to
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

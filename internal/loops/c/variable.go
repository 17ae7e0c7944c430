package c

import (
	"cmp"
	"regexp"
	"slices"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// named returns the object that a name stands for.
func (l *lowering) named(name string) *object {
	d := l.names.lookup(name)
	switch {
	case d == nil:
		panic(l.refusal(build.Type, name+" is not declared"))
	case d.enum != nil:
		return &object{typ: numberType(ir.Int32), constant: l.enumerator(d)}
	}
	if global := l.file.globals.lookup(name); d.specifiers.words["extern"] && global != nil {
		d = global
	}
	if o := l.frame.objects[d]; o != nil {
		return o
	}
	return l.sharedObject(d)
}

// sharedObject returns a variable that outlives the code at hand: a global, a static, or one declared outside a part.
func (l *lowering) sharedObject(d *declaration) *object {
	if o := l.shared[d]; o != nil {
		return o
	}
	defer l.constantsOnly()()
	o := l.newObject(d, l.typeOf(d), loops.Reference)
	l.shared[d] = o
	var first *ir.Expr
	if o.typ.kind == numberKind && d.value != nil && d.value.AssignmentExpression != nil {
		l.within(d.names, func() {
			l.Try(func() {
				first = l.pure(func() *ir.Expr { return convert(o.typ.number, l.number(d.value.AssignmentExpression)) })
			})
		})
	}
	if first != nil && first.Op != ir.OpConst {
		first = nil
	}
	switch {
	case o.typ.isConst && first != nil:
		o.constant = first
	case o.typ.kind == arrayKind && o.typ.element.isConst && d.value != nil && !d.isParameter:
		l.table(d, o)
	case d.specifiers.words["static"] && !d.isGlobal && !l.IsPart:
		o.storage.isSaved, o.storage.first = true, first
	case o.typ.kind == pointerKind && l.uses.moved[d]:
		l.makeRegister(o)
	case o.typ.kind == numberKind && !d.isGlobal && l.counters[d.name]:
		o.storage.Kind = loops.Value
	}
	return o
}

// constantsOnly makes reading a variable a refusal, until the function that it returns is called.
func (l *lowering) constantsOnly() (restore func()) {
	before := l.onlyConstants
	l.onlyConstants = true
	return func() { l.onlyConstants = before }
}

// table makes a small constant array a local that is filled on entry. Any other stays an argument.
func (l *lowering) table(d *declaration, o *object) {
	var values []*ir.Expr
	l.within(d.names, func() {
		l.Try(func() { l.pure(func() *ir.Expr { values = l.elements(o.typ, d.value); return nil }) })
	})
	if len(values) == 0 || len(values) > build.MaxTable || len(ir.Reads(values...)) > 0 {
		return
	}
	if o.typ.length == nil {
		o.typ = &ctype{kind: arrayKind, element: o.typ.element, length: build.Int(int64(len(values)))}
	}
	o.storage.Kind, o.storage.Bounds = loops.Local, dimensions(o.typ)
	l.onlyConstants = false
	l.OnEntry(func() { l.fill(o, values) })
}

// elements returns the values in the braces of an array of numbers, but for trailing zeros in a longer array.
func (l *lowering) elements(t *ctype, n *cc.Initializer) (values []*ir.Expr) {
	if n.Case != cc.InitializerInitList {
		panic(l.refusal(build.Statement, "an array can start only from a list of numbers"))
	}
	for list := n.InitializerList; list != nil; list = list.InitializerList {
		item := list.Initializer
		if t.length != nil && isZero(n) {
			return nil
		}
		if list.Designation != nil || item.AssignmentExpression == nil || t.element.kind != numberKind {
			panic(l.refusal(build.Statement, "nested and designated initialisers are not modelled"))
		}
		values = append(values, l.Hold(convert(t.element.number, l.number(item.AssignmentExpression))))
	}
	return values
}

// isZero recognises 0, in any number of braces.
func isZero(n *cc.Initializer) bool {
	if list := n.InitializerList; list != nil {
		return list.Designation == nil && list.InitializerList == nil && isZero(list.Initializer)
	}
	return n.AssignmentExpression != nil && cc.NodeSource(n.AssignmentExpression) == "0"
}

func (l *lowering) fill(array *object, values []*ir.Expr) {
	for k, number := range values {
		l.store(l.dereference(l.move(l.load(array), build.Int(int64(k)))), value{number: number}, false)
	}
}

// parameter declares one of the function's own parameters. One that cannot be modelled matters only if it is used.
func (l *lowering) parameter(d *declaration) {
	o := l.newObject(d, l.typeOf(d), loops.Value)
	l.frame.objects[d] = o
	if o.typ.kind == numberKind {
		l.variable(o)
	} else if l.uses.moved[d] {
		l.makeRegister(o)
	}
}

// declare runs a declaration within a function.
func (l *lowering) declare(n *cc.Declaration) {
	var variables []*declaration
	l.names, variables = l.file.declare(l.names, n)
	for _, d := range variables {
		if words := d.specifiers.words; words["typedef"] || words["static"] || words["extern"] {
			continue
		}
		l.at(d.declarator.NameTok())
		l.within(&scope{newest: d, outer: d.names}, func() { l.local(d) })
	}
}

func (l *lowering) local(d *declaration) {
	o := l.newLocal(d, l.typeOf(d))
	switch t := o.typ; {
	case t.kind == arrayKind:
		l.localArray(o, d.value)
	case d.value == nil && t.kind == numberKind: // so that no value seems to come from an earlier iteration
		l.store(o, value{number: ir.Truth(false)}, false)
	case d.value == nil:
	case d.value.AssignmentExpression == nil:
		l.fillMembers(o, d.value.InitializerList)
	case t.kind == pointerKind && nullPointer.MatchString(cc.NodeSource(d.value.AssignmentExpression)):
		o.register.nullAt = cmp.Or(l.Level(), -1)
	default:
		l.assign(func() *object { return o }, d.value.AssignmentExpression, false)
	}
}

var nullPointer = regexp.MustCompile(`^[( ]*(void *\* *\) *)?0[) ]*$`)

// fillMembers starts a structure of numbers from a list in braces.
func (l *lowering) fillMembers(o *object, list *cc.InitializerList) {
	if o.typ.kind != structKind {
		panic(l.refusal(build.Statement, "braces are modelled only as the first value of an array or a structure"))
	}
	for _, name := range fieldNames(o.typ) {
		v := value{number: ir.Truth(false)}
		if list != nil {
			if list.Designation != nil || list.Initializer.AssignmentExpression == nil {
				panic(l.refusal(build.Statement, "nested and designated initialisers are not modelled"))
			}
			v, list = l.value(list.Initializer.AssignmentExpression), list.InitializerList
		}
		l.store(l.member(o, name), v, false)
	}
}

func (l *lowering) newLocal(d *declaration, t *ctype) *object {
	for part := t; part != nil; part = part.element {
		if part.length != nil && part.length.Op != ir.OpConst && t.kind == arrayKind {
			part.length = l.Hold(part.length)
		}
	}
	o := l.newObject(d, t, loops.Local)
	if l.frame.objects[d] = o; t.kind == pointerKind {
		o.register = &register{name: d.name}
	}
	return o
}

func (l *lowering) localArray(o *object, start *cc.Initializer) {
	var values []*ir.Expr
	if start != nil {
		if values = l.elements(o.typ, start); o.typ.length == nil {
			o.typ = &ctype{kind: arrayKind, element: o.typ.element, length: build.Int(int64(len(values)))}
		}
	}
	varies := func(b loops.Bound) bool { return b.Upper == nil || b.Upper.Op != ir.OpConst }
	if start != nil || slices.ContainsFunc(o.storage.Bounds, varies) {
		l.allocate(o.storage, o.typ)
	}
	l.fill(o, values)
}

// allocate gives an array of numbers new storage, full of zeros.
func (l *lowering) allocate(s *storage, t *ctype) {
	var lengths []*ir.Expr
	for s.Bounds = nil; t.kind == arrayKind && t.length != nil; t = t.element {
		s.Bounds, lengths = append(s.Bounds, loops.Bound{Sized: true}), append(lengths, t.length)
	}
	if t.kind != numberKind {
		panic(l.refusal(build.Type, "only arrays of numbers can be made here"))
	}
	l.Emit(&loops.Allocate{Pos: l.Pos, Target: l.variable(&object{typ: t, storage: s}), Lengths: lengths})
}

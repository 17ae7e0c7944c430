package golang

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/loops"
)

// variable returns the storage of a variable. One that the lowered code does not declare is an argument of the model.
func (l *lowering) variable(name *ast.Ident, object *types.Var) operand {
	for f := l.frame; f != nil; f = f.scope {
		if o, ok := f.variables[object]; ok {
			l.noteRegister(object, o)
			return o
		}
	}
	if o, ok := l.outside[object]; ok {
		return o
	}
	global := object.Parent() == object.Pkg().Scope()
	if global && l.source.Loop == nil && l.shadows(object) {
		l.refuse(name, codeStatement, "the package's variable %s has the name of a parameter", name.Name)
	}
	o := l.place(Place{Expr: object.Name(), Type: object.Type(), Shared: true}, object.Name())
	if s, ok := o.(*slice); ok && !global {
		s.frame = l.frame.outermost()
		s.region = s.frame.region
	}
	l.outside[object] = o
	return o
}

// shadows reports whether the name of a package's variable means something else at the start of the function.
func (l *lowering) shadows(global *types.Var) bool {
	signature := l.source.Signature
	same := func(v *types.Var) bool { return v != nil && v.Name() == global.Name() }
	return same(signature.Recv()) || slices.ContainsFunc(slices.Collect(signature.Params().Variables()), same) ||
		slices.ContainsFunc(slices.Collect(signature.Results().Variables()), same)
}

// parameter returns the storage of a parameter or the receiver of the function that is being modelled.
func (l *lowering) parameter(v *types.Var) operand {
	o := l.place(Place{Expr: v.Name(), Type: v.Type()}, v.Name())
	if s, ok := o.(*slice); ok {
		s.name, s.frame, s.region = v.Name(), l.frame, l.region
		l.holders = append(l.holders, s)
	}
	return o
}

// place returns storage that the caller fills.
func (l *lowering) place(p Place, name string) operand {
	switch t := l.underlying(p.Type).(type) {
	case *types.Struct:
		return &record{of: t, fields: make([]operand, t.NumFields()), declare: func(field *types.Var) operand {
			if field.Name() == "_" || !field.Exported() && field.Pkg() != l.pkg.Types {
				return opaque{of: field.Type()}
			}
			return l.place(Place{Expr: p.Expr + "." + field.Name(), Type: field.Type(), Shared: p.Shared}, field.Name())
		}}
	case *types.Pointer:
		var target operand
		return pointer{func() operand {
			if target == nil {
				l.translation.NotNil = append(l.translation.NotNil, p.Expr)
				behind := Place{Expr: "(*" + p.Expr + ")", Type: t.Elem(), Shared: true}
				if _, isStruct := l.underlying(t.Elem()).(*types.Struct); isStruct {
					behind.Expr = p.Expr
				}
				target = l.place(behind, name)
			}
			return target
		}}
	}
	shape, stored := l.layoutOf(p.Type)
	if !stored {
		return opaque{p.Type}
	}
	kind := loops.Value
	if !l.isString(p.Type) && (p.Shared || slices.Contains(shape.extents, anyLength)) {
		kind = loops.Reference
	}
	p.Variables = l.declareParts(l.publicName(name, p.Expr), kind, shape)
	l.translation.Places = append(l.translation.Places, p)
	if len(shape.extents) == 0 {
		return cell{parts: p.Variables}
	}
	whole := view{array: &array{layout: shape, parts: p.Variables, place: p.Expr}}
	if shape.extents[0] != anyLength {
		return fixed{whole}
	}
	return &slice{view: whole}
}

// publicName returns a name for an argument or result that no other has: the short one if it is free, or else one
// made of its Go expression.
func (l *lowering) publicName(short, expr string) string {
	taken := func(name string) bool {
		for result := range l.source.Signature.Results().Variables() {
			if result.Name() == name && expr != name {
				return true
			}
		}
		return slices.ContainsFunc(l.function.Variables, func(v *loops.Variable) bool {
			return v.Kind != loops.Local && (v.Name == name || v.Name == partName(name, 0, 2))
		})
	}
	if !taken(short) {
		return short
	}
	name := strings.NewReplacer(".", "_", "(*", "", ")", "").Replace(expr)
	for taken(name) {
		name += "_"
	}
	return name
}

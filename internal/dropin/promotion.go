package dropin

// A new method must not change what a selector means, in its own type or in one that embeds it.

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/loops/golang"
)

// checkPromotion refuses a method's name if it would hide a field or method of the user's, or make one ambiguous. It
// may hide a name that came with another drop-in, as its original hides that one's, unless the user's code selects it.
func (p *project) checkPromotion(d *dropIn, name string) error {
	receiver := d.signature.Signature.Recv()
	if receiver == nil {
		return nil
	}
	pkg, own := p.file.Go, definedBy(receiver.Type())
	displaced := func(outer types.Type) types.Object {
		other, path, _ := types.LookupFieldOrMethod(outer, true, pkg.Types, name)
		if method, ok := other.(*types.Func); ok && definedBy(method.Signature().Recv().Type()) == own {
			return nil // from an earlier run
		} else if other == nil || !embeds(outer, own, len(path)-1) {
			return nil
		}
		return other
	}
	refuse := func(at ast.Node, other types.Object) error {
		return fmt.Errorf("%v: the drop-in for %s needs the name %s, which is taken: here it means that of %v",
			pkg.Fset.Position(at.Pos()), d.Func, name, pkg.Fset.Position(other.Pos()))
	}
	for _, file := range pkg.Files {
		if golang.IsDropIn(file) {
			continue
		}
		for node := range ast.Preorder(file) {
			var outer types.Type
			isUse := false
			switch node := node.(type) {
			case *ast.TypeSpec:
				outer = pkg.Info.TypeOf(node.Name)
			case *ast.SelectorExpr:
				if node.Sel.Name == name {
					outer, isUse = pkg.Info.TypeOf(node.X), true
				}
			}
			if outer == nil {
				continue
			}
			if other := displaced(outer); other != nil && (isUse || !p.cameWithDropIn(other)) {
				return refuse(node, other)
			}
		}
	}
	return nil
}

// cameWithDropIn reports whether a method is a drop-in of the package, or a loop that one has replaced.
func (p *project) cameWithDropIn(object types.Object) bool {
	method, ok := object.(*types.Func)
	if !ok {
		return false
	}
	owner := definedBy(method.Signature().Recv().Type())
	if owner == nil || owner.Pkg() != p.file.Go.Types {
		return false
	}
	name := owner.Name() + "." + method.Name()
	for _, requests := range p.ledger.requests {
		if slices.ContainsFunc(requests, func(r Request) bool {
			return r.Replace && name == load.PlainName(r.Func) || !r.Replace && name == r.Func+"Scan"
		}) {
			return true
		}
	}
	return false
}

// embeds reports whether a type is a given one, or embeds it at most so deep.
func embeds(outer types.Type, inner *types.TypeName, depth int) bool {
	if definedBy(outer) == inner {
		return true
	}
	if fields, ok := pointee(outer).Underlying().(*types.Struct); ok && depth > 0 {
		for field := range fields.Fields() {
			if field.Embedded() && embeds(field.Type(), inner, depth-1) {
				return true
			}
		}
	}
	return false
}

// definedBy returns the declaration of a type or of what it points to, or nil if it has none.
func definedBy(t types.Type) *types.TypeName {
	if named, ok := pointee(t).(*types.Named); ok {
		return named.Origin().Obj()
	}
	return nil
}

func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

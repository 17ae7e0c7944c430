package golang

// Recognising the drop-ins of a package. A call of one is modelled as a call of its original.

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/scandetect/scandetect/internal/origin/stamp"
)

// IsDropIn reports whether scandetect wrote a file.
func IsDropIn(file *ast.File) bool {
	return len(file.Comments) > 0 && stamp.IsGenerated([]byte(file.Comments[0].List[0].Text))
}

// HasDropIn reports whether the package has a drop-in for a function.
func (f *Function) HasDropIn() bool {
	f.pkg.declaration(f.pkg.Info.Defs[f.Decl.Name].(*types.Func))
	for object, decl := range f.pkg.declarations {
		if decl == f.Decl && object.Pos() != decl.Name.Pos() {
			return true
		}
	}
	return false
}

// seeThroughDropIns gives each drop-in the declaration of its original.
func (p *Package) seeThroughDropIns() {
	originals := map[string]*ast.FuncDecl{}
	dropIns := map[*types.Func]*ast.FuncDecl{}
	for object, decl := range p.declarations {
		if IsDropIn(p.fileAt(decl.Pos())) {
			dropIns[object] = decl
		} else {
			originals[stamp.FuncName(decl)] = decl
		}
	}
	for object, decl := range dropIns {
		fast := stamp.FuncName(decl)
		for _, name := range []string{stamp.PlainName(fast), strings.TrimSuffix(fast, "Scan")} {
			original := originals[name]
			isCalled := original != nil && mentions(decl.Body, original.Name.Name)
			if isCalled && p.spellSignature(decl) == p.spellSignature(original) {
				p.declarations[object] = original
			}
		}
	}
}

func mentions(within ast.Node, name string) bool {
	for node := range ast.Preorder(within) {
		if ident, ok := node.(*ast.Ident); ok && ident.Name == name {
			return true
		}
	}
	return false
}

// spellSignature returns what a function takes and gives, which for a stale drop-in may not be what its original does.
func (p *Package) spellSignature(decl *ast.FuncDecl) string {
	signature := p.Info.Defs[decl.Name].(*types.Func).Signature()
	isPointer := false
	if signature.Recv() != nil {
		_, isPointer = types.Unalias(signature.Recv().Type()).(*types.Pointer)
	}
	return fmt.Sprint(isPointer, typeParameters(signature).Len(),
		p.spellTypeArgs(typesOf(signature.Params())), "→", p.spellTypeArgs(typesOf(signature.Results())))
}

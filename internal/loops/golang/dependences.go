package golang

// What a model takes from outside its function's text, and so must be the same wherever code made from it runs.

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/scandetect/scandetect/internal/origin/stamp"
)

// Dependences are the declarations that a model was made from.
type Dependences struct {
	Declarations []Declaration
	Constants    []*types.Const // those that the package's own functions and types name
	DropIns      []string       // through which it reaches their originals

	// Undeclared holds the names whose meaning would change if the package declared them: those of Go's own, and the
	// methods that a type has from an embedded one.
	Undeclared []string
}

// Declaration is that of a function, method, type, constant or variable at the top level of a package.
type Declaration struct {
	Package *Package
	File    *ast.File
	Name    string // Ema or Filter.Run
}

// Dependences follows translations of the function into the packages that it imports. It passes over the fields of a
// struct that are not used, and the bodies of functions that were not inlined.
func (f *Function) Dependences(translations ...*Translation) *Dependences {
	t := &tracer{Dependences: new(Dependences), root: f.pkg, seen: map[visit]bool{}}
	var entered []*ast.FuncDecl
	for _, translation := range translations {
		for _, decl := range translation.entered {
			addOnce(&entered, decl)
		}
	}
	for _, decl := range entered {
		t.declared(f.pkg, decl, stamp.FuncName(decl))
		t.walk(f.pkg, decl, values)
	}
	return t.Dependences
}

// concern is what matters about some syntax.
type concern int

const (
	values   concern = iota // it is code or a type that the model has taken in
	indirect                // it only decides a constant, or the type of a variable
	storage                 // the size of its type is asked for, so every field counts
)

type visit struct {
	object types.Object
	concern
}

type tracer struct {
	*Dependences
	root *Package
	seen map[visit]bool
}

func addOnce[T comparable](list *[]T, item T) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

func (t *tracer) declared(p *Package, at ast.Node, name string) {
	addOnce(&t.Declarations, Declaration{p, p.fileAt(at.Pos()), name})
}

func (t *tracer) walk(p *Package, within ast.Node, c concern) {
	ast.Inspect(within, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.StructType:
			return c == storage
		case *ast.CallExpr:
			if c != storage && measuresStorage(p.Info, node) {
				t.walk(p, node, storage)
			}
		case *ast.SelectorExpr:
			if selection := p.Info.Selections[node]; selection != nil {
				t.embedded(selection, c)
			}
		case *ast.CompositeLit:
			t.unnamedFields(p.Info.TypeOf(node), node, c)
		case *ast.Ident:
			if object := p.Info.Uses[node]; object != nil {
				t.use(p, object, c)
			}
		}
		return true
	})
}

// measuresStorage reports whether a call is of unsafe.Sizeof or the like.
func measuresStorage(info *types.Info, call *ast.CallExpr) bool {
	selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	return ok && info.Uses[selector.Sel] != nil && info.Uses[selector.Sel].Pkg() == types.Unsafe
}

// embedded follows the fields that a selector goes through without naming them.
func (t *tracer) embedded(selection *types.Selection, c concern) {
	holder, path := selection.Recv(), selection.Index()
	for _, index := range path[:len(path)-1] {
		if pointer, ok := holder.Underlying().(*types.Pointer); ok {
			holder = pointer.Elem()
		}
		if named, ok := types.Unalias(holder).(*types.Named); ok && named.Obj().Pkg() == t.root.Types {
			addOnce(&t.Undeclared, named.Obj().Name()+"."+selection.Obj().Name())
		}
		fields, ok := holder.Underlying().(*types.Struct)
		if !ok {
			return
		}
		t.follow(fields.Field(index), c)
		holder = fields.Field(index).Type()
	}
}

// unnamedFields follows the fields that a literal fills by their order.
func (t *tracer) unnamedFields(of types.Type, literal *ast.CompositeLit, c concern) {
	if of == nil || len(literal.Elts) == 0 {
		return
	}
	_, isKeyed := literal.Elts[0].(*ast.KeyValueExpr)
	if fields, ok := of.Underlying().(*types.Struct); ok && !isKeyed {
		for field := range fields.Fields() {
			t.follow(field, c)
		}
	}
}

func (t *tracer) use(user *Package, object types.Object, c concern) {
	if object.Pkg() == nil {
		if user == t.root && object.Parent() == types.Universe {
			addOnce(&t.Undeclared, object.Name())
		}
		return
	}
	known, isConstant := object.(*types.Const)
	isKnown := isConstant && known.Val().Kind() != constant.Unknown && t.sourceOf(object) != nil
	if isKnown && user == t.root && c == values && object.Parent() == object.Pkg().Scope() {
		addOnce(&t.Constants, known)
	}
	t.follow(object, c)
}

// sourceOf returns the package that declares an object, or nil for math and unsafe, whose declarations are fixed.
func (t *tracer) sourceOf(object types.Object) *Package {
	if object.Pkg() == t.root.Types {
		return t.root
	} else if t.root.imported == nil {
		return nil
	}
	p, _ := t.root.imported.byTypes.Load(object.Pkg())
	source, _ := p.(*Package)
	return source
}

// follow goes on to the declaration of an object.
func (t *tracer) follow(object types.Object, c concern) {
	p := t.sourceOf(object)
	if p == nil || t.seen[visit{object, c}] {
		return
	}
	t.seen[visit{object, c}] = true
	file, decided := p.fileAt(object.Pos()), max(c, indirect)
	if file == nil {
		return
	}
	if variable, ok := object.(*types.Var); ok && variable.IsField() {
		t.walk(p, typeOfField(file, object.Pos()), c)
		return
	}
	switch decl := declarationAt(file, object.Pos()).(type) {
	case *ast.FuncDecl:
		if IsDropIn(file) {
			addOnce(&t.DropIns, stamp.FuncName(decl))
		} else if c != values {
			t.declared(p, decl, stamp.FuncName(decl))
			t.walk(p, decl.Type, c)
		}
	case *ast.TypeSpec:
		t.declared(p, decl, object.Name())
		t.walk(p, decl, c)
	case *ast.ValueSpec:
		t.declared(p, decl, object.Name())
		if decl.Type != nil {
			t.walk(p, decl.Type, c)
		}
		if _, isConstant := object.(*types.Const); isConstant || decl.Type == nil {
			for _, value := range decl.Values {
				t.walk(p, value, decided)
			}
		}
	}
}

// declarationAt returns the declaration at the top level whose name is at a position, or nil. For a constant that
// repeats the one before, it is that one's.
func declarationAt(file *ast.File, pos token.Pos) ast.Node {
	isAt := func(name *ast.Ident) bool { return name.Pos() == pos }
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if isAt(d.Name) {
				return d
			}
		case *ast.GenDecl:
			var stated *ast.ValueSpec
			for _, spec := range d.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					if isAt(spec.Name) {
						return spec
					}
				case *ast.ValueSpec:
					if stated == nil || spec.Type != nil || spec.Values != nil {
						stated = spec
					}
					if slices.ContainsFunc(spec.Names, isAt) {
						return stated
					}
				}
			}
		}
	}
	return nil
}

// typeOfField returns the type of the innermost field around a position.
func typeOfField(file *ast.File, pos token.Pos) (found ast.Expr) {
	ast.Inspect(file, func(node ast.Node) bool {
		if node == nil || !contains(node, pos) {
			return false
		} else if field, ok := node.(*ast.Field); ok {
			found = field.Type
		}
		return true
	})
	return found
}

// fileAt returns the file that holds a position, or nil.
func (p *Package) fileAt(pos token.Pos) *ast.File {
	for _, file := range p.Files {
		if file.FileStart <= pos && pos <= file.FileEnd {
			return file
		}
	}
	return nil
}

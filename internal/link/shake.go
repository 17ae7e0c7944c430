package link

// Finding what is used. That goes by names and not by types, so that one pass covers every build, and it may keep a
// little too much.

import (
	"go/ast"
	"go/types"
	"maps"
)

// mentions holds the names that some code uses.
type mentions struct {
	names    map[string]bool // on their own
	selected map[string]bool // after a dot
}

func newMentions() mentions { return mentions{map[string]bool{}, map[string]bool{}} }

func (m mentions) add(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			m.names[node.Name] = true
		case *ast.SelectorExpr:
			m.selected[node.Sel.Name] = true
			m.add(node.X)
			return false
		case *ast.Field:
			m.add(node.Type)
			return false
		case *ast.InterfaceType: // whatever has to satisfy it needs its methods
			for _, method := range node.Methods.List {
				for _, name := range method.Names {
					m.selected[name.Name] = true
				}
			}
		case *ast.FuncDecl:
			m.addFunction(node)
			return false
		}
		return true
	})
}

// addFunction passes over the names of the parameters, which hide those of the package in the body.
func (m mentions) addFunction(function *ast.FuncDecl) {
	inner := mentions{map[string]bool{}, m.selected}
	hide := func(list *ast.FieldList) {
		for k := 0; list != nil && k < len(list.List); k++ {
			for _, name := range list.List[k].Names {
				delete(inner.names, name.Name)
			}
		}
	}
	if function.Body != nil {
		inner.add(function.Body)
	}
	hide(function.Type.Params)
	inner.add(function.Type)
	hide(function.Type.TypeParams)
	maps.Copy(m.names, inner.names)
}

// Shake returns the declarations of a package that its importers need.
func Shake(files []*File, importPath string, importers []*File) map[ast.Decl]bool {
	// The standard library calls these methods through its own interfaces.
	used := mentions{map[string]bool{}, map[string]bool{"Error": true, "String": true}}
	for _, importer := range importers {
		importer.addUses(used, importPath)
	}
	keeps := map[ast.Decl]bool{}
	for grown := len(used.names) > 0; grown; {
		grown = false
		for _, f := range files {
			for _, decl := range f.declarations() {
				if !keeps[decl] && used.needs(decl) {
					keeps[decl], grown = true, true
					used.add(decl)
				}
			}
		}
	}
	return keeps
}

// addUses adds the names that a file takes from a package, and the methods that it calls. It may call those of a value
// that another file has got from that package.
func (f *File) addUses(used mentions, importPath string) {
	local := ""
	for _, spec := range f.tree.Imports {
		if pathOf(spec) == importPath {
			local = nameOf(spec)
		}
	}
	for node := range ast.Preorder(f.tree) {
		if selector, ok := node.(*ast.SelectorExpr); !ok {
			continue
		} else if qualifier, ok := selector.X.(*ast.Ident); ok && qualifier.Name == local {
			used.names[selector.Sel.Name] = true
		} else {
			used.selected[selector.Sel.Name] = true
		}
	}
}

// needs reports whether a declaration gives one of the names. A group stays whole, as its constants may count their places.
func (m mentions) needs(decl ast.Decl) bool {
	if function, ok := decl.(*ast.FuncDecl); ok && function.Recv != nil {
		return m.selected[function.Name.Name] && m.names[receiverOf(function)]
	} else if ok {
		return m.names[function.Name.Name] || function.Name.Name == "init"
	}
	general, _ := decl.(*ast.GenDecl)
	for _, spec := range general.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if m.names[spec.Name.Name] {
				return true
			}
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				if m.names[name.Name] {
					return true
				}
			}
		}
	}
	return false
}

func receiverOf(method *ast.FuncDecl) string {
	for node := range ast.Preorder(method.Recv.List[0].Type) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// Borrowed returns the names of the file's imports, and those of Go's own that it uses.
func (f *File) Borrowed() map[string]bool {
	used := newMentions()
	for _, decl := range f.declarations() {
		used.add(decl)
	}
	maps.DeleteFunc(used.names, func(name string, _ bool) bool { return types.Universe.Lookup(name) == nil })
	for _, spec := range f.tree.Imports {
		used.names[nameOf(spec)] = true
	}
	return used.names
}

// Package harness calls the Go functions that models were made from, through package probe: to check a model against
// its original, and in the test that comes with a drop-in.
package harness

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/harness/probe"
	"github.com/scandetect/scandetect/internal/loops/golang"
)

// Parameters returns the receiver of a signature, if it has one, and then its parameters.
func Parameters(signature *types.Signature) []*types.Var {
	parameters := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		return slices.Insert(parameters, 0, signature.Recv())
	}
	return parameters
}

// Places returns how a probe finds each place of a function, and the Go for the list of globals that it then needs.
func Places(f *golang.Function, translation *golang.Translation) (places []probe.Place, globals []string) {
	var roots []string
	for _, parameter := range Parameters(f.Signature) {
		roots = append(roots, parameter.Name())
	}
	for _, place := range translation.Places {
		path := strings.NewReplacer("(*", "", ")", "").Replace(place.Expr)
		root, _, _ := strings.Cut(path, ".")
		if !slices.Contains(roots, root) {
			roots, globals = append(roots, root), append(globals, "&"+root)
		}
		places = append(places, probe.Place{Root: slices.Index(roots, root), Path: path})
	}
	return places, globals
}

// Value returns the Go, within its package, for a function as a value. It may be given another name.
func Value(f *golang.Function, name string) string {
	var typeArgs string
	if len(f.TypeArgs) > 0 {
		_, typeArgs, _ = strings.Cut(f.Name, "[")
		typeArgs = "[" + typeArgs
	}
	if f.Decl.Recv == nil {
		return name + typeArgs
	}
	receiver, _, _ := strings.Cut(f.Name, ".")
	if _, isPointer := ast.Unparen(f.Decl.Recv.List[0].Type).(*ast.StarExpr); isPointer {
		return "(*" + receiver + typeArgs + ")." + name
	}
	return receiver + typeArgs + "." + name
}

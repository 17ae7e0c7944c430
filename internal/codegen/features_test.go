package codegen_test

import (
	"go/ast"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/scandetect/scandetect/internal/driver"
)

// implied holds what comes with a feature, as the documentation of archsimd.X86Features says.
var implied = map[string][]string{"AVX2": {"AVX"}, "AVX512": {"AVX512F", "AVX512BW"}}

var (
	documentedFeatures = regexp.MustCompile(`CPU Features?: (.*)`)
	ownBackEnd         = regexp.MustCompile(`(AVX512|AVX2|Portable)\d*$`)

	// Go 1.26 keeps the constant count of this shift in a vector register. Where it restores that at the end of a turn
	// and has no integer register free, it overwrites one before saving it.
	miscompiled = regexp.MustCompile(`archsimd\.Uint\w+\)\.ShiftAllRight$`)
)

// load type-checks a module and all that it imports, from source.
func load(t *testing.T, dir string, settings ...string) []*packages.Package {
	t.Helper()
	config := packages.Config{Mode: packages.LoadAllSyntax, Dir: dir, Env: environment(settings...)}
	roots, err := packages.Load(&config, "./...")
	check(t, err)
	all := slices.Collect(packages.Postorder(roots))
	for _, p := range all {
		for _, err := range p.Errors {
			t.Error(err)
		}
	}
	return all
}

// checkFeatures follows the calls from the loops of each back end into archsimd, where each operation names the
// features that it needs. A processor that has them all would not show that one is not checked for.
func checkFeatures(t *testing.T, module *driver.Module) {
	dir := t.TempDir()
	check(t, module.Write(dir))
	needs, callees := map[*types.Func][]string{}, map[*types.Func][]*types.Func{}
	loops := map[string][]*types.Func{}
	var checked map[string][]string
	for _, p := range load(t, dir, "GOARCH=amd64", "CGO_ENABLED=0") {
		if p.Name == "scan" {
			checked = checkedFeatures(p.Syntax)
		}
		if p.Name != "archsimd" && p.Name != "vec" && p.Name != "kernel" {
			continue
		}
		for _, declaration := range nodes[*ast.FuncDecl](p.Syntax...) {
			f := p.TypesInfo.Defs[declaration.Name].(*types.Func)
			if match := documentedFeatures.FindStringSubmatch(declaration.Doc.Text()); match != nil {
				needs[f] = strings.Split(match[1], ", ")
			}
			if match := ownBackEnd.FindStringSubmatch(f.Name()); match != nil && p.Name == "kernel" {
				loops[match[1]] = append(loops[match[1]], f)
			}
			for _, name := range nodes[*ast.Ident](declaration) {
				if callee, ok := p.TypesInfo.Uses[name].(*types.Func); ok {
					callees[f] = append(callees[f], callee.Origin())
				}
			}
		}
	}

	for _, backEnd := range slices.Sorted(maps.Keys(loops)) {
		seen, used := map[*types.Func]bool{}, map[string]bool{}
		var visit func(f, loop *types.Func)
		visit = func(f, loop *types.Func) {
			if seen[f] {
				return
			}
			seen[f] = true
			if miscompiled.MatchString(f.FullName()) {
				t.Errorf("%s uses %s, which Go miscompiles", loop.FullName(), f.FullName())
			}
			for _, feature := range needs[f] {
				if used[feature] = true; !slices.Contains(checked[backEnd], feature) {
					t.Errorf("%s uses %s, which needs %s", loop.FullName(), f.FullName(), feature)
				}
			}
			for _, callee := range callees[f] {
				visit(callee, loop)
			}
		}
		for _, loop := range loops[backEnd] {
			visit(loop, loop)
		}
		if backEnd != "Portable" && !used[backEnd] {
			t.Errorf("found no operation that needs %s in its own back end", backEnd)
		}
	}
	if loops["AVX2"] == nil || loops["AVX512"] == nil {
		t.Error("found no loops for one of the vector back ends")
	}
}

// checkedFeatures reads the method that sets scan.Active, which returns a back end once it has found those features that
// it asks about before that point, other than in the case that it is in.
func checkedFeatures(files []*ast.File) map[string][]string {
	checked := map[string][]string{}
	var passed, asked []string
	for _, spec := range nodes[*ast.FuncDecl](files...) {
		if spec.Name.Name != "widest" || types.ExprString(spec.Recv.List[0].Type) != "build" {
			continue
		}
		for _, node := range nodes[ast.Node](spec) {
			switch node := node.(type) {
			case *ast.CallExpr:
				if method, ok := node.Fun.(*ast.SelectorExpr); ok {
					asked = append(append(asked, method.Sel.Name), implied[method.Sel.Name]...)
				}
			case *ast.ReturnStmt:
				checked[types.ExprString(node.Results[0])], passed = passed, slices.Clone(asked)
			}
		}
	}
	return checked
}

// nodes returns the nodes of one type within some trees, in the order of the source.
func nodes[N, Root ast.Node](roots ...Root) (found []N) {
	for _, root := range roots {
		for node := range ast.Preorder(root) {
			if n, ok := node.(N); ok {
				found = append(found, n)
			}
		}
	}
	return found
}

package golang_test

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/lang/ir"
)

// loadAmong loads some text as p.go, in a folder that holds other files.
func loadAmong(t *testing.T, text string, others map[string]string) (*golang.Package, []*golang.Function) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range others {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	pkg, file, err := golang.Load(filepath.Join(dir, "p.go"), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return pkg, pkg.Functions(file)
}

func TestMathIsDeclaredWithoutTheGoCommand(t *testing.T) {
	t.Setenv("GOARCH", "amd64")
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, "math")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	pkg, _ := loadAmong(t, `package p; import _ "math"`, nil)
	ours, theirs := pkg.Types.Imports()[0].Scope(), loaded[0].Types.Scope()
	for _, name := range slices.DeleteFunc(theirs.Names(), func(name string) bool { return !token.IsExported(name) }) {
		got, want := ours.Lookup(name), theirs.Lookup(name)
		if got == nil || !types.Identical(got.Type(), want.Type()) {
			t.Errorf("%v is declared as %v", want, got)
		} else if c, ok := want.(*types.Const); ok && !constant.Compare(got.(*types.Const).Val(), token.EQL, c.Val()) {
			t.Errorf("%s is %v, not %v", name, got.(*types.Const).Val(), c.Val())
		}
	}
}

func TestTheRestOfThePackageIsRead(t *testing.T) {
	_, functions := loadAmong(t, `package p
		func F(x []int) (m int) { for _, v := range x { m = max(m, v) }; return }
		func G(x []int) (m int) { for range x { m += stale() }; return }`,
		map[string]string{
			"max.go":     "package p\nfunc max(a, b int) int { return a ^ b }",
			"stale.go":   "package p\nfunc stale() int { return gone }\nfunc F() {}",
			"a.go":       "package other\nfunc max() {}",
			"ignored.go": "//go:build ignore\n\npackage p\nfunc max() {}",
			"b_test.go":  "package p\nfunc max() {}",
		})
	translation, refusal := functions[0].Translate()
	if refusal != nil {
		t.Fatal(refusal)
	}
	var values []*ir.Expr
	for _, v := range translation.Model.System.Variables {
		values = append(values, v.Values()...)
	}
	if !slices.ContainsFunc(ir.Nodes(values...), func(e *ir.Expr) bool { return e.Op == ir.OpXor }) {
		t.Error("the package's own max is not used")
	}
	_, refusal = functions[1].Translate()
	if refusal == nil || !strings.Contains(refusal.Message, "stale does not compile") {
		t.Errorf("G gives %v", refusal)
	}
}

func TestImportsMayHaveSyntaxThatIsNotKnownYet(t *testing.T) {
	_, functions := loadAmong(t, `package p
		import "example.com/p/future"
		func F(x []future.Sample) (s future.Sample) { for _, v := range x { s += v * future.Gain }; return }`,
		map[string]string{
			"go.mod": "module example.com/p\n",
			"future/future.go": "package future\ntype Sample int16\n" +
				strings.Repeat("func (Sample) _[T any](x T) T { return x }\n", 20) + "const Gain = 3\n",
		})
	if _, refusal := functions[0].Translate(); refusal != nil {
		t.Error(refusal)
	}
}

func TestFaultsInTheFileAreErrors(t *testing.T) {
	for text, want := range map[string]string{
		"package p\nfunc F( {":               "p.go:2:9: expected ')'",
		"package p\nfunc F() { for f() {} }": "p.go:2:16: undefined: f",
		"package p\nvar x missing\n":         "p.go:2:7: undefined: missing",
		"package p\nimport _ \"-toolexec\"":  "p.go:2:10: could not import -toolexec",
	} {
		outcomes, err := golang.Read(filepath.Join(t.TempDir(), "p.go"), []byte(text))
		if err == nil {
			err = outcomes[0].Refusal
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, not %s", text, err, want)
		}
	}
}

func TestGenericFunctionsHaveAnInstanceForEachNumericType(t *testing.T) {
	_, functions := loadAmong(t, `package p
		func F[T ~float32 | ~int8 | ~string](x []T) { for range x {} }
		func G[S ~[]E, E ~uint | ~float64, R int | int16](x S) { for range x {} }
		func H[T string](x []T) { for range x {} }`, nil)
	var names []string
	for _, f := range functions {
		names = append(names, f.Name)
	}
	const want = "F[float32] F[int8] G[[]float64,float64,int] G[[]float64,float64,int16] G[[]uint,uint,int] " +
		"G[[]uint,uint,int16] H"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the instances are %s, not %s", got, want)
	}
	if _, refusal := functions[len(functions)-1].Translate(); refusal == nil || refusal.Code != "go-type" {
		t.Errorf("H gives %v", refusal)
	}
}

func TestPlaces(t *testing.T) {
	_, functions := loadAmong(t, `package p
		var gain float32
		type link struct { next *link; k float32; count int }
		func (l *link) F(k *float32, c link) {
			for i := 0; i < c.count; i++ { *k += gain * l.next.k }
		}`, nil)
	translation, refusal := functions[0].Translate()
	if refusal != nil {
		t.Fatal(refusal)
	}
	got := fmt.Sprint(translation.NotNil)
	for _, place := range translation.Places {
		got += fmt.Sprintf("; %s = %s %v %t", place.Variables[0].Name, place.Expr, place.Type, place.Shared)
	}
	const want = "[k l l.next]; count = c.count int false; k = (*k) float32 true; " +
		"gain = gain float32 true; l_next_k = l.next.k float32 true"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPartsOfARefusedFunction(t *testing.T) {
	pkg, functions := loadAmong(t, `package p
		func F(series map[string][]float64, show func([]float64)) (bool, []string) {
			for _, x := range series {
				var sums []float64
				total := 0.0
				for _, v := range x {
					if total += v; v < 0 {
						return false, nil
					}
				}
				go func() {
					for i := range x {
						total += x[i]
						sums = append(sums, total)
					}
				}()
				for range x {
					show(sums)
				}
			}
			return true, nil
		}`, nil)
	if _, refusal := functions[0].Translate(); refusal == nil {
		t.Fatal("F is accepted")
	}
	var lines []int
	for _, part := range functions[0].Parts() {
		lines = append(lines, pkg.Fset.Position(part.Loop.Pos()).Line)
	}
	if !slices.Equal(lines, []int{6, 12}) {
		t.Errorf("the loops on lines %v are modelled, not those on 6 and 12", lines)
	}
}

package buildtag

import (
	"fmt"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

func parse(t *testing.T, line string) constraint.Expr {
	t.Helper()
	condition, err := constraint.Parse(line)
	if err != nil {
		t.Fatal(err)
	}
	return condition
}

func TestOf(t *testing.T) {
	for _, test := range [][3]string{
		{"f.go", "package p", "<nil>"},
		{"linux.go", "package p", "<nil>"},
		{"f_linux_arm64_test.go", "package p", "linux && arm64"},
		{"f_arm64_linux.go", "package p", "linux"},
		{"f_linux_windows.pb.go", "package p", "windows"},
		{"f_wasm.go", "/* Licence */\n//go:build a || b\npackage p", "(a || b) && wasm"},
		{"f.go", "// +build a b,!c\n// +build d\n\npackage p", "(a || (b && !c)) && d"},
		{"f.go", "// +build a\n\n//go:build b\n\npackage p", "b"},
		{"f.go", "// +build a\npackage p", "<nil>"},
		{"f.go", "/* Licence */\n\n// +build a\n\npackage p", "<nil>"},
		{"f.go", "package p\n\n//go:build a\n\nimport \"C\"", "cgo"},
	} {
		file, err := parser.ParseFile(token.NewFileSet(), test[0], test[1], parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Of(test[0], file)); got != test[2] {
			t.Errorf("%s with %q has the condition %s, not %s", test[0], test[1], got, test[2])
		}
	}
}

func TestPossible(t *testing.T) {
	t.Setenv("GOFLAGS", "-tags=given")
	for text, want := range map[string]bool{
		"purego && !purego": false, "linux && windows": false, "amd64 && arm64": false, "unix && windows": false,
		"go1.22 && !go1.21": false, "android && !linux": false,
		"!given && other": true, "!unix && !windows": true, "android && linux": true, "!go1.21 && go1.18": true,
		"!cgo && !gc": true, "go1.99": true, "!amd64 && !arm64 && goexperiment.simd": true, "aix && ppc64": true,
	} {
		condition := parse(t, "//go:build "+text)
		if Possible(condition) != want || Holds(Satisfy(condition), condition) != want {
			t.Errorf("whether %s can hold is not found to be %t", text, want)
		}
	}
}

func TestPlusLinesSayTheSame(t *testing.T) {
	condition := parse(t, "//go:build a && !(b && (c || !(d && a)))")
	lines := strings.Split(Lines(condition, true), "\n")
	var plus []constraint.Expr
	for _, line := range lines[1:] {
		plus = append(plus, parse(t, line))
	}
	for set := range 16 {
		var c build.Context
		for k, tag := range []string{"a", "b", "c", "d"} {
			if set>>k&1 == 1 {
				c.BuildTags = append(c.BuildTags, tag)
			}
		}
		if want := Holds(c, condition); Holds(c, And(plus...)) != want || Holds(c, parse(t, lines[0])) != want {
			t.Errorf("%q differs from %v with the tags %v", lines, condition, c.BuildTags)
		}
	}
}

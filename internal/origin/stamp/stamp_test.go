package stamp

import (
	"os"
	"path/filepath"
	"testing"
)

func digestOf(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.go"), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	s := Stamp{Func: "F", Names: map[string][]string{Here: {"F", "G", "T.M", "k", "v"}}}
	if err := s.Seal(dir, func(string, string) bool { return true }); err != nil {
		t.Fatal(err)
	}
	return s.Digests[Here]
}

func TestOnlyMeaningCounts(t *testing.T) {
	for _, test := range []struct {
		before, after string
		same          bool
	}{
		{"func F(a, b int) { g(a, b); g(0XA) }", "// F.\nfunc F(\na, b int,\n) {\ng(a, /* */\nb,\n)\n\ng(0xA)\n}", true},
		{"type G struct{ a, b int; c [2]int }",
			"type (\n// G.\nG struct {\n// A.\na, b int // b\n\n/* c\n*/\nc [2]int // c\n} // end\n)", true},
		{"func F() { var a int; const b = 1; type c int; a++ }",
			"func F() {\n// A.\nvar a int // a\n// B.\nconst b = 1 // b\ntype c int // c\na++ }", true},
		{"func F() {}", "func fPlain() {}", true},
		{"func (T) M() {}", "func (T) mPlain() {}\nfunc (U) M() {}", true},
		{"const k = 1", "const (\nother = 2\nk = 1 // one\n)", true},
		{"var v int = 1", "var v int = 2", true},
		{"func F() { fmt := 1 }", "import \"fmt\"\nfunc F() { fmt := 1 }", true},

		{"func F() { x[a:] = 1 }", "func F() { x[:a] = 1 }", false},
		{"func F() { a\n-b }", "func F() { a-\nb }", false},
		{"func F() { g(`a b`) }", "func F() { g(`a  b`) }", false},
		{"func F() { a() }\nfunc G() { b() }", "func G() { a() }\nfunc F() { b() }", false},
		{"const (\nj int8 = iota\nk\n)", "const (\nj int16 = iota\nk\n)", false},
		{"type G struct {\na int // a\nb int // b\n}", "type G struct {\na int // a\nb uint // b\n}", false},
		{"const k = 1", "var k = 1", false},
		{"var v = 1", "var v = 1.0", false},
		{"import \"a/u\"\nfunc F(u.T)", "import \"b/u\"\nfunc F(u.T)", false},
		{"import . \"a\"\nfunc F(T)", "import . \"b\"\nfunc F(T)", false},
	} {
		if same := digestOf(t, "package p\n"+test.before) == digestOf(t, "package p\n"+test.after); same != test.same {
			t.Errorf("whether %q is the same as %q is found to be %t", test.before, test.after, same)
		}
	}
	if digestOf(t, "package p\nfunc F() {}") == digestOf(t, "//go:build a\n\npackage p\nfunc F() {}") {
		t.Error("a new build line does not count")
	}
}

func TestOnlyThePlainNameIsTheOriginal(t *testing.T) {
	for declared, want := range map[string]bool{"F.EMA": true, "F.emaPlain": true, "F.EMAPlain": false, "f.emaPlain": false} {
		if got := IsOriginal(declared, "F.EMA"); got != want {
			t.Errorf("%s: got %v, want %v", declared, got, want)
		}
	}
}

package link

import (
	"go/format"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse("f.go", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestOnlyWhatIsUsedIsKept(t *testing.T) {
	library := []*File{parse(t, `package lib

// About the file.

import (
	"fmt"
	"os"
)

func Unused() { os.Exit(limit) }

const limit = 3

// New is used.
//
//go:noinline
func New(limit int) Shape { return square{limit} } // at its end

type Shape interface{ Area() int }
`), parse(t, `package lib

import "fmt"

type square struct {
	// About a field.
	side int // at its end
}

func (s square) Area() int { return s.side * s.side }

func (s square) String() string { return fmt.Sprint(s.side) }

func (s square) Unused() {}

type circle struct{}

func (circle) Area() int { return 3 }
`)}
	user := parse(t, "package p\n\nimport other \"m/lib\"\n\nvar _ = other.New(2)\n")
	got, err := Merge("package lib", library, Shake(library, "m/lib", []*File{user}))
	if err != nil {
		t.Fatal(err)
	}
	const want = `package lib

import (
	"fmt"
)

//go:noinline
func New(limit int) Shape { return square{limit} }

type Shape interface{ Area() int }

type square struct {
	side int
}

func (s square) Area() int      { return s.side * s.side }
func (s square) String() string { return fmt.Sprint(s.side) }
`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPackagesThatAreJoinedAreImportedOnce(t *testing.T) {
	f := parse(t, "package p\n\nimport (\n\tc2 \"old/c\"\n\t\"old/a\"\n\t\"old/b\"\n)\n\nvar _ = a.X + b.Y + c2.Z + s.b.Y\n")
	const want = "package p\n\nimport (\n\t\"new/a\"\n\tc2 \"new/c\"\n)\n\nvar _ = a.X + a.Y + c2.Z + s.b.Y\n"
	got := f.Redirect(map[string]string{"old/a": "new/a", "old/b": "new/a", "old/c": "new/c"})
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnImportIsKnownByTheNameBeforeItsVersion(t *testing.T) {
	const text = "package p\n\nimport (\n\t\"math/rand/v2\"\n)\n\n// A whole file keeps its comments.\nvar _ = rand.Int()\n"
	got, err := Concatenate([]byte(text))
	if err != nil || string(got) != text {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRedirectedFileIsFormattedThroughout(t *testing.T) {
	const text = `package p

import "old/a"

var x = a.X // one
var y = 100 // two

// f computes:
//	x + y
func f() int { return x + y }
`
	got := parse(t, text).Redirect(map[string]string{"old/a": "new/longer"})
	want, err := format.Source([]byte(strings.NewReplacer("old/a", "new/longer", "a.X", "longer.X").Replace(text)))
	if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

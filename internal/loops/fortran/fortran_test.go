package fortran_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran"
	"github.com/scandetect/scandetect/internal/loops/internal/native"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/lang/ir"
)

func TestExamplesAgreeWithGfortran(t *testing.T) {
	native.Examples(t, fortran.Read, "testdata/examples.f")
	native.Examples(t, fortran.Read, "testdata/examples.f90")
}

func TestPowersAgreeWithGfortran(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("libgfortran may fuse its complex products here")
	}
	native.Examples(t, fortran.Read, "testdata/powers.f90")
}

func TestRefusals(t *testing.T) { native.Refusals(t, fortran.Read, "testdata/refusals.f90") }

var syntax = sample.Syntax{
	Integer: "%s_8", Real: "%s_8", Element: []string{"%s(%s)", "%s(%s, %s)"}, Select: "merge(%[2]s, %[3]s, %[1]s)",
	Operations: map[ir.Op]string{
		ir.OpAdd: "(%s + %s)", ir.OpSub: "(%s - %s)", ir.OpMul: "(%s * %s)", ir.OpDiv: "(%s / %s)",
		ir.OpRem: "mod(%s, %s)", ir.OpBitAnd: "iand(%s, %s)", ir.OpMin: "min(%s, %s)", ir.OpMax: "max(%s, %s)",
		ir.OpAnd: "(%s .and. %s)", ir.OpOr: "(%s .or. %s)", ir.OpEq: "(%s .eq. %s)", ir.OpNe: "(%s /= %s)",
		ir.OpLt: "(%s < %s)", ir.OpLe: "(%s .le. %s)", ir.OpGt: "(%s > %s)", ir.OpGe: "(%s >= %s)",
		ir.OpConvert: "dble(%s)",
	},
	Assign: "%s = %s\n", If: "if (%s) then\n%selse\n%send if\n",
	Break: "exit\n", Continue: "cycle\n", Return: "return\n",
	Up: "do %s = %s, %s, %s\n%send do\n", Down: "do %s = %s, %s, %s\n%send do\n",
}

func TestRandomProgramsAgreeWithGfortran(t *testing.T) {
	native.Random(t, fortran.Read, "random.f90", func(p *sample.Program) string {
		var dummies []string
		var declarations, starts string
		for _, v := range p.Variables {
			var bounds []string
			for _, b := range v.Bounds {
				bounds = append(bounds, "0:"+p.Format(syntax, b.Upper))
			}
			declarations += map[ir.Type]string{ir.Int: "integer(8) ", ir.Real: "real(8) "}[v.Type] + v.Name
			if bounds != nil {
				declarations += "(" + strings.Join(bounds, ", ") + ")"
			}
			if declarations += "\n"; v.Kind == loops.Local {
				starts += v.Name + " = 0\n"
			} else {
				dummies = append(dummies, v.Name)
			}
		}
		return fmt.Sprintf("subroutine %s(%s)\n%s%s%send\n",
			p.Name, strings.Join(dummies, ", "), declarations, starts, p.Print(syntax))
	})
}

func describe(t *testing.T, file, source string) string {
	t.Helper()
	found, err := fortran.Read(file, []byte(source))
	if err != nil {
		return err.Error()
	}
	return strings.Join(native.Describe(found), "\n")
}

func TestWhatMeetsTheCaller(t *testing.T) {
	const source = `
		module state
			real :: gain
		contains
			complex function horner(a, z)
				complex, intent(in) :: a(:), z
				horner = 0
				do i = size(a), 1, -1
					horner = horner * z * gain + a(i)
				end do
			end function
		end module
		subroutine remember(n)
			common /past/ history(100)
			real, save :: total, scratch(8), alias(5)
			do i = 1, n
				scratch(1) = history(i); total = total + scratch(1); history(i) = total
			end do
		end
		subroutine larger(n)
			common x(100)
			real alias(99)
			equivalence (alias(1), x(2))
			read *, s
			j = -1
			do i = 1, n
				j = j + 1; alias(i) = x(j + 1) * s
			end do
		end`
	want := `horner: in gain a.1 a.2 z.1 z.2; out horner.1 horner.2
remember: in history total; out history total
larger: statement
larger_line26: in x s; out x j`
	if difference := cmp.Diff(want, describe(t, "a.f90", source)); difference != "" {
		t.Error(difference)
	}
}

func TestWaysToSaveAFile(t *testing.T) {
	const fixed = "      DO 1 I = 2, N\nC     note\n    1 Y(I) = Y(I-1)\n     &  + COL(I)\n"
	for name, source := range map[string]string{
		"plain":   fixed,
		"Windows": "\ufeff" + strings.ReplaceAll(fixed, "\n", "\r\n") + "\x1a",
		"form feeds": "\f\n" +
			strings.NewReplacer("note\n", "note\n  \f \n\f! page 2\n", " = ", "\f=\f").Replace(fixed) + "\f",
		"tabs": "\tDO 1 I = 2, N\n1\tY(I) = Y(I-1)\n\t1 + COL(I)",
		"numbered cards": fmt.Sprintf("%-72s00000010\n%-72s00000020\n%72s00000030\n",
			"      DO 1 I=2,N", "    1 Y(I)=Y(I-1)+COL(I)", ""),
		"from a paper":       "DO i=2,n\ny(i)=y(i-1)  (v1)\n...\ncontinue\ny(i)=y(i)+col(i) (v2)\nENDDO\n",
		"named statements":   "      do i=2,n\n      S1: y(i)=y(i-1)+col(i)\n      end do\n",
		"free, but indented": "      do i=2,n\n      y(i)=y(i-1)+ &\n      col(i)\n      end do\n",
	} {
		if got := describe(t, "a.f", source); got != "a: in y col; out y" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestSkippedLinesAreNoted(t *testing.T) {
	found, err := fortran.Read("a.f", []byte("DO i=1,n\n  ...\n  s=s+x(i)\nEND DO"))
	if err != nil {
		t.Fatal(err)
	}
	if notes := found[0].Translate().Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], "line 2 ") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestUnreadableFiles(t *testing.T) {
	for source, want := range map[string]string{
		"do i = 1, n\n  x(i) = 0\nend if": "a.f:1:1: this has no END DO or closing label\n" +
			"    do i = 1, n\n    ^",
		"      subroutine f\n":                          "a.f:1:7: f has no END",
		"C\n\f      X = 1":                              "a.f:2:1: a form feed stands in the columns of a label",
		"C\n      X = 1\n\fC page 2":                    "a.f:3:1: a form feed stands in the columns of a label",
		"#define N 9":                                   "a.f:1:1: preprocessor lines are not read",
		fmt.Sprintf("%-72s+ Y\n", "      X = 1"):        "a.f:1:73: text runs past column 72",
		"do i = 1, " + strings.Repeat("(", 200):         "deeper than the limit",
		strings.Repeat("do\n", 200):                     "deeper than the limit",
		strings.Repeat("subroutine f\ncontains\n", 200): "deeper than the limit",
		"x = 1" + strings.Repeat(" + 1", 20_000):        "passes the limit",
		strings.Repeat("x = 1\n", 2<<20):                "larger than the limit",
	} {
		if got := describe(t, "a.f", source); !strings.Contains(got, want) {
			t.Errorf("%.30q gives %q, not %q", source, got, want)
		}
	}
}

// FuzzRead checks that no text makes the front end panic, and that each refusal has a place.
func FuzzRead(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.f*")
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for unit := range strings.SplitSeq(string(source), "\n\n") {
			f.Add(unit, filepath.Ext(path) == ".f")
		}
	}
	f.Add("DO i=1,n\n...\nIF (x(i).GT.s) s=x(i) (v1)\nEND DO", true)
	f.Fuzz(func(t *testing.T, source string, isFixed bool) {
		found, _ := fortran.Read(map[bool]string{true: "a.f", false: "a.f90"}[isFixed], []byte(source))
		native.CheckPlaces(t, found)
	})
}

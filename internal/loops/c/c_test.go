package c_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/c"
	"github.com/scandetect/scandetect/internal/loops/internal/native"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/lang/ir"
)

func TestExamplesAgreeWithGCC(t *testing.T) { native.Examples(t, c.Read, "testdata/examples.c") }

func TestRefusals(t *testing.T) { native.Refusals(t, c.Read, "testdata/refusals.c") }

var syntax = sample.Syntax{
	Integer: "%sL", Real: "%s", Element: []string{"%s[%s]", "%s[%s][%s]"}, Select: "(%s ? %s : %s)",
	Operations: map[ir.Op]string{
		ir.OpAdd: "(%s + %s)", ir.OpSub: "(%s - %s)", ir.OpMul: "(%s * %s)", ir.OpDiv: "(%s / %s)",
		ir.OpRem: "(%s %% %s)", ir.OpBitAnd: "(%s & %s)", ir.OpMin: "MIN(%s, %s)", ir.OpMax: "MAX(%s, %s)",
		ir.OpAnd: "(%s && %s)", ir.OpOr: "(%s || %s)", ir.OpEq: "(%s == %s)", ir.OpNe: "(%s != %s)",
		ir.OpLt: "(%s < %s)", ir.OpLe: "(%s <= %s)", ir.OpGt: "(%s > %s)", ir.OpGe: "(%s >= %s)",
		ir.OpConvert: "(double)%s",
	},
	Assign: "%s = %s;\n", If: "if (%s) {\n%s} else {\n%s}\n",
	Break: "break;\n", Continue: "continue;\n", Return: "return;\n",
	Up:   "for (%[1]s = %[2]s; %[1]s <= %[3]s; %[1]s += %[4]s) {\n%[5]s}\n",
	Down: "for (%[1]s = %[2]s; %[1]s >= %[3]s; %[1]s += %[4]s) {\n%[5]s}\n",
}

func TestRandomProgramsAgreeWithGCC(t *testing.T) {
	native.Random(t, c.Read, "random.c", func(p *sample.Program) string {
		var parameters []string
		var locals, macros string
		for _, v := range p.Variables {
			declaration := map[ir.Type]string{ir.Int: "long ", ir.Real: "double "}[v.Type] + v.Name
			for _, b := range v.Bounds {
				declaration += "[" + p.Format(syntax, b.Upper) + " + 1]"
			}
			switch {
			case v.Kind == loops.Local:
				locals += declaration + " = 0;\n"
			case v.Kind == loops.Reference && v.Bounds == nil:
				parameters = append(parameters, strings.Replace(declaration, " ", " *", 1))
				macros += fmt.Sprintf("#define %[1]s (*%[1]s)\n", v.Name)
			default:
				parameters = append(parameters, declaration)
			}
		}
		return fmt.Sprintf("#include <sys/param.h>\nvoid %s(%s) {\n%s%s%s%s}\n", p.Name, strings.Join(parameters, ", "),
			locals, macros, p.Print(syntax), "#undef s\n#undef r\n")
	})
}

func TestWhatMeetsTheCaller(t *testing.T) {
	const source = `
		struct filter { float gain, state; float *taps; };
		double history[100];
		float run(struct filter *f, int n) {
			for (int i = 0; i < n; i++) f->state = f->gain * f->state + f->taps[i];
			return f->state;
		}
		void remember(int n, double **rows) {
			static double total, scratch[8];
			for (int i = 0; i < n; i++) { scratch[0] = rows[i][1]; history[i] = total += scratch[0]; }
		}
		void larger(int n, double *x) {
			double s = read(), *next = x + 1;
			int j = -1;
			for (int i = 0; i < n; i++) x[++j] = s += x[i];
			for (int i = 0; i < n; i++) next[i] = x[i];
		}
		double *sums(int n, double *x) {
			double *y = calloc(n, sizeof(double));
			if (!y) return 0;
			for (int i = 1; i < n; i++) y[i] = y[i-1] + x[i];
			return y;
		}`
	want := []string{
		"run: in f_gain f_state f_taps; out f_state result",
		"remember: in history rows total; out history total",
		"larger: call",
		"larger_line15: in x s; out x s j",
		"larger_line16: pointer",
		"sums: in x; out result",
	}
	found, err := c.Read("a.c", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff(want, native.Describe(found)); difference != "" {
		t.Error(difference)
	}
}

func TestHeaders(t *testing.T) {
	own, listed := t.TempDir(), t.TempDir()
	for path, text := range map[string]string{
		filepath.Join(own, "real.h"): "\ufefftypedef float real;\r\n", filepath.Join(listed, "size.h"): "#define N 9",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("CPATH", listed)
	t.Setenv("PATH", "") // there is no compiler to ask
	found, err := c.Read(filepath.Join(own, "a.c"), []byte("\ufeff#include \"real.h\"\r\n"+
		"#include <size.h>\r\n#include <nowhere.h>\r\n"+
		"void f(real *x) { for (int i = 1; i < N; i++) \\\r\n x[i] += x[i-1]; }"))
	if err != nil {
		t.Fatal(err)
	}
	outcome := found[0].Translate()
	if outcome.Model == nil || outcome.Model.Bindings[0].Variable.Type != ir.Real32 {
		t.Errorf("x is not modelled as float: %v", outcome.Refusal)
	}
	if len(outcome.Notes) != 1 || !strings.Contains(outcome.Notes[0], "nowhere.h") {
		t.Errorf("the notes are %q", outcome.Notes)
	}
}

func TestAbsoluteHeaders(t *testing.T) {
	far := filepath.ToSlash(t.TempDir())
	for name, text := range map[string]string{
		"sub/real.h": "#pragma once\n#include \"../size.h\"\n" +
			"#ifdef SEEN\n#error twice\n#endif\n#define SEEN\ntypedef float real;",
		"size.h": "#include \"sub/real.h\"\n#define N 9",
		"bad.h":  "__builtin_va_list list;\nint x = ;",
		"odd.h":  "\n#if __ODD\n#endif",
	} {
		path := filepath.Join(far, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	const function = "\nvoid f(real *x) { for (int i = 1; i < N; i++) x[i] += x[i-1]; }"
	for _, opening := range []string{
		`#include "%s"`, "#include <%s>", "#define H \"%s\"\n#include H",
		"#if __has_include(\"%s\")\n#include <%[1]s>\n#endif",
	} {
		found, err := c.Read("near/a.c", []byte(fmt.Sprintf(opening, far+"/sub/real.h")+function))
		if err != nil {
			t.Errorf("%s: %v", opening, err)
		} else if outcome := found[0].Translate(); outcome.Model == nil || len(outcome.Notes) > 0 {
			t.Errorf("%s: %v, with the notes %q", opening, outcome.Refusal, outcome.Notes)
		}
	}
	for header, fault := range map[string]string{"odd.h": ":2:5: this condition needs", "bad.h": ":2:9: unexpected ';'"} {
		path := filepath.Join(far, header)
		_, err := c.Read("a.c", []byte("#include <"+path+">"))
		if want := "a.c:1:1: " + path + fault; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("the error is %v, not %s", err, want)
		}
	}
}

func TestVectorCodeIsRefusedAlone(t *testing.T) {
	found, err := c.Read("a.c", []byte(`#include <immintrin.h>
		void wide(int n, double *x) { for (int i = 0; i < n; i += 2) { __m128d v = _mm_loadu_pd(x + i); } }
		void plain(int n, double *x) { for (int i = 1; i < n; i++) x[i] += x[i-1]; }`))
	if err != nil {
		t.Fatal(err)
	}
	if found[0].Translate().Refusal == nil || found[1].Translate().Refusal != nil {
		t.Error(native.Describe(found))
	}
}

func TestUnreadableFiles(t *testing.T) {
	doubling := "#define A0 x x\n"
	for k := range 40 {
		doubling += fmt.Sprintf("#define A%d A%d A%[2]d\n", k+1, k)
	}
	for source, want := range map[string]string{
		"void f(void) {\n  /* é */ int x = ;\n}":      "a.c:2:19: unexpected ';'",
		"int x;\nvoid f(double *":                     "a.c:2:16: the file ends in the middle",
		"void f(int a[const":                          "a.c:1:19: the file ends in the middle",
		"void f(void) {\n  int x;\n":                  "a.c:2:9: the file ends in the middle",
		"char *s = \"a\\":                             "a.c:1:11: string literal not terminated",
		"int *;;":                                     "a.c:1:",
		"*\xff":                                       "a.c:1:",
		"#include \"nowhere.h\"":                      "a.c:1:10: include file not found",
		"#include </nowhere/a.h>":                     "a.c:1:10: include file not found: </nowhere/a.h>",
		"\n #if __ODD__ == 1\n#endif":                 "a.c:2:6: this condition needs the value of __ODD__",
		"#define A _Odd\n#if 0\n#elif 1 && A\n#endif": "a.c:3:7: this condition needs the value of _Odd",
		"#if 0 && __A || __PREREQ(1, 2)\n#endif":      "a.c:1:5: this condition needs the value of __PREREQ",
		"#if (1\n#endif":                              "a.c:1:5: a bracket in this condition is not closed",
		"int x = " + strings.Repeat("(", 2000):        "deeper than the limit",
		"int x = " + strings.Repeat("- ", 200_000):    "longer than the limit",
		strings.Repeat("int x;\n", 2<<20):             "larger than the limit",
		doubling + "int y = A40;":                     "limit",
	} {
		if _, err := c.Read("a.c", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives %v, not %q", source, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	source, err := os.ReadFile("testdata/examples.c")
	if err != nil {
		f.Fatal(err)
	}
	for function := range strings.SplitSeq(string(source), "\n\n") {
		f.Add(strings.NewReplacer("size_t", "long", "_t ", " ", "uint8", "char").Replace(function))
	}
	f.Fuzz(func(t *testing.T, source string) {
		if !strings.Contains(source, "include") { // it reads no files
			found, _ := c.Read("a.c", []byte(source))
			native.CheckPlaces(t, found)
		}
	})
}

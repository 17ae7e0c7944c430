package c

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"modernc.org/cc/v4"
)

func gcc(t *testing.T, source string, flags ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "gcc", append(flags, "-w", "-x", "c", "-")...)
	command.Stdin = strings.NewReader(source)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("gcc: %v\n%s", err, regexp.MustCompile(`(?m)^ .*\n|^.*note:.*\n`).ReplaceAll(output, nil))
	}
	return string(output)
}

var definition = regexp.MustCompile(`(?m)^#define (\w+)`)

func gccMacros(t *testing.T, source string, flags ...string) map[string]bool {
	names := map[string]bool{}
	for _, match := range definition.FindAllStringSubmatch(gcc(t, source, append(flags, "-dM", "-E")...), -1) {
		names[match[1]] = true
	}
	return names
}

// needGCC skips a test unless gcc builds for x86-64 Linux, and reports whether it is the release that is modelled.
func needGCC(t *testing.T) (isSameRelease bool) {
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("gcc is not installed, so nothing is compared with it")
	}
	const probe = "#include <stdio.h>\n"
	if names := gccMacros(t, probe); !names["__x86_64__"] || !names["__GLIBC__"] || names["__clang__"] {
		t.Skip("gcc builds for another system")
	}
	release := probe + listing([]string{"__VERSION__", "__GLIBC_MINOR__"})
	return slices.Equal(expansions(ours(t, release)), expansions(gcc(t, release, "-E", "-P")))
}

// ours returns a text as the front end preprocesses it.
func ours(t *testing.T, source string) string {
	t.Helper()
	p := newPreprocessor("a.c")
	p.config.ABI, _ = cc.NewABI("linux", "amd64")
	var text strings.Builder
	if err := cc.Preprocess(p.config, p.sources("a.c", source), &text); err != nil || p.fault != nil {
		t.Fatal(err, p.fault)
	}
	return text.String()
}

func listing(uses []string) string { return "NEXT " + strings.Join(uses, "\nNEXT ") + "\n" }

// expansions returns what the uses of a listing became.
func expansions(text string) []string {
	list := strings.Split(text, "NEXT")[1:]
	for k, item := range list {
		list[k] = strings.Join(strings.Fields(item), " ")
	}
	return list
}

var (
	// These are the front end's own, or are words and not macros to gcc.
	private = regexp.MustCompile(`^__(condition|show|extension__|has_\w+)$`)
	// These differ from one release of gcc or its library to the next.
	ofRelease = regexp.MustCompile(`^_[A-Z_]`)
)

// TestMacrosAgreeWithGCC compares each header with gcc's: which macros it defines, and their types and values.
func TestMacrosAgreeWithGCC(t *testing.T) {
	isSameRelease := needGCC(t)
	headers, err := standardHeaders()
	if err != nil {
		t.Fatal(err)
	}
	standard, _ := fs.Glob(headers, "*.h")
	system, _ := fs.Glob(headers, "sys/*.h")
	predefined := gccMacros(t, "")
	for _, header := range slices.Concat([]string{"none"}, standard, system) {
		t.Run(header, func(t *testing.T) {
			source, needed := "", predefined
			if header != "none" {
				source, needed = "#include <"+header+">\n", nil
			}
			if slices.Contains(strings.Fields(isoHeaders), strings.TrimSuffix(header, ".h")) {
				needed = gccMacros(t, source, "-std=c17")
				maps.DeleteFunc(needed, func(name string, _ bool) bool { return name[0] == '_' })
			}
			tree, err := newPreprocessor("a.c").tree("a.c", source)
			if err != nil {
				t.Fatal(err)
			}
			counts := func(name string) bool { return isSameRelease || !ofRelease.MatchString(name) }
			for name := range needed {
				if tree.Macros[name] == nil && counts(name) {
					t.Errorf("%s is not defined", name)
				}
			}
			theirs := gccMacros(t, source)
			var uses []string
			for name, macro := range tree.Macros {
				switch {
				case private.MatchString(name) || !counts(name) || header != "none" && predefined[name]:
				case !theirs[name]:
					t.Errorf("gcc does not define %s", name)
				case !macro.IsFnLike:
					uses = append(uses, name)
				case strings.HasSuffix(name, "_C"):
					uses = append(uses, name+"(100)")
				}
			}
			if len(uses) > 0 {
				compareValues(t, source, uses)
			}
		})
	}
}

// isoHeaders are those that have every macro of C17. Those of tgmath.h are functions to the front end.
const isoHeaders = `assert complex ctype errno float inttypes iso646 limits math stdalign stdarg stdbool stddef stdint
	stdio stdlib stdnoreturn string time fenv locale setjmp signal stdatomic threads uchar wchar wctype`

// compareValues has gcc judge the macros that are spelt in another way.
func compareValues(t *testing.T, source string, uses []string) {
	mine, theirs := expansions(ours(t, source+listing(uses))), expansions(gcc(t, source+listing(uses), "-E", "-P"))
	for k, use := range uses {
		same := "__builtin_types_compatible_p(__typeof__(%[1]s), __typeof__(%[2]s)) && " +
			"((%[1]s) == (%[2]s) || (%[1]s) != (%[1]s) && (%[2]s) != (%[2]s))"
		if strings.HasPrefix(mine[k], `"`) {
			same = "!__builtin_strcmp(%[1]s, %[2]s)"
		}
		if mine[k] != use && strings.ReplaceAll(mine[k], " ", "") != strings.ReplaceAll(theirs[k], " ", "") {
			source += fmt.Sprintf("_Static_assert("+same+", %[1]q);\n", use, mine[k])
		}
	}
	gcc(t, source, "-fsyntax-only", "-fno-trapping-math")
}

func TestNamesOfOtherSystemsAreNotGCCs(t *testing.T) {
	needGCC(t)
	p := newPreprocessor("a.c")
	p.sources("a.c", "")
	for name := range gccMacros(t, "#include <stdlib.h>\n") {
		if p.undefined[name] {
			t.Errorf("gcc defines %s", name)
		}
	}
}

func TestConditionsAgreeWithGCC(t *testing.T) {
	needGCC(t)
	source := `#include <stdint.h>
		#include <stdlib.h>
		#include <math.h>
		#define HAS_LONG defined(__LP64__)
		#define AT_LEAST(major, minor) (__GNUC__ > (major) || __GNUC__ == (major) && __GNUC_MINOR__ >= (minor))
		#undef _MINE
		/*
		#if __commented
		*/
		#if 0
		#if __skipped
		#endif
		#elifdef __unheard_of
		#elifndef _GUARD_H
		NEXT elifndef
		#elif __not_reached
		#endif
	`
	for _, condition := range []string{
		"__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__", "__BYTE_ORDER == __LITTLE_ENDIAN", "BYTE_ORDER == BIG_ENDIAN",
		"UINTPTR_MAX > 0xffffffffU", "SIZE_MAX / 2 > INT32_MAX", "INT64_MIN < 0", "__WORDSIZE == 64",
		"__SIZEOF_LONG__ == 8",
		"__STDC__", "__STDC_HOSTED__", "__STDC_VERSION__ >= 199901L", "AT_LEAST(4, 8)", "__GNUC_PREREQ(99, 0)",
		"__GLIBC_PREREQ(2, 17)", "HAS_LONG", "defined isnan", "(__linux__)", "_WIN32 || __APPLE__", "_MSC_VER >= 1400",
		"_MINE", "NOT_RESERVED", "_lower", "defined(__unheard_of)", "defined __unheard_of && __unheard_of > 2",
		"!defined(__unheard_of) || __unheard_of", "1 ? 2 : __unheard_of", "'_' == 95 // __unheard_of",
		"1 /* __unheard_of\n */ && \\\n 0", "__has_include(<stdint.h>)", `__has_include("__nowhere.h")`,
		"defined __has_builtin && __has_builtin(__builtin_expect)", "__has_attribute(__unheard_of__)",
		"__LINE__ % 7 == 3",
	} {
		source += fmt.Sprintf("#if %s\nNEXT %[2]q yes\n#else\nNEXT %[2]q no\n#endif\n", condition, condition)
	}
	source += "#if(1)\nNEXT __LINE__\n#endif\n"
	mine, theirs := expansions(ours(t, source)), expansions(gcc(t, source, "-E", "-P"))
	if difference := cmp.Diff(theirs, mine); difference != "" {
		t.Error(difference)
	}
}

func TestConditionsAfterAnAbsentHeader(t *testing.T) {
	const absent = "#include <arpa/inet.h>\n"
	for source, want := range map[string]string{
		absent + "#if BYTE_ORDER == BIG_ENDIAN\n#endif\n":                    "a.c:2:5: this condition needs the value of BYTE_ORDER, which <arpa/inet.h>",
		absent + "#define MINE odd\n#if 0\n#elif MINE\n#endif\n":             "value of odd, which <arpa/inet.h>",
		"#if EARLY\n#endif\n" + absent:                                       "",
		absent + "#undef ODD\n#if ODD || _WIN32\n#endif\n":                   "",
		absent + "#if defined(ODD) && ODD > 0x1fL || L'a'\n#endif\n":         "",
		"#include <wchar.h>\n#if WCHAR_MAX < 65536\n#error\n#endif\n":        "",
		"#include <fenv.h>\n#if FE_TONEAREST == FE_UPWARD\n#error\n#endif\n": "",
	} {
		p := newPreprocessor("a.c")
		_, err := p.tree("a.c", source)
		if err = errors.Join(p.fault, err); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}

package lang_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang"
)

var errorLine = regexp.MustCompile(`(?m)^test\.sys:(\d+):\d+: (.*)$`)

func refusalOf(t *testing.T, source string) string {
	t.Helper()
	_, err := lang.Parse("test.sys", []byte(source))
	if err == nil {
		t.Fatal("the source was accepted")
	}
	return err.Error()
}

func TestErrors(t *testing.T) {
	for _, c := range readChunks(t, "testdata/errors/*.sys") {
		t.Run(c.name, func(t *testing.T) {
			for _, match := range errorLine.FindAllStringSubmatch(refusalOf(t, c.source), -1) {
				line, _ := strconv.Atoi(match[1])
				if len(c.notes[line]) == 0 {
					t.Errorf("line %d: unexpected error: %s", line, match[2])
					continue
				}
				if want := c.notes[line][0]; !regexp.MustCompile(want).MatchString(match[2]) {
					t.Errorf("line %d: %q does not match %q", line, match[2], want)
				}
				c.notes[line] = c.notes[line][1:]
			}
			for line, missing := range c.notes {
				if len(missing) > 0 {
					t.Errorf("line %d: no error matches %q", line, missing)
				}
			}
		})
	}
}

func TestErrorsComeInSourceOrderWithCarets(t *testing.T) {
	got := refusalOf(t, "system s;\r\n合計 =\t1 + true; # \x1b[2J\r\noutput 合計, z : int;\r\n")
	want := "test.sys:2:8: int and bool do not mix; compare the number, or convert the bool, as in int(...)\n" +
		"    合計 =\t1 + true; # \ufffd[2J\n" +
		"          \t  ^\n" +
		"test.sys:3:12: the output z has no equation\n" +
		"    output 合計, z : int;\n" +
		"                 ^"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func numbered(prefix string, n int) string {
	names := make([]string, n)
	for k := range names {
		names[k] = prefix + strconv.Itoa(k)
	}
	return strings.Join(names, ", ")
}

func TestLimits(t *testing.T) {
	scalar := func(e string) string { return "y : real; y = " + e + ";" }
	nest := func(open, end string, n int) string { return strings.Repeat(open, n) + "a" + strings.Repeat(end, n) }
	for name, test := range map[string]struct {
		limit  int
		source func(n int) string
	}{
		"parentheses": {lang.MaxNesting, func(n int) string { return scalar(nest("(", ")", n)) }},
		"ifs":         {lang.MaxNesting, func(n int) string { return scalar(nest("if a > 0 then 1 else ", "", n)) }},
		"sum":         {lang.MaxChain, func(n int) string { return scalar(nest("", " + a", n-1)) }},
		"signs":       {lang.MaxChain, func(n int) string { return scalar(nest("-", "", n-1)) }},
		"arguments":   {lang.MaxChain, func(n int) string { return scalar("max(" + nest("", ", a", n-2) + ")") }},
		"name":        {lang.MaxTokenLength, func(n int) string { return scalar(strings.Repeat("a", n)) }},
		"number":      {lang.MaxTokenLength, func(n int) string { return scalar(strings.Repeat("0", n)) }},
		"tuple": {lang.MaxTupleSize, func(n int) string {
			return scalar("proj(" + nest("", " x a", n-1) + ", 1)")
		}},
		"parameters": {lang.MaxParameters, func(n int) string { return "param " + numbered("n", n) + ";" }},
		"dimensions": {lang.MaxDimensions, func(n int) string {
			indices := numbered("i", n)
			return "y : { " + indices + " | 0 <= " + strings.ReplaceAll(indices, ",", " <=") + " < n } of real;"
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := lang.Parse("test.sys", []byte(test.source(test.limit))); err != nil {
				t.Errorf("at the limit: %v", err)
			}
			got := refusalOf(t, test.source(test.limit+1))
			if want := fmt.Sprint("limit of ", test.limit); !strings.Contains(got, want) || len(got) > 1000 {
				t.Errorf("past the limit, got %.1000s\nwant a short message with %q", got, want)
			}
		})
	}
	if got := refusalOf(t, strings.Repeat(" ", lang.MaxFileSize+1)); !strings.Contains(got, "limit of 8 MiB") {
		t.Errorf("for a large file, got %s", got)
	}
	if got := refusalOf(t, strings.Repeat(";", lang.MaxTokens+1)); !strings.Contains(got, "limit of 800000") {
		t.Errorf("for many tokens, got %s", got)
	}
	for name, source := range map[string]string{
		"one large domain": "y : { i | 0 <= i < n, " + numbered("i != 3 * ", 4000) + " } of real;",
		"two hard domains": strings.ReplaceAll("y : D of real; z : D of real;", "D",
			"{ i | 0 <= i < n, "+numbered("i != p", 40)+" }"),
	} {
		got := refusalOf(t, source)
		if strings.Count(got, "limit on set operations") != 1 {
			t.Errorf("for %s, got %.1000s\nwant one error about the limit", name, got)
		}
	}
	got := refusalOf(t, strings.Repeat("y = ;\n", 100))
	if n := len(errorLine.FindAllString(got, -1)); n != lang.MaxErrors || !strings.Contains(got, "only the first") {
		t.Errorf("for many errors, got %d:\n%s", n, got)
	}
}

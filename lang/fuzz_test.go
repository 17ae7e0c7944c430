package lang_test

import (
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang"
)

var (
	placed  = regexp.MustCompile(`^test\.sys:\d+:\d+: `)
	grammar = regexp.MustCompile(`(?m)^test\.sys:\d+:\d+: expected (\S*Rule|[<(]|,)`)
)

// FuzzParse checks that any input is accepted or refused in the user's terms, and that printing changes neither.
func FuzzParse(f *testing.F) {
	// Nearly all of testdata is refused, so the corpus is what leads to the later checks.
	for _, c := range append(readChunks(f, "testdata/*/*.sys"), readChunks(f, "../corpus/*/*.sys")...) {
		f.Add(comment.ReplaceAllString(c.source, ""))
	}
	f.Fuzz(func(t *testing.T, source string) {
		system, err := lang.Parse("test.sys", []byte(source))
		if err != nil && (!placed.MatchString(err.Error()) || grammar.MatchString(err.Error())) {
			t.Fatalf("a badly worded error: %v", err)
		}
		text, syntaxErr := lang.Format("test.sys", []byte(source))
		if syntaxErr != nil {
			return
		}
		if diff := cmp.Diff(string(text), format(t, string(text))); diff != "" {
			t.Fatalf("a second pass changed the text:\n%s", diff)
		}
		printed, printedErr := lang.Parse("test.sys", text)
		if (err == nil) != (printedErr == nil) {
			t.Fatalf("before printing: %v\nafter: %v", err, printedErr)
		}
		if err == nil {
			if diff := cmp.Diff(describe(system), describe(printed)); diff != "" {
				t.Fatalf("the meaning changed:\n%s", diff)
			}
		}
	})
}

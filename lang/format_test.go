package lang_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang"
)

func format(t *testing.T, source string) string {
	t.Helper()
	text, err := lang.Format("test.sys", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFormatLayout(t *testing.T) {
	want := readFile(t, "testdata/format/layout.golden")
	for _, source := range []string{readFile(t, "testdata/format/layout.sys"), want} {
		if diff := cmp.Diff(want, format(t, source)); diff != "" {
			t.Error(diff)
		}
	}
}

var comment = regexp.MustCompile(`#.*`)

// respace replaces each space of a source without comments by a random one of the fillers.
func respace(random *rand.Rand, source string, fillers ...string) string {
	return regexp.MustCompile(" ").ReplaceAllStringFunc(source, func(string) string {
		return fillers[random.IntN(len(fillers))]
	})
}

func TestFormatKeepsMeaningAndComments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range readChunks(t, "testdata/values/*.sys") {
		t.Run(c.name, func(t *testing.T) {
			oneLine := strings.Join(strings.Fields(comment.ReplaceAllString(c.source, "")), " ")
			meaning := describe(parse(t, c.source))
			for range 10 {
				respaced := respace(random, oneLine, " ", "\t ", "\n")
				if diff := cmp.Diff(format(t, oneLine), format(t, respaced)); diff != "" {
					t.Fatalf("the layout depends on spacing:\n%s", diff)
				}
				source := respace(random, oneLine, " ", " ", "\n\n\n", " # after\n", "\n# alone\n", "#;\n\n#case\n")
				text := format(t, source)
				if diff := cmp.Diff(meaning, describe(parse(t, text))); diff != "" {
					t.Fatalf("the meaning changed:\n%s", diff)
				}
				if diff := cmp.Diff(comment.FindAllString(source, -1), comment.FindAllString(text, -1)); diff != "" {
					t.Fatalf("the comments changed:\n%s", diff)
				}
				if diff := cmp.Diff(text, format(t, text)); diff != "" {
					t.Fatalf("a second pass changed the text:\n%s", diff)
				}
			}
		})
	}
}

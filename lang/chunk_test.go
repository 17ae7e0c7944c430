package lang_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// chunk is one of the sources that lines of `---` separate in a test file.
type chunk struct {
	name   string
	source string
	notes  map[int][]string // by line: the quoted strings that follow ###
}

var quoted = regexp.MustCompile(`"(\\.|[^"])*"`)

func readChunks(t testing.TB, pattern string) []chunk {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	var chunks []chunk
	for _, path := range paths {
		for k, source := range strings.Split(readFile(t, path), "\n---\n") {
			c := chunk{name: filepath.Base(path) + "/" + strconv.Itoa(k+1), source: source, notes: map[int][]string{}}
			for n, line := range strings.Split(source, "\n") {
				_, notes, _ := strings.Cut(line, "###")
				for _, note := range quoted.FindAllString(notes, -1) {
					text, err := strconv.Unquote(note)
					if err != nil {
						t.Fatalf("%s: %s: %v", c.name, note, err)
					}
					c.notes[n+1] = append(c.notes[n+1], text)
				}
			}
			chunks = append(chunks, c)
		}
	}
	return chunks
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

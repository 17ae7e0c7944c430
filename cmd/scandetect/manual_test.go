package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

const root = "../.."

var (
	// A command stands in an indented block or in an example's comment. One with a prompt has output below it.
	shownCommand = regexp.MustCompile(
		`(?m)^(?: {4}|(?:#|//|!)\s+)(\$ )?(?:go run ./cmd/)?scandetect (.*?)(?: +[#>].*)?\n`)
	shownOutput = regexp.MustCompile(`^(?: {4}[^$\n].*\n)*`)
	shownSource = regexp.MustCompile("(?s)```go\n(func .*?)```|```\n(system .*?)```")

	// These take measurements, need more than Go, or name no real file.
	onlyParsed = regexp.MustCompile(`^(bench|tune|completion)\b|--ranks|\bFILE\b`)
)

// TestManual runs the commands of the README, the manual and the examples, and checks the sources that they show.
func TestManual(t *testing.T) {
	docs, _ := filepath.Glob(root + "/docs/*.md")
	files, _ := filepath.Glob(examplesFolder + "/*")
	scripts, seen := t.TempDir(), map[string]bool{}
	for _, page := range slices.Concat([]string{root + "/README.md"}, docs, files) {
		text := string(must(os.ReadFile(page)))
		add := func(offset int, script *txtar.Archive) {
			content := txtar.Format(script)
			name := fmt.Sprintf("%s-%d.txtar", filepath.Base(page), 1+strings.Count(text[:offset], "\n"))
			if !seen[string(content)] {
				seen[string(content)] = true
				if err := os.WriteFile(filepath.Join(scripts, name), content, 0o666); err != nil {
					t.Fatal(err)
				}
			}
		}
		commands := shownCommand.FindAllStringSubmatchIndex(text, -1)
		for _, at := range commands {
			output := ""
			if hasPrompt := at[2] >= 0; hasPrompt {
				output = shownOutput.FindString(text[at[1]:])
			}
			add(at[0], commandScript(t, text[at[4]:at[5]], output))
		}
		for _, at := range shownSource.FindAllStringSubmatchIndex(text, -1) {
			if isGo := at[2] >= 0; isGo {
				add(at[0], sourceScript("shown.go", "package shown\n\n"+text[at[2]:at[3]]))
			} else {
				add(at[0], sourceScript("shown.sys", text[at[4]:at[5]]))
			}
		}
		if len(commands) == 0 && !slices.Contains(docs, page) {
			t.Errorf("%s shows no command", page)
		}
	}
	runScripts(t, scripts)
}

func TestReadmeShowsTheExampleThatItTimes(t *testing.T) {
	loop := shownSource.FindSubmatch(must(os.ReadFile(root + "/README.md")))[1]
	if !strings.HasSuffix(exampleText("ema.go"), string(loop)) {
		t.Errorf("the README's loop is not that of ema.go:\n%s", loop)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sourceScript(name, text string) *txtar.Archive {
	return &txtar.Archive{
		Comment: []byte("exec scandetect check " + name + "\n"),
		Files:   []txtar.File{{Name: name, Data: []byte(text)}},
	}
}

// commandScript runs a command in a module that holds some prices, and the examples and corpus files that it names.
func commandScript(t *testing.T, command, output string) *txtar.Archive {
	script, steps := new(txtar.Archive), "cd user\n"
	add := func(name, text string) {
		script.Files = append(script.Files, txtar.File{Name: "user/" + name, Data: []byte(text)})
	}
	add("go.mod", "module example.com/user\n\ngo 1.26\n")
	add("prices.csv", "Date,Close\n2024-01-01,2\n2024-01-02,4\n")
	for word := range strings.FieldsSeq(strings.ReplaceAll(command, "./...", "ema.go")) {
		switch {
		case slices.Contains(exampleNames(), word):
			add(word, exampleText(word))
		case strings.HasPrefix(word, "corpus/"):
			add(word, string(must(os.ReadFile(filepath.Join(root, word)))))
		case strings.HasSuffix(word, "prices.npy"):
			path := filepath.Join(t.TempDir(), "prices.npy")
			if err := data.Write(path, []data.Named{{Name: "x", Array: eval.NewArray(ir.Real, []int{3})}}); err != nil {
				t.Fatal(err)
			}
			steps += fmt.Sprintf("cp '%s' prices.npy\n", path)
		}
	}
	if onlyParsed.MatchString(command) {
		steps += "parses " + command + "\n"
	} else {
		steps += "exec scandetect " + command + "\n"
		for line := range strings.Lines(output) {
			steps += fmt.Sprintf("stdout '^%s$'\n", strings.ReplaceAll(regexp.QuoteMeta(line[4:len(line)-1]), "'", "''"))
		}
	}
	script.Comment = []byte(steps)
	return script
}

// parses runs `parses ARGS...`, which only checks a command line.
func parses(script *testscript.TestScript, _ bool, args []string) {
	parser := newParser()
	_, err := parser.Parse(flagsLast(parser.Model, args))
	script.Check(err)
}

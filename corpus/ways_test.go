package corpus_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
)

var (
	wayLine  = regexp.MustCompile(`^(?:if .*?, )?([^ ,]+).*? for .*: AVX-512: (.*); AVX2: (.*); NEON: (.*); portable: (.*)$`)
	wayWords = regexp.MustCompile(`plain|points in|accumulators|mixed|log-step|raking|partition|leaps|none beats|against`)
	wayNames = strings.NewReplacer("points in", "points", "none beats", "rows", "against", "gangs")
)

// ways returns each loop of the report as a `runs` directive spells it.
func ways(report []string) (all []string) {
	for _, line := range report {
		if parts := wayLine.FindStringSubmatch(strings.TrimSpace(line)); parts != nil {
			words := parts[1:]
			for k, backEnd := range words[1:] {
				words[k+1] = wayNames.Replace(strings.Join(wayWords.FindAllString(backEnd, -1), "+"))
			}
			all = append(all, strings.Join(words, " "))
		}
	}
	return all
}

func (f *file) checkWays(t *testing.T) {
	if len(f.ways) == 0 {
		return
	}
	program, err := compiler.Compile(f.system, compiler.Options{})
	check(t, err)
	generated, err := program.Generate(codegen.Options{Package: "kernel", ImportPath: "example.com/kernel"})
	check(t, err)
	got := ways(generated.Ways)
	for _, want := range f.ways {
		if !slices.Contains(got, want) {
			t.Errorf("no loop runs as %q, but:\n%s", want, strings.Join(got, "\n"))
		}
	}
}

package detect_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/scandetect/scandetect/detect"
)

var systems = flag.Int("systems", 100, "how many random systems to try")

// grammars give the ways to grow a state-dependent expression E. S is a read of the cycle, X data and C a condition.
var grammars = []struct {
	typ   string
	forms []string
}{
	{"int", []string{"(E + X)", "(E - E)", "(X * E)", "(-E)", "(E + E)",
		"(if C then E else E)", "(if C then X else E)"}},
	{"uint8", []string{"(E & X)", "(E | X)", "(E ^ X)", "(E ^ E)", "(if C then E else E)", "(E + X / X)"}},
	{"bool", []string{"(E and X)", "(X or E)", "(not E)", "(E = X)", "(if E then X else E)", "(if C then E else X)"}},
	{"real", []string{"max(E, X)", "(if x[i] > S then x[i] else S)", "(if S >= z[i] or C then S else z[i])",
		"(if C then E else E)", "(if C then X else E)", "(if isnan(x[i]) then E else E)"}},
}

var nonterminal = regexp.MustCompile(`\b[ESXC]\b`)

// randomSystem returns up to three variables that read one another, each on branches of its own.
func randomSystem(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	grammar, count := grammars[random.IntN(len(grammars))], 1+random.IntN(3)
	var grow func(form, read string, v, depth int) string
	grow = func(form, read string, v, depth int) string {
		return nonterminal.ReplaceAllStringFunc(form, func(symbol string) string {
			switch {
			case symbol == "X":
				return pick("x[i]", "z[i]", "k", "x[i-1]")
			case symbol == "C":
				return pick("c[i]", "d[i]", "i % 3 = 0")
			case symbol == "S" || depth == 0:
				return read
			}
			next := read
			if other := random.IntN(2 * count); other < v && random.IntN(2) == 0 {
				next = fmt.Sprintf("v%d[i]", other)
			} else if other < count {
				next = fmt.Sprintf("v%d[i-%s]", other, pick("1", "1", "1", "2"))
			}
			return grow(pick(append(grammar.forms, "S")...), next, v, depth-1)
		})
	}
	var text string
	for v := range count {
		text += fmt.Sprintf("output v%d : D of T;\nv%[1]d[i] = case { i | i < 2 } : x[i];\n", v)
		splits := [][]string{{"i >= 2"}, {"i >= 2"}, {"i % 2 = 0", "i % 2 = 1"},
			{"i < n-2", "i >= n-2"}, {"i = 5", "i != 5"}}
		for _, constraint := range splits[random.IntN(len(splits))] {
			step := grow("E", fmt.Sprintf("v%d[i-1]", random.IntN(count)), v, 1+random.IntN(3))
			text += fmt.Sprintf("{ i | i >= 2, %s } : %s;\n", constraint, step)
		}
		text += "esac;\n"
	}
	return system(grammar.typ, text)
}

func TestRandomSystems(t *testing.T) {
	scans := 0
	for seed := range *systems {
		source := randomSystem(rand.New(rand.NewPCG(uint64(seed), 0)))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Log(source)
			sys := parse(t, source)
			result := run(t, sys, detect.Options{})
			checkValues(t, sys, result)
			for _, r := range recurrences(result.System) {
				checkLaws(t, r)
				scans++
			}
		})
	}
	if scans < *systems/4 {
		t.Errorf("only %d scans in %d systems", scans, *systems)
	}
}

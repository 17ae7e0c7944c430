package random

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// The forms of a chain of filters. P and Q stand for a variable's two values before, A and B for the latest signals, X
// for an input, K for a rate and C for a condition.
var (
	// These rest exactly on a constant signal, so that the loop makes no error that would excuse one of ours.
	averages = []string{
		"P + K * (A - P)", "P + K * (A - P)", "P + (A - P) / (real(i) + 1)", "P + (A - P) * (1 + 0.5 * sin(real(i)))",
		"2 * P - Q + K * (A - P)", "P + (if i % 500 < 40 then -1 else 0.7) * (A - P)", "min(P + K * (A - P), 200)",
	}
	filterSteps = []string{
		"P + A", "P + A", "P + A * A", "P + abs(A)", "if C then A else P + A",
		"(1 - K) * P + K * A", "0.5 * P + max(A, 0)", "(13 * P + abs(A)) / 14", "P + K * (abs(A - B) - P)",
		"X * P + A", "(1 + 0.5 * sin(X)) * P + A", "P * (1 + 0.001 * sin(A))",
		"if C then 2 * P - A else 0.5 * P + 0.5 * A", "1.01 * P - 0.01 * A", "if i % 500 < 40 then 2 * P - X else X",
		"1.1 * P - 0.6 * Q + 0.5 * A", "sin(X) * P - 0.3 * Q + A",
		"max(P, A)", "max(0.9 * P, abs(A))", "max(P + A - B, 0)", "min(max(1.5 * P - 0.5 * A, -200), 200)",
		"4 + sin(A) - 1 / P", "A - 1 / P", "(P + K) / (P + K + 1)", "log(exp(P) + exp(sin(A)))",
		"(3.8 + 0.1 * sin(A)) * abs(sin(P))",
	}
	filterUses = []string{
		"A - B", "A - X", "A * X", "A / B", "X / A", "A / (A + B)",
		"(X - A) / (abs(X - B) + 1e-30)", "(A - B) / (A - X)",
		"pow(1 - A / B, 1.5)", "pow(abs(A - X), 0.5)", "sqrt(A)", "sqrt(abs(A - X))", "log(A)", "log(abs(A - B))",
		"exp(1e9 * (A - X))", "1e12 * (A - X)", "A * A - B * B", "if A > X then A - X else 0", "sin(1e6 * A)",
		"if C then A else 0", "A / (real(i) + 1)", "max(A - X, 0)",
	}
	filterRanges = []string{"0 <= j <= i", "i - w < j <= i, j >= 0", "i <= j < n"}
)

// filters returns a chain of real recurrences over one index, and of uses that may magnify their rounding, such as the
// indicators of a price are.
func (g *generator) filters() System {
	t := pick(g.dice, ir.Real, ir.Real, ir.Real32)
	const line = "{ i | 0 <= i < n } of"
	var text strings.Builder
	fmt.Fprintf(&text, "system s;\nparam n, w : n >= 1, w >= 1;\ninput k : %v;\ninput x, z : %s %[1]v;\n", t, line)
	fmt.Fprintf(&text, "input c : %s bool;\n", line)
	signals := []string{"z", "x"}
	for stages := pick(g.dice, 1, 2, 2, 2, 3, 3, 4); stages > 0; stages-- {
		name, role := fmt.Sprint("y", len(signals)-1), ""
		if stages == 1 && g.chance(6) {
			fmt.Fprintf(&text, "output last : %v;\nlast = %s[n-1];\n", t, name)
		} else if stages == 1 || g.chance(4) {
			role = "output "
		}
		value := g.filter(name, signals, len(signals) > 2 && (stages == 1 && !g.chance(4) || g.chance(3)))
		value = strings.ReplaceAll(value, "real(i)", t.String()+"(i)")
		fmt.Fprintf(&text, "%s%s : %s %v;\n%[2]s[i] = %[5]s;\n", role, name, line, t, value)
		signals = append(signals, name)
	}
	return System{Source: text.String(), Sizes: []string{"n"}, Distance: "w"}
}

// filter returns the equation of one more signal: a use of those so far, or else a recurrence or a sum over them.
func (g *generator) filter(name string, signals []string, isUse bool) string {
	latest, other := signals[len(signals)-1], pick(g.dice, signals[:len(signals)-1]...)
	letters := map[rune]string{'P': name + "[i-1]", 'Q': name + "[i-2]", 'A': latest + "[i]", 'B': other + "[i]",
		'X': pick(g.dice, "x[i]", "x[i]", "z[i]"), 'K': pick(g.dice, "k", "0.3", "0.01"), 'C': "c[i]"}
	spell := func(forms []string) string {
		return fill(pick(g.dice, forms...), func(letter rune) string { return letters[letter] })
	}
	switch {
	case isUse:
		return spell(filterUses)
	case g.chance(8):
		return fmt.Sprintf("reduce(+, { j | %s }, %s[j])", pick(g.dice, filterRanges...), latest)
	}
	start, step := spell([]string{"A", "abs(A)", "0"}), spell(filterSteps)
	if g.chance(2) {
		start, step = letters['A'], spell(averages)
	}
	return fmt.Sprintf("case { i | i < 2 } : %s; { i | i >= 2 } : %s; esac", start, step)
}

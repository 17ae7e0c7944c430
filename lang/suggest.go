package lang

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/scandetect/scandetect/lang/ir"
)

// suggest returns "; did you mean …?" with the known name nearest to a misspelt one, or nothing if none is near.
func (c *checker) suggest(wrong string, known ...iter.Seq[string]) string {
	if c.source.Faults() > MaxErrors {
		return ""
	}
	length := utf8.RuneCountInString(wrong)
	tolerance := min(length/2, 3)
	best, leastEdits, leastGap := "", math.MaxInt, 0
	for _, names := range known {
		for name := range names {
			// Among equals the nearest in length wins, since swapping two letters counts as two edits.
			gap := utf8.RuneCountInString(name) - length
			gap = max(gap, -gap)
			if gap > tolerance+1 {
				continue
			}
			edits := levenshtein.ComputeDistance(plain(wrong), plain(name))
			if edits <= tolerance && cmp.Or(cmp.Compare(edits, leastEdits), gap-leastGap, cmp.Compare(name, best)) < 0 {
				best, leastEdits, leastGap = name, edits, gap
			}
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// plain drops what is most easily forgotten in a name: its case and its primes.
func plain(name string) string { return strings.ToLower(strings.TrimRight(name, "'")) }

// foreignTypes gives our name for a type that other languages call something else.
var foreignTypes = map[string]string{
	"float": "real", "float64": "real", "double": "real", "real64": "real", "float32": "real32", "int64": "int",
	"integer": "int", "uint64": "uint", "byte": "uint8", "boolean": "bool", "complex": "real x real",
}

func (c *checker) suggestType(wrong string) string {
	if ours, ok := foreignTypes[wrong]; ok {
		return "; did you mean " + ours + "?"
	}
	return c.suggest(wrong, typeNames())
}

func typeNames() iter.Seq[string] {
	var names []string
	for t := ir.Bool; t <= ir.Real; t++ {
		names = append(names, t.String())
	}
	return slices.Values(names)
}

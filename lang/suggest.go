package lang

import (
	"iter"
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
	// Two letters that are swapped count as two edits.
	length := utf8.RuneCountInString(wrong)
	best, least := "", min(length/2, 3)
	for _, names := range known {
		for name := range names {
			if gap := utf8.RuneCountInString(name) - length; max(gap, -gap) > 3 {
				continue
			}
			distance := levenshtein.ComputeDistance(plain(wrong), plain(name))
			if distance < least || distance == least && (best == "" || name < best) {
				best, least = name, distance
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

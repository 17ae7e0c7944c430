package tune

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang"
)

// Choice is one way to run a system. What it leaves out falls to the directives, the machine and the cost model.
type Choice struct {
	Equations string `toml:"equations,omitempty"` // one name for each select that it settles, between spaces
	codegen.Tuning
}

func (c Choice) String() string {
	words := strings.Fields(c.Equations + " " + string(c.Method))
	if c.Unroll != 0 {
		words = append(words, fmt.Sprint("unroll=", c.Unroll))
	}
	figures := load.Figures(c.Tuning)
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		if figures[name] != 0 {
			words = append(words, fmt.Sprint(name, "=", figures[name]))
		}
	}
	return cmp.Or(strings.Join(words, " "), "default")
}

// valuesOf returns what a directive chooses among.
func valuesOf(d lang.Directive) (values []string) {
	for _, a := range d.Alternatives {
		values = append(values, a.Name)
	}
	for _, n := range load.Unrollings(d) {
		values = append(values, strconv.Itoa(n))
	}
	return values
}

// isMeasured reports whether only timing can settle a directive.
func isMeasured(d lang.Directive) bool {
	return len(valuesOf(d)) > 1 && (d.Subject == lang.Unroll || d.Alternatives[0].Cost == nil)
}

// value returns what the choice says to a directive, if anything.
func (c Choice) value(d lang.Directive) string {
	said := map[lang.Subject][]string{
		lang.Equations: strings.Fields(c.Equations),
		lang.Way:       {string(c.Method)},
		lang.Unroll:    {strconv.Itoa(c.Unroll)},
	}[d.Subject]
	for _, value := range valuesOf(d) {
		if slices.Contains(said, value) {
			return value
		}
	}
	return ""
}

// with returns the choice with one of the values of a directive to which it says nothing yet.
func (c Choice) with(d lang.Directive, value string) Choice {
	switch d.Subject {
	case lang.Equations:
		c.Equations = strings.TrimSpace(c.Equations + " " + value)
	case lang.Way:
		c.Method = codegen.Method(value)
	case lang.Unroll:
		c.Unroll, _ = strconv.Atoi(value)
	}
	return c
}

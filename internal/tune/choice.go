package tune

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/directive"
	"github.com/scandetect/scandetect/internal/load"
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
func valuesOf(d directive.Directive) (values []string) {
	for _, a := range d.Alternatives {
		values = append(values, a.Name)
	}
	for _, n := range load.Unrollings(d) {
		values = append(values, strconv.Itoa(n))
	}
	return values
}

// isMeasured reports whether only timing can settle a directive.
func isMeasured(d directive.Directive) bool {
	return len(valuesOf(d)) > 1 && (d.Subject == directive.Unroll || d.Alternatives[0].Cost == nil)
}

// value returns what the choice says to a directive, if anything.
func (c Choice) value(d directive.Directive) string {
	said := map[directive.Subject][]string{
		directive.Equations: strings.Fields(c.Equations),
		directive.Way:       {string(c.Method)},
		directive.Unroll:    {strconv.Itoa(c.Unroll)},
	}[d.Subject]
	for _, value := range valuesOf(d) {
		if slices.Contains(said, value) {
			return value
		}
	}
	return ""
}

// with returns the choice with one of the values of a directive to which it says nothing yet.
func (c Choice) with(d directive.Directive, value string) Choice {
	switch d.Subject {
	case directive.Equations:
		c.Equations = strings.TrimSpace(c.Equations + " " + value)
	case directive.Way:
		c.Method = codegen.Method(value)
	case directive.Unroll:
		c.Unroll, _ = strconv.Atoi(value)
	}
	return c
}

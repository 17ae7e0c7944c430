package detect

// This file gives a printed system names that the language accepts and that do not clash.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

type namer struct {
	variables map[string]*ir.Variable
	spelt     map[string]string // for each variable, and each input or output tuple
	taken     map[string]bool
	local     map[string]bool // indices and builtin operators, which a fresh name must not hide
	counts    map[string]int
}

func newNamer(sys *ir.System) *namer {
	n := &namer{variables: sys.ByName(), spelt: map[string]string{}, taken: expr.SetOf(sys.Params),
		local: expr.SetOf([]string{"min", "max", "search"}), counts: map[string]int{}}
	var names []string
	for _, v := range sys.Variables {
		if names = append(names, v.Name); isTuplePart(v) {
			names = append(names, v.Source)
		}
	}
	for _, name := range names {
		if identifier(name) == name {
			n.spelt[name], n.taken[name] = name, true
		}
	}
	for _, name := range names {
		if n.spelt[name] == "" {
			n.spelt[name] = n.fresh(name)
		}
	}
	return n
}

var (
	legalName     = regexp.MustCompile(`^[\pL_][\pL\pN_]*'*$`)
	illegalInName = regexp.MustCompile(`[^\pL\pN_]+`)
)

// identifier returns the nearest name that the language accepts.
func identifier(name string) string {
	if !legalName.MatchString(name) {
		if name = illegalInName.ReplaceAllString(name, "_"); !legalName.MatchString(name) {
			name = "_" + name
		}
	}
	if syntax.IsReserved(name) {
		name += "'"
	}
	return name
}

// fresh takes a new name that resembles the given one.
func (n *namer) fresh(like string) string {
	name := identifier(like)
	for stem := strings.TrimRight(name, "'"); n.taken[name] || n.local[name]; {
		n.counts[stem]++
		name = stem + strconv.Itoa(n.counts[stem]+1)
	}
	n.taken[name] = true
	return name
}

// indices returns local names like the given ones, which hide no other name and differ from those in use.
func (n *namer) indices(like, inUse []string) []string {
	var names []string
	for _, name := range like {
		name = identifier(name)
		for n.taken[name] || slices.Contains(inUse, name) || slices.Contains(names, name) {
			name += "'"
		}
		names, n.local[name] = append(names, name), true
	}
	return names
}

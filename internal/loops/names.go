package loops

// This file gives the variables of the system names that are close to the source's, legal and distinct.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

var notInName = regexp.MustCompile(`[^\pL\pN_]+`)

// identifier returns a name of the source as one that the language accepts.
func identifier(name string) string {
	if name = notInName.ReplaceAllString(name, "_"); name == "" {
		return "t"
	} else if syntax.IsReserved(name) {
		return name + "'"
	}
	return name
}

// unique returns a name like the given one that is not taken.
func unique(like string, taken func(string) bool) string {
	name := identifier(like)
	for k := 2; taken(name); k++ {
		name = identifier(like + "_" + strconv.Itoa(k))
	}
	return name
}

// cutPart splits the name of a part of a complex variable, such as z.1, before its dot.
func cutPart(name string) (whole, part string) {
	if strings.HasSuffix(name, ".1") || strings.HasSuffix(name, ".2") {
		return name[:len(name)-2], name[len(name)-2:]
	}
	return name, ""
}

// withAllParts adds the other part of a complex input of which only one is read.
func (t *translator) withAllParts(equations []*equation) []*equation {
	for _, q := range t.found.equations {
		if q.argument != nil && !slices.Contains(equations, q) && slices.ContainsFunc(equations, q.pairsWith) {
			equations = append(equations, q)
		}
	}
	return equations
}

// name returns a variable, without branches, for each equation.
func (t *translator) name(equations []*equation) map[*equation]*ir.Variable {
	taken := map[string]bool{}
	for _, p := range t.found.parameters {
		taken[p.Name] = true
	}
	take := func(like string, role ir.Role) string {
		if role == ir.Output {
			if like = cmp.Or(like, "result"); taken[identifier(like)] {
				like += "_out"
			}
		}
		name := unique(like, func(name string) bool { return taken[name] })
		taken[name] = true
		return name
	}
	variables := map[*equation]*ir.Variable{}
	for _, q := range equations {
		v := &ir.Variable{Role: q.role(), Type: q.typ, Indices: indexNames(q), Domain: q.domain, Pos: q.pos}
		whole, part := cutPart(q.name)
		k := slices.IndexFunc(equations, q.pairsWith)
		switch {
		case k < 0 || !equations[k].domain.Equal(q.domain):
			v.Name = take(q.name, v.Role)
			if v.Source = whole; whole == "" || whole == checkedName {
				v.Source = v.Name // generated code tells where it failed by this alone
			}
		case variables[equations[k]] == nil:
			v.Source = take(whole, v.Role)
			v.Name = v.Source + part
		default:
			v.Source = variables[equations[k]].Source
			v.Name = v.Source + part
		}
		if variables[q] = v; v.Role == ir.Local {
			v.Domain = t.plain(q.domain)
		}
	}
	return variables
}

// pairsWith reports whether two equations are the parts of one complex input or output.
func (q *equation) pairsWith(other *equation) bool {
	whole, part := cutPart(q.name)
	otherWhole, otherPart := cutPart(other.name)
	return q.role() != ir.Local && q.role() == other.role() && whole == otherWhole && part != otherPart &&
		part != "" && otherPart != ""
}

func (q *equation) role() ir.Role {
	switch {
	case q.argument != nil:
		return ir.Input
	case q.result != nil:
		return ir.Output
	}
	return ir.Local
}

// indexNames returns distinct names for the indices of an equation: its loops' counters, or else i, j and so on.
func indexNames(q *equation) []string {
	var names []string
	for k := range q.domain.Dims() {
		like := string(rune('i' + k%8))
		if k < len(q.indices) && q.indices[k] != "" {
			like = q.indices[k]
		}
		names = append(names, unique(like, func(name string) bool { return slices.Contains(names, name) }))
	}
	return names
}

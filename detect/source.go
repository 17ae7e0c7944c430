package detect

// This file prints a detected system as a .sys file.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Source returns the system rewritten with Scan: a valid .sys file with the same inputs and outputs. Variables that
// nothing needs any more are left out.
func (r *Result) Source() (text string, err error) {
	defer poly.Catch(&err)
	p := newPrinter(&Result{System: r.printed, scans: maps.Clone(r.scans)})
	needed := p.System.Needed()
	for _, v := range p.System.Variables {
		if v.Role != ir.Local || needed[v.Name] {
			p.variable(v)
		}
	}
	if p.err != nil {
		return "", p.err
	}
	text = strings.Join(slices.Concat(p.header(), p.declarations, p.operators, []string{""}, p.equations), "\n")
	formatted, err := syntax.OwnSource(r.System.Name+".sys", text+"\n").Format()
	return string(formatted), err
}

// Equations returns any system as a .sys file of plain equations, with no Scan or reduce.
func Equations(sys *ir.System) (text string, err error) {
	defer poly.Catch(&err)
	return (&Result{System: sys, printed: expand.Reduces(sys)}).Source()
}

type printer struct {
	*Result
	*namer
	declarations, operators, equations []string

	tuples    map[string][]*ir.Variable // the parts of each input or output that is a tuple
	declared  map[string]string         // the name of each operator, by its text
	scanHomes map[*scan]string          // the tuple variable that holds a scan
	err       error
}

func newPrinter(r *Result) *printer {
	p := &printer{Result: r, namer: newNamer(r.System), tuples: map[string][]*ir.Variable{},
		declared: map[string]string{}, scanHomes: map[*scan]string{}}
	for _, v := range r.System.Variables {
		if isTuplePart(v) {
			p.tuples[v.Source] = append(p.tuples[v.Source], v)
		}
	}
	return p
}

func isTuplePart(v *ir.Variable) bool {
	return v.Role != ir.Local && strings.HasPrefix(v.Name, v.Source+".")
}

func (p *printer) header() []string {
	sys := p.System
	lines := []string{fmt.Sprintf("system %s;", identifier(sys.Name))}
	if len(sys.Params) == 0 {
		return lines
	}
	implied := poly.Where(0)
	for _, name := range sys.Params {
		implied = implied.With(poly.Ge(poly.Param(name), poly.Const(0)))
	}
	line := "param " + strings.Join(sys.Params, ", ")
	if !implied.SubsetOf(sys.Context) {
		_, constraints, _ := strings.Cut(sys.Context.Gist(implied).Format(nil), "|")
		line += " :" + strings.TrimSuffix(constraints, "}")
	}
	return append(lines, line+";")
}

// space is a domain with names for its indices.
type space struct {
	domain  poly.Set
	indices []string
}

// at spells a variable at the current point.
func (s space) at(name string) string {
	if len(s.indices) == 0 {
		return name
	}
	return name + "[" + strings.Join(s.indices, ", ") + "]"
}

func (p *printer) declare(role ir.Role, name string, s space, types ...ir.Type) {
	line := [...]string{ir.Local: "", ir.Input: "input ", ir.Output: "output "}[role] + name + " : "
	if len(s.indices) > 0 {
		line += s.domain.Format(s.indices) + " of "
	}
	names := make([]string, len(types))
	for k, t := range types {
		names[k] = t.String()
	}
	p.declarations = append(p.declarations, line+strings.Join(names, " x ")+";")
}

func (p *printer) define(name string, s space, value string) {
	p.equations = append(p.equations, s.at(name)+" = "+value+";")
}

func (p *printer) variable(v *ir.Variable) {
	s, role := space{v.Domain, p.indices(v.Indices, nil)}, v.Role
	if isTuplePart(v) {
		if role = ir.Local; v == p.tuples[v.Source][0] {
			p.tuple(p.tuples[v.Source], s)
		}
		if v.Role == ir.Input {
			return
		}
	}
	p.declare(role, p.spelt[v.Name], s, v.Type)
	if v.Role == ir.Input {
		return
	}
	branches := slices.DeleteFunc(p.branches(v), func(b *ir.Branch) bool {
		return p.System.Allowed(b.Domain).IsEmpty()
	})
	switch len(branches) {
	case 0:
		p.define(p.spelt[v.Name], s, p.spell(v, s, s.indices, expr.Zero(v.Type))[0])
	case 1:
		p.define(p.spelt[v.Name], s, p.branch(v, branches[0], s.indices))
	default:
		text := "case\n"
		for _, b := range branches {
			domain := b.Domain.Gist(p.System.Allowed(v.Domain))
			text += domain.Format(s.indices) + " : " + p.branch(v, b, s.indices) + ";\n"
		}
		p.define(p.spelt[v.Name], s, text+"esac")
	}
}

// branches returns those of v, with one for all the steps of a Scan in several directions.
func (p *printer) branches(v *ir.Variable) []*ir.Branch {
	k := slices.IndexFunc(v.Branches, func(b *ir.Branch) bool { return p.scans[b] != nil && p.scans[b].printsWhole() })
	if k < 0 {
		return slices.Clone(v.Branches)
	}
	s := p.scans[v.Branches[k]]
	var branches []*ir.Branch
	for _, b := range v.Branches {
		branches = append(branches, &ir.Branch{Domain: b.Domain.Subtract(s.raster.steps).Simplify(), Value: b.Value})
	}
	steps := &ir.Branch{Domain: s.raster.steps}
	p.scans[steps] = s
	return append(branches, steps)
}

// tuple declares an input or output that is a tuple. An output is put together from a variable for each part.
func (p *printer) tuple(parts []*ir.Variable, s space) {
	types, values := make([]ir.Type, len(parts)), make([]string, len(parts))
	for k, v := range parts {
		types[k], values[k] = v.Type, s.at(p.spelt[v.Name])
	}
	name := p.spelt[parts[0].Source]
	p.declare(parts[0].Role, name, s, types...)
	if parts[0].Role == ir.Output {
		p.define(name, s, tupleText(values))
	}
}

func tupleText(parts []string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (p *printer) branch(v *ir.Variable, b *ir.Branch, indices []string) string {
	s := space{b.Domain, indices}
	if found := p.scans[b]; found != nil {
		return p.scanBranch(v, found, s)
	}
	return p.spell(v, s, indices, b.Value)[0]
}

// format spells an expression with legal names. A node for which atom gives a text is spelt so.
func (p *printer) format(e *ir.Expr, indices []string, atom func(*ir.Expr) string) string {
	names := ir.Names{Indices: indices}
	names.Leaf = func(e *ir.Expr) (string, bool) {
		if text := atom(e); text != "" {
			return text, true
		}
		spelt, renamed := p.spelt[e.Name]
		if !renamed || spelt == e.Name {
			return "", false
		}
		if v := p.variables[e.Name]; v != nil && v.Role == ir.Input && isTuplePart(v) {
			whole := ir.Lookup(p.spelt[v.Source], e.Type, e.Args...).Format(names)
			return projection(whole, slices.Index(p.tuples[v.Source], v), len(p.tuples[v.Source])), true
		}
		return ir.Lookup(spelt, e.Type, e.Args...).Format(names), true
	}
	return e.Format(names)
}

// projection spells part k of a tuple of some size.
func projection(tuple string, k, size int) string {
	if size == 1 {
		return tuple
	}
	return fmt.Sprintf("proj(%s, %d)", tuple, k+1)
}

package load

// What the tuning directives of a source mean for its system.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/directive"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Figures returns the sizes of a tuning by the names that they have in a cost.
func Figures(t codegen.Tuning) map[string]int {
	return map[string]int{
		"vector_bits": t.VectorBits, "block_bytes": t.BlockBytes, "cached_bytes": t.CachedBytes,
		"min_shared": t.MinShared, "strip": t.Strip,
	}
}

// maxSelections bounds the ways in which the directives of a system can combine, each of which is compiled.
const maxSelections = 64

// Directives returns the tuning directives of a system, or those within or just above a function, once it has checked
// what they name.
func (s *Source) Directives() (_ []directive.Directive, err error) {
	defer poly.Catch(&err)
	scope := directive.Scope{Params: s.System.Params}
	for name := range Figures(codegen.Tuning{}) {
		scope.Figures = append(scope.Figures, name)
	}
	if s.Function != nil {
		scope.Owns = s.owns
	}
	directives, err := directive.Read(s.System.File, s.Text, scope)
	faults, selections, named := []error{err}, 1, map[string]bool{}
	for k, d := range directives {
		repeated := slices.ContainsFunc(directives[:k],
			func(e directive.Directive) bool { return e.Subject == d.Subject })
		switch selections *= max(len(d.Alternatives), 1); {
		case repeated && (d.Subject != directive.Equations || s.Function != nil):
			return nil, s.ErrorAt(d.Pos, "an earlier directive already chooses the "+string(d.Subject))
		case selections > maxSelections:
			return nil, s.ErrorAt(d.Pos, fmt.Sprint("these alternatives combine in more ways than ", maxSelections))
		case d.Subject == directive.Unroll && len(Unrollings(d)) == 0:
			return nil, s.ErrorAt(d.Pos, fmt.Sprint("a loop can be unrolled only by one of ", codegen.Unrollings))
		}
		for _, a := range d.Alternatives {
			key := string(d.Subject) + " " + a.Name
			if named[key] {
				faults = append(faults, s.ErrorAt(a.Pos, a.Name+" is in an earlier directive"))
			} else if err := s.checkAlternative(d, a.Name); err != nil {
				faults = append(faults, s.ErrorAt(a.Pos, err.Error()))
				break
			}
			named[key] = true
		}
	}
	return directives, errors.Join(faults...)
}

// Unrollings returns the values within the range of an unroll that a loop can take.
func Unrollings(d directive.Directive) []int {
	return slices.DeleteFunc(slices.Clone(codegen.Unrollings), func(n int) bool { return n < d.Least || n > d.Most })
}

// ErrorAt returns an error at a place in the source.
func (s *Source) ErrorAt(pos ir.Pos, message string) error {
	return syntax.ErrorAt(s.System.File, s.Text, pos, message)
}

// owns reports whether a directive belongs to the function. A part has those of the function around it.
func (s *Source) owns(line, next int) bool {
	if f := s.Function.Go; f != nil {
		first, last := s.File.Go.Fset.Position(f.Decl.Pos()).Line, s.File.Go.Fset.Position(f.Decl.End()).Line
		return first <= next && line <= last
	}
	// A C function's name may be on the line after its type.
	owner := func(line int) (start int) {
		for _, f := range s.File.Functions {
			if f.line <= line {
				start = max(start, f.line)
			}
		}
		return start
	}
	return owner(next+1) == owner(s.Function.line)
}

func (s *Source) checkAlternative(d directive.Directive, name string) error {
	if d.Subject == directive.Equations {
		_, err := s.With([]directive.Directive{d}, []string{name})
		return err
	} else if !slices.Contains(codegen.Methods, codegen.Method(name)) {
		return fmt.Errorf("no way of running is named %s; they are %v", name, codegen.Methods)
	}
	return nil
}

// With returns the system in which some of the equations that directives select among stand for their equivalents.
func (s *Source) With(directives []directive.Directive, names []string) (sys *ir.System, err error) {
	defer poly.Catch(&err)
	sys = s.System
	for _, name := range names {
		k := slices.IndexFunc(directives, func(d directive.Directive) bool {
			return d.Subject == directive.Equations &&
				slices.ContainsFunc(d.Alternatives, func(a directive.Alternative) bool { return a.Name == name })
		})
		switch {
		case k < 0:
			return nil, fmt.Errorf("no directive selects the equations %s", name)
		case s.Function != nil:
			sys, err = s.otherFunction(name)
		default:
			sys, err = redirect(sys, directives[k].Alternatives, name)
		}
		if err != nil {
			return nil, err
		}
	}
	return sys, nil
}

// Sibling returns another function of the file, at the same type arguments.
func (s *Source) Sibling(name string) (*Function, error) {
	if _, typeArgs, generic := strings.Cut(s.Function.Name, "["); generic {
		functions, _ := s.File.Select(name)
		for _, f := range functions {
			if strings.HasSuffix(f.Name, "["+typeArgs) {
				return f, nil
			}
		}
	}
	function, err := s.File.One(name)
	if err != nil {
		return nil, fmt.Errorf("no single function that holds loops is named %s", name)
	}
	return function, nil
}

func (s *Source) otherFunction(name string) (*ir.System, error) {
	function, err := s.Sibling(name)
	if err != nil {
		return nil, err
	}
	outcome := function.Outcome()
	if outcome.Refusal != nil {
		return nil, fmt.Errorf("%s cannot be modelled: %w", name, outcome.Refusal)
	}
	if err := s.Model.CheckInterface(outcome.Model); err != nil {
		return nil, fmt.Errorf("%s cannot stand for %s: %w", name, s.Function.Name, err)
	}
	sys := outcome.Model.System.Clone()
	sys.Name = s.System.Name
	return sys, nil
}

// redirect makes every read of an alternative a read of the chosen one, except where the alternatives themselves need
// it. The others are then not needed, so they are not computed.
func redirect(sys *ir.System, alternatives []directive.Alternative, chosen string) (*ir.System, error) {
	sys = sys.Clone()
	partsOf := func(name string) []*ir.Variable {
		return slices.DeleteFunc(sys.WithRole(ir.Local), func(v *ir.Variable) bool {
			part, isPart := strings.CutPrefix(v.Name, name+".")
			return v.Name != name && !(isPart && strings.Trim(part, "0123456789") == "")
		})
	}
	wanted, renamed, upstream := partsOf(chosen), map[string]string{}, map[string]bool{}
	if len(wanted) == 0 {
		return nil, fmt.Errorf("%s is not a variable of this system that is neither input nor output", chosen)
	}
	for _, a := range alternatives {
		parts := partsOf(a.Name)
		for k, part := range parts {
			if len(parts) != len(wanted) || part.Type != wanted[k].Type ||
				part.Domain.Dims() != wanted[k].Domain.Dims() || !part.Domain.Equal(wanted[k].Domain) {
				return nil, fmt.Errorf("%s and %s differ in type or domain", chosen, a.Name)
			}
			renamed[part.Name] = wanted[k].Name
			markUpstream(sys.ByName(), part, upstream)
		}
	}
	used := false
	rewrite := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op != ir.OpRead || renamed[e.Name] == "" {
			return e
		}
		used = true
		return ir.Lookup(renamed[e.Name], e.Type, e.Args...).At(e.Site)
	})
	// The parts of a tuple go on sharing these.
	reduces, scans := map[*ir.Reduce]*ir.Reduce{}, map[*ir.Written]*ir.Written{}
	for _, v := range sys.Variables {
		if upstream[v.Name] {
			continue
		}
		for _, branch := range v.Branches {
			branch.Value = rewrite(branch.Value)
		}
		if old := v.Reduce; old != nil && reduces[old] == nil {
			reduces[old] = new(*old)
			reduces[old].Data = ir.Map(old.Data, rewrite)
		}
		if old := v.Written; old != nil && scans[old] == nil {
			scans[old] = new(*old)
			scans[old].Data = ir.Map(old.Data, rewrite)
		}
		v.Reduce, v.Written = reduces[v.Reduce], scans[v.Written]
	}
	if !used {
		return nil, errors.New("no equation reads one of these, other than those that they need themselves")
	}
	return sys, nil
}

func markUpstream(variables map[string]*ir.Variable, v *ir.Variable, marked map[string]bool) {
	if !marked[v.Name] {
		marked[v.Name] = true
		for _, read := range ir.Reads(v.Values()...) {
			markUpstream(variables, variables[read.Name], marked)
		}
	}
}

package dropin

// What generated code has taken in from the user's, and the guards against its being used with anything else.

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/origin/stamp"
	"github.com/scandetect/scandetect/lang/ir"
)

// basis is that of the drop-ins of one file.
type basis struct {
	stamps     []*stamp.Stamp
	conditions []constraint.Expr // under which a build has the same declarations
}

func (p *project) basisOf(dropIns []*dropIn) (*basis, error) {
	b := new(basis)
	for _, d := range dropIns {
		if len(d.instances) == 0 {
			continue
		}
		used := d.dependences()
		for _, decl := range used.Declarations {
			b.conditions = append(b.conditions, buildtag.Of(decl.Package.Path(decl.File), decl.File))
		}
		for _, f := range p.ledger.sources() {
			hides := slices.ContainsFunc(f.Names, func(name string) bool { return slices.Contains(used.Undeclared, name) })
			if hides && f.Condition != nil && f.Package == p.file.Go.Types.Name() {
				b.conditions = append(b.conditions, buildtag.Not(f.Condition))
			}
		}
		s, packages := p.stampOf(d, used, d.instances[0].Model.System)
		if err := s.Seal(p.ledger.Dir, func(importPath, name string) bool {
			pkg := packages[importPath]
			return slices.ContainsFunc(pkg.Files, func(f *ast.File) bool { return filepath.Base(pkg.Path(f)) == name })
		}); err != nil {
			return nil, err
		}
		b.stamps = append(b.stamps, s)
	}
	return b, nil
}

func (d *dropIn) dependences() *golang.Dependences {
	translations := slices.Clone(d.alternatives)
	for _, in := range d.instances {
		translations = append(translations, in.Translation)
	}
	return d.signature.Dependences(translations...)
}

// stampOf returns a stamp that has yet to be sealed, and the packages that it names. It leaves out the standard library,
// whose text changes from one release to the next while its meaning stays.
func (p *project) stampOf(d *dropIn, used *golang.Dependences, sys *ir.System) (*stamp.Stamp, map[string]*golang.Package) {
	s := &stamp.Stamp{Func: d.Func, Names: map[string][]string{
		stamp.Here: slices.Concat([]string{d.Func}, used.DropIns, used.Undeclared),
	}}
	if d.Regroup {
		s.Regrouped = d.fastName()
	} else {
		s.Exact = hasReals(sys)
	}
	packages := map[string]*golang.Package{}
	for _, decl := range used.Declarations {
		importPath := decl.Package.Types.Path()
		if decl.Package == p.file.Go {
			importPath = stamp.Here
		} else if decl.Package.IsStandard {
			continue
		}
		// The name of a replaced function also covers its loop, so the stamp is the same before and after.
		if !slices.ContainsFunc(s.Names[importPath], func(name string) bool { return stamp.IsOriginal(decl.Name, name) }) {
			s.Names[importPath] = append(s.Names[importPath], decl.Name)
		}
		packages[importPath] = decl.Package
	}
	for _, names := range s.Names {
		slices.Sort(names)
	}
	return s, packages
}

func hasReals(sys *ir.System) bool {
	return slices.ContainsFunc(sys.Variables, func(v *ir.Variable) bool {
		return v.Type.IsReal() || slices.ContainsFunc(ir.Nodes(v.Values()...), func(e *ir.Expr) bool { return e.Type.IsReal() })
	})
}

// checkStamp writes the start of a drop-in's test.
func (f *goFile) checkStamp(s *stamp.Stamp, probe string) {
	var tests []string
	for _, importPath := range slices.Sorted(maps.Keys(s.Names)) {
		folder, twins := `"."`, "nil"
		if importPath != stamp.Here {
			folder = fmt.Sprintf("%s.Folder(%s, %q)", probe, folder, importPath)
		}
		if s.Twins[importPath] != nil {
			twins = fmt.Sprintf("%#v", s.Twins[importPath])
		}
		tests = append(tests,
			fmt.Sprintf("%s.IsStale(%s, %q, %s, %s)", probe, folder, s.Digests[importPath], twins, quoted(s.Names[importPath])))
	}
	if names := s.MustNotRegroup(); len(names) > 0 {
		tests = append(tests, fmt.Sprintf(`%s.AnyRegroups(".", %s)`, probe, quoted(names)))
	}
	f.line("if %s {\nt.Error(%q)\n}", strings.Join(tests, " ||\n"), stamp.Stale{Func: s.Func, File: f.output.Source}.Error())
}

func quoted(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }

// checkCallees refuses to promise the bits of an original that calls a drop-in whose reals are regrouped.
func (p *project) checkCallees(d *dropIn, function *golang.Function, translation *golang.Translation) error {
	s, _ := p.stampOf(d, function.Dependences(translation), translation.Model.System)
	for _, name := range p.ledger.regrouping() {
		if slices.Contains(s.MustNotRegroup(), name) {
			return fmt.Errorf("it calls %s, which regroups reals, so it gains only with --regroup of its own", name)
		}
	}
	return nil
}

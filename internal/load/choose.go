package load

// Choosing a function of loop code by its name.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/origin/stamp"
)

// ChoiceError reports that a name chooses no function of a file, or that one is needed.
type ChoiceError struct{ message string }

func (e *ChoiceError) Error() string { return e.message }

// One returns the function that a name chooses, as Select does, at the first of its types if it is generic. The name
// may be empty if just one function holds loops.
func (f *File) One(name string) (*Function, error) {
	chosen, err := f.Select(name)
	switch chosen = FirstInstances(chosen); {
	case err != nil:
		return nil, err
	case len(chosen) == 0:
		return nil, fmt.Errorf("%s:1:1: no function here holds a loop", f.Path)
	case len(chosen) > 1:
		return nil, &ChoiceError{fmt.Sprintf("%s: choose a function with --func: %s", f.Path, list(chosen))}
	}
	return chosen[0], nil
}

// Select returns the functions of some name, or all for no name. The name may leave out a receiver or type arguments,
// be in another letter case, or be that which a function had before a drop-in replaced it.
func (f *File) Select(name string) ([]*Function, error) {
	if name == "" {
		return f.Functions, nil
	}
	name = strings.NewReplacer(" ", "", "(", "", "*", "", ")", "").Replace(name)
	functions := f.Functions
	if stem := declaredName(name); f.Go != nil && !slices.ContainsFunc(functions, func(g *Function) bool {
		return declaredName(g.Name) == stem
	}) {
		functions = slices.Concat(functions, fromGo(f.Go.Named(f.GoSyntax, stem))) // its loops may be in what it calls
	}
	for _, matches := range []func(full string) bool{
		func(full string) bool { return full == name || declaredName(full) == name },
		func(full string) bool { return declaredName(full) == PlainName(name) },
		func(full string) bool { return strings.HasSuffix(declaredName(full), "."+name) },
		func(full string) bool { return strings.HasSuffix(declaredName(full), "."+PlainName(name)) },
		func(full string) bool { return f.Go == nil && strings.EqualFold(full, name) },
	} {
		chosen := slices.DeleteFunc(slices.Clone(functions), func(g *Function) bool { return !matches(g.Name) })
		if len(chosen) > 0 {
			return chosen, nil
		}
	}
	for _, function := range functions {
		if f.Go == nil && strings.HasPrefix(name, function.Name) {
			for _, part := range function.Parts() {
				if part.Name == name {
					return []*Function{part}, nil
				}
			}
		}
	}
	return nil, &ChoiceError{fmt.Sprintf("%s: no function that holds loops is named %s; there are: %s",
		f.Path, name, cmp.Or(list(FirstInstances(f.Functions)), "none"))}
}

// FirstInstances keeps of each generic function only the first choice of types.
func FirstInstances(functions []*Function) []*Function {
	return slices.CompactFunc(slices.Clone(functions), func(a, b *Function) bool {
		return a.Go != nil && a.Go.Decl == b.Go.Decl
	})
}

func declaredName(instance string) string {
	name, _, _ := strings.Cut(instance, "[")
	return name
}

func list(functions []*Function) string {
	names := make([]string, len(functions))
	for k, function := range functions {
		names[k] = declaredName(function.Name)
	}
	return strings.Join(names, ", ")
}

// PlainName returns the name that a Go function is given when a drop-in takes its own: emaPlain for Ema or EMA, and
// Filter.runPlain for Filter.Run.
func PlainName(function string) string { return stamp.PlainName(function) }

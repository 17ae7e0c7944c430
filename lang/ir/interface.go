package ir

import (
	"fmt"
	"slices"
	"strings"
)

// CheckInterface returns an error unless a caller of s can call another system in its place.
func (s *System) CheckInterface(other *System) error {
	if !slices.Equal(s.Params, other.Params) {
		return fmt.Errorf("its parameters are %v, not %v", other.Params, s.Params)
	} else if !s.Context.Equal(other.Context) {
		return fmt.Errorf("it allows the sizes %s, not %s", other.Context.Format(nil), s.Context.Format(nil))
	}
	for _, role := range []Role{Input, Output} {
		if !slices.EqualFunc(s.WithRole(role), other.WithRole(role), func(a, b *Variable) bool {
			return a.Name == b.Name && a.Type == b.Type &&
				a.Domain.Dims() == b.Domain.Dims() && a.Domain.Equal(b.Domain)
		}) {
			return fmt.Errorf("it has %s, not %s", declarations(other.WithRole(role)), declarations(s.WithRole(role)))
		}
	}
	return nil
}

func declarations(variables []*Variable) string {
	var texts []string
	for _, v := range variables {
		if v.Domain.Dims() == 0 {
			texts = append(texts, fmt.Sprintf("%s : %v", v.Name, v.Type))
		} else {
			texts = append(texts, fmt.Sprintf("%s : %s of %v", v.Name, v.Domain.Format(v.Indices), v.Type))
		}
	}
	return "(" + strings.Join(texts, "; ") + ")"
}

// Fingerprint spells all that a system computes. It leaves out the system's name, its comments and its layout.
func (s *System) Fingerprint() string {
	var text strings.Builder
	fmt.Fprintln(&text, s.Params, s.Context.Format(nil))
	spelt := Rewriter(checkAsShift) // the words of an error do not count
	for _, v := range ExpandReduce(s).Variables {
		fmt.Fprintln(&text, v.Name, v.Role, v.Type, v.Domain.Format(v.Indices))
		numbers := map[*Expr]int{}
		for k, e := range Nodes(Map(v.Values(), spelt)...) {
			numbers[e] = k
			fmt.Fprintf(&text, "\n%q %v %d %q %q", e.Op, e.Type, e.Value, e.Affine.Key(), e.Name)
			for _, arg := range e.Args {
				fmt.Fprint(&text, " ", numbers[arg])
			}
		}
		for _, branch := range v.Branches {
			fmt.Fprintln(&text, branch.Domain.Format(v.Indices), numbers[spelt(branch.Value)])
		}
	}
	return text.String()
}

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

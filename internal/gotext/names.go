package gotext

import (
	"go/token"
	"go/types"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Scope hands out identifiers that clash neither with Go's own nor with those of the scopes around it.
type Scope struct {
	outer *Scope
	taken map[string]bool
	last  map[string]int
	inner sync.Map // the names that scopes within this one have handed out, perhaps concurrently
}

// NewScope returns a scope in which the given names are taken.
func NewScope(reserved ...string) *Scope {
	s := &Scope{taken: map[string]bool{}, last: map[string]int{}}
	for _, name := range reserved {
		s.taken[name] = true
	}
	return s
}

// Inner returns a scope within s.
func (s *Scope) Inner() *Scope {
	inner := NewScope()
	inner.outer = s
	return inner
}

// Name returns a new identifier that resembles hint.
func (s *Scope) Name(hint string) string { return s.name(hint, "", s.has) }

// Unshadowed is Name for an identifier that must be visible in the scopes that are already within s. It ends in the
// suffix, after any number.
func (s *Scope) Unshadowed(hint, suffix string) string {
	return s.name(hint, suffix, func(name string) bool {
		_, shadowed := s.inner.Load(name)
		return shadowed || s.has(name)
	})
}

func (s *Scope) name(hint, suffix string, taken func(string) bool) string {
	stem := Identifier(hint)
	name := stem + suffix
	if last := rune(stem[len(stem)-1]); unicode.IsDigit(last) {
		stem += "_"
	}
	for taken(name) {
		s.last[stem+suffix]++
		name = stem + Int(s.last[stem+suffix]+1) + suffix
	}
	s.taken[name] = true
	for outer := s.outer; outer != nil; outer = outer.outer {
		outer.inner.Store(name, true)
	}
	return name
}

func (s *Scope) has(name string) bool {
	for scope := s; scope != nil; scope = scope.outer {
		if scope.taken[name] {
			return true
		}
	}
	return token.IsKeyword(name) || types.Universe.Lookup(name) != nil
}

// Identifier turns any text into an identifier, in camel case where it had to drop characters.
func Identifier(text string) string {
	var name strings.Builder
	capital := false
	for _, c := range strings.ReplaceAll(text, "'", ".prime") {
		switch {
		case !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_':
			capital = name.Len() > 0
			continue
		case unicode.IsDigit(c) && name.Len() == 0:
			name.WriteByte('v')
		case unicode.IsDigit(c) && capital:
			name.WriteByte('_')
		case capital:
			c = unicode.ToUpper(c)
		}
		name.WriteRune(c)
		capital = false
	}
	if strings.Trim(name.String(), "_") == "" {
		return "v"
	}
	return name.String()
}

// Capitalise returns a name that is exported, if its first letter has a capital.
func Capitalise(name string) string { return mapFirst(unicode.ToUpper, name) }

// Uncapitalise returns one that is not.
func Uncapitalise(name string) string { return mapFirst(unicode.ToLower, name) }

func mapFirst(f func(rune) rune, name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(f(first)) + name[size:]
}

var numbered = regexp.MustCompile(`(\pL)_(\d)`)

// Tighten spells a numbered name as Go does: total_2 becomes total2.
func Tighten(name string) string {
	if !strings.Contains(name, "_") {
		return name
	}
	return numbered.ReplaceAllString(name, "$1$2")
}

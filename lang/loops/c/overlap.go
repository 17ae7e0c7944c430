package c

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/lang/loops/internal/build"
)

// checkOverlap refuses a loop, taken alone, in which a pointer that its function sets may reach another of its arrays.
func (l *lowering) checkOverlap() {
	if !l.IsPart {
		return
	}
	derived, exposed := pointerSources(l.frame.function.body)
	for _, s := range l.used {
		if !strings.Contains(s.path, "*") || !derived[s.root.name] {
			continue
		}
		for _, other := range l.used {
			reachable := other.IsArgument() && (len(other.Bounds) > 0 || exposed[other.root.name] || strings.Contains(other.path, "*"))
			if other.root != s.root && reachable && other.Type == s.Type && (l.Written(s.declared) || l.Written(other.declared)) {
				panic(l.Refusal(l.Function.Pos, build.Pointer, s.root.name+" is set outside this loop, and may point into "+other.Name))
			}
		}
	}
}

// pointerSources returns the names that a body gives anything but new memory, and those whose address it takes.
func pointerSources(body *cc.CompoundStatement) (derived, exposed map[string]bool) {
	derived, exposed = map[string]bool{}, map[string]bool{}
	target, tokens := "", cc.NodeTokens(body)
	var assigned []string
	for k, t := range tokens {
		switch text := t.SrcStr(); {
		case t.Ch == '=' && target != "":
			assigned = append(assigned, target)
		case t.Ch == ';':
			for _, name := range assigned {
				derived[name] = true
			}
			assigned = nil
		case isAllocator(text) && len(assigned) == 1:
			assigned = nil
		case t.Ch == rune(cc.IDENTIFIER):
			exposed[text] = exposed[text] || tokens[k-1].Ch == '&'
			target = text
		}
	}
	return derived, exposed
}

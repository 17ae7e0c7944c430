package c

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops/internal/build"
)

// checkOverlap refuses a loop, taken alone, in which a pointer that its function sets may reach another of its arrays.
func (l *lowering) checkOverlap() {
	if !l.IsPart {
		return
	}
	names := survey(l.frame.function.body)
	for _, s := range l.used {
		name := s.root.name
		isSimple := strings.Index(s.path, "*") == len(s.path)-1 && len(s.Bounds) <= 1 && s.Name == name
		if !s.isPointee() || !names.assigned[name] && !names.exposed[name] && (isSimple || !names.storedInto[name]) {
			continue
		}
		for _, other := range l.used {
			isReachable := other.IsArgument() &&
				(len(other.Bounds) > 0 || names.exposed[other.root.name] || other.isPointee())
			isWritten := l.Written(s.declared) || l.Written(other.declared)
			if other.root != s.root && isReachable && isWritten && (other.Type == s.Type || s.Type.Bits() == 8) {
				message := name + " is set outside this loop, and may point into " + other.Name
				panic(l.Refusal(l.Function.Pos, build.Pointer, message))
			}
		}
	}
}

func (s *storage) isPointee() bool { return strings.Contains(s.path, "*") }

// nameUses sorts the names of a function, by its tokens alone, into sets that are too large if anything.
type nameUses struct {
	assigned   map[string]bool // given something other than a literal or new memory
	storedInto map[string]bool // anywhere on the left of such an assignment
	exposed    map[string]bool // its address is taken
}

func survey(body *cc.CompoundStatement) nameUses {
	uses := nameUses{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	tokens, start := cc.NodeTokens(body), 0
	for k, t := range tokens {
		switch t.Ch {
		case ';':
			start = k
		case '&':
			uses.exposed[tokens[k+1].SrcStr()] = true
		case '=':
			if !mayPointAnywhere(tokens[k+1:]) {
				continue
			}
			isThrough := k > 2 && tokens[k-2].Ch == '*' && strings.ContainsRune(";{})", tokens[k-3].Ch) // as in *p = x
			uses.assigned[tokens[k-1].SrcStr()] = uses.assigned[tokens[k-1].SrcStr()] || !isThrough
			for ; start < k; start++ {
				uses.storedInto[tokens[start].SrcStr()] = true
			}
		}
	}
	return uses
}

// mayPointAnywhere reports whether the first name in the rest of a statement is not that of an allocator.
func mayPointAnywhere(rest []cc.Token) bool {
	for k := 0; k < len(rest) && rest[k].Ch != ';'; k++ {
		isCast := k+2 < len(rest) && rest[k+1].Ch == '*' && rest[k+2].Ch == ')'
		if rest[k].Ch == rune(cc.IDENTIFIER) && !isCast {
			return !isAllocator(rest[k].SrcStr())
		}
	}
	return false
}

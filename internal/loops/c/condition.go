package c

// Conditions on names that only the compiler or its library could define. C takes an undefined name as 0, which is a
// guess where the name is reserved and unknown here, or follows a header that was taken as empty. To ask whether such a
// name is defined is allowed: include guards and tests for other systems do that, and all that gcc predefines is known.

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"
)

// place is a position in any file, with its column in bytes.
type place struct {
	path         string
	line, column int
}

func (p place) String() string { return fmt.Sprintf("%s:%d:%d", p.path, p.line, p.column) }

// watching makes the library show each condition that it reaches, with its macros expanded. It has no hook for that,
// so the condition asks whether a header of that name exists.
const watching = `
#define __condition(number, ...) (__show(__condition number: __VA_ARGS__), __VA_ARGS__)
#define __show(...) __has_include(#__VA_ARGS__)
`

var (
	shownCondition = regexp.MustCompile(`__condition ?(\d+) ?:(.*)`)
	operands       = regexp.MustCompile(`__has_include\w*\s*\([^)]*\)|[LuU]?(?:` + quoted + `)|\w+`)
	anyName        = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	reserved       = regexp.MustCompile(`^_[A-Z_]\w*$`)
	unescape       = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// watched returns a condition that shows itself.
func (p *preprocessor) watched(at place, condition string) string {
	p.conditions = append(p.conditions, at)
	return fmt.Sprintf("__condition(%d, %s)", len(p.conditions)-1, condition)
}

// inspect checks the condition that a header's name shows, and reports whether it shows one.
func (p *preprocessor) inspect(name string) bool {
	parts := shownCondition.FindStringSubmatch(name)
	if parts == nil {
		return false
	}
	number, err := strconv.Atoi(parts[1])
	if err != nil || number >= len(p.conditions) {
		return false
	}
	at, condition := p.conditions[number], unescape.Replace(parts[2])
	var unknown []string
	for _, word := range operands.FindAllString(condition, -1) {
		isDoubtful := reserved.MatchString(word) || p.absent != nil && anyName.MatchString(word)
		if isDoubtful && !p.undefined[word] && !slices.Contains(unknown, word) {
			unknown = append(unknown, word)
		}
	}
	for k, word := range unknown {
		if p.fault != nil || k < maxUnknown && !p.evaluates(at, condition, word) {
			continue
		}
		why := "a reserved name that is not known here"
		if p.absent != nil {
			why = "which " + strings.Join(p.absent, " or ") + " may define"
		}
		p.fault = fmt.Errorf("%v: this condition needs the value of %s, %s; #define it or #undef it first", at, word, why)
	}
	return true
}

// maxUnknown bounds the times that one condition is evaluated again.
const maxUnknown = 64

// evaluates reports whether a condition comes to a name, which in `defined X && X > 2` it may not.
func (p *preprocessor) evaluates(at place, condition, name string) bool {
	condition = operands.ReplaceAllStringFunc(condition, func(word string) string {
		if word == name {
			return "1 / 0 + " + name // the name stays, for any arguments that follow
		}
		return word
	})
	err := cc.Preprocess(p.config, []cc.Source{{Name: at.path, Value: "#if " + condition + "\n#endif\n"}}, io.Discard)
	return err != nil
}

package c

// The directives that the preprocessor library would take otherwise than gcc does. They are rewritten before it sees
// them, each within its own lines.

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	blockComment = `/\*(?:[^*]|\*+[^*/])*(?:\*+/|\**\z)`
	lineComment  = `//(?:\\\n|[^\n])*`
	quoted       = `"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\(?s:.)|[^'\\\n])*'`
	gap          = `(?:[ \t\f\v]|\\\n|` + blockComment + `)*`
)

// directives matches a directive's opening, verb, space, operand and comment, or else text in which none can start.
var directives = regexp.MustCompile(`(?m)^(` + gap + `#` + gap + `)(\w+)(` + gap + `)` +
	`((?:` + blockComment + `|` + quoted + `|\\\n|[^\n])*?)(` + lineComment + `)?$` +
	`|` + blockComment + `|` + lineComment + `|` + quoted + `|\\\n#`)

var (
	headerName = regexp.MustCompile(`"[^"\n]*"|<[^<>\s][^<>\n]*>`)
	identifier = regexp.MustCompile(`^\w+`)
)

// absoluteFolder comes before an absolute path, which the library would join to a folder like any other.
const absoluteFolder = "|absolute|/"

// rewrite returns the text of a file as the library must see it.
func (p *preprocessor) rewrite(path, text string) string {
	var rewritten strings.Builder
	done, line := 0, 1
	for _, at := range directives.FindAllStringSubmatchIndex(text, -1) {
		if at[2] < 0 {
			continue
		}
		verb, space, operand := text[at[4]:at[5]], text[at[6]:at[7]], text[at[8]:at[9]]
		rewritten.WriteString(text[done:at[4]])
		line += strings.Count(text[done:at[4]], "\n")
		switch verb {
		case "if", "elif":
			if operand != "" {
				column := at[8] - strings.LastIndexByte(text[:at[8]], '\n')
				operand = p.watched(place{path, line + strings.Count(space, "\n"), column}, markAbsolute(operand))
				space = cmp.Or(space, " ")
			}
		case "elifdef":
			verb = "elif defined"
		case "elifndef":
			verb = "elif !defined"
		case "undef":
			p.undefined[identifier.FindString(operand)] = true
		case "include", "define":
			operand = markAbsolute(operand)
		}
		rewritten.WriteString(verb + space + operand)
		line += strings.Count(text[at[4]:at[9]], "\n")
		done = at[9]
	}
	return rewritten.String() + text[done:]
}

func markAbsolute(operand string) string {
	return headerName.ReplaceAllStringFunc(operand, func(name string) string {
		if filepath.IsAbs(name[1:len(name)-1]) && !strings.HasPrefix(name[1:], "/*") {
			return name[:1] + absoluteFolder + name[1:]
		}
		return name
	})
}

package explain

// The generated Go, linked to the equations that its comments name.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
)

type code struct {
	Files     []codeFile
	Equations []equation // by line
}

type codeFile struct {
	Name  string
	Lines []codeLine
}

type codeLine struct {
	Spans    []span
	Method   string // the one whose comment starts here, as Receiver.name
	Equation int    // the line of the source that this one quotes, or 0
}

// equation is a line of the source, with the methods that compute it.
type equation struct {
	Line    int
	Source  []span
	Methods []method
}

type method struct{ Receiver, Name string }

// kernelOf matches the comment of a method that computes the equations of another, and takes that one's name.
var kernelOf = regexp.MustCompile(`^// \S+ is ([^\s,]+)`)

func readCode(files []codegen.File) (c code, _ error) {
	syntax, quotation := languageOf(".go"), regexp.MustCompile(`  \(line (\d+)\)$`)
	methods, quoted := map[int][]method{}, map[method][]int{}
	for _, file := range files {
		places := token.NewFileSet()
		parsed, err := parser.ParseFile(places, file.Path, file.Text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return c, err
		}
		shown := codeFile{Name: file.Path}
		for _, spans := range syntax.highlight(string(file.Text), nil) {
			shown.Lines = append(shown.Lines, codeLine{Spans: spans})
		}
		lineAt := func(node ast.Node) *codeLine { return &shown.Lines[places.PositionFor(node.Pos(), false).Line-1] }
		for _, declaration := range parsed.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok || function.Recv == nil || function.Doc == nil {
				continue
			}
			m := method{strings.TrimPrefix(types.ExprString(function.Recv.List[0].Type), "*"), function.Name.Name}
			lineAt(function.Doc).Method = m.Receiver + "." + m.Name
			var lines []int
			for _, comment := range function.Doc.List {
				if match := quotation.FindStringSubmatch(comment.Text); match != nil {
					lineAt(comment).Equation, _ = strconv.Atoi(match[1])
					lines = append(lines, lineAt(comment).Equation)
				}
			}
			if match := kernelOf.FindStringSubmatch(function.Doc.List[0].Text); match != nil && lines == nil {
				if lines = quoted[method{m.Receiver, match[1]}]; lines != nil {
					lineAt(function.Doc).Equation = lines[0]
				}
			}
			quoted[m] = lines
			for _, line := range lines {
				if line > 0 && !slices.Contains(methods[line], m) {
					methods[line] = append(methods[line], m)
				}
			}
		}
		c.Files = append(c.Files, shown)
	}
	for _, line := range slices.Sorted(maps.Keys(methods)) {
		c.Equations = append(c.Equations, equation{Line: line, Methods: methods[line]})
	}
	return c, nil
}

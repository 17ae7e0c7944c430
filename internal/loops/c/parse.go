package c

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

// The limits on a file. They bound the depth to which the preprocessor and the parser recurse.
const (
	maxExpansion = 4_000_000 // steps of the preprocessor
	maxExpanded  = 2 << 20   // bytes other than white space, after preprocessing
	maxBrackets  = 1000
	maxRun       = 100_000 // such bytes with no comma or semicolon among them
)

// ending is parsed after every file. Within the qualifiers of a pointer or an array, the parser skips what it does not
// expect until it meets a name, and would never stop at the end of the text.
var ending = cc.Source{Name: standardFolder + "/ending.h", Value: "int __ending;\n"}

// file is a parsed translation unit.
type file struct {
	path      string
	lines     []string
	globals   *scope
	functions []*declaration
	locals    map[*cc.Declaration]declared // complete once the parts of every function are listed
	notes     []string
}

func parse(path string, source *syntax.Source) (*file, error) {
	f := &file{path: path, lines: strings.Split(source.Text(), "\n"), locals: map[*cc.Declaration]declared{}}
	p := newPreprocessor(path)
	tree, err := p.tree(path, source.Text())
	f.notes = p.notes
	if err = errors.Join(p.fault, err); err != nil {
		return nil, f.explain(source, err)
	}
	f.globals = &scope{globals: map[string]*declaration{}}
	for unit := tree.TranslationUnit; unit != nil; unit = unit.TranslationUnit {
		if definition := unit.ExternalDeclaration.FunctionDefinition; definition != nil {
			f.functions = append(f.functions, f.globals.define(definition))
		} else {
			f.globals.declare(unit.ExternalDeclaration.Declaration)
		}
	}
	return f, nil
}

func (p *preprocessor) tree(path, text string) (tree *cc.AST, err error) {
	defer func() { // the parser panics on some malformed text
		if recover() != nil {
			err = errors.New("this file cannot be parsed as C")
		}
	}()
	if err := gauge([]byte(text), false); err != nil {
		return nil, err
	}
	if p.config.ABI, err = cc.NewABI("linux", "amd64"); err != nil {
		return nil, err
	}
	sources := p.sources(path, text)
	var expanded bytes.Buffer
	if err := cc.Preprocess(p.config, sources, &expanded); err != nil {
		return nil, err
	}
	if err := gauge(expanded.Bytes(), true); err != nil {
		return nil, err
	}
	clear(p.once)
	p.absent = nil
	return cc.Parse(p.config, append(sources, ending))
}

// gauge checks a text against the limits.
func gauge(text []byte, expanded bool) error {
	depth, run, size := 0, 0, 0
	for _, b := range text {
		switch b {
		case ' ', '\t', '\n':
			continue
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case ',', ';':
			run = 0
		}
		switch run, size = run+1, size+1; {
		case depth > maxBrackets:
			return fmt.Errorf("brackets nest deeper than the limit of %d", maxBrackets)
		case run > maxRun:
			return fmt.Errorf("an expression is longer than the limit of %d characters", maxRun)
		case expanded && size > maxExpanded:
			return fmt.Errorf("with its headers and macros, the file passes the limit of %d MiB", maxExpanded>>20)
		}
	}
	return nil
}

var (
	placed   = regexp.MustCompile(`^(.+?):(\d+):(\d+): (.*)`)
	unmarked = strings.NewReplacer(absoluteFolder, "",
		`unterminated argument list invoking macro "__condition"`, "a bracket in this condition is not closed")
	parserLine = regexp.MustCompile(` \([\w.]+\.go:\d+:.*`)
)

// explain rewords the first of the parser's errors, since the others mostly follow from it.
func (f *file) explain(source *syntax.Source, err error) error {
	message, _, _ := strings.Cut(err.Error(), "\n")
	message, pos := parserLine.ReplaceAllString(message, ""), ir.Pos{Line: 1, Column: 1}
	if parts := placed.FindStringSubmatch(message); parts != nil && parts[1] == f.path {
		line, _ := strconv.Atoi(parts[2])
		column, _ := strconv.Atoi(parts[3])
		message, pos = parts[4], f.at(line, column)
	} else if parts != nil && parts[1] == ending.Name {
		lines := strings.Split(strings.TrimRight(source.Text(), " \t\n"), "\n")
		pos = ir.Pos{Line: len(lines), Column: utf8.RuneCountInString(lines[len(lines)-1]) + 1}
		message = "the file ends in the middle of a declaration or a function"
	} else if parts != nil {
		header, _ := onDisk(parts[1])
		message = header + message[len(parts[1]):]
	}
	return build.Unreadable(source, pos, strings.Join(append([]string{unmarked.Replace(message)}, f.notes...), "; "))
}

// position returns where a token stands, if that is in the file itself.
func (f *file) position(t cc.Token) (pos ir.Pos, own bool) {
	p := t.Position()
	return f.at(p.Line, p.Column), p.Filename == f.path
}

// at counts a column in characters, where the parser counts bytes.
func (f *file) at(line, column int) ir.Pos {
	if 1 <= line && line <= len(f.lines) && 1 <= column && column <= len(f.lines[line-1]) {
		column = utf8.RuneCountInString(f.lines[line-1][:column-1]) + 1
	}
	return ir.Pos{Line: line, Column: column}
}

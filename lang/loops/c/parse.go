package c

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing/fstest"
	"unicode/utf8"

	"golang.org/x/tools/txtar"
	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/lang/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/loops/internal/build"
)

// The limits on a file. They bound the depth to which the preprocessor and the parser recurse.
const (
	maxExpansion = 4_000_000 // steps of the preprocessor
	maxExpanded  = 2 << 20   // bytes other than white space, after preprocessing
	maxBrackets  = 1000
	maxRun       = 100_000 // such bytes with no comma or semicolon among them
)

// The folders, not on disk, of the standard headers and of those that are found nowhere.
const standardFolder, absentFolder = "<standard>", "<absent>"

// ending is parsed after every file. Within the qualifiers of a pointer or an array, the parser skips what it does not
// expect until it meets a name, and would never stop at the end of the text.
var ending = cc.Source{Name: standardFolder + "/ending.h", Value: "int __ending;\n"}

// lastLines end every text. A backslash may take the first, and the scanner ends an open string only at a line's end.
const lastLines = "\n\n"

//go:embed headers.txtar
var headerArchive []byte

var standardHeaders = sync.OnceValues(func() (fs.FS, error) { return txtar.FS(txtar.Parse(headerArchive)) })

// file is a parsed translation unit.
type file struct {
	path      string
	lines     []string
	globals   *scope
	functions []*declaration
	locals    map[*cc.Declaration]declared // complete once the parts of every function are listed
	notes     []string
	tooLarge  error // of a header
}

func parse(path string, source *syntax.Source) (*file, error) {
	f := &file{path: path, lines: strings.Split(source.Text(), "\n"), locals: map[*cc.Declaration]declared{}}
	tree, err := f.tree(source.Text() + lastLines)
	if err = errors.Join(f.tooLarge, err); err != nil {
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

func (f *file) tree(text string) (tree *cc.AST, err error) {
	defer func() { // the parser panics on some malformed text
		if recover() != nil {
			err = errors.New("this file cannot be parsed as C")
		}
	}()
	abi, err := cc.NewABI("linux", "amd64")
	if err != nil {
		return nil, err
	}
	folders := append(filepath.SplitList(os.Getenv("CPATH")), standardFolder)
	config := &cc.Config{
		ABI: abi, FS: f, FSOnly: true, ExpansionLimit: maxExpansion,
		IncludePaths:    slices.Concat([]string{""}, folders),
		SysIncludePaths: slices.Concat(folders, []string{filepath.Dir(f.path), absentFolder}),
	}
	sources := []cc.Source{{Name: standardFolder + "/predefined.h"}, {Name: f.path, Value: text}}
	var expanded bytes.Buffer
	if err := gauge([]byte(text), false); err != nil {
		return nil, err
	}
	if err := cc.Preprocess(config, sources, &expanded); err != nil {
		return nil, err
	}
	if err := gauge(expanded.Bytes(), true); err != nil {
		return nil, err
	}
	return cc.Parse(config, append(sources, ending))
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

// Open gives the preprocessor a header. A system header that is found nowhere is taken as empty, with a note.
func (f *file) Open(name string) (fs.File, error) {
	if header, standard := strings.CutPrefix(name, standardFolder+"/"); standard {
		headers, err := standardHeaders()
		if err != nil {
			return nil, err
		}
		return headers.Open(header)
	}
	text := ""
	if header, absent := strings.CutPrefix(name, absentFolder+"/"); absent {
		note := fmt.Sprintf("%q was not found, and is taken as empty; CPATH lists the folders to search", header)
		if !slices.Contains(f.notes, note) {
			f.notes = append(f.notes, note)
		}
	} else if source, err := readHeader(filepath.FromSlash(name)); err != nil {
		return nil, err
	} else if text = source.Text(); gauge([]byte(text), false) != nil {
		f.tooLarge = fmt.Errorf("in %q, %w", name, gauge([]byte(text), false))
		return nil, f.tooLarge
	}
	return fstest.MapFS{"header": {Data: []byte(text + lastLines)}}.Open("header")
}

func readHeader(path string) (*syntax.Source, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > syntax.MaxFileSize {
		return nil, fs.ErrNotExist
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return syntax.NewSource(path, data)
}

var (
	placed     = regexp.MustCompile(`^(.+?):(\d+):(\d+): (.*)`)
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
	}
	return build.Unreadable(source, pos, strings.Join(append([]string{message}, f.notes...), "; "))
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

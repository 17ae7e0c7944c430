package c

// What the preprocessor library is given: the predefined macros, and the headers that it asks for.

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"golang.org/x/tools/txtar"
	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/syntax"
)

// The folders, not on disk, of the standard headers and of those that are found nowhere.
const standardFolder, absentFolder = "<standard>", "<absent>"

// lastLines end every text. A backslash may take the first, and the scanner ends an open string only at a line's end.
const lastLines = "\n\n"

//go:embed predefined.txt
var predefined string

//go:embed headers.txtar
var headerArchive []byte

var standardHeaders = sync.OnceValues(func() (fs.FS, error) { return txtar.FS(txtar.Parse(headerArchive)) })

// preprocessor is the state of reading one file with its headers.
type preprocessor struct {
	config     *cc.Config
	conditions []place         // of each #if and #elif, by its number
	undefined  map[string]bool // the names of an #undef
	once       map[string]bool // the headers that have passed their #pragma once
	absent     []string        // the headers that have been taken as empty so far
	notes      []string
	fault      error // the first that the library cannot be told of
}

func newPreprocessor(path string) *preprocessor {
	p := &preprocessor{undefined: map[string]bool{}, once: map[string]bool{}}
	folders := append(filepath.SplitList(os.Getenv("CPATH")), standardFolder)
	p.config = &cc.Config{
		FS: p, FSOnly: true, ExpansionLimit: maxExpansion, PragmaHandler: p.pragma, HasBuiltin: isBuiltin,
		IncludePaths:    slices.Concat([]string{""}, folders),
		SysIncludePaths: slices.Concat(folders, []string{filepath.Dir(path), absentFolder}),
	}
	return p
}

// sources returns a file's text after the predefined macros.
func (p *preprocessor) sources(path, text string) []cc.Source {
	const name = "<predefined>" // in any other file, the library drops a definition of __STDC__ and its kin
	return []cc.Source{
		{Name: name, Value: p.rewrite(name, predefined) + watching},
		{Name: path, Value: p.rewrite(path, text) + lastLines},
	}
}

func (p *preprocessor) pragma(words []cc.Token) error {
	if len(words) == 0 || words[0].SrcStr() != "once" {
		return nil
	}
	name, _ := onDisk(words[0].Position().Filename)
	path, err := filepath.Abs(name)
	if p.once[path] {
		return cc.SkipSource
	}
	p.once[path] = true
	return err
}

// onDisk returns the path that the library's name for a header stands for, and whether it was written as absolute.
func onDisk(name string) (path string, isAbsolute bool) {
	name = filepath.ToSlash(name)
	at := strings.LastIndex(name, absoluteFolder)
	if at < 0 {
		return filepath.FromSlash(name), false
	}
	if path = filepath.FromSlash(name[at+len(absoluteFolder):]); !filepath.IsAbs(path) {
		path = string(filepath.Separator) + path // joining merged the root with the slash before it
	}
	return path, true
}

// Open gives the library a header. A system header that is found nowhere is taken as empty, with a note.
func (p *preprocessor) Open(name string) (fs.File, error) {
	text, err := p.header(name)
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{"header": {Data: []byte(text + lastLines)}}.Open("header")
}

func (p *preprocessor) header(name string) (string, error) {
	if p.inspect(name) {
		return "", nil
	}
	path, isAbsolute := onDisk(name)
	if header, standard := strings.CutPrefix(name, standardFolder+"/"); standard && !isAbsolute {
		headers, err := standardHeaders()
		if err != nil {
			return "", err
		}
		text, err := fs.ReadFile(headers, header)
		return string(text), err
	}
	if header, absent := strings.CutPrefix(name, absentFolder+"/"); absent && !isAbsolute {
		if !slices.Contains(p.absent, "<"+header+">") {
			p.absent = append(p.absent, "<"+header+">")
		}
		note := fmt.Sprintf("%q was not found, and is taken as empty; CPATH lists the folders to search", header)
		if !slices.Contains(p.notes, note) {
			p.notes = append(p.notes, note)
		}
		return "", nil
	}
	source, err := readHeader(path)
	if err != nil {
		return "", err
	}
	if err := gauge([]byte(source.Text()), false); err != nil {
		p.fault = fmt.Errorf("in %q, %w", path, err)
		return "", p.fault
	}
	return p.rewrite(path, source.Text()), nil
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

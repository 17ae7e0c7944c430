package harness

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/gen"
	"github.com/scandetect/scandetect/internal/harness/probe"
	"github.com/scandetect/scandetect/internal/loops/golang"
)

// Originals is a program that calls some functions of one package. It is that package's test, with its own tests left
// out and ours laid over them, so nothing is written in the package's folder.
type Originals struct {
	functions    []*golang.Function
	dir, scratch string
}

// A test in the package itself can name what is unexported. It imports nothing, since whatever it imported might be
// built on the package.
const insideTemplate = `//go:build go1.26

package %s

var ScandetectTargets = []struct {
	Function interface{}
	Globals  []interface{}
}{
%s}
`

const outsideTemplate = `//go:build go1.26

package %s_test

import (
	"flag"
	"testing"

	tested %q
)

func TestServe(t *testing.T) {
	var targets []Target
	for _, target := range tested.ScandetectTargets {
		targets = append(targets, target)
	}
	if err := Serve(targets, flag.Arg(0), flag.Arg(1)); err != nil {
		t.Fatal(err)
	}
}
`

// Build builds the program for some functions of a package, all of which have a translation.
func Build(pkg *golang.Package, functions []*golang.Function) (_ *Originals, err error) {
	o := &Originals{functions: functions}
	if o.dir, err = filepath.Abs(filepath.Dir(pkg.Fset.File(functions[0].Decl.Pos()).Name())); err != nil {
		return nil, err
	}
	if o.scratch, err = os.MkdirTemp("", "scandetect"); err != nil {
		return nil, err
	}
	overlay, err := o.overlay(pkg)
	if err == nil {
		err = driver.UsersGo(o.dir, "test", "-c", "-vet=off", "-overlay", overlay, "-ldflags=-s -w", "-o", o.binary(), ".")
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

// Close removes the program.
func (o *Originals) Close() { os.RemoveAll(o.scratch) }

func (o *Originals) binary() string { return filepath.Join(o.scratch, "originals.exe") }

// overlay writes the files that go into the package, and returns the path of their list.
func (o *Originals) overlay(pkg *golang.Package) (string, error) {
	replace, err := o.strangers(pkg)
	if err != nil {
		return "", err
	}
	files, err := o.files(pkg.Types.Name())
	if err != nil {
		return "", err
	}
	for name, text := range files {
		replace[filepath.Join(o.dir, name)] = filepath.Join(o.scratch, name+".txt")
		if err := os.WriteFile(filepath.Join(o.scratch, name+".txt"), text, 0o666); err != nil {
			return "", err
		}
	}
	listing, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	name := filepath.Join(o.scratch, "overlay.json")
	return name, os.WriteFile(name, listing, 0o666)
}

// strangers lists, as files to leave out, the tests in the folder and the sources that are no part of the package.
func (o *Originals) strangers(pkg *golang.Package) (map[string]string, error) {
	own, usesC := map[string]bool{}, false
	for _, file := range pkg.Files {
		own[filepath.Base(pkg.Fset.File(file.Pos()).Name())] = true
		for _, spec := range file.Imports {
			usesC = usesC || spec.Path.Value == `"C"` || spec.Path.Value == `"runtime/cgo"`
		}
	}
	entries, err := os.ReadDir(o.dir)
	strangers := map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		foreign := slices.Contains([]string{".c", ".f", ".for", ".f90"}, path.Ext(name))
		if !own[name] && (strings.HasSuffix(name, "_test.go") || !usesC && (foreign || o.isOfAnother(name, pkg))) {
			strangers[filepath.Join(o.dir, name)] = ""
		}
	}
	return strangers, err
}

func (o *Originals) isOfAnother(name string, pkg *golang.Package) bool {
	if path.Ext(name) != ".go" {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(o.dir, name), nil, parser.PackageClauseOnly)
	return err != nil || file.Name.Name != pkg.Types.Name()
}

func (o *Originals) files(name string) (map[string][]byte, error) {
	files := map[string][]byte{}
	target, err := gen.Locate(o.dir)
	if errors.Is(err, gen.ErrNoModule) {
		target.ImportPath = "scandetect.original"
		files["go.mod"] = []byte("module " + target.ImportPath + "\n\ngo 1.26.0\n")
	} else if err != nil {
		return nil, err
	}
	var targets strings.Builder
	for _, f := range o.functions {
		translation, _ := f.Translate()
		_, globals := Places(f, translation)
		fmt.Fprintf(&targets, "\t{%s, []interface{}{%s}},\n", Value(f, f.Decl.Name.Name), strings.Join(globals, ", "))
	}
	files["scandetect_inside_test.go"] = fmt.Appendf(nil, insideTemplate, name, &targets)
	files["scandetect_outside_test.go"] = fmt.Appendf(nil, outsideTemplate, name, target.ImportPath)
	for _, part := range []string{"probe", "serve"} {
		text, err := probe.Source.ReadFile(part + ".go")
		if err != nil {
			return nil, err
		}
		_, rest, _ := bytes.Cut(text, []byte("package probe\n"))
		files["scandetect_"+part+"_test.go"] = fmt.Appendf(nil, "//go:build go1.26\n\npackage %s_test\n%s", name, rest)
	}
	return files, nil
}

// patience is how long the calls of one function may take. A loop whose model ends is done in far less.
const patience = time.Minute

func (o *Originals) call(requests []probe.Request) (replies []probe.Reply, err error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(requests); err != nil {
		return nil, err
	}
	in, out := filepath.Join(o.scratch, "requests"), filepath.Join(o.scratch, "replies")
	if err := os.WriteFile(in, encoded.Bytes(), 0o666); err != nil {
		return nil, err
	}
	err = driver.Run(o.dir, o.binary(), "-test.run=^TestServe$", "-test.timeout="+patience.String(), in, out)
	if err != nil {
		return nil, err
	}
	answered, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	err = gob.NewDecoder(bytes.NewReader(answered)).Decode(&replies)
	return replies, err
}

// Package gen writes generated functions into a package of the user's module.
//
// Each of a function's files says on its second line which function and source it belongs to. That is how a later run
// tells its own stale files from those of the package's other functions.
package gen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/internal/atomicfile"
)

// owner is the function that a generated file belongs to, and the name of its source. The drop-ins of one Go file have
// no function, and the runtime has neither.
type owner struct{ function, source string }

const (
	functionLine = "// Function %s of %q.\n"
	loopsLine    = "// For the loops of %q.\n"
)

func (o owner) String() string {
	if o.function == "" {
		return "the loops of " + strconv.Quote(o.source)
	}
	return "the function " + o.function + " of " + strconv.Quote(o.source)
}

// mark returns a generated text as a file of this owner.
func (o owner) mark(text []byte) file {
	line := fmt.Sprintf(functionLine, o.function, o.source)
	if o.function == "" {
		line = fmt.Sprintf(loopsLine, o.source)
	}
	header, rest, _ := bytes.Cut(text, []byte("\n"))
	return file{fmt.Appendf(nil, "%s\n%s%s", header, line, rest), true, o}
}

type file struct {
	text      []byte
	generated bool
	owner     owner
}

func parseFile(text []byte) file {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) // as a checkout on Windows may have them
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	f := file{text: text, generated: string(first) == strings.TrimSpace(codegen.Header)}
	var stated owner
	if _, err := fmt.Fscanf(bytes.NewReader(rest), functionLine, &stated.function, &stated.source); err == nil {
		f.owner = stated
	} else if _, err := fmt.Fscanf(bytes.NewReader(rest), loopsLine, &stated.source); err == nil {
		f.owner.source = stated.source
	}
	return f
}

// Plan is the changes that bring a package up to date.
type Plan struct {
	Write, Remove []string // paths, in order
	texts         map[string][]byte
}

// Extra generates more code for a program, which belongs with its function. It may return none.
type Extra func(*scandetect.Program, codegen.Options) (*codegen.Package, error)

// NewPlan generates a function for each program, for the package in dir, which is named after it unless pkg is given.
// It changes nothing, and fails if the result would overwrite or clash with anything that is not theirs.
func NewPlan(programs []*scandetect.Program, dir, pkg string, extras ...Extra) (*Plan, error) {
	target, err := Locate(dir)
	if err != nil {
		return nil, err
	}
	if pkg == "" {
		if pkg, err = packageName(dir); err != nil {
			return nil, err
		}
	}
	wanted, err := generate(programs, codegen.Options{Package: pkg, ImportPath: target.ImportPath}, extras)
	if err != nil {
		return nil, err
	}
	present, err := readFolders(dir, wanted)
	if err != nil {
		return nil, err
	}
	return compare(dir, pkg, present, wanted)
}

// compare returns the changes from the files that are present to those that are wanted.
func compare(dir, pkg string, present, wanted map[string]file) (*Plan, error) {
	owners, runtimeFolders := map[owner]bool{}, map[string]bool{}
	for name, f := range wanted {
		if owners[f.owner] = true; f.owner == (owner{}) {
			runtimeFolders[path.Dir(name)] = true
		}
	}
	isOurs := func(name string, f file) bool {
		if f.owner == (owner{}) {
			return f.generated && runtimeFolders[path.Dir(name)]
		}
		_, hasSource := present[f.owner.source]
		return f.generated && (owners[f.owner] || f.owner.function == "" && !hasSource)
	}
	plan, kept := &Plan{texts: map[string][]byte{}}, map[string]file{}
	for _, name := range slices.Sorted(maps.Keys(present)) {
		old, full := present[name], filepath.Join(dir, name)
		_, replaced := wanted[name]
		switch ours := isOurs(name, old); {
		case replaced && !old.generated:
			return nil, fmt.Errorf("%s was not written by scandetect, so it is not overwritten", full)
		case replaced && !ours:
			return nil, fmt.Errorf("%s holds %v, which would clash with this one: "+
				"rename one of the two, or remove the files of the old one if it is gone", full, old.owner)
		case !replaced && ours:
			plan.Remove = append(plan.Remove, full)
		case !replaced:
			kept[name] = old
		}
	}
	if err := checkDeclarations(dir, pkg, kept, wanted); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if full := filepath.Join(dir, name); !bytes.Equal(present[name].text, wanted[name].text) {
			plan.Write, plan.texts[full] = append(plan.Write, full), wanted[name].text
		}
	}
	return plan, nil
}

// Loops is the generated code for the loops of a Go file, by slash-separated path from that file's folder.
type Loops struct {
	Source, Package string
	Own, Runtime    []codegen.File
	Edited          []byte // the new text of the source, if it changes
}

// NewLoopsPlan is NewPlan for the loops of a Go file. It also removes what was written for Go files that have gone.
func NewLoopsPlan(l Loops) (*Plan, error) {
	dir, source := filepath.Dir(l.Source), filepath.Base(l.Source)
	wanted := map[string]file{}
	for _, f := range l.Runtime {
		wanted[f.Path] = file{text: f.Text, generated: true}
	}
	for _, f := range l.Own {
		wanted[f.Path] = owner{source: source}.mark(f.Text)
	}
	present, err := readFolders(dir, wanted)
	if err != nil {
		return nil, err
	}
	if l.Edited != nil {
		present[source] = file{text: l.Edited}
	}
	plan, err := compare(dir, l.Package, present, wanted)
	if err == nil && l.Edited != nil {
		plan.Write, plan.texts[l.Source] = append(plan.Write, l.Source), l.Edited
	}
	return plan, err
}

// generate returns the files of the programs' functions and of their runtime, by slash-separated path.
func generate(programs []*scandetect.Program, options codegen.Options, extras []Extra) (map[string]file, error) {
	files := map[string]file{}
	for _, program := range programs {
		generated, err := program.Generate(options)
		if err != nil {
			return nil, err
		}
		for _, extra := range extras {
			more, err := extra(program, options)
			if err != nil {
				return nil, err
			} else if more != nil {
				generated.Files = append(generated.Files, more.Files...)
				generated.Runtime = append(generated.Runtime, more.Runtime...)
			}
		}
		for _, f := range generated.Runtime {
			files[f.Path] = file{text: f.Text, generated: true}
		}
		own := owner{generated.Function, filepath.Base(program.Source.File)}
		for _, f := range generated.Files {
			if other, taken := files[f.Path]; taken {
				return nil, fmt.Errorf("%s and %s would clash, as both need the file %s: rename one of the systems",
					cmp.Or(other.owner.source, "the runtime"), own.source, f.Path)
			}
			files[f.Path] = own.mark(f.Text)
		}
	}
	return files, nil
}

// readFolders returns the Go files in each folder that a wanted file goes to.
func readFolders(dir string, wanted map[string]file) (map[string]file, error) {
	folders := map[string]bool{}
	for name := range wanted {
		folders[path.Dir(name)] = true
	}
	present := map[string]file{}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		listing, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, item := range listing {
			name := path.Join(folder, item.Name())
			if _, replaced := wanted[name]; replaced || path.Ext(name) == ".go" && isFile(filepath.Join(dir, name)) {
				text, err := os.ReadFile(filepath.Join(dir, name))
				if err != nil {
					return nil, err
				}
				present[name] = parseFile(text)
			}
		}
	}
	return present, nil
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// Apply makes the changes.
func (p *Plan) Apply() error {
	for _, name := range p.Write {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := atomicfile.WriteBytes(name, p.texts[name]); err != nil {
			return err
		}
	}
	for _, name := range p.Remove {
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	return nil
}

package gen

// The drop-ins of a package's Go files.

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/origin/stamp"
	"github.com/scandetect/scandetect/internal/release"
)

// KernelFolder holds the generated code of a package's drop-ins.
const KernelFolder = "internal/scandetect"

// GoFile is what a Go file declares, and for which builds.
type GoFile struct {
	Path      string // slash-separated, from the package's folder
	Text      []byte
	Generated bool
	Source    string // the file for whose loops it was generated, if any

	Package   string
	Names     []string // a method's is Filter.Run
	Condition constraint.Expr
	Fault     error // of syntax; the rest is then what could be read
}

// ParseGoFile reads a file as if it were the user's. One that Go passes over for its name declares nothing.
func ParseGoFile(name string, text []byte) GoFile {
	f := GoFile{Path: name, Text: text}
	if base := path.Base(name); base[0] == '_' || base[0] == '.' {
		return f
	}
	var tree *ast.File
	tree, f.Fault = parser.ParseFile(token.NewFileSet(), name, text,
		parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
	f.Package, f.Condition = tree.Name.Name, buildtag.Of(name, tree)
	for _, declared := range slices.Sorted(maps.Keys(stamp.Declarations(tree))) {
		if declared != "init" && declared != "_" && !strings.HasSuffix(declared, "._") {
			f.Names = append(f.Names, declared)
		}
	}
	return f
}

// Folder is the Go files of a package and of the folder of its drop-ins' code, as they were when it was read.
type Folder struct {
	Dir     string
	Files   []GoFile
	present map[string]file
}

// ReadFolder reads a package, and its KernelFolder.
func ReadFolder(dir string) (*Folder, error) {
	present, err := readFolders(dir, []string{".", KernelFolder})
	folder := &Folder{Dir: dir, present: present}
	for _, name := range slices.Sorted(maps.Keys(present)) {
		f := ParseGoFile(name, present[name].text)
		if f.Generated = present[name].generated; f.Generated && present[name].owner.function == "" {
			f.Source = present[name].owner.source
		}
		folder.Files = append(folder.Files, f)
	}
	return folder, err
}

// Loops is the generated code for the loops of a Go file, by slash-separated path from that file's folder.
type Loops struct {
	Source       string // its name
	Own, Runtime []codegen.File
	Text, Edited []byte // the source's as it was read, and as it becomes if it changes
}

// Plan is [NewPlan] for the loops of some of a package's files. It also removes what was written for those that have gone.
func (f *Folder) Plan(pkg string, all []Loops, tried []release.Build) (*Plan, error) {
	wanted, owners := map[string]file{}, map[owner]bool{}
	for _, l := range all {
		for _, generated := range l.Runtime {
			wanted[generated.Path] = file{text: generated.Text, generated: true}
		}
		owners[owner{source: l.Source}] = true
		for _, generated := range l.Own {
			wanted[generated.Path] = owner{source: l.Source}.mark(generated.Text)
		}
	}
	// The user may call SetMaxThreads, so that stays even when no drop-in has code, and moves with the runtime.
	if name := path.Join(KernelFolder, controlsFile); f.present[name].generated && wanted[name].text == nil {
		wanted[name] = f.present[name]
	}
	c := change{dir: f.Dir, pkg: pkg, below: KernelFolder, wanted: wanted, owners: owners, tried: tried}
	present, err := readFolders(f.Dir, c.folders())
	if err != nil {
		return nil, err
	}
	maps.Copy(present, f.present)
	for _, l := range all {
		if l.Edited != nil {
			present[l.Source] = file{text: l.Edited}
		}
	}
	c.present = present
	plan, err := c.plan()
	if err != nil {
		return nil, err
	}
	for _, l := range all {
		source := filepath.Join(f.Dir, l.Source)
		if plan.assumed[source] = l.Text; l.Edited != nil {
			// It comes last, so that even a crash leaves no moment at which nothing has the function's name.
			plan.Write, plan.texts[source] = append(plan.Write, source), l.Edited
		}
	}
	return plan, nil
}

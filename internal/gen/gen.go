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
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/origin/stamp"
	"github.com/scandetect/scandetect/internal/release"
)

// owner is the function that a generated file belongs to, and the name of its source. The drop-ins of one Go file have
// no function, and the runtime has neither.
type owner struct{ function, source string }

const (
	functionLine = "// Function %s of %q.\n"
	loopsLine    = "// For the loops of %q.\n"
)

// controlsFile holds SetMaxThreads and its like, in each generated package.
const controlsFile = "scandetect.go"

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

// unixLines undoes what a checkout on Windows may have done.
func unixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

var (
	endsHead      = regexp.MustCompile(`(^|\n)$`)
	packageClause = regexp.MustCompile(`(?m)^\s*package\s`)
)

func parseFile(text []byte) file {
	text = unixLines(text)
	// A licence, or the mark of a conflict, may have been put above the header.
	above, rest, isMarked := bytes.Cut(text, []byte(codegen.Header+"\n"))
	f := file{text: text, generated: isMarked && endsHead.Match(above) && !packageClause.Match(above)}
	if !f.generated {
		return f
	}
	var stated owner
	if _, err := fmt.Fscanf(bytes.NewReader(rest), functionLine, &stated.function, &stated.source); err == nil {
		f.owner = stated
	} else if _, err := fmt.Fscanf(bytes.NewReader(rest), loopsLine, &stated.source); err == nil {
		f.owner.source = stated.source
	}
	return f
}

// Extra generates more code for a program, which belongs with its function. It may return none.
type Extra func(*compiler.Program, codegen.Options) (*codegen.Package, error)

// NewPlan generates a function for each program, for the package in dir, which is named after it unless the options give
// a name. It changes nothing, and fails if the result would overwrite or clash with anything that is not theirs.
func NewPlan(programs []*compiler.Program, dir string, options codegen.Options, extras ...Extra) (*Plan, error) {
	target, err := Locate(dir)
	if err != nil {
		return nil, err
	}
	if folder := "/" + target.Folder + "/"; strings.Contains(folder, "/"+KernelFolder+"/") || inRuntime.MatchString(folder[1:]) {
		return nil, fmt.Errorf("%s is kept for the code of drop-ins and for the runtime: use another folder", dir)
	}
	if options.ImportPath = target.ImportPath; options.Package == "" {
		if options.Package, err = packageName(dir); err != nil {
			return nil, err
		}
	}
	c := change{dir: dir, below: ".", pkg: options.Package, owners: map[owner]bool{}, tried: options.Tried}
	if c.wanted, err = generate(programs, options, extras); err != nil {
		return nil, err
	}
	if c.present, err = readFolders(dir, c.folders()); err != nil {
		return nil, err
	}
	plan, err := c.plan()
	if err == nil && plan.ChangesRuntime() {
		err = checkLeftBehind(dir, programs, c.present, c.owners)
	}
	return plan, err
}

// ChangesRuntime reports whether a plan changes code that all the package's generated functions share.
func (p *Plan) ChangesRuntime() bool { return p.renews }

// checkLeftBehind returns an error if some functions would stay as they were generated for the old runtime. Their files
// record neither the folder of their source nor their flags, so only the user can generate them again.
func checkLeftBehind(dir string, programs []*compiler.Program, present map[string]file, renewed map[owner]bool) error {
	var functions, files, sources []string
	for _, program := range programs {
		sources = append(sources, program.Source.File)
	}
	isListed := map[owner]bool{}
	for _, name := range slices.Sorted(maps.Keys(present)) {
		f := present[name]
		if !f.generated || f.owner.function == "" || renewed[f.owner] {
			continue
		}
		if files = append(files, filepath.Join(dir, name)); !isListed[f.owner] {
			isListed[f.owner] = true
			functions, sources = append(functions, f.owner.String()), append(sources, f.owner.source)
		}
	}
	if files == nil {
		return nil
	}
	return fmt.Errorf("%s has the runtime of another version, and replacing it could break %s\n"+
		"generate all together, with their folders and flags: scandetect gen %s -o %s\n"+
		"or, if they need different flags, generate each in turn after: rm %s",
		dir, strings.Join(functions, " and "), stamp.Quote(sources...), stamp.Quote(dir), stamp.Quote(files...))
}

// change is what a package has and what it should have, by slash-separated path.
type change struct {
	dir, pkg        string
	below           string // the folder of the functions, which their runtime was generated for
	present, wanted map[string]file
	owners          map[owner]bool // these keep no other files, nor do those of the wanted ones
	tried           []release.Build
}

// folders returns those that are written in, and those in which an earlier version kept the package's own runtime.
func (c *change) folders() []string {
	folders := map[string]bool{}
	for name := range c.wanted {
		folders[path.Dir(name)] = true
	}
	for folder := range homes {
		folders[path.Join(c.below, folder)] = true
	}
	return slices.Sorted(maps.Keys(folders))
}

// isLinked reports whether the module's runtime takes the place of a file.
func (c *change) isLinked(name string) bool {
	if c.below == "." && !strings.HasPrefix(name, "internal/") {
		return false // such a folder may be another package of systems
	}
	return homes[strings.TrimPrefix(path.Dir(name), c.below+"/")] != ""
}

func (c *change) plan() (*Plan, error) {
	maps.DeleteFunc(c.wanted, func(name string, _ file) bool { return c.isLinked(name) })
	runtimeFolders := map[string]bool{}
	for name, f := range c.wanted {
		if c.owners[f.owner] = true; f.owner == (owner{}) {
			runtimeFolders[path.Dir(name)] = true
		}
	}
	isOurs := func(name string, f file) bool {
		if f.owner == (owner{}) {
			isPackage := c.present[path.Join(path.Dir(name), controlsFile)].generated
			return f.generated && (runtimeFolders[path.Dir(name)] || c.isLinked(name) && !isPackage)
		}
		_, hasSource := c.present[f.owner.source]
		return f.generated && !c.isLinked(name) && (c.owners[f.owner] || f.owner.function == "" && !hasSource)
	}
	plan, kept := &Plan{texts: map[string][]byte{}, assumed: map[string][]byte{}}, map[string]file{}
	for _, name := range slices.Sorted(maps.Keys(c.present)) {
		old, full := c.present[name], filepath.Join(c.dir, name)
		_, replaced := c.wanted[name]
		switch ours := isOurs(name, old); {
		case replaced && !old.generated:
			return nil, fmt.Errorf("%s was not written by scandetect, so it is not overwritten", full)
		case replaced && !ours:
			return nil, fmt.Errorf("%s holds %v, which would clash with this one: "+
				"rename one of the two, or remove the files of the old one if it is gone", full, old.owner)
		case !replaced && ours:
			plan.Remove, plan.assumed[full] = append(plan.Remove, full), old.text
		case !replaced:
			kept[name] = old
		}
	}
	if err := checkDeclarations(c.dir, c.pkg, kept, c.wanted); err != nil {
		return nil, err
	} else if err := checkShadowing(c.dir, c.pkg, kept, c.wanted); err != nil {
		return nil, err
	} else if err := plan.link(c.dir, c.below, c.wanted, c.tried); err != nil {
		return nil, err
	}
	plan.write(c.dir, c.present, c.wanted)
	for name, old := range c.present {
		if old.owner == (owner{}) && isOurs(name, old) && !bytes.Equal(old.text, c.wanted[name].text) {
			plan.renews = true
		}
	}
	return plan, nil
}

// write adds the wanted files below a folder that are not as they should be.
func (p *Plan) write(dir string, present, wanted map[string]file) {
	// A package comes after those that it imports, which lie below it.
	deepestFirst := func(a, b string) int { return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(wanted), deepestFirst) {
		if full := filepath.Join(dir, name); !bytes.Equal(present[name].text, wanted[name].text) {
			p.Write, p.texts[full] = append(p.Write, full), wanted[name].text
			p.assumed[full] = present[name].text
		}
	}
}

// generate returns the files of the programs' functions and of their runtime, by slash-separated path.
func generate(programs []*compiler.Program, options codegen.Options, extras []Extra) (map[string]file, error) {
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

// readFolders returns the Go files in some folders below a package's.
func readFolders(dir string, folders []string) (map[string]file, error) {
	present := map[string]file{}
	for _, folder := range folders {
		if isFile(filepath.Join(dir, folder)) {
			continue
		}
		listing, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, item := range listing {
			name := path.Join(folder, item.Name())
			if path.Ext(name) == ".go" && isFile(filepath.Join(dir, name)) {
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

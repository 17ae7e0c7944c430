// Package driver builds generated functions into a program, a driver, and calls them in it. One driver holds any number
// of functions and serves any number of calls.
package driver

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/release"
	"github.com/scandetect/scandetect/lang/ir"
)

// ModulePath is that of every driver, so that Go's build cache serves the packages that they have in common.
const ModulePath = "scandetect.driver"

const (
	kernel     = "kernel"
	kernelPath = ModulePath + "/" + kernel
)

//go:embed serve/*.go
var serveSource embed.FS

// Function is a function's number in its module.
type Function int

// Module is the source of a driver. Its zero value has no functions.
//
// Each function is a package of its own beside their one runtime, and is named by a digest of its text. So Go compiles
// them in parallel, its cache serves those that have not changed, and two that came out alike are one.
type Module struct {
	// These are options of the generator, for the functions that are added while they are set.
	AlwaysVectorise bool
	Tuning          codegen.Tuning
	Omitted         string // a back end to leave out, besides those of other architectures
	Tried           []release.Build

	generated map[string][]byte // by path within the kernel package
	folders   []string          // of each function
	callers   []string
}

// Add generates the function for a program.
func (m *Module) Add(program *compiler.Program) (Function, *codegen.Package, error) {
	return m.add(program, false)
}

// AddPlain generates the plain Go loop for a program.
func (m *Module) AddPlain(program *compiler.Program) (Function, error) {
	function, _, err := m.add(program, true)
	return function, err
}

func (m *Module) add(program *compiler.Program, plain bool) (Function, *codegen.Package, error) {
	generated, err := program.Generate(codegen.Options{
		Package: kernel, ImportPath: kernelPath, Plain: plain, AlwaysVectorise: m.AlwaysVectorise, Tuning: m.Tuning,
		Tried:    m.Tried,
		BackEnds: slices.DeleteFunc(BackEnds(), func(name string) bool { return name == m.Omitted }),
	})
	if err != nil {
		return 0, nil, err
	}
	digest := sha256.New()
	for _, file := range generated.Files {
		digest.Write(file.Text)
	}
	folder := fmt.Sprintf("f%x", digest.Sum(nil)[:12])
	if k := slices.Index(m.folders, folder); k >= 0 {
		return Function(k), generated, nil
	}

	if m.generated == nil {
		m.generated = map[string][]byte{}
	}
	for _, file := range generated.Runtime {
		m.generated[file.Path] = file.Text
	}
	for _, file := range generated.Files {
		m.generated[folder+"/"+file.Path] = file.Text
	}
	m.folders = append(m.folders, folder)
	m.callers = append(m.callers, caller(program.Source, folder+"."+generated.Function))
	return Function(len(m.callers) - 1), generated, nil
}

// caller returns a function literal that calls a generated function on a serve.Frame.
func caller(sys *ir.System, function string) string {
	var setup strings.Builder
	var arguments, results []string
	declare := func(value string) string {
		name := fmt.Sprintf("a%d", len(arguments)+len(results))
		fmt.Fprintf(&setup, "\t%s := %s\n", name, value)
		return name
	}
	for k := range sys.Params {
		arguments = append(arguments, declare(fmt.Sprintf("int(f.Params[%d])", k)))
	}
	for k, v := range sys.WithRole(ir.Input) {
		view := fmt.Sprintf("serve.View[%s](f.Inputs[%d])", v.Type.GoName(), k)
		if v.Domain.Dims() == 0 {
			view += "[0]"
		}
		arguments = append(arguments, declare(view))
	}
	for k, v := range sys.WithRole(ir.Output) {
		name := declare(fmt.Sprintf("serve.View[%s](f.Outputs[%d])", v.Type.GoName(), k))
		if v.Domain.Dims() == 0 {
			results = append(results, name+"[0]")
		} else {
			arguments = append(arguments, name)
		}
	}
	return fmt.Sprintf("func(f *serve.Frame) (err error) {\n%s\tfor range f.Repeats {\n\t\t%s = %s(%s)\n\t}\n"+
		"\treturn err\n},\n",
		&setup, strings.Join(append(results, "err"), ", "), function, strings.Join(arguments, ", "))
}

const mainTemplate = `package main

import (
	"%[1]s/%[2]s"
	"%[1]s/serve"
%[4]s)

func main() {
	serve.Main(serve.Package{
		SetMaxThreads: %[2]s.SetMaxThreads, BackEnd: %[2]s.BackEnd, ReplayedBlocks: %[2]s.ReplayedBlocks,
		Functions: functions,
	})
}

var functions = []func(*serve.Frame) error{
%[3]s}
`

// files returns the whole module by slash-separated path.
func (m *Module) files() map[string][]byte {
	var imports strings.Builder
	for _, folder := range m.folders {
		fmt.Fprintf(&imports, "\t%s %q\n", folder, kernelPath+"/"+folder)
	}
	files := map[string][]byte{
		"main.go": fmt.Appendf(nil, mainTemplate, ModulePath, kernel, strings.Join(m.callers, ""), &imports),
	}
	served, _ := serveSource.ReadDir("serve") // embedded files cannot fail
	for _, file := range served {
		files["serve/"+file.Name()], _ = serveSource.ReadFile("serve/" + file.Name())
	}
	for path, text := range m.generated {
		files[kernel+"/"+path] = text
	}
	return files
}

// Write puts the module's source into a folder.
func (m *Module) Write(dir string) error { return write(dir, m.files()) }

func write(dir string, files map[string][]byte) error {
	files["go.mod"] = []byte("module " + ModulePath + "\n\ngo " + oldestGo + "\n")
	for path, text := range files {
		path = filepath.Join(dir, filepath.FromSlash(path))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Vet runs go vet on the generated code, in a folder that it fills. Nothing that imports that code is vetted, so it
// need not be compiled.
func (m *Module) Vet(dir string) error {
	if err := m.Write(dir); err != nil {
		return err
	}
	return Go(dir, SIMD, "vet", "-trimpath", "./"+kernel+"/...")
}

// Build returns the path of the module's driver in the cache.
func (m *Module) Build(flavour Flavour) (string, error) {
	files := m.files()
	var key []string
	for _, path := range slices.Sorted(maps.Keys(files)) {
		key = append(key, path, string(files[path]))
	}
	return Cached(key, flavour, func() (*Module, error) { return m, nil })
}

// Cached returns the path of the driver that a key names. It calls generate, and needs Go, only if that is not in the
// cache. The key must tell apart all modules that one build of this program can generate.
func Cached(key []string, flavour Flavour, generate func() (*Module, error)) (string, error) {
	return CachedFiles(key, flavour, func() (map[string][]byte, error) {
		module, err := generate()
		if err != nil {
			return nil, err
		}
		return module.files(), nil
	})
}

// CachedFiles is Cached for any program in the module ModulePath, given by slash-separated path and without go.mod.
func CachedFiles(key []string, flavour Flavour, generate func() (map[string][]byte, error)) (string, error) {
	store, err := cache.Open()
	if err != nil {
		return "", err
	}
	return store.Get(append([]string{string(flavour), architecture()}, key...), func(scratch, binary string) error {
		files, err := generate()
		if err != nil {
			return err
		}
		if err := write(scratch, files); err != nil {
			return err
		}
		// With -trimpath, Go's cache serves the runtime whatever the scratch folder, but needs its own copy of the
		// standard library. So does the experiment; a portable build is quicker sharing the user's.
		return Go(scratch, flavour, buildArguments(binary, flavour != Portable)...)
	})
}

func buildArguments(binary string, trimpath bool) []string {
	return []string{"build", fmt.Sprintf("-trimpath=%t", trimpath), "-buildvcs=false",
		"-gcflags=" + ModulePath + "/...=-dwarf=false", "-ldflags=-s -w", "-o", binary, "."}
}

// The corpus test takes each system or file of loop code in the folders here through every stage. README.md says how to
// add one.
package corpus_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/harness"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

var builds = []struct {
	name    string
	options compiler.Options
	forced  bool // for the folder hard, whose checks would not run wherever the cost model prefers the plain loop
}{
	{name: "default"},
	{name: "strict", options: compiler.Options{Strict: true}},
	{name: "unfused", options: compiler.Options{Disable: []string{"fuse"}}},
	{name: "forced", forced: true},
}

type file struct {
	*expectations
	name, path string
	source     []byte
	system     *ir.System
	loops      *load.Source // nil for a system
	variants   []verify.Variant
}

func (f *file) isHard() bool { return strings.HasPrefix(f.name, "hard/") }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func corpusPaths(t *testing.T) []string {
	paths, err := filepath.Glob("*/*")
	check(t, err)
	return slices.DeleteFunc(paths, func(path string) bool {
		return filepath.Ext(path) != ".sys" && !load.IsLoopCode(path)
	})
}

func TestCorpus(t *testing.T) {
	var module driver.Module
	var generated []*file
	for _, path := range corpusPaths(t) {
		f := &file{name: strings.TrimSuffix(filepath.ToSlash(path), ".sys"), path: path}
		t.Run(f.name, func(t *testing.T) {
			if f.load(t); f.system == nil {
				return
			}
			f.checkStages(t)
			f.generate(t, &module)
			generated = append(generated, f)
		})
	}
	if len(generated) == 0 {
		return
	}

	t.Run("originals", func(t *testing.T) { checkOriginals(t, generated) })
	t.Setenv(cache.Variable, t.TempDir())
	vetted := make(chan error, 1)
	dir := t.TempDir()
	go func() { vetted <- module.Vet(dir) }()
	t.Cleanup(func() { check(t, <-vetted) })
	binary, err := module.Build(driver.SIMD)
	check(t, err)
	for _, f := range generated {
		t.Run(f.name+"/generated", func(t *testing.T) {
			t.Parallel()
			f.checkGenerated(t, binary)
		})
	}
}

// load leaves the system nil if it is refused, as it should be.
func (f *file) load(t *testing.T) {
	var err error
	f.source, err = os.ReadFile(f.path)
	check(t, err)
	f.expectations, err = parseDirectives(string(f.source))
	check(t, err)
	opened, err := load.Open(f.path, f.function)
	if err == nil {
		if f.system = opened.System; opened.Model != nil {
			f.loops = opened
		}
	}
	if len(f.refusals) == 0 {
		check(t, err)
		return
	}
	if err == nil {
		t.Fatal("the system is not refused")
	}
	for _, r := range f.refusals {
		onLine := regexp.MustCompile(fmt.Sprintf(`(?m)^%s:%d:\d+: (.*)$`, regexp.QuoteMeta(f.path), r.line))
		if !slices.ContainsFunc(onLine.FindAllStringSubmatch(err.Error(), -1), func(match []string) bool {
			return !slices.ContainsFunc(r.patterns, func(p *regexp.Regexp) bool { return !p.MatchString(match[1]) })
		}) {
			t.Errorf("no error on line %d matches %q:\n%v", r.line, r.patterns, err)
		}
	}
}

// checkOriginals compares the Go functions, which are all in one package, with their equations.
func checkOriginals(t *testing.T, files []*file) {
	var pkg *golang.Package
	var functions []*golang.Function
	for _, f := range slices.Backward(files) {
		if f.loops != nil && f.loops.File.Go != nil {
			pkg, functions = f.loops.File.Go, slices.Insert(functions, 0, f.loops.Function.Go)
		}
	}
	if pkg == nil {
		return
	}
	originals, err := harness.Build(pkg, functions)
	check(t, err)
	defer originals.Close()
	for _, function := range functions {
		if _, err := originals.Check(function, 1); err != nil {
			t.Errorf("%s: %v", function.Name, err)
		}
	}
}

func (f *file) checkFormat(t *testing.T) {
	formatted, err := lang.Format(f.path, f.source)
	check(t, err)
	again, err := lang.Format(f.path, formatted)
	check(t, err)
	if diff := cmp.Diff(string(formatted), string(again)); diff != "" {
		t.Errorf("formatting twice (-once +twice):\n%s", diff)
	}
	f.checkSameMeaning(t, "formatted", formatted, nil)
}

func (f *file) checkStages(t *testing.T) {
	if f.loops == nil {
		f.checkFormat(t)
	}
	result, err := compiler.Detect(f.system, compiler.Options{})
	check(t, err)
	f.checkFindings(t, result.Findings)
	f.checkWays(t)
	rewritten, err := result.Source()
	check(t, err)
	f.checkSameMeaning(t, "rewritten", []byte(rewritten), verify.Regrouped(f.system, result))

	for _, want := range f.texts {
		if got := f.stage(t, want); strings.Contains(got, want.text) != want.holds {
			t.Errorf("with %+v, whether the %s holds %q is not %t:\n%.4000s",
				want.options, want.stage, want.text, want.holds, got)
		}
	}
}

// checkSameMeaning evaluates another text of the system. A rewritten one has no guards, so hard data is not for it.
func (f *file) checkSameMeaning(t *testing.T, what string, source []byte, regrouped map[string]bool) {
	other, err := lang.Parse(f.path, source)
	if err != nil {
		t.Fatalf("the %s system is refused: %v\n%s", what, err, source)
	}
	f.trials(t, 100, func(tr trial) {
		if !tr.ordinary || regrouped != nil && f.isHard() {
			return
		}
		outputs, fault := eval.Run(other, tr.args.Params, tr.args.Inputs)
		if err := verify.Evaluate(tr.args, f.tolerance).Check(outputs, fault, regrouped); err != nil {
			t.Fatalf("the %s system, with %s: %v\n%s", what, tr.name, err, source)
		}
	})
}

func (f *file) checkFindings(t *testing.T, findings []detect.Finding) {
	if f.acyclic && len(findings) > 0 {
		t.Errorf("the system is not acyclic: %+v", findings)
	}
	for _, want := range f.findings {
		var candidates []map[string]string
		for _, finding := range findings {
			if !slices.Contains(finding.Variables, want.variable) {
				continue
			}
			all, asked := fields(t, finding), map[string]string{}
			if !slices.Contains(want.kinds, all["kind"]) {
				t.Errorf("%s is of kind %s, want %s", want.variable, all["kind"], want.kinds)
			}
			for key := range want.fields {
				asked[key] = all[key]
			}
			candidates = append(candidates, asked)
		}
		isWanted := func(got map[string]string) bool { return cmp.Equal(got, want.fields) }
		if len(candidates) == 0 {
			t.Errorf("no recurrence holds %s", want.variable)
		} else if !slices.ContainsFunc(candidates, isWanted) {
			t.Errorf("the finding for %s (-want +got):\n%s", want.variable, cmp.Diff(want.fields, candidates[0]))
		}
	}
}

// fields returns a finding's JSON, with no quotes around strings.
func fields(t *testing.T, finding detect.Finding) map[string]string {
	text, err := json.Marshal(finding)
	check(t, err)
	var raw map[string]json.RawMessage
	check(t, json.Unmarshal(text, &raw))
	values := map[string]string{}
	for key, value := range raw {
		values[key] = strings.Trim(string(value), `"`)
	}
	return values
}

func (f *file) stage(t *testing.T, want text) string {
	program, err := compiler.Compile(f.system, want.options)
	check(t, err)
	switch want.stage {
	case "schedule":
		return program.Schedule.String()
	case "rewritten":
		source, err := program.Detection.Source()
		check(t, err)
		return source
	}
	generated, err := program.Generate(codegen.Options{Package: "kernel", ImportPath: "example.com/kernel"})
	check(t, err)
	var code []byte
	for _, file := range generated.Files {
		code = append(code, file.Text...)
	}
	return string(code)
}

func (f *file) generate(t *testing.T, module *driver.Module) {
	for _, build := range builds {
		if f.loops != nil && build.name != "default" {
			continue // the systems cover what the flags change
		} else if build.forced && !f.isHard() {
			continue
		}
		module.AlwaysVectorise = build.forced
		variant, err := verify.AddVariant(module, build.name, f.system, build.options)
		check(t, err)
		if f.exact {
			variant.Regrouped = nil
		}
		f.variants = append(f.variants, variant)
	}
}

func (f *file) checkGenerated(t *testing.T, binary string) {
	rig, err := verify.Start(binary)
	check(t, err)
	defer rig.Close()
	f.trials(t, math.Inf(1), func(tr trial) {
		reference := verify.Evaluate(tr.args, f.tolerance)
		reference.Pointwise = f.pointwise && tr.ordinary
		if err := rig.Try(reference, f.variants); err != nil {
			t.Fatalf("with %s: %v", tr.name, err)
		}
		for _, tally := range rig.TakeTallies() {
			if f.trusted && tr.ordinary && tally.Replayed > 0 {
				t.Errorf("with %s, %d calls on %s replayed %d blocks", tr.name, tally.Calls, tally.BackEnd, tally.Replayed)
			}
		}
	})
}

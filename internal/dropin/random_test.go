package dropin

import (
	"bufio"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/dropin/internal/random"
	"github.com/scandetect/scandetect/internal/gen"
	"github.com/scandetect/scandetect/internal/load"
)

var (
	functions = flag.Uint64("functions", 2*batchSize, "how many random functions to compare with their drop-ins")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
	regrouped = flag.Uint64("regroup", batchSize, "how many more to compare with drop-ins that have --regroup")
	kept      = flag.String("keep", "", "a folder in which to keep the module of each batch")
)

// batchSize is how many functions share a build. Batches take turns between the default thresholds and low ones.
const batchSize = 20

// platform is a way to build a batch, and the settings of GODEBUG with which to run it.
type platform struct {
	name     string
	settings []string
	emulator string
	runs     []string
}

func platforms() []platform {
	all := []platform{{"native", []string{"GOAMD64=v1"}, "", []string{""}}}
	if runtime.GOARCH == "amd64" {
		all[0].runs = []string{"", "cpu.avx512f=off", "cpu.avx512f=off,cpu.avx2=off"}
		all = append(all, platform{"v3", []string{"GOAMD64=v3"}, "", []string{"", "cpu.avx512f=off"}})
	}
	if emulator := os.Getenv(driver.NEONVariable); emulator != "" {
		all = append(all, platform{"arm64", []string{"GOARCH=arm64", "GOTOOLCHAIN=go1.27.3"}, emulator, []string{""}})
	}
	return all
}

// TestRandomFunctions runs the generated tests of random functions, which compare every bit with the original's.
func TestRandomFunctions(t *testing.T) { compareRandom(t, *functions, false) }

// TestRandomRegrouped does so with --regroup. Reals may then differ by rounding, and nothing else at all.
func TestRandomRegrouped(t *testing.T) { compareRandom(t, *regrouped, true) }

func compareRandom(t *testing.T, functions uint64, regroup bool) {
	ran, generated := map[string]int{}, 0
	for first := *firstSeed; first < *firstSeed+functions; first += batchSize {
		t.Run(fmt.Sprint("from_", first), func(t *testing.T) {
			dir := t.TempDir()
			if *kept != "" {
				dir = filepath.Join(*kept, t.Name())
			}
			generated += writeBatch(t, dir, first, regroup)
			for _, p := range platforms() {
				ran[p.name] += p.test(t, dir)
			}
		})
	}
	t.Logf("of %d functions, %d have generated code; it ran for %v", functions, generated, ran)
	for name, count := range ran {
		if 3*count < int(functions) {
			t.Errorf("%s: generated code ran for only %d functions", name, count)
		}
	}
}

// writeBatch writes a module with some functions and their drop-ins, and returns how many have generated code.
func writeBatch(t *testing.T, dir string, first uint64, regroup bool) int {
	usualPoints, usualTuning := testedPoints, codegen.DefaultTuning
	defer func() { testedPoints, codegen.DefaultTuning = usualPoints, usualTuning }()
	switch batch := first / batchSize; {
	case batch%2 == 1:
		testedPoints = []int{150, 1_201, 40_009}
		codegen.DefaultTuning.MinShared, codegen.DefaultTuning.BlockBytes = codegen.LeastShared, 1<<10
		codegen.DefaultTuning.CachedBytes, codegen.DefaultTuning.Strip = 1<<12, 1<<9
	case batch%32 == 2:
		testedPoints = []int{150, 5_003, 2_500_009} // at which even light loops take threads
	default:
		testedPoints = []int{150, 5_003, 140_009}
	}
	source, requests := random.Preamble, ""
	for seed := first; seed < first+batchSize; seed++ {
		source += random.Function(fmt.Sprint("F", seed), seed, regroup)
		requests += fmt.Sprintf("%s{\"func\":\"F%d\",\"regroup\":%t}\n", requestMark, seed, regroup)
	}
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	must(t, os.MkdirAll(dir, 0o777))
	write("go.mod", "module sample\n\ngo 1.26\n")
	write("sample.go", source)
	write("sample_scan.go", codegen.Header+"\n// For the loops of \"sample.go\".\n\npackage sample\n\n"+requests)

	file, err := load.ReadLoops(filepath.Join(dir, "sample.go"))
	must(t, err)
	l, err := readLedger(dir)
	must(t, err)
	output, err := l.generate(file, nil)
	must(t, err)
	adapters := 0
	for k, f := range output.Own {
		// Each adapter says when it has done the work, since a drop-in that only called its original would pass too.
		if name, isAdapter := strings.CutSuffix(filepath.Base(f.Path), "_scan.go"); isAdapter && filepath.Dir(f.Path) != "." {
			output.Own[k].Text = bytes.Replace(f.Text, []byte("ok = true"), fmt.Appendf(nil, "ok = true; println(\"ran %s\")", name), 1)
			adapters++
		}
	}
	plan, err := l.Plan("sample", []gen.Loops{output}, nil)
	must(t, err)
	must(t, plan.Apply())
	for _, note := range l.notes {
		if t.Log(note); strings.Contains(note, "internal error") {
			t.Fail()
		}
	}
	return adapters
}

var ranLine = regexp.MustCompile(`^ran \w+$`)

// test builds and runs a batch, and returns for how many functions the generated code did the work.
func (p platform) test(t *testing.T, dir string) int {
	binary := filepath.Join(dir, p.name+".test")
	defer os.Remove(binary)
	run := func(settings []string, args ...string) ([]byte, error) {
		command := exec.CommandContext(t.Context(), args[0], args[1:]...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOFLAGS=", "GOWORK=off", "GOEXPERIMENT=simd", "CGO_ENABLED=0")
		command.Env = append(command.Env, settings...)
		return command.CombinedOutput()
	}
	if output, err := run(p.settings, "go", "test", "-c", "-trimpath", "-vet=off", "-ldflags=-w", "-gcflags=./...=-dwarf=false", "-o", binary); err != nil {
		t.Fatalf("%s: %v\n%.4000s", p.name, err, output)
	}
	ran := map[string]bool{}
	for _, debug := range p.runs {
		output, err := run([]string{"GODEBUG=" + debug, "GOMAXPROCS=3"}, append(strings.Fields(p.emulator), binary)...)
		var report strings.Builder
		for lines := bufio.NewScanner(bytes.NewReader(output)); lines.Scan(); {
			if ranLine.MatchString(lines.Text()) {
				ran[lines.Text()] = true
			} else {
				report.WriteString(lines.Text() + "\n")
			}
		}
		if err != nil {
			t.Errorf("%s, %s: %v\n%.4000s", p.name, cmp.Or(debug, "widest back end"), err, &report)
		}
	}
	return len(ran)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

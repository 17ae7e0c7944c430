// Package trial tries the vector operations under a release of Go that the project has not tested.
package trial

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/release"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

// failure is the fault of a release and not of this machine, so it is not worth trying again.
type failure string

func (f failure) Error() string { return string(f) }

// Run returns the build that a toolchain's vectors can be trusted in, or an error that names an operation. It calls
// announce before it starts work that takes long. The verdict is kept in the cache.
func Run(t driver.Toolchain, announce func()) (release.Build, error) {
	store, err := cache.Open()
	if err != nil {
		return t.Build, err
	}
	path, err := store.Get([]string{"trial", t.Version, t.Arch, t.Spelling()}, func(scratch, path string) error {
		announce()
		passed, err := run(t, scratch)
		if f, isFinal := errors.AsType[failure](err); isFinal {
			return os.WriteFile(path, []byte(failed+f), 0o666)
		} else if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(passed.String()), 0o666)
	})
	if err != nil {
		return t.Build, err
	}
	verdict, err := os.ReadFile(path)
	if err != nil {
		return t.Build, err
	} else if reason, hasFailed := strings.CutPrefix(string(verdict), failed); hasFailed {
		return t.Build, failure(reason)
	}
	return release.ParseBuilds(string(verdict))[0], nil
}

// failed starts a verdict that is not a build.
const failed = "failed: "

type builtProbe struct {
	Probe
	system   *ir.System
	function driver.Function
}

func run(t driver.Toolchain, scratch string) (release.Build, error) {
	passed, module := t.Build, &driver.Module{Tried: []release.Build{t.Build}}
	probes, err := addProbes(module)
	if err != nil {
		return passed, err
	}
	binary, err := t.Compile(module, scratch)
	if err != nil {
		return passed, explainBuild(err)
	}
	rig, err := verify.Start(binary)
	if err != nil {
		return passed, err
	}
	defer rig.Close()
	widest := rig.Tallies[0].BackEnd
	if widest == "portable" {
		return passed, errors.New("the probes ran no vector code on this processor")
	}
	for _, p := range probes {
		if err := Compare(rig, p.system, p.function); errors.Is(err, atomicfile.ErrInterrupted) {
			return passed, err
		} else if err != nil {
			return passed, p.explain(err)
		}
	}
	passed.WithoutAVX512 = widest == "avx2"
	return passed, nil
}

func addProbes(module *driver.Module) (added []builtProbe, _ error) {
	for _, p := range Probes() {
		if !p.IsQuick() {
			continue
		}
		sys, err := lang.Parse(p.Name(), p.Source())
		if err != nil {
			return nil, err
		}
		program, err := compiler.Compile(sys, p.Options())
		if err != nil {
			return nil, err
		}
		function, _, err := module.Add(program)
		if err != nil {
			return nil, err
		}
		added = append(added, builtProbe{p, program.Source, function})
	}
	return added, nil
}

var (
	complaint     = regexp.MustCompile(`(?m)\.go:\d+:\d+: (.*)$`)
	missingMethod = regexp.MustCompile(`archsimd\W*(\w+) has no field or method (\w+)`)
	wrongOutput   = regexp.MustCompile(`\by(\d+)\[`)
)

// explainBuild picks out the compiler's first complaint.
func explainBuild(err error) error {
	first := complaint.FindStringSubmatch(err.Error())
	if first == nil {
		return err
	} else if missing := missingMethod.FindStringSubmatch(first[1]); missing != nil {
		return failure("archsimd has no " + missing[1] + "." + missing[2])
	}
	return failure("an operation does not compile: " + first[1])
}

// explain names the equation whose result is wrong. A driver that stopped may have been killed, so that is not final.
func (p Probe) explain(err error) error {
	output := wrongOutput.FindStringSubmatch(err.Error())
	if output == nil {
		return fmt.Errorf("the probe %s fails: %w", p.Name(), err)
	}
	k, _ := strconv.Atoi(output[1])
	return failure(fmt.Sprintf("`%s` is wrong for %v: %v", p.equations[k].text, p.typ, err))
}

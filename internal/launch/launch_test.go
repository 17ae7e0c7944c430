package launch_test

import (
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/launch/rank"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needMPI(t testing.TB) {
	if err := launch.Available(); err != nil {
		t.Skip(err)
	}
	t.Setenv(cache.Variable, t.TempDir())
}

func TestEmulatorIsRefusedBeforeAnythingIsBuilt(t *testing.T) {
	t.Setenv(driver.NEONVariable, "qemu-aarch64")
	_, err := launch.Cached(nil, func(*launch.Module) error {
		t.Error("a program for ranks was begun")
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "unset "+driver.NEONVariable) {
		t.Errorf("got %v, want an error that names the variable to unset", err)
	}
}

// subject is a system of the corpus, as a function of a program for ranks.
type subject struct {
	path         string
	redistribute bool
	strict       bool

	program  *compiler.Program
	function driver.Function
}

func build(t testing.TB, subjects ...*subject) string {
	var key []string
	for _, s := range subjects {
		key = append(key, s.path)
	}
	binary, err := launch.Cached(key, func(module *launch.Module) error {
		for _, s := range subjects {
			source, err := load.Open("../../corpus/"+s.path+".sys", "")
			check(t, err)
			s.program, err = compiler.Compile(source.System, compiler.Options{Strict: s.strict})
			check(t, err)
			plan, err := s.program.Distribute(s.redistribute)
			check(t, err)
			s.function, err = module.Add(s.program, plan)
			check(t, err)
		}
		return nil
	})
	check(t, err)
	return binary
}

// call returns a call on ordinary data, given the parameters in order.
func (s *subject) call(t testing.TB, settings rank.Settings, sizes ...int64) launch.Call {
	sys, params := s.program.Source, map[string]int64{}
	for k, name := range sys.Params {
		params[name] = sizes[k]
	}
	recipe, _, err := sample.Ordinary(sys, nil)
	check(t, err)
	inputs, err := recipe.Inputs(sys, params, 1, nil)
	check(t, err)
	args := &driver.Arguments{System: sys, Params: params, Inputs: inputs}
	return launch.Call{Settings: settings, Function: s.function, Arguments: args}
}

func total(result launch.Result) (sum rank.Traffic) {
	for _, sent := range result.Traffic {
		sum = rank.Traffic{
			Messages: sum.Messages + sent.Messages, Bytes: sum.Bytes + sent.Bytes, InOrder: sum.InOrder + sent.InOrder,
		}
	}
	return sum
}

// model returns the traffic of all ranks as docs/mpi.md gives it.
type model struct{ ranks, rounds int64 }

func (m model) agreement(params int64) rank.Traffic {
	return rank.Traffic{Messages: m.ranks * (1 + 2*m.rounds), Bytes: m.ranks * (8*(params+1) + 2*4*m.rounds)}
}

func (m model) scan(summary, state int64) rank.Traffic {
	sent := m.agreement(1)
	sent.Messages += 2*m.ranks*m.rounds + m.ranks - 1
	sent.Bytes += (m.ranks-1)*(m.ranks*summary+2*state) + m.ranks*4*m.rounds
	return sent
}

func (m model) pipeline(rows, strip, carry int64) rank.Traffic {
	sent := m.agreement(2)
	sent.Messages += (m.ranks - 1) * ((rows + strip - 1) / strip)
	sent.Bytes += (m.ranks - 1) * rows * carry
	return sent
}

func TestTraffic(t *testing.T) {
	needMPI(t)
	sum, filter := &subject{path: "core/cumsum"}, &subject{path: "core/returns"}
	checked := &subject{path: "ordinary/moving_crossing"}
	// The sweeps take a difference, whose check would add messages of its own.
	sweeps := &subject{path: "nests/pipeline", strict: true}
	moved := &subject{path: "nests/pipeline", redistribute: true}
	binary := build(t, sum, filter, checked, sweeps, moved)
	hosts := filepath.Join(t.TempDir(), "hosts")
	check(t, os.WriteFile(hosts, []byte("localhost slots=1 # only this machine\n"), 0o666))
	t.Chdir(t.TempDir())

	for _, ranks := range []launch.Ranks{{Count: 2, HostFile: hosts}, {Count: 3}, {Count: 8}} {
		m := model{int64(ranks.Count), int64(bits.Len(uint(ranks.Count - 1)))}
		usual, strips := rank.Settings{}, rank.Settings{Strip: 10}
		type trial struct {
			*subject
			settings rank.Settings
			sizes    []int64
			want     rank.Traffic // zero if it is not counted
		}
		trials := []trial{
			{moved, usual, []int64{48, 96}, rank.Traffic{}},
			{moved, usual, []int64{48, 960}, rank.Traffic{}},
			{sum, usual, []int64{1000}, m.scan(8, 8)},
			{sum, usual, []int64{100_000}, m.scan(8, 8)},
			{filter, usual, []int64{50_000}, m.scan(16, 8)},
			{checked, usual, []int64{50_000}, rank.Traffic{}},
			{sweeps, strips, []int64{45, 50}, m.pipeline(45, 10, 16)},
			{sweeps, strips, []int64{45, 900}, m.pipeline(45, 10, 16)},
			{sweeps, rank.Settings{Strip: 7}, []int64{90, 50}, m.pipeline(90, 7, 16)},
			{sum, usual, []int64{0}, rank.Traffic{}},
			{sum, usual, []int64{2}, rank.Traffic{}},
			{sweeps, strips, []int64{1, 1}, rank.Traffic{}},
			{moved, usual, []int64{2, 1}, rank.Traffic{}},
		}
		var calls []launch.Call
		for _, tr := range trials {
			calls = append(calls, tr.call(t, tr.settings, tr.sizes...))
		}
		results, err := ranks.Run(binary, calls...)
		check(t, err)
		for k, tr := range trials {
			name := fmt.Sprint(tr.path, tr.sizes, " on ", ranks.Count, " ranks")
			reference := verify.Evaluate(calls[k].Arguments, 0)
			if err := reference.Check(results[k].Outputs, results[k].Fault, verify.RegroupedBy(tr.program)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			if got := total(results[k]); tr.want.Messages > 0 && got != tr.want {
				t.Errorf("%s sent %+v, not %+v", name, got, tr.want)
			} else if tr.subject == checked && got.InOrder > 0 {
				t.Errorf("%s ran in order", name)
			}
		}
		// Each rank keeps one part in ranks of the array that moves.
		if got, least := total(results[1]).Bytes-total(results[0]).Bytes, 48*(960-96)*8*(m.ranks-1)/m.ranks; got != least {
			t.Errorf("on %d ranks, redistributing wider rows took %d more bytes, not %d", ranks.Count, got, least)
		}
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("the ranks left %v", left)
	}
}

func TestAnotherLibraryIsLinkedAfresh(t *testing.T) {
	needMPI(t)
	first := build(t, &subject{path: "core/cumsum"})
	flags := func(kind string) string {
		said, err := exec.Command("pkg-config", kind, "ompi-c").Output()
		check(t, err)
		return strings.TrimSpace(string(said))
	}
	// The same library, with a mark that the linker leaves in the program.
	const mark = "/another/installation"
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "ompi-c.pc"), fmt.Appendf(nil,
		"Name: MPI\nDescription: MPI\nVersion: 1\nCflags: %s\nLibs: %s -Wl,-rpath,%s\n",
		flags("--cflags"), flags("--libs"), mark), 0o666))
	t.Setenv("PKG_CONFIG_PATH", folder)
	second := build(t, &subject{path: "core/cumsum"})
	program, err := os.ReadFile(second)
	check(t, err)
	if second == first || !strings.Contains(string(program), mark) {
		t.Errorf("%s is still linked as %s is", second, first)
	}
}

func TestWithoutMPI(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := launch.Cached(nil, nil); err == nil || !strings.Contains(err.Error(), "apt-get install openmpi-bin") {
		t.Errorf("the error does not say what to install: %v", err)
	}
}

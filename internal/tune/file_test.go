package tune

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang/ir"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sampleText(name string) string {
	return string(must(os.ReadFile(filepath.Join("testdata", name))))
}

// sourceOf writes a system and, unless it is empty, its parameter file.
func sourceOf(t *testing.T, text, parameters string) *load.Source {
	t.Helper()
	dir := t.TempDir()
	t.Setenv(Variable, filepath.Join(dir, "machine.tune"))
	for name, text := range map[string]string{"s.sys": text, "s.sys.tune": parameters} {
		if text != "" {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	return must(load.Open(filepath.Join(dir, "s.sys"), ""))
}

func spell(variants []compiler.Variant) (texts []string) {
	for _, v := range variants {
		texts = append(texts, v.When.Format(ir.Names{})+": "+Choice{strings.Join(v.Equations, " "), v.Tuning}.String())
	}
	return texts
}

func TestVersion1StillOpens(t *testing.T) {
	source := sourceOf(t, "# Comments do not count.\n\n"+sampleText("smooth.sys"), sampleText("smooth.sys.tune"))
	options, notes, err := Apply(source, compiler.Options{}, Committed)
	if err != nil || len(notes) != 1 || !strings.Contains(notes[0], "is used, though it was measured on An old one") {
		t.Fatalf("got the notes %q and the error %v", notes, err)
	}
	const machine = "block_bytes=131072 cached_bytes=1048576 min_shared="
	if diff := cmp.Diff([]string{
		"n < 100.0: plain " + machine + "65536 strip=8192 vector_bits=256",
		"100.0 <= n and n <= 50000.0: partition unroll=3 " + machine + "65536 strip=8192 vector_bits=256",
		"true: " + machine + "4096 strip=8192 vector_bits=256",
	}, spell(options.Variants)); diff != "" {
		t.Error(diff)
	}
	if got := must(Read("testdata/machine.tune")).Machine; got.BlockBytes != 131072 || got.Threads != 8 {
		t.Errorf("the machine is %+v", got)
	}
}

func TestWrittenFileReadsBack(t *testing.T) {
	want, path := must(Read("testdata/smooth.sys.tune")), filepath.Join(t.TempDir(), "new", "s.tune")
	other := *want.Systems[0]
	other.Strict, other.Disable, other.Given = true, []string{"fuse"}, map[string]int64{"n'": 7}
	want.put(&other)
	want.put(&other)
	if err := want.Write(path); err != nil || len(want.Systems) != 2 {
		t.Fatalf("wrote %d systems: %v", len(want.Systems), err)
	}
	if diff := cmp.Diff(want, must(Read(path))); diff != "" {
		t.Error(diff)
	}
}

func TestFileIsPassedOver(t *testing.T) {
	text := sampleText("smooth.sys")
	for want, c := range map[string]struct {
		text    string
		options compiler.Options
	}{
		"has been edited":       {text: strings.Replace(text, "+ k", "- k", 1)},
		"smooth has been edit":  {text: "#scandetect:run unroll 1..2\n" + text},
		"with another --strict": {text, compiler.Options{Strict: true}},
	} {
		options, notes, err := Apply(sourceOf(t, c.text, sampleText("smooth.sys.tune")), c.options, Committed)
		if err != nil || len(options.Variants) > 1 || len(notes) != 1 || !strings.Contains(notes[0], want) {
			t.Errorf("%s: got %q, the notes %q and the error %v", want, spell(options.Variants), notes, err)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	for _, c := range [][3]string{
		{"version = 1", "version = 2\nmachine = 5", "has format version 2"},
		{"version = 1", "", "should start with version = 1"},
		{"threads = 8", "threads = = 8", "s.sys.tune:9:11: "},
		{"unroll = 3", `unroll = "3"`, "line 23"},
		{"unroll = 3", "unrol = 3", "no key named system.variant.unrol"},
		{"unroll = 3", "unroll = -3", "unroll is -3"},
		{"strip = 8192", "strip = 1", "strip is 1"},
		{`"plain"`, `"quick"`, `way is "quick"`},
		{`way = "plain"`, `equations = "fast"`, "no directive selects the equations fast"},
		{"n < 100", "m < 100", `in when = "m < 100"`},
		{"n < 100", "n", `in when = "n"`},
		{"[[system.variant]]\nmin_shared = 4096\n", "", "the last may have none"},
	} {
		source := sourceOf(t, sampleText("smooth.sys"), strings.Replace(sampleText("smooth.sys.tune"), c[0], c[1], 1))
		_, _, err := Apply(source, compiler.Options{}, Committed)
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestMachineFile(t *testing.T) {
	source, machine := sourceOf(t, sampleText("smooth.sys"), ""), thisMachine()
	expect := func(reach Reach, wantNotes int, want ...string) {
		t.Helper()
		options, notes, err := Apply(source, compiler.Options{}, reach)
		if got := spell(options.Variants); err != nil || len(notes) != wantNotes || !cmp.Equal(got, want) {
			t.Errorf("got %q, the notes %q and the error %v", got, notes, err)
		}
	}
	write := func() {
		if err := (&File{Machine: &machine}).Write(must(MachinePath())); err != nil {
			t.Fatal(err)
		}
	}
	expect(ThisMachine, 0)
	machine.Tuning = codegen.Tuning{Strip: 1024}
	write()
	expect(ThisMachine, 0, "true: strip=1024")
	expect(Committed, 0)
	machine.Processor = "another"
	write()
	expect(ThisMachine, 1)
}

package explain

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pageOf(t *testing.T, path string, disable ...string) *Page {
	t.Helper()
	source, err := load.Open(path, "")
	check(t, err)
	page, err := New(source, compiler.Options{Disable: disable})
	check(t, err)
	return page
}

func inCorpus(name string) string { return filepath.Join("..", "..", "corpus", name) }

func written(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func html(t *testing.T, page *Page) string {
	t.Helper()
	var text bytes.Buffer
	check(t, page.Write(&text))
	return text.String()
}

func changed(page *Page) (names []string) {
	for _, stage := range page.Stages {
		for _, step := range stage.Steps {
			if step.Added+step.Removed > 0 {
				names = append(names, step.Name)
			}
		}
	}
	return names
}

func TestMerging(t *testing.T) {
	page := pageOf(t, inCorpus("thesis/polynomial.sys"))
	var marked []string
	for _, line := range page.Source {
		for _, s := range line.Spans {
			if s.Class == carriedClass {
				marked = append(marked, s.Text)
			}
		}
	}
	slices.Sort(marked)
	if diff := cmp.Diff([]string{"v1", "v2", "v3", "v4", "v7", "v8"}, slices.Compact(marked)); diff != "" {
		t.Errorf("marked in the source: %s", diff)
	}
	for k, want := range []string{"cycle v1.1; cycle v2.1; cycle v3.0; cycle v4.0; cycle v7.1; cycle v8.1",
		"scan v3.1, v4.1; scan v7.1; scan v8.1"} {
		var got []string
		for _, node := range page.Graphs[k].Nodes {
			if node.Class != "plain" {
				got = append(got, node.Class+" "+node.Lines[0])
			}
		}
		if slices.Sort(got); strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %s", page.Graphs[k].Title, got, want)
		}
	}
	got := changed(page)
	if !slices.Contains(got, "merge") || !slices.Contains(got, "fuse") || slices.Contains(got, "tile") {
		t.Errorf("the passes that changed something are %q", got)
	}
	if got := changed(pageOf(t, inCorpus("thesis/polynomial.sys"), "merge")); slices.Contains(got, "merge") {
		t.Error("merge changed something while it was turned off")
	}
}

func TestWavefront(t *testing.T) {
	picture := pageOf(t, inCorpus("nests/levenshtein.sys")).Domains.Pictures[0]
	for _, point := range picture.Points {
		var i, j int
		_, err := fmt.Sscanf(point.Name, "d[%d, %d]", &i, &j)
		if check(t, err); i > 0 && j > 0 && point.Step != i+j {
			t.Errorf("%s is at step %d", point.Name, point.Step)
		}
	}
	arrows := map[linkKind]int{}
	for _, a := range picture.Arrows {
		arrows[a.Kind]++
	}
	const inner = drawnSize * drawnSize
	if arrows[scanning] != inner || arrows[fixed] != 2*inner || len(picture.Tiles) != len(picture.Points) {
		t.Errorf("arrows: %v; in tiles: %d of %d points", arrows, len(picture.Tiles), len(picture.Points))
	}
}

func TestWeighingChangesNoCode(t *testing.T) {
	sys, err := load.System(inCorpus("nests/levenshtein.sys"))
	check(t, err)
	program, err := compiler.Compile(sys, compiler.Options{})
	check(t, err)
	usual, err := program.Generate(codegen.Options{Package: "p"})
	check(t, err)
	weighed, err := program.Generate(codegen.Options{Package: "p", Weigh: true})
	check(t, err)
	if !cmp.Equal(usual.Files, weighed.Files, cmp.Comparer(bytes.Equal)) || usual.Weighings != nil {
		t.Error("the code differs, or plans were recorded unasked")
	}
	if len(weighed.Weighings) != len(weighed.Ways) {
		t.Errorf("there are %d weighings for %d ways", len(weighed.Weighings), len(weighed.Ways))
	}
	for _, w := range weighed.Weighings {
		for _, scale := range w.BackEnds {
			isKept := func(p codegen.WeighedPlan) bool { return p.Kept }
			if len(scale.Plans) < 2 || !slices.ContainsFunc(scale.Plans, isKept) {
				t.Errorf("%s: %+v", w.Loop, scale)
			}
		}
	}
}

// TestPagesAreWhole takes one file of each kind that the page treats differently.
func TestPagesAreWhole(t *testing.T) {
	paths := []string{
		written(t, "empty.sys", "output y : real; y = 1;"),
		written(t, "unordered.sys", `param n; output y : { i, j | 0 <= i < n, 0 <= j < n } of real; y[i, j] = case
			{ i, j | 0 < i < n-1, 4 <= j < n-3 } : y[i-1, j+3] * y[i+1, j-4];
			{ i, j | i = 0 or i = n-1 or j < 4 or j >= n-3 } : 2;
		esac;`),
		written(t, "huge.sys", "output y : { i | 0 <= i < 1000000000 } of int;\n"+
			"y[i] = case { i | i = 999999999 } : 0; { i | i < 999999999 } : y[i+1] + 1; esac;"),
	}
	for _, name := range []string{
		"c/offsets.c", "fortran/substitution.f", "golang/drawdown.go", "nests/knapsack.sys", "nests/product.sys",
		"structure/sliding.sys",
	} {
		paths = append(paths, inCorpus(name))
	}
	links := regexp.MustCompile(`href="#([^"]*)"`)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text := html(t, pageOf(t, path))
			for _, link := range links.FindAllStringSubmatch(text, -1) {
				if count := strings.Count(text, `id="`+link[1]+`"`); count != 1 {
					t.Errorf("%d elements have the id %s", count, link[1])
				}
			}
			if strings.Contains(text, "ZgotmplZ") || strings.Contains(text, "Not drawn") {
				t.Error("a value was refused by the template, or a graph was not drawn")
			}
			if strings.Contains(text, "only the evaluator") != strings.HasSuffix(path, "unordered.sys") {
				t.Error("the page is wrong about whether there is code")
			}
			if text != html(t, pageOf(t, path)) {
				t.Error("a second page differs")
			}
		})
	}
}

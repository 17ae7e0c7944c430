package scandetect_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up, as docs/architecture.md does. The root package is ".".
var layers = []string{
	"internal/memory", "internal/precedence", "lang/poly", "lang/ir", "internal/expand", "internal/depend",
	"internal/fingerprint", "lang/eval", "internal/syntax", "lang", "internal/directive", "internal/buildtag",
	"internal/origin", "internal/release", "internal/loops", "lang/loops", "internal/block", "internal/chunk",
	"internal/distribute", "detect", "internal/schedule", "schedule", "internal/gotext", "internal/codegen", "codegen",
	"internal/ranks", "internal/streamtype", "internal/load", "internal/compiler", ".", "internal", "corpus", "cmd",
}

func layerOf(path string) (layer int, ours bool) {
	folder, ours := strings.CutPrefix(path+"/", "github.com/scandetect/scandetect/")
	if folder == "" {
		folder = "./"
	}
	layer = -1
	for k, name := range layers {
		if strings.HasPrefix(folder, name+"/") && (layer < 0 || len(name) > len(layers[layer])) {
			layer = k
		}
	}
	return layer, ours
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	detect := slices.Index(layers, "detect")
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from, _ := layerOf(paths[0])
		if from < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			to, ours := layerOf(imported)
			if ours && (to > from || to == detect && from > detect && from < slices.Index(layers, "internal/compiler")) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

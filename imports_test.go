package scandetect_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up, as docs/architecture.md does. The root package is ".".
var layers = []string{"lang/poly", "lang/ir", "lang/eval", "lang", "detect", "schedule", "codegen", ".", "internal", "corpus", "cmd"}

func layerOf(path string) (layer int, ours bool) {
	folder, ours := strings.CutPrefix(path+"/", "github.com/scandetect/scandetect/")
	if folder == "" {
		folder = "./"
	}
	return slices.IndexFunc(layers, func(name string) bool { return strings.HasPrefix(folder, name+"/") }), ours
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
			if ours && (to > from || to == detect && from > detect && from < slices.Index(layers, ".")) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

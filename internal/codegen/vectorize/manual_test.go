package vectorize_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The way that the manual adds must compile, and be weighed and win with no other change.
func TestTheManualAddsAWayInOneFile(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	manual, err := os.ReadFile("../../../docs/architecture.md")
	check(err)
	source := regexp.MustCompile("(?s)```go\n(package vectorize\n.*?)```").FindSubmatch(manual)
	if source == nil {
		t.Fatal("the manual has no such file")
	}
	added, err := filepath.Abs("pairs.go")
	check(err)
	file, overlay := filepath.Join(t.TempDir(), "pairs.go"), filepath.Join(t.TempDir(), "overlay.json")
	listing, err := json.Marshal(map[string]map[string]string{"Replace": {added: file}})
	check(err)
	check(os.WriteFile(file, source[1], 0o666))
	check(os.WriteFile(overlay, listing, 0o666))

	command := exec.CommandContext(t.Context(), "go", "run", "-overlay", overlay, "./cmd/scandetect", "schedule", "corpus/core/runmax.sys")
	command.Dir = "../../.."
	if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), "pairs in 2 x") {
		t.Errorf("%v\n%s", err, output)
	}
}

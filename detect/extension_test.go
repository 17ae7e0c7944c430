package detect_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestExtension runs the test of a separate module, which registers an algebra through the public API.
func TestExtension(t *testing.T) {
	if testing.Short() {
		t.Skip("builds another module")
	}
	// The go command completes a copy of that module's requirements, so that they need not follow ours by hand.
	scratch := t.TempDir()
	for name, original := range map[string]string{"go.mod": "testdata/extension/go.mod", "go.sum": "../go.sum"} {
		text, err := os.ReadFile(original)
		if err == nil {
			err = os.WriteFile(filepath.Join(scratch, name), text, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	test := exec.Command("go", "test", "-mod=mod", "-modfile", filepath.Join(scratch, "go.mod"), ".")
	test.Dir = "testdata/extension"
	if output, err := test.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

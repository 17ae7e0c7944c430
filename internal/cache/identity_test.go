package cache

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestBuildIDIsGos(t *testing.T) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	want, err := exec.Command("go", "tool", "buildid", program).Output()
	if got := buildID(program); err != nil || got == "" || !strings.HasSuffix(got+"\n", string(want)) {
		t.Errorf("got %q, want %q (error: %v)", got, want, err)
	}
	if got := buildID("cache.go"); got != "" {
		t.Errorf("a file that is no program has the ID %q", got)
	}
}

package gen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen"
)

func TestAnEditDuringARunIsKept(t *testing.T) {
	const before, edited = "package p\n", "package p\n\nfunc Added() {}\n"
	dir := t.TempDir()
	source := filepath.Join(dir, "a.go")
	if err := os.WriteFile(source, []byte(before), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module p\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	folder, err := ReadFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := folder.Plan("p", []Loops{{
		Source: "a.go", Text: []byte(before), Edited: []byte("package p // renamed\n"),
		Own: []codegen.File{{Path: "a_scan.go", Text: []byte(codegen.Header + "\n\npackage p\n")}},
	}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(source, []byte(edited), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := plan.Apply(); err == nil || !strings.Contains(err.Error(), "a.go changed") {
		t.Errorf("the plan gives %v", err)
	}
	text, _ := os.ReadFile(source)
	if listing, _ := os.ReadDir(dir); string(text) != edited || len(listing) != 2 {
		t.Errorf("the folder holds %v, and the source %q", listing, text)
	}
}

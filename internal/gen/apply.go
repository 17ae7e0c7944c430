package gen

// Carrying out a plan, beside other runs and the user's editor.

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/scandetect/scandetect/internal/atomicfile"
)

// Plan is the changes that bring a package up to date.
type Plan struct {
	Write, Remove []string // paths, in order
	Notes         []string // for the user
	texts         map[string][]byte
	assumed       map[string][]byte // what the files that it rests on held; nil for one that did not exist
	renews        bool              // it changes code that all the package's generated functions share
}

// Lock waits until no other run is changing the module of a folder. Where the file system has no locks, the later of
// two runs fails in [Plan.Apply].
func Lock(dir string) (unlock func()) {
	if target, err := Locate(dir); err == nil {
		dir = target.Root
	}
	unlock, err := lock(dir)
	if err != nil {
		return func() {}
	}
	return unlock
}

// Apply makes all the changes, or none.
func (p *Plan) Apply() error {
	for _, path := range slices.Sorted(maps.Keys(p.assumed)) {
		text, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		isAsWanted := err == nil && bytes.Equal(text, p.texts[path])
		if !isAsWanted && !bytes.Equal(unixLines(text), unixLines(p.assumed[path])) {
			return fmt.Errorf("%s changed while gen was running, so nothing is written: run it again", path)
		}
	}
	var contents []atomicfile.Content
	for _, path := range p.Write {
		contents = append(contents, atomicfile.Content{Path: path, Text: p.texts[path]})
	}
	if err := atomicfile.Change(contents, p.Remove); err != nil {
		return err
	}
	for _, path := range p.Remove {
		// Only a folder that has become empty can be removed.
		for dir := filepath.Dir(path); isFolder(dir) && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	return nil
}

// isFolder is false for a symbolic link to one.
func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

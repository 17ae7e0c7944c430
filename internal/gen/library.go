package gen

// All that a module's runtime can hold, before it is cut down to what the module uses.

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/scandetect/scandetect/internal/adapter"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/harness/probe"
	"github.com/scandetect/scandetect/internal/link"
	"github.com/scandetect/scandetect/internal/origin"
	"github.com/scandetect/scandetect/internal/release"
	"github.com/scandetect/scandetect/internal/streamtype"
)

// homes gives, for each folder that generated code imports from below its own package, the package of the module's
// runtime that takes its place. Earlier versions wrote those folders as they are.
var homes = map[string]string{
	"internal/scan": "scan", "internal/vec": "scan", "bridge": "scan", "scan": "scan",
	"internal/saved": "saved",
	"probe":          "probe", "stamp": "probe",
}

var packageDocs = map[string]string{
	"scan":  "holds what the module's generated functions need: the choice of back end, threads and scratch memory.",
	"saved": "encodes the states of the module's generated streams.",
	"probe": "tests the module's drop-ins against their originals, and tells whether they are stale.",
}

const whereComments = "// The source that it is cut from, with its comments, is in github.com/scandetect/scandetect.\n"

// libraryVersion returns the digest of the library's texts.
var libraryVersion = sync.OnceValues(func() (string, error) {
	files, err := sources(nil)
	digest := sha256.Sum256(fmt.Append(nil, files, codegen.Spellings()))
	return fmt.Sprintf("%x", digest[:8]), err
})

// library returns the files of each package.
func library(tried []release.Build) (map[string][]*link.File, error) {
	files, err := sources(tried)
	if err != nil {
		return nil, err
	}
	packages := map[string][]*link.File{}
	for _, f := range files {
		parsed, err := link.Parse(f.Path, f.Text)
		if err != nil {
			return nil, err
		}
		home := homes[path.Dir(f.Path)]
		packages[home] = append(packages[home], parsed)
	}
	return packages, nil
}

func sources(tried []release.Build) ([]codegen.File, error) {
	files, err := codegen.Library(tried)
	if err != nil {
		return nil, err
	}
	files = append(files, streamtype.Runtime())
	for _, embedded := range []struct {
		files           fs.FS
		pattern, folder string
	}{{adapter.Bridge, "*/*.go", ""}, {probe.Source, "*.go", "probe"}, {origin.Stamp, "*/*.go", ""}} {
		names, _ := fs.Glob(embedded.files, embedded.pattern) // embedded files cannot fail
		for _, name := range names {
			if text, _ := fs.ReadFile(embedded.files, name); !strings.HasSuffix(name, "_test.go") {
				files = append(files, codegen.File{Path: path.Join(embedded.folder, name), Text: unixLines(text)})
			}
		}
	}
	return files, nil
}

package gen

// All that a module's runtime can hold, before it is cut down to what the module uses.

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"strings"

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

// library holds the files of each package, and the digest of their texts.
type library struct {
	packages map[string][]*link.File
	version  string
}

func newLibrary(tried []release.Build) (*library, error) {
	files, err := sources(nil)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(fmt.Append(nil, files, codegen.Spellings()))
	l := &library{map[string][]*link.File{}, fmt.Sprintf("%x", digest[:8])}
	if files, err = sources(tried); err != nil {
		return nil, err
	}
	for _, f := range files {
		parsed, err := link.Parse(f.Path, f.Text)
		if err != nil {
			return nil, err
		}
		home := homes[path.Dir(f.Path)]
		l.packages[home] = append(l.packages[home], parsed)
	}
	return l, nil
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

package dropin

// The requests that a package's generated files hold. Each follows its function, should that move to another file.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/gen"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/release"
)

const requestMark = "//scandetect:dropin "

// ledger is the drop-ins of a package.
type ledger struct {
	*gen.Folder
	requests map[string][]Request // by the name of the file that now declares the function
	moved    map[string]bool      // the files that a function has entered or left
	notes    []string
	tried    []release.Build // the untested builds that get vectors
}

func readLedger(dir string) (*ledger, error) {
	folder, err := gen.ReadFolder(dir)
	if err != nil {
		return nil, err
	}
	l := &ledger{Folder: folder, requests: map[string][]Request{}, moved: map[string]bool{}}
	type stray struct {
		Request
		list gen.GoFile
	}
	var strays []stray
	for _, list := range l.Files {
		if list.Source == "" || path.Dir(list.Path) != "." {
			continue
		}
		requests, err := l.listedIn(list)
		if err != nil {
			return nil, err
		}
		source, exists := l.source(list.Source)
		for _, r := range requests {
			if exists && (source.Fault != nil || r.isOf(source)) {
				l.add(list.Source, r)
			} else {
				strays = append(strays, stray{r, list})
			}
		}
	}
	for _, s := range strays {
		if err := l.follow(s.Request, s.list); err != nil {
			return nil, err
		}
	}
	// What is about to be replaced takes up no names.
	l.Files = slices.DeleteFunc(slices.Clone(l.Files), func(f gen.GoFile) bool {
		_, exists := l.source(f.Source)
		return f.Source != "" && (!exists || l.moved[f.Source])
	})
	return l, nil
}

// listedIn returns the requests of a generated file, and a withdrawn one for each function whose line the user has deleted.
func (l *ledger) listedIn(list gen.GoFile) (requests []Request, _ error) {
	if !strings.HasSuffix(list.Path, "_scan.go") {
		return nil, nil
	}
	for line := range bytes.Lines(list.Text) {
		if encoded, ok := bytes.CutPrefix(line, []byte(requestMark)); ok {
			var r Request
			if err := json.Unmarshal(encoded, &r); err != nil {
				return nil, fmt.Errorf("%s has been edited (%w): remove it, and generate its functions again",
					filepath.Join(l.Dir, list.Path), err)
			}
			requests = append(requests, r)
		}
	}
	for _, name := range list.Names {
		if !slices.ContainsFunc(requests, func(r Request) bool { return r.fastName() == name }) {
			requests = append(requests, Request{Func: name, Replace: true, withdrawn: true})
		}
	}
	return requests, nil
}

// sources returns the user's own files, but for tests.
func (l *ledger) sources() []gen.GoFile {
	return slices.DeleteFunc(slices.Clone(l.Files), func(f gen.GoFile) bool {
		return f.Generated || path.Dir(f.Path) != "." || strings.HasSuffix(f.Path, "_test.go")
	})
}

func (l *ledger) source(name string) (_ gen.GoFile, exists bool) {
	k := slices.IndexFunc(l.Files, func(f gen.GoFile) bool { return f.Path == name })
	if k < 0 {
		return gen.GoFile{}, false
	}
	return l.Files[k], true
}

func (l *ledger) add(source string, r Request) {
	if !l.has(source, r) {
		l.requests[source] = append(l.requests[source], r)
	}
}

func (l *ledger) has(source string, r Request) bool {
	return slices.ContainsFunc(l.requests[source], func(other Request) bool { return other.Func == r.Func })
}

// follow hands a request to the files that now declare its function.
func (l *ledger) follow(r Request, list gen.GoFile) error {
	var homes []gen.GoFile
	for _, f := range l.sources() {
		// A twin for other builds has the function's name too, but only the original can have that of its loop.
		if r.isRenamedIn(f) || r.isOf(f) && f.Package == list.Package && buildtag.Possible(f.Condition, list.Condition) {
			homes = append(homes, f)
		}
	}
	for _, home := range homes {
		if !l.has(home.Path, r) {
			l.add(home.Path, r)
			l.moved[home.Path] = true
			l.notes = append(l.notes, fmt.Sprintf("%s has moved from %s to %s", r.Func, list.Source, home.Path))
		}
		l.moved[list.Source] = true
	}
	if homes != nil || r.withdrawn {
		return nil
	}
	for _, f := range l.sources() {
		if f.Fault != nil {
			return fmt.Errorf("%s has left %s, and may be in a file that cannot be read: %w", r.Func, list.Source, f.Fault)
		}
	}
	if _, exists := l.source(list.Source); exists {
		l.add(list.Source, r) // until that file's turn comes
	} else {
		l.notes = append(l.notes, r.goneNote())
	}
	return nil
}

// regrouping returns the names of the drop-ins that may regroup reals.
func (l *ledger) regrouping() (names []string) {
	for _, source := range slices.Sorted(maps.Keys(l.requests)) {
		for _, r := range l.requests[source] {
			if r.Regroup {
				names = append(names, r.fastName())
			}
		}
	}
	return names
}

// enter records what has been generated for a file, whose names are then taken.
func (l *ledger) enter(output gen.Loops) {
	l.Files = slices.DeleteFunc(l.Files, func(f gen.GoFile) bool { return f.Source == output.Source })
	for _, generated := range output.Own {
		f := gen.ParseGoFile(generated.Path, generated.Text)
		f.Generated, f.Source = true, output.Source
		l.Files = append(l.Files, f)
	}
}

// isOf reports whether a file declares the function.
func (r Request) isOf(f gen.GoFile) bool {
	return r.isRenamedIn(f) || !r.withdrawn && slices.Contains(f.Names, r.Func)
}

func (r Request) isRenamedIn(f gen.GoFile) bool {
	return r.Replace && slices.Contains(f.Names, load.PlainName(r.Func))
}

func (r Request) goneNote() string {
	return fmt.Sprintf("the package no longer has the original of %s, so that drop-in is removed", r.fastName())
}

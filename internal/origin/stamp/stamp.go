// Package stamp tells whether a drop-in was made from the code as it now stands. A stamp names the declarations that went
// into one, and has a digest of their tokens, so that comments and layout do not count.
package stamp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Mark starts the line of a generated file that holds a stamp, as JSON.
const Mark = "//scandetect:stamp "

// Here stands for the drop-in's own package.
const Here = "."

// Stamp is what a drop-in was made from.
type Stamp struct {
	Func      string              `json:"func"`
	Exact     bool                `json:"exact,omitempty"`     // it has reals, and must keep their bits
	Regrouped string              `json:"regrouped,omitempty"` // the drop-in's own name, if it regroups reals
	Names     map[string][]string `json:"names"`               // by import path
	Twins     map[string][]string `json:"twins,omitempty"`     // files that declare some of the names for other builds
	Digests   map[string]string   `json:"digests"`
}

// Seal completes a stamp for the package in a folder. It is told which files the drop-in's build has.
func (s *Stamp) Seal(dir string, isBuilt func(importPath, name string) bool) error {
	s.Twins, s.Digests = map[string][]string{}, map[string]string{}
	for importPath, names := range s.Names {
		folder, err := locate(dir, importPath)
		if err != nil {
			return err
		}
		_, files := digest(folder, nil, names)
		for _, file := range slices.Sorted(maps.Keys(files)) {
			if !isBuilt(importPath, file) {
				s.Twins[importPath] = append(s.Twins[importPath], file)
			}
		}
		s.Digests[importPath], _ = digest(folder, s.Twins[importPath], names)
	}
	return nil
}

func locate(dir, importPath string) (string, error) {
	if importPath == Here {
		return dir, nil
	} else if folder := Folder(dir, importPath); folder != "" {
		return folder, nil
	}
	return "", fmt.Errorf("cannot find the source of %s", importPath)
}

// Stale is a drop-in whose original has changed.
type Stale struct {
	Func, File string // the file is that which now declares the original
}

func (s Stale) Error() string {
	return fmt.Sprintf("the drop-in for %s is stale, as the function or something that it uses has changed; "+
		"in its folder: %s", s.Func, Command(s.File, s.Func))
}

// Command returns the command that generates the drop-in for a function of a file.
func Command(file, function string) string {
	return "scandetect gen " + Quote(file) + " --func " + function
}

// Quote returns paths as the arguments of a shell's command.
func Quote(paths ...string) string {
	words := slices.Clone(paths)
	for k, word := range words {
		if strings.ContainsAny(word, " \t\n'\"$&;|<>()*?[]{}#~!`") {
			words[k] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Find returns the stale drop-ins of the package in a folder, whichever builds they are for.
func Find(dir string) (found []Stale, _ error) {
	generated, _ := fs.Glob(os.DirFS(dir), "*_scan.go")
	for _, name := range generated {
		text, _ := os.ReadFile(filepath.Join(dir, name)) // Go would not build one that cannot be read
		for line := range bytes.Lines(text) {
			if encoded, ok := bytes.CutPrefix(line, []byte(Mark)); ok && IsGenerated(text) {
				var s Stamp
				if err := json.Unmarshal(encoded, &s); err != nil {
					return nil, fmt.Errorf("%s has been edited: %w", filepath.Join(dir, name), err)
				} else if s.isStale(dir) {
					found = append(found, Stale{s.Func, cmp.Or(s.source(dir), strings.TrimSuffix(name, "_scan.go")+".go")})
				}
			}
		}
	}
	return found, nil
}

func (s *Stamp) isStale(dir string) bool {
	for importPath, names := range s.Names {
		folder, err := locate(dir, importPath)
		if found, _ := digest(folder, s.Twins[importPath], names); err != nil || found != s.Digests[importPath] {
			return true
		}
	}
	return AnyRegroups(dir, s.MustNotRegroup()...)
}

// source returns the file that now declares the original.
func (s *Stamp) source(dir string) string {
	_, files := digest(dir, s.Twins[Here], []string{s.Func})
	return cmp.Or(slices.Sorted(maps.Keys(files))...)
}

// MustNotRegroup returns the names that an exact drop-in's original uses. It cannot have the bits of one that regroups.
func (s *Stamp) MustNotRegroup() []string {
	return slices.DeleteFunc(slices.Clone(s.Names[Here]), func(name string) bool {
		return !s.Exact || name == s.Func || types.Universe.Lookup(name) != nil
	})
}

// IsOriginal reports whether a declared name is a given one, or that of the loop whose drop-in has taken it.
func IsOriginal(declared, name string) bool {
	return declared == name || declared == PlainName(name)
}

// PlainName returns the name of the original of a drop-in that has taken its own.
func PlainName(function string) string {
	dot := strings.LastIndexByte(function, '.') + 1
	name := []rune(function[dot:])
	for k := 0; k < len(name) && unicode.IsUpper(name[k]); k++ {
		if k == 0 || k+1 == len(name) || !unicode.IsLower(name[k+1]) {
			name[k] = unicode.ToLower(name[k])
		}
	}
	return function[:dot] + string(name) + "Plain"
}

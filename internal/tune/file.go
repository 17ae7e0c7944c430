// Package tune chooses how a system runs by measurement, in the three layers of FIBER (Katagiri et al.): the machine
// at installation, one system before execution, and the sizes of each call at run time. Each layer reads the earlier
// ones from a parameter file. docs/tuning.md describes them.
package tune

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
)

// Variable names the environment variable that gives the path of the machine's file.
const Variable = "SCANDETECT_MACHINE"

const (
	formatVersion = 1
	extension     = ".tune"
)

// File is a parameter file. The machine's has a Machine, and a source's has Systems.
type File struct {
	Version int       `toml:"version"`
	Machine *Machine  `toml:"machine"`
	Systems []*System `toml:"system"`
}

// Machine is what the install layer settles.
type Machine struct {
	Processor string `toml:"processor"`
	Threads   int    `toml:"threads"`
	codegen.Tuning
}

// System is what is settled for one system or function, under some flags.
type System struct {
	Name    string           `toml:"name"`
	Digest  string           `toml:"digest"` // of its equations and directives
	Strict  bool             `toml:"strict,omitempty"`
	Disable []string         `toml:"disable,omitempty"`
	Given   map[string]int64 `toml:"given,omitempty"` // the sizes that the user named
	Machine Machine          `toml:"machine"`         // a copy, so that this file alone decides the generated code
	Rules   []Rule           `toml:"variant"`
}

// Rule is a choice, and the sizes that it is for. The first that holds is taken, and the last has no condition.
type Rule struct {
	When string `toml:"when,omitempty"`
	Choice
}

func (s *System) isFor(options compiler.Options) bool {
	return s.Strict == options.Strict && slices.Equal(sorted(s.Disable), sorted(options.Disable))
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// MachinePath returns where the machine's file is kept.
func MachinePath() (string, error) {
	if path := os.Getenv(Variable); path != "" {
		return path, nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the machine's parameter file (%w): set %s", err, Variable)
	}
	return filepath.Join(dir, "scandetect", "machine"+extension), nil
}

// PathFor returns where a source's file is kept.
func PathFor(source *load.Source) string { return source.System.File + extension }

// damaged words a fault in a file, at a place within it if that is not empty.
func damaged(path, place string, fault error) error {
	return fmt.Errorf("%s%s: %w\nMend this parameter file, or delete it and tune again; --untuned ignores it",
		path, place, fault)
}

// Read returns a file, which is empty if there is none.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{}, nil
	} else if err != nil {
		return nil, err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, damaged(path, "", err)
	}
	// The version comes first, as a later format may give the other keys other types.
	var heading struct{ Version int }
	if _, err := toml.Decode(string(text), &heading); err == nil && heading.Version > formatVersion {
		return nil, fmt.Errorf("%s has format version %d, and this scandetect reads only up to %d: "+
			"update scandetect, or give --untuned", path, heading.Version, formatVersion)
	}
	f := &File{}
	keys, err := toml.Decode(string(text), f)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		place := fmt.Sprintf(":%d:%d", syntax.Position.Line, syntax.Position.Col)
		return nil, damaged(path, place, errors.New(syntax.Message))
	} else if err == nil && len(keys.Undecoded()) > 0 {
		err = fmt.Errorf("there is no key named %s", keys.Undecoded()[0])
	} else if err == nil {
		err = f.validate()
	}
	if err != nil {
		return nil, damaged(path, "", err)
	}
	return f, nil
}

func (f *File) validate() error {
	switch {
	case f.Version < 1:
		return fmt.Errorf("it should start with version = %d", formatVersion)
	case (f.Machine == nil) == (len(f.Systems) == 0):
		return errors.New("it should hold either [machine] or some [[system]]")
	case f.Machine != nil:
		return f.Machine.validate()
	}
	for _, s := range f.Systems {
		if err := s.validate(); err != nil {
			return fmt.Errorf("in the system %q, %w", s.Name, err)
		}
	}
	return nil
}

func (m *Machine) validate() error {
	if m.Processor == "" {
		return errors.New("the machine has no processor")
	} else if m.Method != "" || m.Unroll != 0 {
		return errors.New("a way or an unrolling belongs to a variant, not to the machine")
	}
	return m.Validate()
}

func (s *System) validate() error {
	if s.Name == "" || s.Digest == "" || len(s.Rules) == 0 {
		return errors.New("a name, a digest or a [[system.variant]] is missing")
	}
	for k, rule := range s.Rules {
		if (rule.When == "") != (k == len(s.Rules)-1) {
			return errors.New("every variant but the last needs a `when`, and the last may have none")
		} else if err := rule.Validate(); err != nil {
			return err
		}
	}
	return s.Machine.validate()
}

// Write replaces a file.
func (f *File) Write(path string) error {
	text := bytes.NewBufferString("# Parameters that `scandetect tune` has measured.\n")
	encoder := toml.NewEncoder(text)
	encoder.Indent, f.Version = "", formatVersion
	if err := encoder.Encode(f); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, text.Bytes())
}

// put adds a system, in place of what the file held for it.
func (f *File) put(s *System) {
	f.Systems = slices.DeleteFunc(f.Systems, func(old *System) bool {
		return (old.Name == s.Name || old.Digest == s.Digest) &&
			old.isFor(compiler.Options{Strict: s.Strict, Disable: s.Disable})
	})
	f.Systems = append(f.Systems, s)
	slices.SortStableFunc(f.Systems, func(a, b *System) int { return strings.Compare(a.Name, b.Name) })
}

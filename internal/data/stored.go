package data

// Inputs that can be used where they lie in their files.

import (
	"archive/zip"
	"fmt"
	"os"

	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/ir"
)

// stored is an array whose bytes in a file are those that it has in memory.
type stored struct {
	element  ir.Type
	elements region.Region
	verify   func() error // nil if the file has no checksum
}

// Region returns where what was given for a name lies in its file, if it can be used there as a type. Whoever uses it
// must call Verify afterwards.
func (in *Inputs) Region(name string, t ir.Type) (region.Region, bool) {
	s := in.values[name].stored
	if s == nil || s.element != t {
		return region.Region{}, false
	}
	in.lent[name] = true
	return s.elements, true
}

// Verify returns an error if a file that a Region or Pieces came from has changed since it was opened, or is damaged.
func (in *Inputs) Verify() error {
	for _, name := range in.names() {
		if !in.lent[name] {
			continue
		}
		v := in.values[name]
		err := in.checkUnchanged(v.stored.elements.File)
		if err == nil && v.stored.verify != nil {
			err = v.stored.verify()
		}
		if err != nil {
			return v.fault(name, err)
		}
	}
	for file, info := range in.files {
		if in.streamed && info.Mode().IsRegular() {
			if err := in.checkUnchanged(file); err != nil {
				return fmt.Errorf("%s: %w", file.Name(), err)
			}
		}
	}
	return nil
}

func (in *Inputs) checkUnchanged(file *os.File) error {
	before := in.files[file]
	now, err := file.Stat()
	if err == nil && (now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())) {
		return errChanged
	}
	return err
}

func verifyMember(member region.Region, want uint32) error {
	sum, err := member.Checksum()
	if err == nil && sum != want {
		return zip.ErrChecksum
	}
	return err
}

func (v value) fault(name string, err error) error {
	return fmt.Errorf("%s (from %s): %w", name, v.origin, err)
}

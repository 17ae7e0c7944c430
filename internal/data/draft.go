package data

// Writing .npy and .npz files. They are laid out from the shapes alone, so each array can be computed in its place.

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
)

// Draft is a NumPy file whose arrays start as zeros. It is whole once Seal has been called.
type Draft struct {
	*atomicfile.File
	Regions []region.Region // of each output's elements

	outputs []Named
	zipped  bool
	sums    []uint32 // of each member
}

// IsNumPy reports whether a path names a file that NewDraft can lay out.
func IsNumPy(path string) bool { return extension(path) == ".npy" || extension(path) == ".npz" }

// NewDraft starts to replace the file at path. The outputs need no data.
func NewDraft(path string, outputs []Named) (*Draft, error) {
	d := &Draft{outputs: outputs, zipped: extension(path) == ".npz", sums: make([]uint32, len(outputs))}
	if !d.zipped && len(outputs) != 1 {
		return nil, fmt.Errorf("cannot write %s: a .npy file holds one array, and there are %d outputs; use .npz",
			path, len(outputs))
	}
	var err error
	if d.File, err = atomicfile.Create(path); err != nil {
		return nil, err
	}
	size, err := d.frame()
	if err == nil {
		err = d.Reserve(size)
	}
	if err != nil {
		d.Discard()
		return nil, d.Explain(err)
	}
	return d, nil
}

// Seal records the checksums of the arrays as they now are.
func (d *Draft) Seal() error {
	if !d.zipped {
		return nil
	}
	var group errgroup.Group
	for k, member := range d.Regions {
		header := int64(len(formatNPYHeader(d.outputs[k].Array)))
		member.Offset, member.Size = member.Offset-header, member.Size+header
		group.Go(func() (err error) {
			d.sums[k], err = member.Checksum()
			return err
		})
	}
	err := group.Wait()
	if err == nil {
		_, err = d.frame()
	}
	return d.Explain(err)
}

// frame writes all but the elements, notes where those go, and returns the size of the file.
func (d *Draft) frame() (int64, error) {
	out := &holeWriter{file: d.Temporary}
	archive := zip.NewWriter(out)
	d.Regions = nil
	for k, output := range d.outputs {
		header, size := formatNPYHeader(output.Array), byteSize(output.Array)
		var member io.Writer = out
		if d.zipped {
			var err error
			if member, err = d.addMember(archive, k, out.offset, int64(len(header))+size); err != nil {
				return 0, err
			}
		}
		if _, err := member.Write(header); err != nil {
			return 0, err
		}
		if err := archive.Flush(); err != nil {
			return 0, err
		}
		d.Regions = append(d.Regions, region.Region{File: d.Temporary, Offset: out.offset, Size: size})
		if err := out.skip(member, size); err != nil {
			return 0, err
		}
		if err := archive.Flush(); err != nil {
			return 0, err
		}
	}
	if !d.zipped {
		return out.offset, nil
	}
	err := archive.Close()
	return out.offset, err
}

// addMember starts member k at an offset, padded so that its elements are aligned.
func (d *Draft) addMember(archive *zip.Writer, k int, offset, size int64) (io.Writer, error) {
	const (
		headerSize, descriptorSize = 30, 16 // past 4 GiB a descriptor has 8 more, which still aligns any element
		hasDescriptor, isUTF8      = 0x8, 0x800
		version, paddingTag        = 20, 0xd935
	)
	name := d.outputs[k].Name + ".npy"
	padding := -(offset + descriptorSize*int64(min(k, 1)) + headerSize + int64(len(name)) + 4) & 63
	extra := binary.LittleEndian.AppendUint32(nil, paddingTag|uint32(padding)<<16)
	return archive.CreateRaw(&zip.FileHeader{
		Name: name, Method: zip.Store, Flags: hasDescriptor | isUTF8, CreatorVersion: version, ReaderVersion: version,
		CRC32: d.sums[k], CompressedSize64: uint64(size), UncompressedSize64: uint64(size),
		Extra: slices.Concat(extra, make([]byte, padding)),
	})
}

func byteSize(array eval.Array) int64 { return int64(array.Len()) * int64(array.Type.Bits()/8) }

// holeWriter writes a file from its start, but can leave stretches as they are.
type holeWriter struct {
	file            io.WriterAt
	offset, holeEnd int64
}

func (w *holeWriter) Write(p []byte) (int, error) {
	start := w.offset
	if w.offset += int64(len(p)); start < w.holeEnd {
		return len(p), nil
	}
	return w.file.WriteAt(p, start)
}

// skip leaves a hole. Filler goes through an outer writer, which must count it and be flushed before and after.
func (w *holeWriter) skip(outer io.Writer, size int64) error {
	w.holeEnd = w.offset + size
	filler := make([]byte, min(size, 1<<16))
	for ; size > 0; size -= int64(len(filler)) {
		if _, err := outer.Write(filler[:min(size, int64(len(filler)))]); err != nil {
			return err
		}
	}
	return nil
}

func writeNumPy(path string, outputs []Named) error {
	d, err := NewDraft(path, outputs)
	if err != nil {
		return err
	}
	defer d.Discard()
	for k, output := range outputs {
		if _, err := d.Temporary.WriteAt(output.Array.Data, d.Regions[k].Offset); err != nil {
			return d.Explain(err)
		}
	}
	if err := d.Seal(); err != nil {
		return err
	}
	return d.Commit()
}

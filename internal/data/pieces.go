package data

// Inputs that are read a part at a time.

import (
	"io"
	"slices"

	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Reader fills an array with the elements of an input that follow some number of others. Unless it was opened to go
// backwards, each call must start where the last one ended.
type Reader func(into eval.Array, before int64) error

// InMemory returns a Reader of an array.
func InMemory(array eval.Array) Reader {
	return func(into eval.Array, before int64) error {
		copy(into.Data, array.Data[before*int64(array.Type.Bits()/8):])
		return nil
	}
}

// InPieces reports whether what was given for a name can be read in bounded memory.
func (in *Inputs) InPieces(name string) bool { return in.values[name].pieces != nil }

// Pieces returns a Reader of what was given for a name, which must be InPieces. Verify must be called afterwards.
func (in *Inputs) Pieces(name string, t ir.Type, backward bool) (Reader, error) {
	v := in.values[name]
	if v.stored != nil && backward {
		in.lent[name] = true
	}
	read, err := v.pieces(t, backward)
	if err != nil {
		return nil, v.fault(name, err)
	}
	in.streamed = true
	return func(into eval.Array, before int64) error {
		if err := read(into, before); err == io.EOF || err == io.ErrUnexpectedEOF {
			return v.fault(name, errChanged)
		} else if err != nil {
			return v.fault(name, err)
		}
		return nil
	}, nil
}

// npyPieces reads a .npy file, given a function that returns its header and what follows.
func (in *Inputs) npyPieces(
	start func() (io.Reader, npyHeader, error), whole region.Region, backward bool,
) (Reader, error) {
	r, header, err := start()
	if err != nil {
		return nil, err
	}
	if !backward {
		return func(into eval.Array, before int64) error {
			err := header.fill(into, r, before)
			if err == nil && before+int64(into.Len()) == int64(Count(header.shape)) {
				_, err = io.Copy(io.Discard, r) // a zip archive verifies a member's checksum only at its end
			}
			return err
		}, nil
	}
	file, offset := whole.File, whole.Offset+header.length
	if _, isFile := r.(*io.SectionReader); !isFile && (file == nil || !header.isNative()) {
		if file, _, err = in.spool(r); err != nil {
			return nil, err
		}
		offset = 0
	}
	return func(into eval.Array, before int64) error {
		width := int64(header.width)
		return header.fill(into, io.NewSectionReader(file, offset+before*width, int64(into.Len())*width), before)
	}, nil
}

// pieces returns a Reader that parses a few parts of the table at a time.
func (t *table) pieces(s selection) Reader {
	const partsAtOnce = 8
	var window eval.Array
	var first int64 // the elements before the window
	size := int64(s.element.Bits() / 8)
	return func(into eval.Array, before int64) error {
		for left := into.Data; len(left) > 0; {
			if before < first || (before-first)*size >= int64(len(window.Data)) {
				part := (t.partsBefore(int(before)/s.width+1) - 1) / partsAtOnce * partsAtOnce
				some, own := *t, s
				some.parts = slices.Clone(t.parts[part:min(part+partsAtOnce, len(t.parts))])
				start, last := some.parts[0].start, some.parts[len(some.parts)-1]
				for k := range some.parts {
					some.parts[k].start -= start
				}
				own.rows = min(s.rows, last.start+last.rows) - start
				result := some.parse(own)[0]
				if result.fault != nil {
					return result.fault
				}
				window, first = result.array, int64(start*s.width)
			}
			copied := copy(left, window.Data[(before-first)*size:])
			left, before = left[copied:], before+int64(copied)/size
		}
		return nil
	}
}

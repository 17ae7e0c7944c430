package data

// NumPy's .npy format, and .npz, which is a zip archive of .npy files. The header is read here and not by npyio, whose
// reader panics on a damaged header and knows only one spelling of the dictionary.

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 1 << 16
	halfCode     = "f2" // the one type that is read but that the language lacks
)

var npyCodes = map[ir.Type]string{
	ir.Bool: "b1", ir.Real32: "f4", ir.Real: "f8",
	ir.Int8: "i1", ir.Int16: "i2", ir.Int32: "i4", ir.Int: "i8",
	ir.Uint8: "u1", ir.Uint16: "u2", ir.Uint32: "u4", ir.Uint: "u8",
}

var (
	npyDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]*)['"]|\[)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)

	errNPYHeader = errors.New("its NumPy header is damaged")
)

type npyHeader struct {
	element            ir.Type
	width              int // of a stored element, in bytes
	bigEndian, fortran bool
	shape              []int
	length             int64 // of the header itself
}

func (in *Inputs) addNPZ(path string, file io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return fmt.Errorf("%s is not a whole .npz file: %w", path, err)
	}
	labels := make([]string, len(archive.File))
	for k, member := range archive.File {
		labels[k] = strings.TrimSuffix(member.Name, ".npy")
	}
	found, err := in.match(labels)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	in.hold(path, labels, found)
	for _, name := range in.names() {
		if k, ok := found[name]; ok {
			member := archive.File[k]
			open := func() (io.Reader, error) { return member.Open() }
			whole := memberRegion(file, size, member)
			v, err := in.npyValue(path, whole, open)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if v.stored != nil {
				v.stored.verify = func() error { return verifyMember(whole, member.CRC32) }
			}
			in.values[name] = v
		}
	}
	return nil
}

// memberRegion returns where a member lies in an archive of a size. It has no file unless the member is there as it is.
func memberRegion(archive io.ReaderAt, size int64, member *zip.File) region.Region {
	offset, err := member.DataOffset()
	whole := region.Region{Offset: offset, Size: int64(member.UncompressedSize64)}
	isPlain := member.Method == zip.Store && member.CompressedSize64 == member.UncompressedSize64
	if err == nil && isPlain && whole.Size <= size-offset {
		whole.File, _ = archive.(*os.File)
	}
	return whole
}

// npyValue reads the header of a .npy file, whose region has at least a size. Each call of open starts at its
// beginning.
func (in *Inputs) npyValue(origin string, whole region.Region, open func() (io.Reader, error)) (value, error) {
	start := func() (io.Reader, npyHeader, error) {
		r, err := open()
		if err != nil {
			return nil, npyHeader{}, err
		}
		header, err := readNPYHeader(r)
		if need := header.length + int64(Count(header.shape)*header.width); err == nil && whole.Size < need {
			err = fmt.Errorf("it is cut short: %s needs %d bytes, and there are %d",
				DescribeShape(header.shape), need, whole.Size)
		}
		return r, header, err
	}
	_, header, err := start()
	if err != nil {
		return value{}, fmt.Errorf("%s: %w", origin, err)
	}
	var inFile *stored
	if whole.File != nil && header.isNative() {
		inFile = &stored{element: header.element, elements: region.Region{
			File: whole.File, Offset: whole.Offset + header.length, Size: int64(Count(header.shape) * header.width),
		}}
	}
	v := value{origin: origin, shape: header.shape, stored: inFile}
	if !header.isTransposed() {
		v.pieces = func(t ir.Type, backward bool) (Reader, error) { return in.npyPieces(start, whole, backward) }
	}
	v.read = func(t ir.Type) (eval.Array, error) {
		r, header, err := start()
		if err != nil {
			return eval.Array{}, err
		}
		array := eval.NewArray(t, header.shape)
		if err := header.fill(array, r, 0); err != nil {
			return eval.Array{}, err
		}
		// A zip archive verifies a member's checksum only at its end.
		_, err = io.Copy(io.Discard, r)
		return array, err
	}
	return v, nil
}

func readNPYHeader(r io.Reader) (npyHeader, error) {
	var lead [12]byte
	if _, err := io.ReadFull(r, lead[:8]); err != nil || string(lead[:6]) != npyMagic {
		return npyHeader{}, errors.New("it is not a NumPy array")
	}
	end := len(lead)
	if lead[6] == 1 {
		end = 10
	}
	_, err := io.ReadFull(r, lead[8:end])
	length := binary.LittleEndian.Uint32(lead[8:])
	if err != nil || length > maxNPYHeader {
		return npyHeader{}, errNPYHeader
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return npyHeader{}, errNPYHeader
	}
	header, err := parseNPYHeader(string(text))
	header.length = int64(end + len(text))
	return header, err
}

func parseNPYHeader(text string) (npyHeader, error) {
	descr, order, shape := npyDescr.FindStringSubmatch(text), npyOrder.FindStringSubmatch(text),
		npyShape.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return npyHeader{}, errNPYHeader
	}
	header := npyHeader{bigEndian: descr[1] == ">", fortran: order[1] == "True"}
	for t, code := range npyCodes {
		if code == descr[2] {
			header.element, header.width = t, t.Bits()/8
		}
	}
	switch {
	case descr[2] == halfCode:
		header.element, header.width = ir.Real32, 2
	case descr[2] == "":
		return npyHeader{}, errors.New("it holds records; save each field as an array of its own")
	case header.width == 0:
		return npyHeader{}, fmt.Errorf("its type is %.20q; only bools, integers and floats up to 64 bits are read",
			descr[1]+descr[2])
	}
	cells := 1
	for word := range strings.FieldsFuncSeq(shape[1], func(c rune) bool { return c < '0' || c > '9' }) {
		extent, err := strconv.Atoi(word)
		if err != nil || extent > math.MaxInt/16/cells {
			return npyHeader{}, errNPYHeader
		}
		cells *= max(extent, 1)
		header.shape = append(header.shape, extent)
	}
	return header, nil
}

func (h npyHeader) isTransposed() bool { return h.fortran && len(h.shape) > 1 }

// isNative reports whether the elements are stored as an array in memory has them. A bool may be any byte in a file.
func (h npyHeader) isNative() bool {
	return h.width*8 == h.element.Bits() && h.element != ir.Bool && !h.bigEndian && !h.isTransposed()
}

// fill reads elements into array, after some number of others.
func (h npyHeader) fill(array eval.Array, r io.Reader, before int64) error {
	if array.Type == h.element && h.isNative() {
		_, err := io.ReadFull(r, array.Data)
		return err
	}
	next := rowMajor()
	if h.isTransposed() {
		next = columnMajor(h.shape)
	}
	buffer := make([]byte, min(1<<16, array.Len()*h.width))
	for left := array.Len() * h.width; left > 0; left -= len(buffer) {
		chunk := buffer[:min(left, len(buffer))]
		if _, err := io.ReadFull(r, chunk); err != nil {
			return err
		}
		for raw := range slices.Chunk(chunk, h.width) {
			k, stored := next(), h.decode(raw)
			converted, exact := convert(stored, h.element, array.Type)
			if !exact {
				return at(Position(h.shape, int(before)+k), fmt.Errorf(
					"%v cannot hold the %s %s exactly; convert the array first",
					array.Type, h.element.GoName(), FormatScalar(h.element, stored)))
			}
			array.Set(k, converted)
		}
	}
	return nil
}

// rowMajor and columnMajor return functions that give the row-major offset of each stored element in turn.
func rowMajor() func() int {
	offset := -1
	return func() int {
		offset++
		return offset
	}
}

func columnMajor(shape []int) func() int {
	index, strides, offset := make([]int, len(shape)), make([]int, len(shape)), 0
	for k := range shape {
		strides[k] = Count(shape[k+1:])
	}
	return func() int {
		current := offset
		for k, extent := range shape {
			offset += strides[k]
			if index[k]++; index[k] < extent {
				break
			}
			index[k], offset = 0, offset-extent*strides[k]
		}
		return current
	}
}

func (h npyHeader) decode(raw []byte) ir.Value {
	var word [8]byte
	copy(word[:], raw)
	bits := binary.LittleEndian.Uint64(word[:])
	if h.bigEndian {
		bits = binary.BigEndian.Uint64(word[:]) >> (64 - 8*h.width)
	}
	switch {
	case h.element == ir.Bool:
		return ir.BoolValue(bits != 0)
	case h.element.IsInteger():
		return h.element.Wrap(int64(bits))
	case h.width == 2:
		return ir.Real.Round(fromHalf(uint16(bits)))
	case h.width == 4:
		return ir.Real.Round(float64(math.Float32frombits(uint32(bits))))
	}
	return ir.Value(bits)
}

func fromHalf(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

func formatNPYHeader(array eval.Array) []byte {
	extents := ""
	for _, extent := range array.Shape {
		extents += strconv.Itoa(extent) + ", "
	}
	order := "<"
	if array.Type.Bits() == 8 {
		order = "|"
	}
	text := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }",
		order, npyCodes[array.Type], strings.TrimSuffix(extents, " "))
	text += strings.Repeat(" ", -(len(text)+11)&63) + "\n" // the data starts on a multiple of 64
	lead := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text)))
	return append(lead, text...)
}

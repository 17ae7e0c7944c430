// Package saved is the format in which a generated stream saves its state. It imports only the standard library.
//
// Version 1 is little-endian: the text "scandetect stream\n", the version in 2 bytes, the system's fingerprint in 16,
// the fields, and the CRC-32 of all that. An int takes 8 bytes, and an array is its length as an int, then its
// elements.
package saved

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
)

const (
	magic   = "scandetect stream\n"
	version = 1
)

// ErrDamaged is the error for a state that has been cut short or changed.
var ErrDamaged = errors.New("the saved state is damaged")

// Scalar is the type of an element.
type Scalar interface {
	bool | float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Codec either writes fields or reads them, so that one list of fields serves for both.
type Codec struct {
	data    []byte // what has been written, or is left to read
	reading bool
	err     error
}

// Save returns the state whose fields a function lists. The fingerprint is in hexadecimal.
func Save(fingerprint string, fields func(*Codec)) ([]byte, error) {
	c := Codec{data: binary.LittleEndian.AppendUint16([]byte(magic), version)}
	c.data, c.err = hex.AppendDecode(c.data, []byte(fingerprint))
	fields(&c)
	return binary.LittleEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data)), c.err
}

// Restore sets the fields that a function lists.
func Restore(data []byte, fingerprint string, fields func(*Codec)) error {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(rest) < 2 {
		return errors.New("this is not the saved state of a stream")
	}
	if saved := binary.LittleEndian.Uint16(rest); saved != version {
		return fmt.Errorf("the saved state has version %d, and this code reads only version %d", saved, version)
	}
	start, end := len(magic)+2+len(fingerprint)/2, len(data)-crc32.Size
	if end < start || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return ErrDamaged
	}
	if hex.EncodeToString(data[len(magic)+2:start]) != fingerprint {
		return errors.New("the saved state belongs to another system, or to other equations for this one")
	}
	c := Codec{data: data[start:end], reading: true}
	if fields(&c); c.err != nil || len(c.data) > 0 {
		return ErrDamaged
	}
	return nil
}

func code[T Scalar](c *Codec, values []T) {
	switch {
	case c.err != nil:
	case c.reading:
		var size int
		size, c.err = binary.Decode(c.data, binary.LittleEndian, values)
		c.data = c.data[size:]
	default:
		c.data, c.err = binary.Append(c.data, binary.LittleEndian, values)
	}
}

// Value lists a scalar field.
func Value[T Scalar](c *Codec, field *T) {
	values := []T{*field}
	if code(c, values); c.reading {
		*field = values[0]
	}
}

// Int lists a size or a count.
func Int(c *Codec, field *int) {
	wide := int64(*field)
	if Value(c, &wide); c.reading {
		if *field = int(wide); wide < 0 || int64(*field) != wide {
			c.err = ErrDamaged
		}
	}
}

// Array lists a field that is a slice.
func Array[T Scalar](c *Codec, field *[]T) {
	length := len(*field)
	if Int(c, &length); c.reading {
		if c.err != nil || length > len(c.data) {
			c.err = ErrDamaged
			return
		}
		*field = make([]T, length)
	}
	code(c, *field)
}

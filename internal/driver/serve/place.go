package serve

import (
	"os"
	"runtime"
)

// Place says how many bytes an array has, and where they are.
type Place struct {
	Size       int64
	Descriptor int64 // of an inherited file; 0 if the array goes through the pipe
	Offset     int64
	Shared     int64 // if not 0, the size of a file that serves many calls, and is mapped whole and once
}

// inherited keeps each file for good, since the collector would close it.
var inherited = map[int64]*os.File{}

var shared []byte

func (p Place) file() *os.File {
	if inherited[p.Descriptor] == nil {
		inherited[p.Descriptor] = os.NewFile(uintptr(p.Descriptor), "a data file")
	}
	return inherited[p.Descriptor]
}

// view maps the array, or returns nil if it must be copied. The mapping lasts until the driver ends.
func (p Place) view(writable bool) []byte {
	// NumPy does not align the members of an archive, which only some processors forgive.
	if p.Descriptor == 0 || p.Offset%8 != 0 && runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return nil
	}
	if p.Shared > 0 {
		if shared == nil {
			shared, _, _ = Map(p.file(), 0, p.Shared, true)
		}
		if shared != nil {
			return shared[p.Offset:][:p.Size]
		}
	}
	view, _, _ := Map(p.file(), p.Offset, p.Size, writable)
	return view
}

func (p Place) load() []byte {
	if view := p.view(false); view != nil {
		return view
	}
	raw := allocate(p.Size)
	if p.Descriptor == 0 {
		read(raw)
	} else {
		exitOn(p.file().ReadAt(raw, p.Offset))
	}
	return raw
}

func (p Place) store(raw []byte) {
	if p.Descriptor == 0 {
		write(raw)
	} else {
		exitOn(p.file().WriteAt(raw, p.Offset))
	}
}

func exitOn(_ int, err error) {
	if err != nil {
		os.Stderr.WriteString(err.Error())
		os.Exit(1)
	}
}

func readPlace() (place Place) {
	read(Bytes(&place))
	return place
}

package driver

// A driver that is called many times, on arrays in memory that it shares with this process.

import (
	"maps"
	"unsafe"

	"github.com/scandetect/scandetect/internal/driver/serve"
	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Shared is a running driver and its memory. Where none can be shared, arrays go through the pipe.
type Shared struct {
	Memory []byte

	process *Process
	file    region.Region
}

// StartShared runs a driver with some bytes of zeros.
func StartShared(binary string, size int64) (s *Shared, err error) {
	s = &Shared{}
	var regions map[string]region.Region
	if file, err := region.InMemory(); err == nil {
		if s.file = (region.Region{File: file}); SharesFiles && file.Truncate(size) == nil {
			// The mapping is never undone, so whoever is still reading into it when a run fails cannot fault.
			s.Memory, _, _ = serve.Map(file, 0, size, true)
		}
	}
	if s.Memory != nil {
		s.file.Size, regions = size, map[string]region.Region{"": s.file}
	} else {
		s.Memory = eval.NewArray(ir.Uint8, []int{int(size)}).Data
	}
	if s.process, err = start(binary, regions, nil); err != nil {
		s.Close()
		return nil, err
	}
	s.process.shared = s.file.Size
	return s, nil
}

// Call calls the first function, given each of its inputs and outputs as a part of Memory.
func (s *Shared) Call(sys *ir.System, params map[string]int64, arrays map[string]eval.Array) error {
	args := &Arguments{System: sys, Params: params, Inputs: maps.Clone(arrays)}
	s.process.regions = map[string]region.Region{}
	for name, array := range arrays {
		if s.file.Size > 0 && len(array.Data) > 0 {
			offset := uintptr(unsafe.Pointer(&array.Data[0])) - uintptr(unsafe.Pointer(&s.Memory[0]))
			s.process.regions[name] = region.Region{
				File: s.file.File, Offset: int64(offset), Size: int64(len(array.Data)),
			}
			delete(args.Inputs, name)
		}
	}
	result, err := s.process.Call(args, Call{})
	if err != nil {
		return err
	}
	for name, output := range result.Outputs {
		copy(arrays[name].Data, output.Data)
	}
	return result.Fault
}

// Close ends the driver.
func (s *Shared) Close() {
	if s.process != nil {
		s.process.Close()
	}
	if s.file.File != nil {
		region.Discard(s.file.File)
	}
}

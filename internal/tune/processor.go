package tune

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// widestVector returns the bits of the widest back end that generated code has here. As there, GODEBUG has a say.
func widestVector() int {
	switch x86 := cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return 128
	case x86.HasAVX512F && x86.HasAVX512VBMI:
		return 512
	}
	return 256
}

// thisMachine returns the machine with nothing settled.
func thisMachine() Machine {
	// A virtual machine may give one brand to several generations.
	return Machine{
		Processor: fmt.Sprintf("%s (family %d, model %d), %d-bit vectors",
			cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH), cpuid.CPU.Family, cpuid.CPU.Model, widestVector()),
		Threads: runtime.GOMAXPROCS(0),
	}
}

// Processor describes this machine's, as a parameter file does.
func Processor() string { return thisMachine().Processor }

package driver

import (
	"os"
	"os/exec"
	"runtime"
)

// NEONVariable names the environment variable that, if set, is an emulator of arm64 such as qemu-aarch64. Drivers are
// then built for that architecture and run under it, so that any Linux machine can check the NEON back end.
const NEONVariable = "SCANDETECT_ARM64_EMULATOR"

// architecture returns the GOARCH of drivers.
func architecture() string {
	if os.Getenv(NEONVariable) != "" {
		return "arm64"
	}
	return runtime.GOARCH
}

// BackEnds returns the vector back ends that drivers have.
func BackEnds() []string {
	switch architecture() {
	case "amd64":
		return []string{"avx2", "avx512"}
	case "arm64":
		return []string{"neon"}
	}
	return []string{}
}

func commandFor(binary string) *exec.Cmd {
	if emulator := os.Getenv(NEONVariable); emulator != "" {
		return exec.Command(emulator, binary)
	}
	return exec.Command(binary)
}

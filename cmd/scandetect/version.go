package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// stated is set by scripts/release. Any other build has the version that Go takes from the module or from git.
var stated string

func version() string {
	name := stated
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("scandetect %s %s/%s, built by %s", name, runtime.GOOS, runtime.GOARCH, runtime.Version())
}

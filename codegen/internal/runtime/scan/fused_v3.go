//go:build amd64.v3 || arm64

package scan

// FusesSums says that Go rounds x*y + z only once in this build.
const FusesSums = true

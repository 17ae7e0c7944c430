package probe

import "embed"

// Source is that of this package, which is copied into the user's module.
//
//go:embed *.go
var Source embed.FS

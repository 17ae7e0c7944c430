// Package origin holds package stamp, which ties generated code to the code that it was made from. The Go front end and
// the generators both build on that, and it depends on neither.
package origin

import "embed"

// Stamp is the part of package stamp that is copied beside drop-ins for their tests.
//
//go:embed stamp/digest.go
var Stamp embed.FS

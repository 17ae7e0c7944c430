// Package origin holds package stamp, which ties generated code to the code that it was made from. The Go front end and
// the generators both build on that, and it depends on neither.
package origin

import "embed"

// Stamp is the source of package stamp, which is copied beside drop-ins for their tests.
//
//go:embed stamp/stamp.go
var Stamp embed.FS

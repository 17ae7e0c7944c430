//go:build amd64.v3

package scan

func (build) level() (_ [3]byte) { return }

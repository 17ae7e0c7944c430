//go:build race

package bridge

func init() { Racing = true }

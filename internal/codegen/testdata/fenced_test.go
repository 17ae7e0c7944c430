// This file is added to a driver. It calls each function on slices that border on pages which cannot be touched.
package main

import (
	"encoding/json"
	"os"
	"runtime/debug"
	"syscall"
	"testing"

	"scandetect.driver/serve"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fenced returns zeroed arrays of the given sizes, each just before such a page or just after one.
func fenced(t *testing.T, sizes []int, access int, before bool) (arrays [][]byte) {
	page := os.Getpagesize()
	for _, size := range sizes {
		length := (size + page - 1) / page * page
		memory, err := syscall.Mmap(-1, 0, length+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		check(t, err)
		t.Cleanup(func() { check(t, syscall.Munmap(memory)) })
		open := memory[page : page+length]
		check(t, syscall.Mprotect(open, access))
		if before {
			open = open[length-size:]
		}
		arrays = append(arrays, open[:size])
	}
	return arrays
}

func TestFenced(t *testing.T) {
	var calls []struct {
		Name            string
		Function        int
		Params          []int64
		Inputs, Outputs []int
	}
	text, err := os.ReadFile("calls.json")
	check(t, err)
	check(t, json.Unmarshal(text, &calls))
	for _, call := range calls {
		t.Run(call.Name, func(t *testing.T) {
			debug.SetPanicOnFault(true) // so that the failure names the call
			for _, before := range []bool{false, true} {
				check(t, functions[call.Function](&serve.Frame{
					Params: call.Params, Repeats: 1,
					Inputs:  fenced(t, call.Inputs, syscall.PROT_READ, before),
					Outputs: fenced(t, call.Outputs, syscall.PROT_READ|syscall.PROT_WRITE, before),
				}))
			}
		})
	}
}

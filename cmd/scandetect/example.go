package main

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// The underscore keeps the go command from taking the folder for a package. Each file's first line says what it is.
const examplesFolder = "_examples"

//go:embed _examples/*
var examples embed.FS

func exampleNames() (names []string) {
	files, _ := examples.ReadDir(examplesFolder) // embedded files cannot fail
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func exampleText(name string) string {
	text, _ := fs.ReadFile(examples, path.Join(examplesFolder, name))
	return string(text)
}

type exampleCommand struct {
	Name string `arg:"" optional:"" name:"example" help:"The example to print. Without one, it lists them."`
}

func (c exampleCommand) Validate() error {
	if names := exampleNames(); c.Name != "" && !slices.Contains(names, c.Name) {
		return fmt.Errorf("no example is named %q; they are: %s", c.Name, strings.Join(names, ", "))
	}
	return nil
}

func (c exampleCommand) Run() error {
	if c.Name != "" {
		return printText(exampleText(c.Name))
	}
	var list strings.Builder
	for _, name := range exampleNames() {
		summary, _, _ := strings.Cut(exampleText(name), "\n")
		fmt.Fprintf(&list, "%-14s%s\n", name, strings.Trim(summary, "#/! \r"))
	}
	list.WriteString("\nEach starts with commands to try. To save one: scandetect example ema.go > ema.go\n")
	return printText(list.String())
}

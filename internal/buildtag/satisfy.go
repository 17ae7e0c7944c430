package buildtag

// Finding a build in which a condition holds.

import (
	"fmt"
	"go/build"
	"go/build/constraint"
	"go/version"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Present returns the build that the environment chooses, with the tags in GOFLAGS.
func Present() build.Context {
	c := build.Default
	for flag := range strings.FieldsSeq(os.Getenv("GOFLAGS")) {
		if tags, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), "tags="); ok {
			c.BuildTags = strings.Split(tags, ",")
		}
	}
	return c
}

// Holds reports whether a condition holds in a build.
func Holds(c build.Context, condition constraint.Expr) bool {
	return condition == nil || matches(c, "f.go", condition)
}

// maxBuilds bounds a search, which is exponential in the number of tags.
const maxBuilds = 1 << 14

// Satisfy returns a build like the present one in which a condition holds, or the present one if it finds none.
func Satisfy(condition constraint.Expr) build.Context {
	c, _ := search(condition)
	return c
}

// Possible reports whether some build may meet all of some conditions. In doubt, it may.
func Possible(conditions ...constraint.Expr) bool {
	_, possible := search(And(conditions...))
	return possible
}

func search(condition constraint.Expr) (found build.Context, possible bool) {
	found = Present()
	if Holds(found, condition) {
		return found, true
	}
	choices := choicesFor(condition)
	tried := 0
	var try func(c build.Context, rest [][]setting) bool
	try = func(c build.Context, rest [][]setting) bool {
		if len(rest) == 0 {
			if tried++; Holds(c, condition) {
				found = c
				return true
			}
			return tried == maxBuilds
		}
		return try(c, rest[1:]) || slices.ContainsFunc(rest[0], func(set setting) bool {
			changed := c
			set(&changed)
			return try(changed, rest[1:])
		})
	}
	possible = try(found, choices)
	return found, possible
}

// setting changes one aspect of a build.
type setting func(*build.Context)

// choicesFor returns the other settings of each aspect of a build that matters to a condition.
func choicesFor(condition constraint.Expr) [][]setting {
	// These stand for the platforms that it does not name, and those that have the tags of two.
	systems := []string{"linux", "darwin", "windows", "freebsd", "plan9", "android", "ios", "illumos"}
	processors := []string{"amd64", "arm64", "386", "riscv64", "s390x"}
	var releases []int
	var toggles [][]setting
	for _, tag := range tagsOf(condition) {
		minor, err := strconv.Atoi(strings.TrimPrefix(tag, "go1."))
		switch {
		case isSystem(tag):
			systems = append(systems, tag)
		case isProcessor(tag):
			processors = append(processors, tag)
		case version.IsValid(tag) && err == nil:
			releases = append(releases, minor, minor-1)
		case tag != "unix":
			toggles = append(toggles, []setting{func(c *build.Context) { toggle(c, tag) }})
		}
	}
	return append([][]setting{
		settings(releases, setRelease),
		settings(systems, func(c *build.Context, name string) { c.GOOS = name }),
		settings(processors, func(c *build.Context, name string) { c.GOARCH = name }),
	}, toggles...)
}

func settings[T comparable](values []T, set func(*build.Context, T)) (all []setting) {
	for k, value := range values {
		if !slices.Contains(values[:k], value) {
			all = append(all, func(c *build.Context) { set(c, value) })
		}
	}
	return all
}

func setRelease(c *build.Context, minor int) {
	c.ReleaseTags = nil
	for k := range min(minor, 1000) {
		c.ReleaseTags = append(c.ReleaseTags, fmt.Sprint("go1.", k+1))
	}
}

func toggle(c *build.Context, tag string) {
	isTag := func(other string) bool { return other == tag }
	switch {
	case tag == "cgo":
		c.CgoEnabled = !c.CgoEnabled
	case !Holds(*c, Tag(tag)):
		c.BuildTags = append(slices.Clip(c.BuildTags), tag)
	case tag == c.Compiler:
		c.Compiler = "gccgo"
	default:
		c.BuildTags = slices.DeleteFunc(slices.Clone(c.BuildTags), isTag)
		c.ToolTags = slices.DeleteFunc(slices.Clone(c.ToolTags), isTag)
	}
}

func tagsOf(condition constraint.Expr) (tags []string) {
	condition.Eval(func(tag string) bool { // which asks about every tag
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		return false
	})
	return tags
}

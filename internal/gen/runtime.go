package gen

// The one runtime of a module. Code from another version of scandetect keeps the runtime that it was written for, and
// this version's then goes in a second folder, until the last package has been generated again.

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/link"
	"github.com/scandetect/scandetect/internal/release"
)

const runtimeFolder = "internal/scanruntime"

var (
	inRuntime   = regexp.MustCompile(`^(` + runtimeFolder + `\d*)/`)
	versionLine = regexp.MustCompile(`(?m)^// Runtime (\w+)(?:, also for (.*))?\.$`)
)

// tree is the files of a module that are generated or may import a runtime, by slash-separated path from its root.
type tree struct {
	Target
	files    map[string]file
	occupied map[string]bool // the folders for a runtime that hold something of the user's
}

func readTree(target Target) *tree {
	t := &tree{target, map[string]file{}, map[string]bool{}}
	// What cannot be read cannot be built either.
	fs.WalkDir(os.DirFS(target.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		full := filepath.Join(target.Root, name)
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name() == ".git" || name == "vendor" || isFile(filepath.Join(full, "go.mod"))):
			return fs.SkipDir
		case path.Ext(name) == ".go" && isFile(full):
			text, _ := os.ReadFile(full)
			if folder, f := inRuntime.FindStringSubmatch(name), parseFile(text); folder != nil && !f.generated {
				t.occupied[folder[1]] = true
			} else if f.generated || bytes.Contains(text, []byte(runtimeFolder)) {
				t.files[name] = f
			}
		}
		return nil
	})
	return t
}

// runtimeOf returns the folder of the runtime that a file belongs to, or nothing.
func runtimeOf(name string) string {
	if folder := inRuntime.FindStringSubmatch(name); folder != nil && packageDocs[path.Base(path.Dir(name))] != "" {
		return folder[1]
	}
	return ""
}

func describeVersion(version string, tried []release.Build) string {
	if len(tried) > 0 {
		version += ", also for " + strings.Trim(fmt.Sprint(tried), "[]")
	}
	return "// Runtime " + version + "."
}

// Tried returns the untested builds on which a module records that this version's operations have passed.
func Tried(target Target) (tried []release.Build, _ error) {
	version, err := libraryVersion()
	if err != nil {
		return nil, err
	}
	names, _ := fs.Glob(os.DirFS(target.Root), runtimeFolder+"*/*/*.go")
	for _, name := range names {
		text, _ := os.ReadFile(filepath.Join(target.Root, name))
		if stated := versionLine.FindSubmatch(unixLines(text)); stated != nil && string(stated[1]) == version {
			tried = release.Join(tried, release.ParseBuilds(string(stated[2]))...)
		}
	}
	return tried, nil
}

// linker joins the files that are wanted for one package to the runtime of its module.
type linker struct {
	*tree
	plan    *Plan
	version string
	users   map[string][]*link.File // by runtime, the generated packages that stay as they are and import it
}

// link points the imports of the wanted files at the module's runtime, and adds the changes to that. The package that
// they import their own runtime from is at a path below dir.
func (p *Plan) link(dir, below string, wanted map[string]file, tried []release.Build) error {
	target, err := Locate(dir)
	if err != nil {
		return err
	} else if strings.HasPrefix(target.Folder+"/", "vendor/") {
		return fmt.Errorf("%s is a vendored copy: run gen in the module that it comes from, and then `go mod vendor`", dir)
	} else if target.leavesByLink() {
		return fmt.Errorf("%s leaves its module by a symbolic link, so its runtime could not keep track of it: "+
			"move the folder into the module, or give it a go.mod", dir)
	}
	l := &linker{tree: readTree(target), plan: p, users: map[string][]*link.File{}}
	if l.version, err = libraryVersion(); err != nil {
		return err
	}
	l.findUsers(func(name string) bool {
		local, err := filepath.Rel(target.Folder, name)
		_, replaced := wanted[filepath.ToSlash(local)]
		return err != nil || !replaced && !slices.Contains(p.Remove, filepath.Join(dir, local))
	})
	folder := l.choose()
	moved := map[string]string{}
	for from, home := range homes {
		moved[path.Join(target.ImportPath, below, from)] = l.importPath(folder, home)
	}
	for name, f := range wanted {
		parsed, err := link.Parse(path.Join(target.Folder, name), f.text)
		if err != nil {
			return err
		}
		for _, importPath := range parsed.Imports() {
			if l.folderOf(importPath) != "" {
				moved[importPath] = l.importPath(folder, path.Base(importPath))
			}
		}
		f.text = parsed.Redirect(moved)
		parsed, _ = link.Parse(parsed.Path, f.text)
		wanted[name], l.users[folder] = f, append(l.users[folder], parsed)
	}
	return l.renew(folder, tried)
}

func (l *linker) importPath(folder, pkg string) string { return path.Join(l.Module, folder, pkg) }

// folderOf returns the runtime of this module that an import is from, or nothing.
func (l *linker) folderOf(importPath string) string {
	return runtimeOf(strings.TrimPrefix(importPath, l.Module+"/") + "/any.go")
}

func (l *linker) findUsers(stays func(name string) bool) {
	packages := map[string][]*link.File{}
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		if runtimeOf(name) == "" && stays(name) {
			parsed, _ := link.Parse(name, l.files[name].text) // a fault is the compiler's to report
			packages[path.Dir(name)] = append(packages[path.Dir(name)], parsed)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		used := map[string]bool{}
		for _, f := range packages[dir] {
			for _, importPath := range f.Imports() {
				if folder := l.folderOf(importPath); folder != "" {
					used[folder] = true
					l.plan.assumed[filepath.Join(l.Root, f.Path)] = l.files[f.Path].text
				}
			}
		}
		for folder := range used {
			l.users[folder] = append(l.users[folder], packages[dir]...)
		}
	}
}

// choose returns the folder that other code has this version in, or else the first that is free.
func (l *linker) choose() string {
	others := map[string]bool{} // those that have another version
	for name, f := range l.files {
		if folder, stated := runtimeOf(name), versionLine.FindSubmatch(f.text); folder != "" && (stated == nil || string(stated[1]) != l.version) {
			others[folder] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(l.users)) {
		if !others[folder] && !l.occupied[folder] { // one that has been deleted is made again
			return folder
		}
	}
	folder := runtimeFolder
	for k := 2; l.users[folder] != nil || l.occupied[folder]; k++ {
		folder = runtimeFolder + strconv.Itoa(k)
	}
	return folder
}

// renew writes this version's runtime in a folder, and removes those that nothing uses.
func (l *linker) renew(folder string, tried []release.Build) error {
	for _, user := range l.users[folder] {
		// If the runtime was deleted, only the code that stays tells of a trial, and not on which processor.
		if b, has := release.BuildOf(user.Condition()); has {
			b.WithoutAVX512 = b.Arch == "amd64"
			tried = release.Join(tried, b)
		}
	}
	packages, err := library(tried)
	if err != nil {
		return err
	}
	wanted := map[string]file{}
	for pkg, files := range packages {
		files = slices.DeleteFunc(slices.Clone(files), func(f *link.File) bool { return !servesAny(f, l.users[folder]) })
		keeps := link.Shake(files, l.importPath(folder, pkg), l.users[folder])
		for _, part := range link.Parts(files, keeps) {
			name, head := path.Join(folder, pkg, pkg+suffixOf(part)), "package "+pkg
			if part.Condition == nil {
				head = "// Package " + pkg + " " + packageDocs[pkg] + "\n" + whereComments + head
			}
			text, err := link.Merge(codegen.Header+"\n"+describeVersion(l.version, tried)+"\n\n"+head, part.Files, keeps)
			if err != nil {
				return err
			}
			wanted[name] = file{text: l.Constrain(text, buildtag.And(l.Recent(), part.Condition))}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		_, stays := wanted[name]
		if own := runtimeOf(name); own != "" {
			l.plan.assumed[filepath.Join(l.Root, name)] = l.files[name].text
			if !stays && (own == folder || l.users[own] == nil) {
				l.plan.Remove = append(l.plan.Remove, filepath.Join(l.Root, name))
			}
		}
	}
	l.plan.write(l.Root, l.files, wanted)
	l.noteOthers(folder)
	return nil
}

// servesAny reports whether a file of the library is for all code, or for a build in which some has vectors.
func servesAny(f *link.File, users []*link.File) bool {
	own, hasVectors := release.BuildOf(f.Condition())
	return !hasVectors || slices.ContainsFunc(users, func(user *link.File) bool {
		b, _ := release.BuildOf(user.Condition())
		return b.Arch == own.Arch && slices.Contains(user.Imports(), "simd/archsimd")
	})
}

// suffixOf names a part after the last word in the name of its first file.
func suffixOf(part link.Part) string {
	if name := part.Files[0].Path; part.Condition != nil {
		return name[max(strings.LastIndexByte(name, '_'), strings.LastIndexByte(name, '/')+1):]
	}
	return ".go"
}

func (l *linker) noteOthers(chosen string) {
	for _, folder := range slices.Sorted(maps.Keys(l.users)) {
		var dirs []string
		for _, f := range l.users[folder] {
			dirs = append(dirs, filepath.Join(l.Root, strings.TrimSuffix(path.Dir(f.Path), KernelFolder)))
		}
		if slices.Sort(dirs); folder != chosen {
			l.plan.Notes = append(l.plan.Notes, fmt.Sprintf("%s is the runtime of another version, and stays until "+
				"`scandetect gen` has been run again for the code in: %s",
				filepath.Join(l.Root, folder), strings.Join(slices.Compact(dirs), " ")))
		}
	}
}

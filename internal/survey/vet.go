package survey

// The go vet tool. It speaks the go command's protocol itself, since the usual driver gives up on a package as soon as it,
// or any that it imports, uses something of a newer Go.

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"
	"golang.org/x/tools/go/gcexportdata"

	"github.com/scandetect/scandetect/internal/loops/golang"
)

// IsVetting reports whether some arguments are those that go vet gives its -vettool.
func IsVetting(args []string) bool {
	if len(args) == 1 && (args[0] == "-V=full" || args[0] == "-flags") {
		return true
	}
	return len(args) > 0 && filepath.Base(args[len(args)-1]) == "vet.cfg"
}

// Vet answers go vet. Unless that asks for JSON, the error holds what was found.
func Vet(args []string) error {
	switch last := args[len(args)-1]; last {
	case "-V=full":
		return printIdentity()
	case "-flags":
		_, err := fmt.Println(`[{"Name": "json", "Bool": true, "Usage": "emit JSON output"}]`)
		return err
	default:
		text, err := os.ReadFile(last)
		if err != nil {
			return err
		}
		var unit unitchecker.Config
		if err := json.Unmarshal(text, &unit); err != nil {
			return fmt.Errorf("%s: %w", last, err)
		}
		pkg, err := checkUnit(&unit)
		if err != nil || unit.VetxOnly {
			return err
		}
		found, err := diagnose(pkg, unit.Dir, unit.GoVersion)
		asJSON := slices.ContainsFunc(args, func(arg string) bool {
			return slices.Contains([]string{"json", "json=true"}, strings.TrimLeft(arg, "-"))
		})
		return errors.Join(err, deliver(&unit, found, asJSON))
	}
}

// printIdentity gives go vet the key under which it keeps results.
func printIdentity() error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(path)
	if err == nil {
		_, err = fmt.Printf("scandetect version devel buildID=%x\n", sha256.Sum256(program))
	}
	return err
}

// checkUnit reads a package, and leaves its types where the runs for its importers will look for them.
func checkUnit(unit *unitchecker.Config) (*golang.Package, error) {
	pkg := golang.NewPackage(token.NewFileSet())
	for _, path := range unit.GoFiles {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		pkg.Parse(path, text)
	}
	imports := map[string]*types.Package{"unsafe": types.Unsafe}
	pkg.Check(unit.ImportPath, golang.ImporterFunc(func(path string) (*types.Package, error) {
		if path = unit.ImportMap[path]; imports[path] != nil && imports[path].Complete() {
			return imports[path], nil
		}
		exported, err := os.ReadFile(unit.PackageVetx[path])
		if err != nil {
			return nil, err
		}
		return gcexportdata.Read(bytes.NewReader(exported), pkg.Fset, imports, path)
	}), !unit.VetxOnly)
	var exported bytes.Buffer
	if err := gcexportdata.Write(&exported, pkg.Fset, pkg.Types); err != nil {
		return nil, err
	}
	return pkg, os.WriteFile(unit.VetxOutput, exported.Bytes(), 0o666)
}

func deliver(unit *unitchecker.Config, found []diagnostic, asJSON bool) error {
	if !asJSON {
		var lines []error
		for _, d := range found {
			lines = append(lines, fmt.Errorf("%s: %s", d.Position, d.Message))
		}
		return errors.Join(lines...)
	}
	tree := map[string]map[string][]diagnostic{}
	if found != nil {
		tree[unit.ID] = map[string][]diagnostic{"scandetect": found}
	}
	text, err := json.MarshalIndent(tree, "", "\t")
	if text = append(text, '\n'); err != nil {
		return err
	} else if unit.Stdout != "" {
		return os.WriteFile(unit.Stdout, text, 0o666)
	}
	_, err = os.Stdout.Write(text)
	return err
}

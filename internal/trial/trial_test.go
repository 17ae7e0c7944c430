package trial

import (
	"errors"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAWrongResultNamesItsOperation(t *testing.T) {
	t.Setenv(cache.Variable, t.TempDir())
	with := func(texts ...string) (Probe, *compiler.Program) {
		p := Probe{family: "some", typ: ir.Int32, LaneBits: 32, equations: of(ir.Int32, texts...)}
		return p, must(compiler.Compile(must(lang.Parse(p.Name(), p.Source())), compiler.Options{}))
	}
	p, right := with("a[i] + b[i]", "min(a[i], b[i])")
	_, wrong := with("a[i] + b[i]", "max(a[i], b[i])")
	var module driver.Module
	function := must(module.AddPlain(wrong))
	rig := must(verify.Start(must(module.Build(driver.Portable))))
	defer rig.Close()
	err := p.explain(Compare(rig, right.Source, function))
	if _, isFinal := errors.AsType[failure](err); !isFinal || !strings.HasPrefix(err.Error(), "`min(a[i], b[i])` is wrong for int32") {
		t.Errorf("got %v", err)
	}
}

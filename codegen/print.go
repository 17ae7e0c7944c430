package codegen

import (
	"fmt"

	"github.com/scandetect/scandetect/codegen/internal/emit"
	"github.com/scandetect/scandetect/codegen/internal/lir"
)

// printKernel is the one way from the loop IR to text. How says which way of running the kernel is.
func (k *kernel) printKernel(code *lir.Kernel, how string, context emit.Context) *emit.Text {
	title := fmt.Sprintf("%s, on %s by %s", k.title(), code.Target.Name, how)
	if err := code.Check(); err != nil && k.broken == nil {
		k.broken = fmt.Errorf("internal error in %s: %w", title, err)
	}
	if k.Weigh {
		k.loopIR = append(k.loopIR, title+"\n"+code.Dump(k.names))
	}
	context.Table = k.constant
	return emit.Print(code, context)
}

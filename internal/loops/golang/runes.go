package golang

// This file decodes UTF-8 without a recurrence. No byte that continues an encoding can also begin one, so whether a
// rune starts at a byte depends only on the three bytes before it and the two after.

import (
	"unicode/utf8"

	"github.com/scandetect/scandetect/lang/ir"
)

// decode returns the rune that would start at each byte of a string, and a test of whether one does.
func (l *lowering) decode(text view) (runes view, starts func(k *ir.Expr) *ir.Expr) {
	const reach = utf8.UTFMax - 1
	text = l.keepView(text)
	newArray := func(name string, t ir.Type, padding int64) view {
		return l.newArray(name, layout{part: t, extents: []int64{anyLength}}, plus(text.len(), integer(padding)))
	}
	read := func(v view, k *ir.Expr, offset int) *ir.Expr {
		return load(v.at(plus(k, integer(int64(offset))))).(number)[0]
	}
	bytes, widths := newArray("bytes", ir.Uint8, reach), newArray("width", ir.Int32, reach)
	runes = newArray("runes", ir.Int32, 0)
	l.copyElements(bytes, text, text.len())
	l.count(text.len(), func(k *ir.Expr) {
		r, width := firstRune(func(offset int) *ir.Expr { return convert(ir.Int32, read(bytes, k, offset)) })
		l.store(runes.at(k), number{r})
		l.store(widths.at(plus(k, integer(reach))), number{width})
	})
	return runes, func(k *ir.Expr) *ir.Expr {
		var clear []*ir.Expr
		for back := 1; back <= reach; back++ {
			clear = append(clear, binary(ir.OpLe, read(widths, k, reach-back), int32Of(back)))
		}
		return allOf(clear...)
	}
}

func int32Of(n int) *ir.Expr { return ir.Number(ir.Int32, int64(n)) }

// firstRune is utf8.DecodeRune, over bytes as int32s.
func firstRune(byteAt func(offset int) *ir.Expr) (r, width *ir.Expr) {
	op := func(op ir.Op, x *ir.Expr, n int) *ir.Expr { return binary(op, x, int32Of(n)) }
	lead := byteAt(0)
	r, width = ir.Select(op(ir.OpLt, lead, utf8.RuneSelf), lead, int32Of(utf8.RuneError)), int32Of(1)
	for _, form := range []struct{ width, mark, least, most int }{
		{2, 0xC0, 0x80, 0x7FF}, {3, 0xE0, 0x800, 0xFFFF}, {4, 0xF0, 0x10000, utf8.MaxRune},
	} {
		payload := 0x7F >> form.width
		value, valid := op(ir.OpBitAnd, lead, payload), op(ir.OpEq, op(ir.OpBitAnd, lead, 0xFF&^payload), form.mark)
		for offset := 1; offset < form.width; offset++ {
			value = binary(ir.OpBitOr, op(ir.OpShl, value, 6), op(ir.OpBitAnd, byteAt(offset), 0x3F))
			valid = allOf(valid, op(ir.OpEq, op(ir.OpBitAnd, byteAt(offset), 0xC0), 0x80))
		}
		noSurrogate := op(ir.OpNe, op(ir.OpShr, value, 11), 0xD800>>11)
		valid = allOf(valid, op(ir.OpGe, value, form.least), op(ir.OpLe, value, form.most), noSurrogate)
		r, width = ir.Select(valid, value, r), ir.Select(valid, int32Of(form.width), width)
	}
	return r, width
}

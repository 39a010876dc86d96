package python

import "strings"

// interpolation is the state of `format % operand`.
type interpolation struct {
	cursor
	format  string
	operand Value
	values  []Value
}

// Interpolate returns format % operand.
func Interpolate(thread *Thread, format string, operand Value) string {
	checkArgument(thread, operand)
	values, isTuple := Unwrap(operand).(Tuple)
	if !isTuple {
		values = Tuple{operand}
	}
	p := interpolation{cursor{format}, format, operand, values}
	var text []byte
	for {
		text = AppendText(thread, text, p.readUntil("%"))
		if p.acceptByte("%") == "" {
			break
		}
		text = AppendText(thread, text, p.formatDirective(thread))
	}
	// Python treats any subscriptable operand, including a list, as a mapping, which may remain unused.
	if len(p.values) > 0 && GetClass(operand) != dictClass && GetClass(operand) != listClass {
		Raise("python.format_leftover", "format", format)
	}
	return string(text)
}

func (p *interpolation) nextValue() Value {
	if len(p.values) == 0 {
		Raise("python.format_shortage", "format", p.format)
	}
	v := p.values[0]
	p.values = p.values[1:]
	return v
}

func (p *interpolation) readSize() int {
	if p.acceptByte("*") != "" {
		return AsInt(p.nextValue())
	}
	return max(p.readNumber(), 0)
}

func (p *interpolation) formatDirective(thread *Thread) string {
	if p.acceptByte("%") != "" {
		return "%"
	}
	if p.acceptByte("(") != "" {
		key := p.readUntil(")")
		p.acceptByte(")")
		p.values = []Value{GetItem(thread, p.operand, key)}
		if p.values[0] == nil {
			Raise("python.no_key", "key", Repr(thread, key))
		}
	}
	s := p.readSpec()
	v := p.nextValue()
	switch s.verb {
	case "s", "r", "a":
		s.zeroPad = false
		return s.formatText(thread, applyConversion(thread, v, s.verb), ">")
	case "c":
		if text, ok := v.(string); ok && Len(thread, text) == 1 {
			v = int([]rune(text)[0])
		}
		return s.formatInteger(thread, AsInt(v))
	case "d", "i", "u":
		if float, ok := v.(float64); ok {
			v = Truncate(thread, float)
		}
		return s.formatInteger(thread, AsInt(v))
	case "o", "x", "X":
		return s.formatInteger(thread, AsInt(v))
	}
	return s.formatFloat(thread, AsFloat(v))
}

func (p *interpolation) readSpec() *formatSpec {
	flags := p.remaining
	p.remaining = strings.TrimLeft(p.remaining, "-+ #0")
	flags = flags[:len(flags)-len(p.remaining)]
	s := &formatSpec{precision: -1, alternate: strings.Contains(flags, "#"), zeroPad: strings.Contains(flags, "0")}
	if strings.Contains(flags, "+") {
		s.sign = "+"
	} else if strings.Contains(flags, " ") {
		s.sign = " "
	}
	s.width = p.readSize()
	if s.width < 0 || strings.Contains(flags, "-") {
		s.width, s.align, s.zeroPad = Abs(s.width), "<", false
	}
	if p.acceptByte(".") != "" {
		s.precision = max(p.readSize(), 0)
	}
	p.acceptByte("hlL")
	s.verb = p.acceptByte("sracdiuoxXeEfFgG")
	if s.verb == "" {
		raiseBadFormat(p.format)
	}
	return s
}

package scenario

import "cmp"

// SourceName is a name in the source of an imported DAG: a key of default_args, or a context key that a callable reads.
type SourceName struct {
	Name string
	// File is empty for the DAG's own file. Line is 0 if it is not known.
	File string
	Line int
	// IsOptional applies to a context key. It is set if a missing key does not raise, as in context.get("ds") or a
	// parameter with a default.
	IsOptional bool
}

// Locate returns the file and line of an element of d whose own are file and line. It falls back to those of d.
func (d *DAG) Locate(file string, line int) (string, int) {
	if line == 0 {
		return d.File, d.Line
	}
	return cmp.Or(file, d.File), line
}

// ToObject returns the JSON members of the name.
func (n SourceName) ToObject() Object {
	o := Object{{"name", n.Name}}
	putNonDefault(&o, "file", n.File, "")
	putNonDefault(&o, "line", n.Line, 0)
	putNonDefault(&o, "optional", n.IsOptional, false)
	return o
}

func encodeSourceName(name SourceName) any { return name.ToObject() }

func (v jsonValue) readSourceName() SourceName {
	o := v.readObject().checkKeys([]string{"name", "file", "line", "optional"})
	name := SourceName{Name: o.getMember("name").readString(), IsOptional: o.getMember("optional").readBool()}
	name.File, name.Line = o.readLocation()
	return name
}

func (o jsonObject) readLocation() (file string, line int) {
	readInto(&file, o.getMember("file"), jsonValue.readString)
	readInto(&line, o.getMember("line"), readPositive)
	return file, line
}

// validateLine accepts 0, which represents an omitted key.
func validateLine(line int) *FieldError { return positiveRange.validate("line", new(cmp.Or(line, 1))) }

func validateSourceNames(key string, names []SourceName) *FieldError {
	return validateList(key, len(names), MaxListLength, func(i int) *FieldError { return validateLine(names[i].Line) })
}

// Package message represents user-facing text as an id with arguments. A Catalogue localizes it.
package message

// Message is a user-facing message before localization.
type Message struct {
	ID   string
	Args []Arg
}

// Arg is a named argument. Its value is a string, an int, an int64, a Message, or a slice of strings or Messages.
type Arg struct {
	Name  string
	Value any
}

// New returns a message with id and alternating argument names and values. Inlining is disabled for it and
// NewFieldError, because hundreds of call sites would increase the WASM size.
//
//go:noinline
func New(id string, namesAndValues ...any) Message {
	args := make([]Arg, len(namesAndValues)/2)
	for i := range args {
		name, _ := namesAndValues[2*i].(string)
		args[i] = Arg{name, namesAndValues[2*i+1]}
	}
	return Message{id, args}
}

// IsZero reports whether m has no id.
func (m Message) IsZero() bool { return m.ID == "" }

// GetArg returns the named argument, or nil.
func (m Message) GetArg(name string) any {
	for _, arg := range m.Args {
		if arg.Name == name {
			return arg.Value
		}
	}
	return nil
}

package journal

import "cmp"

// Actor is who steered a run. Its zero value is a person, so an event that names none is a person's.
type Actor string

// The actors.
const (
	Person Actor = ""
	Agent  Actor = "agent" // another program's model, through `bob mcp`
)

func (a Actor) String() string { return cmp.Or(string(a), "person") }

// MarshalText implements encoding.TextMarshaler.
func (a Actor) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Actor) UnmarshalText(text []byte) error {
	*a = Actor(text)
	if a.String() == Person.String() {
		*a = Person
	}
	return nil
}

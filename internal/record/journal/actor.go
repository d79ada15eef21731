package journal

import "cmp"

// Actor says who steered a run. Its zero value is the user, so an event that names no actor is the user's.
type Actor string

const (
	// Person is the user.
	Person Actor = ""
	// Agent is another program's model, which acts through `bob mcp`.
	Agent Actor = "agent"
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

package journal

import (
	"encoding/json"

	"bob/internal/record/db"
)

// Event is something that happened. Events are a stored format: add kinds and
// fields, and never rename one or change what it means.
type Event interface{ Kind() Kind }

// Kind is the stored name of an event's type.
type Kind string

// InThread marks a bulky event that is read only with its thread. A thread's
// name is unique in its run.
type InThread struct {
	Thread string `json:"thread"`
}

func (t InThread) thread() string { return t.Thread }

func threadOf(e Event) string {
	if t, ok := e.(interface{ thread() string }); ok {
		return t.thread()
	}
	return ""
}

var decoders = map[Kind]func([]byte) (Event, error){}

// register makes a type of event readable.
func register[E Event]() {
	var zero E
	decoders[zero.Kind()] = func(data []byte) (Event, error) {
		var e E
		err := json.Unmarshal(data, &e)
		return e, err
	}
}

func decode(kind Kind, data []byte) (Event, error) {
	decoder, ok := decoders[kind]
	if !ok {
		return nil, db.ErrNewer
	}
	return decoder(data)
}

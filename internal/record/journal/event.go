package journal

import (
	"encoding/json"

	"bob/internal/record/db"
)

// Event is something that happened. It is stored as its kind and its JSON.
//
// Events are a stored format. Kinds and fields may be added, but a kind, a JSON name or a value is never
// renamed, and never changes its meaning. Many stored names therefore differ from the Go names.
//
// To add an event, declare its struct in the events_*.go file of its subject, give it a Kind method, and
// register it in that file's init. Then run `go test ./internal/record/journal -add-format`, which adds
// it to testdata/format.txt.
type Event interface{ Kind() Kind }

// Kind is the stored name of an event's type.
type Kind string

// InThread is embedded in events that are large or many, such as messages. They are read only
// with their thread: [Log.Events] leaves them out, and so they play no part in a run's state.
type InThread struct {
	// Thread is the thread's name, which is unique in its run.
	Thread string `json:"thread"`
}

func (t InThread) thread() string { return t.Thread }

// threadOf returns the thread of an event, or "" if it has none.
func threadOf(e Event) string {
	if t, ok := e.(interface{ thread() string }); ok {
		return t.thread()
	}
	return ""
}

var decoders = map[Kind]func([]byte) (Event, error){}

// register adds a type of event to those that decode can read.
func register[E Event]() {
	var zero E
	decoders[zero.Kind()] = func(data []byte) (Event, error) {
		var e E
		err := json.Unmarshal(data, &e)
		return e, err
	}
}

// decode returns a stored event. An unknown kind must have been written by a newer bob.
func decode(kind Kind, data []byte) (Event, error) {
	decoder, ok := decoders[kind]
	if !ok {
		return nil, db.ErrNewer
	}
	return decoder(data)
}

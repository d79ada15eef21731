package notify

import (
	"context"
	"path/filepath"
	"time"

	"bob/internal/config/fleet"
)

// sendTimeout limits one attempt to send a message.
const sendTimeout = 10 * time.Second

// sendFunc makes one attempt to send a message. It returns nil if the target accepted it.
type sendFunc func(context.Context, fleet.NotifyTarget, Message) *sendError

// sendError says why a target did not accept a message. Its text never contains a secret.
type sendError struct {
	text string
	// temporary is set if another attempt may succeed.
	temporary bool
	// retryAfter is how long the service asked bob to wait.
	retryAfter time.Duration
}

func (e *sendError) Error() string { return e.text }

const timeoutText = "it did not answer in time"

func send(ctx context.Context, f *fleet.Fleet, t fleet.NotifyTarget, m Message) *sendError {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if t.Kind == fleet.Command {
		return sendToCommand(ctx, t, filepath.Dir(f.Path), m)
	}
	return sendToWebhook(ctx, t, m)
}

// SendTest sends a test message to a target, whichever triggers the target has.
func SendTest(ctx context.Context, f *fleet.Fleet, t fleet.NotifyTarget, dir string) error {
	m := Message{
		Occasion:   "test",
		At:         time.Now(),
		Repository: dir,
		Title:      title(dir, "this is a test"),
		Text:       "Notifications will arrive here.",
		Commands:   []string{"bob run"},
	}
	if err := send(ctx, f, t, m); err != nil {
		return err
	}
	return nil
}

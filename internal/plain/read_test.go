package plain_test

import (
	"errors"
	"strings"
	"testing"

	"bob/internal/plain"
)

func TestReadNeverCutsInSilence(t *testing.T) {
	const saved = "a\r\nb\r\nc\r\n"
	if text, err := plain.Read(strings.NewReader(saved), len(saved)); text != "a\nb\nc\n" || err != nil {
		t.Errorf("at its limit: got %q, %v", text, err)
	}
	if text, err := plain.Read(strings.NewReader(saved), 6); !errors.Is(err, plain.ErrLong) {
		t.Errorf("over it: got %q, %v", text, err)
	}
}

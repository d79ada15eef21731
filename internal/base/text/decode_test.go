package text_test

import (
	"errors"
	"strings"
	"testing"

	"bob/internal/base/text"
)

func TestReadNeverCutsInSilence(t *testing.T) {
	const saved = "a\r\nb\r\nc\r\n"
	if text, err := text.Read(strings.NewReader(saved), len(saved)); text != "a\nb\nc\n" || err != nil {
		t.Errorf("at its limit: got %q, %v", text, err)
	}
	if content, err := text.Read(strings.NewReader(saved), 6); !errors.Is(err, text.ErrTooLong) {
		t.Errorf("over it: got %q, %v", content, err)
	}
}

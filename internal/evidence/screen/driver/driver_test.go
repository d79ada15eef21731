package driver

import (
	"net/url"
	"slices"
	"testing"
)

func TestRisksOf(t *testing.T) {
	for words, want := range map[string][]Risk{
		"Save draft":        nil,
		"Display borders":   nil,
		"Pay and send":      {Pay, Send},
		"Get it for $5":     {Pay},
		"Cancel":            nil,
		"Cancel my account": {Delete},
		"btnDeleteRow":      {Delete},
		"De\u200blete":      {Delete},
		"Ｄｅｌｅｔｅ":            {Delete},
		"Konto löschen":     {Delete},
		"ファイルをアップロードする": {Upload},
		"Export as CSV": {Download},
	} {
		if got := RisksOf(words); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", words, got, want)
		}
	}
}

func TestOnlyTheEndOfAnAddressNamesItsAction(t *testing.T) {
	for address, want := range map[string][]Risk{
		"/post/12/comments": nil,
		"/items/7/delete/":  {Delete},
		"/items?do=remove":  {Delete},
		"":                  nil,
	} {
		u, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		if got := RisksOf(URLAction(u)); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", address, got, want)
		}
	}
}

func TestParseChord(t *testing.T) {
	// An empty want means that the key is rejected.
	for text, want := range map[string]string{
		"return": "Enter", "ArrowUp": "Up", "page_down": "PageDown", "Control+A": "ctrl+a", "shift+alt+Tab": "alt+shift+Tab",
		"A": "A", "ctrl++": "ctrl++", "": "", "F5": "", "ctrl+": "", "\x1b": "",
	} {
		chord, err := ParseChord(text)
		if (err != nil) != (want == "") || err == nil && chord.String() != want {
			t.Errorf("%q: got %v, %v; want %q", text, chord, err, want)
		}
	}
}

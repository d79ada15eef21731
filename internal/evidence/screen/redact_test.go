package screen

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"bob/internal/evidence/screen/driver"
)

func TestRedactorMatchesEverySpelling(t *testing.T) {
	r := newRedactor(map[string]string{"PASS": "Tr0ub & <3", "PREFIX": "Tr0ub"})
	for _, spelling := range []string{"Tr0ub & <3", "TR0UB & <3", "Tr0ub &amp; &lt;3", "Tr0ub+%26+%3C3", "Tr0ub%20%26%20%3c3"} {
		if got := r.redact("q=" + spelling + "."); got != "q={secret PASS}." {
			t.Errorf("%q became %q", spelling, got)
		}
	}
}

func TestRedactorCoversTextAndPixels(t *testing.T) {
	const secret = "hunter22"
	r := newRedactor(map[string]string{"PASS": secret})
	r.secretIn["2"] = "PASS"
	v := pageWith(
		driver.Element{Name: secret, Value: secret, Words: secret, Context: secret, Submits: secret, Options: []string{secret}},
		driver.Element{Value: "hunter"}, // The field has truncated the secret.
		button("Go"))
	v.Address += secret
	v.Title = secret
	v.Effects = driver.Effects{Notes: []string{secret}, Happened: []string{secret}}
	paint(v.Shot, v.Shot.Rect)

	v = r.redactView(v)
	if text := fmt.Sprint(v.Address, v.Title, v.Effects, v.Elements); strings.Contains(text, "hunter") {
		t.Errorf("the view still has the secret: %s", text)
	}
	for i, wantBlack := range []bool{true, true, false} {
		corner := v.Elements[i].Box.Min
		if black := v.Shot.RGBAAt(corner.X, corner.Y) == (color.RGBA{A: 255}); black != wantBlack {
			t.Errorf("element %d: blacked out is %v", i, black)
		}
	}
}

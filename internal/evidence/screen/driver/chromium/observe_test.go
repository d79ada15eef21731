package chromium

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/evidence/screen/driver"
)

// TestObserveSurvivesNavigation loads pages that navigate away after growing delays, so that some observation coincides
// with a navigation.
func TestObserveSurvivesNavigation(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "chromium")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if after := r.URL.RawQuery; after != "" {
			_, _ = fmt.Fprintf(w, `<p>Leaving<script>setTimeout(() => location = "/", %s)</script>`, after)
		} else {
			_, _ = fmt.Fprint(w, `<p>Welcome<script>alert("Hello")</script>`)
		}
	}))
	defer site.Close()
	origins, err := ParseOrigins(site.URL)
	if err != nil {
		t.Fatal(err)
	}
	b, err := Open(t.Context(), Options{Origins: origins, Size: image.Pt(320, 240), Scale: 1, Profile: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	for after := 0; after < 200; after += 10 {
		if _, err := b.Do(t.Context(), driver.Input{Kind: driver.Navigate, Text: fmt.Sprint(site.URL, "/?", after)}); err != nil {
			t.Fatal(err)
		}
		for address := ""; address != site.URL+"/"; {
			seen, err := b.Observe(t.Context())
			if err != nil {
				t.Fatalf("a page that left after %d ms: %v", after, err)
			}
			address = seen.Address
		}
	}
}

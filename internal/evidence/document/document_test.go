package document_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/evidence/document"
)

func TestFormats(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.txt", "\ufeffOne.\r\nTwo.\rThree.", "One.\nTwo.\nThree."},
		{"a.txt", "\xff\xfeO\x00n\x00e\x00", "One"},
		{"a.txt", "A mark that was lost long ago: \ufffd", "A mark that was lost long ago: \ufffd"},
		{"a.txt", "Caf\xe9", "a.txt: it is not UTF-8 text, HTML or PDF; save it as one of those"},
		{"a.md", "<p>As it is.</p>", "<p>As it is.</p>"},
		{"A.HTML", "<title>T</title><p>One\n <b>bold</b>&amp;<br>two<!-- no --><i style='display: none'>no</i><style>no</style>",
			"T\nOne bold&\ntwo"},
		{"a.html", "<table><tr><td>7<td>8<tr><td>10<sup>3</sup><td><s>4</s>5</table>", "7 | 8 |\n10^3 | [struck out: 4]5 |"},
		{"a.html", "<meta charset=windows-1252><p>Caf\xe9", "Café"},
		{"a.html", "<p>" + strings.Repeat("a", 2000) + " café", strings.Repeat("a", 2000) + " café"},
		{"standard input", "<!doctype html><p>One<pre>a  b</pre>", "One\na  b"},
		{"a.png", "\x89PNG\x00", "a.png: it is not UTF-8 text, HTML or PDF; save it as one of those"},
		{"a.html", "<script>all()</script>", "a.html: it holds no text"},
	} {
		d, err := document.Read(t.Context(), c.name, strings.NewReader(c.content))
		if err != nil {
			d.Text = err.Error()
		}
		if d.Text != c.want {
			t.Errorf("%q: got %q, want %q", c.content, d.Text, c.want)
		}
	}
}

func TestPDF(t *testing.T) {
	testkit.Slow(t)
	page := func(number int, text string) string {
		const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
		return fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]"+font+"/Contents %d 0 R>> endobj\n"+
			"%[2]d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", number, number+1, len(text), text)
	}
	// Typesetting programs position each word instead of writing spaces, as the second page does.
	file := "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Count 2/Kids[3 0 R 5 0 R]>> endobj\n" +
		page(3, "BT /F 12 Tf 20 200 Td (Title) Tj ET") +
		page(5, "BT /F 12 Tf 20 200 Td (Results) Tj 0 -20 Td [(It)-300(scores)-300(77.8)] TJ ET") +
		"trailer <</Root 1 0 R>>\n%%EOF\n"
	d, err := document.Read(t.Context(), "paper", strings.NewReader(file))
	at := strings.Index(d.Text, "scores 77.8")
	if err != nil || at < 0 || d.At(at) != (document.Position{Page: 2, Line: 2, Column: 4}) {
		t.Errorf("got %q, %v", d.Text, err)
	}
	served, err := document.ReadResponse(t.Context(), "paper", "application/pdf", "", []byte(file))
	stored, _ := json.Marshal(served)
	var restored document.Document
	if err := errors.Join(err, json.Unmarshal(stored, &restored)); err != nil || !reflect.DeepEqual(restored, d) {
		t.Errorf("served and stored, it is %+v, %v", restored, err)
	}
	_, err = document.Read(t.Context(), "truncated.pdf", strings.NewReader(file[:30]))
	if err == nil || !strings.Contains(err.Error(), "cannot be opened") {
		t.Errorf("a truncated PDF gave %v", err)
	}
}

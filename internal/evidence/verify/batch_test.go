package verify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bob/internal/config/yamlfile"
)

// readBatch reads a batch that lies next to report.md. Rows with the label "bad" are rejected.
func readBatch(t *testing.T, name, content string) ([]Row, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "report.md"), []byte("From a file."), 0o644); err != nil {
		t.Fatal(err)
	}
	return ReadBatch(t.Context(), filepath.Join(dir, name), strings.NewReader(content), func(r Row) error {
		if r.Label == "bad" {
			return errors.New("the label is rejected")
		}
		return nil
	})
}

func TestBatchFormatsAgree(t *testing.T) {
	const want = `7 "It is red." "From a file." [elm birch]; 2 "It rains, often." "It rains.\nOr not." []; `
	for name, content := range map[string]string{
		"claims.jsonl": `{"id": 7, "claim": "It is red.", "source_file": "report.md", "authors": "Elm, birch"}` + "\n\n" +
			`{"id": null, "claim": "It rains, often.", "source": "It rains.\r\nOr not.", "other": [1]}`,
		"commas.csv": "id,claim,source,source_file,author\n7,It is red.,,report.md,elm;birch\n,\"It rains, often.\",\"It rains.\nOr not.\",,\n",
		"spreadsheet.csv": "\ufeffID;Claim;Source;Source File;Author-Family\r\n7;It is red.;;report.md;elm|birch\r\n;;;;\r\n" +
			";It rains, often.;\"It rains.\r\nOr not.\";;\r\n",
	} {
		rows, err := readBatch(t, name, content)
		got := ""
		for _, r := range rows {
			got += fmt.Sprintf("%s %q %q %v; ", r.ID, r.Text, r.Source.Text, r.Authors)
		}
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestNoAuthorOfAClaimIsLost(t *testing.T) {
	for _, content := range []string{
		"claim,source,author\na,b,\"elm\nbirch\"",
		"claim,source,author\na,b,elm\u00a0birch",
		"claim,source,author_family,author\na,b,elm,birch",
		`{"claim": "a", "source": "b", "author": "birch", "author_family": "elm"}`,
	} {
		rows, err := readBatch(t, "claims", content)
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(rows[0].Authors)), []string{"birch", "elm"}) {
			t.Errorf("%q: got %v, %v", content, rows, err)
		}
	}
}

func TestBatchErrorsNameTheLine(t *testing.T) {
	for _, c := range []struct {
		content string
		line    int
		want    string
	}{
		{"", 0, "holds no claim"},
		{"claim,source\n", 0, "holds no claim"},
		{"claim,source\nCaf\xe9,b", 2, "not UTF-8"},
		{`[{"claim": "a"}]`, 1, "one JSON array"},
		{`{"claim": "a", "source": "b"}` + "\n{", 2, "not one JSON object"},
		{`{"claim": 1, "source": "b"}`, 1, "claim is not text"},
		{`{"id": [1], "claim": "a", "source": "b"}`, 1, "id is not text"},
		{"a,b\n", 1, "no column named claim"},
		{"claim,source\na,b,c", 2, "has 3 cells"},
		{"claim,source\na \"b\",c", 2, "not CSV"},
		{"claim,source\n ,b", 2, "claim is missing"},
		{"claim,source\n" + strings.Repeat("a", maxClaimBytes+1) + ",b", 2, "over 8 KiB"},
		{"id,claim,source\nx,a,b\nx,c,d", 3, "already used on line 2"},
		{"claim,source\na,", 2, "give either source"},
		{"claim,source,source_file\na,b,report.md", 2, "give either source"},
		{"claim,source_file\na,absent.md", 2, "no such file"},
		{"claim,source,label\na,b,bad", 2, "the label is rejected"},
	} {
		_, err := readBatch(t, "claims", c.content)
		e, ok := errors.AsType[*yamlfile.Error](err)
		if !ok || len(e.Problems) != 1 || e.Problems[0].Line != c.line || !strings.Contains(e.Problems[0].Message, c.want) {
			t.Errorf("%.60q: got %v, want %q on line %d", c.content, err, c.want, c.line)
		}
	}
}

func TestOnlyTheFirstProblemsOfABatchAreListed(t *testing.T) {
	_, err := readBatch(t, "claims.csv", "claim,source\n"+strings.Repeat("a,\n", maxProblems+3))
	if e, ok := errors.AsType[*yamlfile.Error](err); !ok || len(e.Problems) != maxProblems || e.More != 3 {
		t.Errorf("got %v", err)
	}
}

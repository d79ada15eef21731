package measure

import (
	"strings"
	"testing"

	"bob/internal/evidence/verify"
)

func TestMalformedSetNamesItsLine(t *testing.T) {
	const good = `{"id": "a", "claim": "It rains.", "source": "It rains.", "label": "Supported"}` + "\n"
	for _, c := range []struct{ content, want string }{
		{"", "set.jsonl: it holds no claim"},
		{"[" + good + "]", "set.jsonl:1: this is one JSON array"},
		{good + "\n{\"claim\": \n", "set.jsonl:3: this line is not one JSON object"},
		{good + good, `set.jsonl:2: the id "a" is already used on line 1`},
		{good + `{"claim": 5}`, "set.jsonl:2: claim is not text"},
		{good + `{"source": "It rains."}`, "set.jsonl:2: the claim is missing"},
		{good + `{"claim": "It rains.", "label": "true"}`, "set.jsonl:2: give either source"},
		{good + `{"claim": "It rains.", "source": "It does.", "label": "likely"}`, "set.jsonl:2: the label is missing or unknown"},
		{good + `{"claim": "It rains.", "source_file": "no.txt", "label": "false"}`, "set.jsonl:2: open no.txt"},
		{good + "{\"claim\": \"Caf\xe9.\", \"source\": \"Tea.\", \"label\": \"true\"}", "set.jsonl:2: this row is not UTF-8"},
		{"text,source\n", "set.csv:1: the first row has no column named claim"},
		{"claim,source,label\n\nA, B,C,true\n", "set.csv:3: this row has 4 cells"},
		{"claim,source,label\n\"A,B,true\n", "set.csv:2: this row is not CSV"},
	} {
		name, _, _ := strings.Cut(c.want, ":")
		_, err := verify.ReadBatch(t.Context(), name, strings.NewReader(c.content), CheckLabel)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}

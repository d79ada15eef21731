package verify

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/yamlfile"
	"bob/internal/evidence/document"
)

// The limits of a batch.
const (
	LongestClaim = 8 << 10
	mostRows     = 100_000
	largestBatch = 256 << 20
	mostProblems = 20
)

// Row is a claim of a batch, with the fields that only a measurement reads.
type Row struct {
	Claim
	Label, Kind string
	Line        int
}

// record is a row's fields, by their names in lower case.
type record struct {
	line   int
	fields map[string]string
}

// batch is a file being read, and what is wrong with it.
type batch struct{ yamlfile.Error }

func (b *batch) failf(line int, format string, args ...any) {
	if len(b.Problems) == mostProblems {
		b.More++
	} else {
		b.Problems = append(b.Problems, yamlfile.Problem{Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

// ReadBatch reads JSON Lines or CSV. check may refuse a row. All that is wrong comes as a *yamlfile.Error.
func ReadBatch(ctx context.Context, name string, r io.Reader, check func(Row) error) ([]Row, error) {
	b := &batch{yamlfile.Error{File: name}}
	content, err := text.Read(r, largestBatch)
	var records []record
	switch {
	case errors.Is(err, text.ErrTooLong) || strings.Count(content, "\n") > 10*mostRows:
		b.failf(0, "the file is over %d MiB, or a million lines; split it", largestBatch>>20)
	case err != nil:
		b.failf(0, "cannot be read (%v); name a JSON Lines or CSV file", err)
	case !text.IsText(content):
		b.failf(1+slices.IndexFunc(strings.Split(content, "\n"), func(line string) bool { return !text.IsText(line) }), "this row is not UTF-8 text; save the file as UTF-8")
	case strings.HasPrefix(strings.TrimSpace(content), "["):
		b.failf(1, "this is one JSON array; write each object on a line of its own, as `jq -c '.[]'` does")
	case strings.HasPrefix(strings.TrimSpace(content), "{") || strings.HasPrefix(strings.ToLower(filepath.Ext(name)), ".json"):
		records = b.jsonLines(content)
	default:
		records = b.csv(content)
	}
	if len(records) > mostRows {
		b.failf(0, "it has over %d claims; split it", mostRows)
		records = nil
	}
	rows := b.rows(ctx, records, check)
	if len(rows) == 0 && len(b.Problems) == 0 {
		b.failf(0, "it holds no claim; give a row with claim and source for each")
	}
	if len(b.Problems) > 0 {
		slices.SortStableFunc(b.Problems, func(x, y yamlfile.Problem) int { return x.Line - y.Line })
		return nil, &b.Error
	}
	return rows, nil
}

var columns = []string{"id", "claim", "source", "source_file", "author", "label", "kind"}

// column is a field's usual name. One that names authors must not be passed over for its spelling.
func column(name string) string {
	name = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
	if slices.Contains([]string{"authors", "author_family", "author_families"}, name) {
		return "author"
	}
	return name
}

func (b *batch) jsonLines(text string) (records []record) {
	for i, line := range strings.Split(text, "\n") {
		var object map[string]json.RawMessage
		if strings.TrimSpace(line) == "" {
			continue
		} else if err := json.Unmarshal([]byte(line), &object); err != nil {
			b.failf(i+1, "this line is not one JSON object (%v); write each on a single line", err)
			continue
		}
		r := record{i + 1, map[string]string{}}
		sound := true
		for key, raw := range object {
			name := column(key)
			value := string(raw)
			if !slices.Contains(columns, name) || value == "null" {
				continue
			}
			if json.Unmarshal(raw, &value) != nil && (name != "id" && name != "label" || strings.ContainsAny(value, "[{")) {
				b.failf(i+1, "%s is not text; put it in quotes", name)
				sound = false
			}
			r.fields[name] = value
		}
		if sound {
			records = append(records, r)
		}
	}
	return records
}

func (b *batch) csv(content string) (records []record) {
	reader := csv.NewReader(strings.NewReader(content))
	reader.FieldsPerRecord = -1
	// Spreadsheets separate by these where the comma is the decimal mark.
	first, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
	if i := strings.IndexAny(first, ",;\t"); i >= 0 {
		reader.Comma = rune(first[i])
	}
	var header []string
	for {
		cells, err := reader.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			b.failf(bad.StartLine, `this row is not CSV (%v); put a cell that holds " in quotes, and double that mark`, bad.Err)
		}
		if err != nil {
			return records
		}
		switch line, _ := reader.FieldPos(0); {
		case strings.TrimSpace(strings.Join(cells, "")) == "":
		case header == nil:
			for _, cell := range cells {
				header = append(header, column(cell))
			}
			if !slices.Contains(header, "claim") {
				b.failf(line, "the first row has no column named claim; begin with a header, such as: claim,source")
				return nil
			}
		case len(cells) != len(header):
			b.failf(line, "this row has %s, and the header %d; put a cell that holds %q in quotes", text.Count(len(cells), "cell"), len(header), reader.Comma)
		default:
			r := record{line, map[string]string{}}
			for i, name := range header {
				r.fields[name] = cells[i]
			}
			records = append(records, r)
		}
	}
}

func (b *batch) rows(ctx context.Context, records []record, check func(Row) error) (rows []Row) {
	lines := map[string]int{}
	opened := map[string]document.Document{}
	for _, r := range records {
		field := func(name string) string { return strings.TrimSpace(r.fields[name]) }
		row := Row{Claim{cmp.Or(field("id"), fmt.Sprint(len(rows)+1)), field("claim"), document.FromText("", r.fields["source"]), Families(field("author"))}, field("label"), field("kind"), r.line}
		file := field("source_file")
		err := CheckClaim(row.Text)
		switch first := lines[row.ID]; {
		case err != nil:
		case first > 0:
			err = fmt.Errorf("the id %s is already used on line %d; give each row its own", yamlfile.Quote(row.ID), first)
		case (file == "") == (field("source") == ""):
			err = errors.New("give either source, with its text, or source_file, with its path")
		case file != "":
			if !filepath.IsAbs(file) {
				file = filepath.Join(filepath.Dir(b.File), file)
			}
			var known bool
			row.Source, known = opened[file]
			if !known {
				row.Source, err = document.Open(ctx, file)
				if err == nil {
					opened[file] = row.Source
				}
			}
		}
		if err == nil {
			err = check(row)
		}
		if err != nil {
			b.failf(r.line, "%v", err)
		}
		rows = append(rows, row)
		lines[row.ID] = cmp.Or(lines[row.ID], r.line)
	}
	return rows
}

// CheckClaim refuses a claim that cannot be judged.
func CheckClaim(claim string) error {
	switch {
	case strings.TrimSpace(claim) == "":
		return errors.New("the claim is missing or empty; give the statement to check")
	case len(claim) > LongestClaim:
		return fmt.Errorf("the claim is over %d KiB; split it", LongestClaim>>10)
	}
	return nil
}

// Families reads a list of families, as the fleet file spells them.
func Families(list string) []string {
	return strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return strings.ContainsRune(", ;|", r) })
}

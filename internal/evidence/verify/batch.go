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
	"unicode"

	"bob/internal/base/text"
	"bob/internal/config/yamlfile"
	"bob/internal/evidence/document"
)

// These are the limits of a batch. A file with more than maxProblems problems has the rest only counted.
const (
	maxClaimBytes = 8 << 10
	maxRows       = 100_000
	maxBatchBytes = 256 << 20
	maxProblems   = 20
)

// Row is one claim of a batch. Label and Kind are read only when critics are measured.
type Row struct {
	Claim
	Label, Kind string
	Line        int
}

// record holds the fields of one row, by their canonical column names.
type record struct {
	line   int
	fields map[string]string
}

// set stores a field. Several columns may name authors, and all of them count, so that no author can become a judge.
func (r record) set(name, value string) {
	if name == "author" {
		value = r.fields[name] + "," + value
	}
	r.fields[name] = value
}

// batchReader collects the problems of the file that is being read.
type batchReader struct{ yamlfile.Error }

func (b *batchReader) failf(line int, format string, args ...any) {
	if len(b.Problems) == maxProblems {
		b.More++
	} else {
		b.Problems = append(b.Problems, yamlfile.Problem{Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

// ReadBatch reads claims from JSON Lines or CSV. The function check may reject a row. All problems are
// returned together, as a *yamlfile.Error.
func ReadBatch(ctx context.Context, name string, r io.Reader, check func(Row) error) ([]Row, error) {
	b := &batchReader{yamlfile.Error{File: name}}
	content, err := text.Read(r, maxBatchBytes)
	var records []record
	switch {
	case errors.Is(err, text.ErrTooLong) || strings.Count(content, "\n") > 10*maxRows:
		b.failf(0, "the file is over %d MiB, or a million lines; split it", maxBatchBytes>>20)
	case err != nil:
		b.failf(0, "cannot be read (%v); name a JSON Lines or CSV file", err)
	case !text.IsText(content):
		bad := slices.IndexFunc(strings.Split(content, "\n"), func(line string) bool { return !text.IsText(line) })
		b.failf(bad+1, "this row is not UTF-8 text; save the file as UTF-8")
	case strings.HasPrefix(strings.TrimSpace(content), "["):
		b.failf(1, "this is one JSON array; write each object on a line of its own, as `jq -c '.[]'` does")
	case strings.HasPrefix(strings.TrimSpace(content), "{") || strings.HasPrefix(strings.ToLower(filepath.Ext(name)), ".json"):
		records = b.parseJSONLines(content)
	default:
		records = b.parseCSV(content)
	}
	if len(records) > maxRows {
		b.failf(0, "it has over %d claims; split it", maxRows)
		records = nil
	}
	rows := b.buildRows(ctx, records, check)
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

// canonicalColumn returns the canonical name of a column. It accepts several spellings of author, because ignoring
// that column would let a family judge its own claim.
func canonicalColumn(name string) string {
	name = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
	if slices.Contains([]string{"authors", "author_family", "author_families"}, name) {
		return "author"
	}
	return name
}

func (b *batchReader) parseJSONLines(text string) (records []record) {
	for i, line := range strings.Split(text, "\n") {
		var object map[string]json.RawMessage
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			b.failf(i+1, "this line is not one JSON object (%v); write each on a single line", err)
			continue
		}
		r := record{i + 1, map[string]string{}}
		valid := true
		for key, raw := range object {
			name := canonicalColumn(key)
			value := string(raw)
			if !slices.Contains(columns, name) || value == "null" {
				continue
			}
			// An id or a label may also be a number or a boolean, which is kept as it is written.
			scalarAllowed := name == "id" || name == "label"
			if err := json.Unmarshal(raw, &value); err != nil && (!scalarAllowed || strings.ContainsAny(value, "[{")) {
				b.failf(i+1, "%s is not text; put it in quotes", name)
				valid = false
			}
			r.set(name, value)
		}
		if valid {
			records = append(records, r)
		}
	}
	return records
}

func (b *batchReader) parseCSV(content string) (records []record) {
	reader := csv.NewReader(strings.NewReader(content))
	reader.FieldsPerRecord = -1
	// The first separator of the header decides. Spreadsheets use a semicolon or a tab where the comma is the
	// decimal mark.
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
		line, _ := reader.FieldPos(0)
		switch {
		case strings.TrimSpace(strings.Join(cells, "")) == "":
		case header == nil:
			for _, cell := range cells {
				header = append(header, canonicalColumn(cell))
			}
			if !slices.Contains(header, "claim") {
				b.failf(line, "the first row has no column named claim; begin with a header, such as: claim,source")
				return nil
			}
		case len(cells) != len(header):
			b.failf(line, "this row has %s, and the header %d; put a cell that holds %q in quotes",
				text.Count(len(cells), "cell"), len(header), reader.Comma)
		default:
			r := record{line, map[string]string{}}
			for i, name := range header {
				r.set(name, cells[i])
			}
			records = append(records, r)
		}
	}
}

// buildRows validates the records and reads their source files, each file only once.
func (b *batchReader) buildRows(ctx context.Context, records []record, check func(Row) error) (rows []Row) {
	lineOfID := map[string]int{}
	sources := map[string]document.Document{}
	for _, r := range records {
		field := func(name string) string { return strings.TrimSpace(r.fields[name]) }
		claim := Claim{
			ID:      cmp.Or(field("id"), fmt.Sprint(len(rows)+1)),
			Text:    field("claim"),
			Source:  document.FromText("", r.fields["source"]),
			Authors: Families(field("author")),
		}
		row := Row{Claim: claim, Label: field("label"), Kind: field("kind"), Line: r.line}
		file := field("source_file")
		err := CheckClaim(row.Text)
		first := lineOfID[row.ID]
		switch {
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
			row.Source, known = sources[file]
			if !known {
				row.Source, err = document.Open(ctx, file)
				if err == nil {
					sources[file] = row.Source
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
		lineOfID[row.ID] = cmp.Or(lineOfID[row.ID], r.line)
	}
	return rows
}

// CheckClaim returns an error for a claim that is empty or too long to be judged.
func CheckClaim(claim string) error {
	switch {
	case strings.TrimSpace(claim) == "":
		return errors.New("the claim is missing or empty; give the statement to check")
	case len(claim) > maxClaimBytes:
		return fmt.Errorf("the claim is over %d KiB; split it", maxClaimBytes>>10)
	}
	return nil
}

// Families splits a list of model families, and converts them to lower case as in the fleet file.
func Families(list string) []string {
	return strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|", r) })
}

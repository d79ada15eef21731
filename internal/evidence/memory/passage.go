package memory

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPassageBytes is about as much English as fits the 512 tokens of a small embedder.
const maxPassageBytes = 2000

// passage is a verbatim part of a text, with its position and its search terms.
type passage struct {
	page, line  int
	text, terms string
}

// passageSeparators lists the places to end a passage, the best first. The next passage begins after a separator's first
// byte.
var passageSeparators = []string{"\n#", "\n\n", "\n", ". ", " "}

// splitPassages splits a text into passages of about the same size. Only white space is left out.
func splitPassages(text string) (all []passage) {
	line := 1
	for at := 0; at < len(text); {
		piece := text[at : at+firstPassageLength(text[at:])]
		body := strings.TrimLeftFunc(piece, unicode.IsSpace)
		// Leading blank lines are dropped, but the first line of text keeps its indent.
		lead := strings.LastIndexByte(piece[:len(piece)-len(body)], '\n') + 1
		if body != "" {
			body = strings.TrimRightFunc(piece[lead:], unicode.IsSpace)
			all = append(all, passage{
				line:  line + strings.Count(piece[:lead], "\n"),
				text:  body,
				terms: strings.Join(terms(body, true), " "),
			})
		}
		at += len(piece)
		line += strings.Count(piece, "\n")
	}
	return all
}

// firstPassageLength returns the length of a text's first passage. It avoids leaving a tiny last passage.
func firstPassageLength(text string) int {
	if len(text) <= maxPassageBytes {
		return len(text)
	}
	earliest := maxPassageBytes / 3
	latest := min(maxPassageBytes, len(text)-maxPassageBytes/3)
	for _, mark := range passageSeparators {
		if i := strings.LastIndex(text[earliest:latest], mark); i >= 0 {
			return earliest + i + 1
		}
	}
	for latest > earliest && !utf8.RuneStart(text[latest]) {
		latest--
	}
	return latest
}

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:16]
}

// insertPassages stores the passages of a file or of an entry. One of the two ids must be nil.
func insertPassages(ctx context.Context, tx *sql.Tx, file, entry any, passages []passage) error {
	for _, p := range passages {
		_, err := tx.ExecContext(ctx, `INSERT INTO passages (file, entry, page, line, hash, text) VALUES (?, ?, ?, ?, ?, ?)`,
			file, entry, p.page, p.line, hash(p.text), p.text)
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO words (rowid, terms) VALUES (last_insert_rowid(), ?)`, p.terms)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

package memory

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"strings"
	"unicode"
	"unicode/utf8"
)

// passageSize is in bytes: about as much English as fits the 512 tokens of a small embedder.
const passageSize = 2000

// passage is a stretch of a text, as it stands there.
type passage struct {
	page, line  int
	text, terms string
}

// breaks are the places to end a passage, the best first. The next begins after the first byte.
var breaks = []string{"\n#", "\n\n", "\n", ". ", " "}

// cut divides a text into passages of about the same size, which leave out only white space.
func cut(text string) (all []passage) {
	line := 1
	for at := 0; at < len(text); {
		piece := text[at : at+firstCut(text[at:])]
		body := strings.TrimLeftFunc(piece, unicode.IsSpace)
		lead := strings.LastIndexByte(piece[:len(piece)-len(body)], '\n') + 1 // the first line keeps its indent
		if body != "" {
			body = strings.TrimRightFunc(piece[lead:], unicode.IsSpace)
			all = append(all, passage{line: line + strings.Count(piece[:lead], "\n"), text: body, terms: strings.Join(terms(body, true), " ")})
		}
		at = at + len(piece)
		line = line + strings.Count(piece, "\n")
	}
	return all
}

// firstCut is the length of a text's first passage. It leaves no scrap at the end.
func firstCut(text string) int {
	if len(text) <= passageSize {
		return len(text)
	}
	least := passageSize / 3
	most := min(passageSize, len(text)-passageSize/3)
	for _, mark := range breaks {
		if i := strings.LastIndex(text[least:most], mark); i >= 0 {
			return least + i + 1
		}
	}
	for most > least && !utf8.RuneStart(text[most]) {
		most--
	}
	return most
}

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:16]
}

// insertPassages adds those of a file or of an entry; the other is nil.
func insertPassages(ctx context.Context, tx *sql.Tx, file, entry any, passages []passage) error {
	for _, p := range passages {
		_, err := tx.ExecContext(ctx, `INSERT INTO passages (file, entry, page, line, hash, text) VALUES (?, ?, ?, ?, ?, ?)`, file, entry, p.page, p.line, hash(p.text), p.text)
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO words (rowid, terms) VALUES (last_insert_rowid(), ?)`, p.terms)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

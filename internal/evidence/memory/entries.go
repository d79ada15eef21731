package memory

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/workspace/scan"
)

// Entry is a note or a lesson in bob's own collection.
type Entry struct {
	ID     string    `json:"id"`
	Text   string    `json:"text"`
	At     time.Time `json:"at"`
	Lesson *Lesson   `json:"lesson,omitempty"` // nil for a note
}

// Lesson is the evidence for something that a run learnt.
type Lesson struct {
	Repo      string   `json:"repo"` // the repository's root
	Run       string   `json:"run"`
	Sprint    string   `json:"sprint"`
	Commit    string   `json:"commit"`
	Finding   string   `json:"finding"`
	Problem   string   `json:"problem"`
	Quote     string   `json:"quote"`
	Authors   []string `json:"authors"`   // model families
	Verifiers []string `json:"verifiers"` // model families
}

// MaxEntryBytes limits the text of a note or a lesson.
const MaxEntryBytes = 64 << 10

func (l *Lesson) check() error {
	for _, part := range [][2]string{{"run", l.Run}, {"commit", l.Commit}, {"finding", l.Finding}, {"quote", l.Quote}} {
		if strings.TrimSpace(part[1]) == "" {
			return usage.Errorf("a lesson is kept only with its evidence, and this one has no %s", part[0])
		}
	}
	for _, family := range l.Verifiers {
		if family != "" && !slices.ContainsFunc(l.Authors, func(author string) bool { return strings.EqualFold(author, family) }) {
			return nil
		}
	}
	return usage.Errorf("a lesson is kept only once a family other than its authors' has verified it")
}

// Remember stores a note or, if lesson is not nil, a lesson with its evidence. If the same note, or the same
// lesson for that repository, is already stored, Remember returns it unchanged.
func (s *Store) Remember(ctx context.Context, content string, lesson *Lesson) (e Entry, err error) {
	content = strings.TrimSpace(text.LF(content))
	secretKind, line := scan.FindSecret(content)
	switch {
	case content == "" || !text.IsText(content):
		return e, usage.Errorf("there is no text to remember")
	case len(content) > MaxEntryBytes:
		return e, usage.Errorf("the text is over %d KiB; save it as a file, and add its folder", MaxEntryBytes>>10)
	case line > 0:
		return e, usage.Errorf("line %d holds what looks like %s, and what is remembered goes to models; leave it out", line, secretKind)
	}
	key := "note"
	evidence := sql.NullString{}
	if lesson != nil {
		if err := lesson.check(); err != nil {
			return e, err
		}
		data, err := json.Marshal(lesson)
		if err != nil {
			return e, err
		}
		key = "lesson " + lesson.Repo
		evidence = sql.NullString{String: string(data), Valid: true}
	}
	id := fmt.Sprintf("%x", hash(key + "\x00" + content)[:6])
	err = s.inTransaction(ctx, func(tx *sql.Tx) error {
		kept, err := readEntries(ctx, tx, id)
		if err != nil {
			return err
		}
		if len(kept) > 0 {
			e = kept[0]
			return nil
		}
		e = Entry{ID: id, Text: content, At: time.Now().UTC(), Lesson: lesson}
		if _, err := tx.ExecContext(ctx, `INSERT INTO entries VALUES (?, ?, ?, ?)`, id, content, e.At.UnixNano(), evidence); err != nil {
			return err
		}
		return insertPassages(ctx, tx, nil, id, splitPassages(content))
	})
	return e, err
}

// Entries lists the notes and lessons, the oldest first.
func (s *Store) Entries(ctx context.Context) ([]Entry, error) { return readEntries(ctx, s.db, "") }

// readEntries returns the entry with an id, or all entries if id is "".
func readEntries(ctx context.Context, r querier, id string) (all []Entry, err error) {
	var e Entry
	var at int64
	var evidence []byte
	var decodeErr error
	err = forEachRow(ctx, r, []any{&e.ID, &e.Text, &at, &evidence}, func() {
		e.At = time.Unix(0, at).UTC()
		e.Lesson = nil
		if evidence != nil && decodeErr == nil {
			decodeErr = json.Unmarshal(evidence, &e.Lesson)
		}
		all = append(all, e)
	}, `SELECT id, text, at, lesson FROM entries WHERE ? IN ('', id) ORDER BY at, id`, id)
	if err != nil {
		return nil, err
	}
	return all, decodeErr
}

// Forget deletes a note or a lesson and returns it. It returns nil if there is none with that id.
func (s *Store) Forget(ctx context.Context, id string) (*Entry, error) {
	found, err := readEntries(ctx, s.db, id)
	if err != nil || id == "" || len(found) == 0 {
		return nil, err
	}
	return &found[0], s.erase(ctx, `DELETE FROM entries WHERE id = ?`, id)
}

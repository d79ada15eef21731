package recheck

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Record is a run's events, without the conversations, and the commits that its lanes were judged on.
type Record struct {
	Run     string
	Digest  string // of all entries
	Entries []journal.Entry
	Packs   [][]byte
}

// LoadRecord reads a run's record from the journal.
func LoadRecord(ctx context.Context, log journal.Log) (Record, error) {
	entries, err := log.Events(ctx, 0)
	if err != nil {
		return Record{}, err
	}
	r := Record{Run: log.Run, Entries: entries}
	for _, e := range entries {
		r.Digest = e.Chain(r.Digest)
	}
	kept, err := log.Thread(ctx, journal.SavedCommitsThread, 0)
	for _, e := range kept {
		if k, ok := e.Event.(journal.CommitSaved); ok {
			r.Packs = append(r.Packs, k.Pack)
		}
	}
	return r, err
}

// Board is the run's last board.
func (r Record) Board() (b board.Board) {
	for _, entry := range r.Entries {
		switch e := entry.Event.(type) {
		case journal.RunStarted:
			b = e.Board
		case journal.BoardChanged:
			b = e.Board
		}
	}
	return b
}

const format = 1

// line is one line of an exported record: its head, an event or a pack.
type line struct {
	Format int    `json:"bob_record,omitempty"`
	Run    string `json:"run,omitempty"`

	At     int64           `json:"at,omitempty"`
	Sprint string          `json:"sprint,omitempty"`
	Kind   journal.Kind    `json:"kind,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
	Digest string          `json:"digest,omitempty"` // of the record up to here; in the head, of all of it

	Pack []byte `json:"pack,omitempty"`
}

// Write exports the record as JSON Lines.
func (r Record) Write(w io.Writer) error {
	lines := []line{{Format: format, Run: r.Run, Digest: r.Digest}}
	digest := ""
	for _, e := range r.Entries {
		digest = e.Chain(digest)
		lines = append(lines, line{At: e.At.UnixMilli(), Sprint: e.Sprint, Kind: e.Kind, Data: e.Stored, Digest: digest})
	}
	for _, pack := range r.Packs {
		lines = append(lines, line{Pack: pack})
	}
	out := json.NewEncoder(w)
	for _, l := range lines {
		if err := out.Encode(l); err != nil {
			return err
		}
	}
	return nil
}

// ErrNoRecord says that a file is not a record at all.
var ErrNoRecord = errors.New("it is not a run's record; make one with `bob recheck --export FILE`")

// IsRecord reports whether a file begins as a record does.
func IsRecord(file io.Reader) bool {
	_, err := Read(io.LimitReader(file, 1000))
	return !errors.Is(err, ErrNoRecord)
}

const largestRecord = 1 << 30

// Read imports a record, and refuses one that has been changed or cut short.
func Read(from io.Reader) (Record, error) {
	in := json.NewDecoder(io.LimitReader(text.NewReader(from), largestRecord))
	var head line
	if err := in.Decode(&head); err != nil || head.Format == 0 {
		return Record{}, ErrNoRecord
	} else if head.Format != format {
		return Record{}, errors.New("it was written by a newer bob; upgrade to read it")
	}
	r := Record{Run: head.Run}
	for n := int64(2); ; n++ {
		var l line
		if err := in.Decode(&l); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return r, fmt.Errorf("the record is damaged, or over 1 GiB, at line %d: %w", n, err)
		} else if l.Pack != nil {
			r.Packs = append(r.Packs, l.Pack)
			continue
		}
		var data bytes.Buffer
		_ = json.Compact(&data, l.Data) // what is wrong with it shows in the digest
		e, err := journal.NewEntry(n, l.At, l.Sprint, l.Kind, data.Bytes())
		r.Digest = e.Chain(r.Digest)
		if r.Digest != l.Digest {
			return r, fmt.Errorf("the record has been changed at line %d: its digest does not follow from what it holds; if a tool has reformatted it, use the file as it was exported", n)
		} else if err != nil {
			return r, fmt.Errorf("line %d of the record cannot be read: %w", n, err)
		} else if !namesCommits(e.Event) {
			return r, fmt.Errorf("line %d of the record names something that is no commit", n)
		}
		r.Entries = append(r.Entries, e)
	}
	if r.Digest != head.Digest || len(r.Entries) == 0 {
		return r, errors.New("the record has been changed: events are missing from its end, or were added")
	}
	return r, nil
}

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// namesCommits keeps a stranger's text from reaching git as an option.
func namesCommits(event journal.Event) bool {
	switch e := event.(type) {
	case journal.RunStarted:
		return e.Commit == "" || commitID.MatchString(e.Commit)
	case journal.BaselineRecorded:
		return commitID.MatchString(e.Base)
	case journal.RoundStarted:
		return commitID.MatchString(e.Base)
	case journal.MergeRejected:
		return commitID.MatchString(e.Base)
	case journal.WorkSubmitted:
		return commitID.MatchString(e.Commit)
	case journal.BranchReviewed:
		return commitID.MatchString(e.Commit)
	case journal.SprintMerged:
		return commitID.MatchString(e.Commit)
	}
	return true
}

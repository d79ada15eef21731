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
	"bob/internal/workspace/home"
)

// Record is a run's events, without the conversations, together with the commits that its gates and critics
// judged.
type Record struct {
	Run string
	// Digest is the hash chain over all entries.
	Digest  string
	Entries []journal.Entry
	Packs   [][]byte
}

// LoadRecord reads a run's record from the journal. An empty id means the latest run of this repository.
func LoadRecord(ctx context.Context, h *home.Home, run string) (Record, error) {
	log, err := h.Find(ctx, run)
	if err != nil {
		return Record{}, err
	}
	entries, err := log.Events(ctx, 0)
	if err != nil {
		return Record{}, err
	}
	r := Record{Run: log.Run, Entries: entries}
	for _, e := range entries {
		r.Digest = e.Chain(r.Digest)
	}
	saved, err := log.Thread(ctx, journal.SavedCommitsThread, 0)
	for _, entry := range saved {
		if commit, ok := entry.Event.(journal.CommitSaved); ok {
			r.Packs = append(r.Packs, commit.Pack)
		}
	}
	return r, err
}

// Board returns the run's last board.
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

// format is the version of the exported file.
const format = 1

// line is one line of an exported record: its header, an event, or a git pack.
type line struct {
	Format int    `json:"bob_record,omitempty"`
	Run    string `json:"run,omitempty"`

	At     int64           `json:"at,omitempty"`
	Sprint string          `json:"sprint,omitempty"`
	Kind   journal.Kind    `json:"kind,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
	// Digest covers the record up to this event. In the header, it covers all of it.
	Digest string `json:"digest,omitempty"`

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

const maxRecordBytes = 1 << 30

// Read imports a record, and refuses one that has been changed or cut short.
func Read(from io.Reader) (Record, error) {
	in := json.NewDecoder(io.LimitReader(text.NewReader(from), maxRecordBytes))
	var header line
	if err := in.Decode(&header); err != nil || header.Format == 0 {
		return Record{}, ErrNoRecord
	}
	if header.Format != format {
		return Record{}, errors.New("it was written by a newer bob; upgrade to read it")
	}
	r := Record{Run: header.Run}
	for number := int64(2); ; number++ {
		var l line
		err := in.Decode(&l)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return r, fmt.Errorf("the record is damaged, or over 1 GiB, at line %d: %w", number, err)
		}
		if err := r.add(number, l); err != nil {
			return r, err
		}
	}
	if r.Digest != header.Digest || len(r.Entries) == 0 {
		return r, errors.New("the record has been changed: events are missing from its end, or were added")
	}
	return r, nil
}

// add adds the pack or the event on a line, after checking that the event continues the chain of digests.
func (r *Record) add(number int64, l line) error {
	if l.Pack != nil {
		r.Packs = append(r.Packs, l.Pack)
		return nil
	}
	var data bytes.Buffer
	// Data that cannot be compacted fails the check of the digest.
	_ = json.Compact(&data, l.Data)
	entry, err := journal.NewEntry(number, l.At, l.Sprint, l.Kind, data.Bytes())
	r.Digest = entry.Chain(r.Digest)
	switch {
	case r.Digest != l.Digest:
		return fmt.Errorf("the record has been changed at line %d: its digest does not follow from what it holds; "+
			"if a tool has reformatted it, use the file as it was exported", number)
	case err != nil:
		return fmt.Errorf("line %d of the record cannot be read: %w", number, err)
	case !hasValidCommits(entry.Event):
		return fmt.Errorf("line %d of the record names something that is no commit", number)
	}
	r.Entries = append(r.Entries, entry)
	return nil
}

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// hasValidCommits reports whether each commit that an event names is a full hash. This keeps a stranger's
// text from reaching git as an option.
func hasValidCommits(event journal.Event) bool {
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

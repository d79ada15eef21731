package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
	"bob/internal/workspace/git"
)

// Sprint is the review of one sprint.
type Sprint struct {
	Run      string             `json:"run"`
	Live     bool               `json:"live"`
	Status   status.Sprint      `json:"status"`
	Needs    []string           `json:"needs"`
	Concerns []Concern          `json:"concerns"` // that hold it up
	Evidence []journal.Evidence `json:"evidence"` // for each criterion
	Receipts *receipts.Sprint   `json:"receipts"`
	Log      []Line             `json:"log"`
	Diff     Diff               `json:"diff"`
	Threads  []string           `json:"transcripts"`
}

// Diff is a sprint's change: as it was merged, or else as it was last submitted.
type Diff struct {
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Files   []File `json:"files"`
	Missing string `json:"missing,omitempty"` // why it cannot be shown
}

// File is the change to one file.
type File struct {
	Path    string     `json:"path"`
	Note    string     `json:"note,omitempty"`
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	Lines   []DiffLine `json:"lines"`
	Cut     bool       `json:"cut,omitempty"` // it has more lines than these
}

// DiffLine is a line of a patch. Op is "+", "-" or " ", or "@" for the head of a hunk.
type DiffLine struct {
	Op   string `json:"op"`
	N    int    `json:"n,omitempty"` // in the new file
	Text string `json:"text"`
}

// Sprint returns the review of a sprint, if the run has it. Its diff is read from the user's repository.
func (v Run) Sprint(ctx context.Context, id string) (Sprint, bool) {
	all := append(slices.Clip(v.Status.Sprints), v.Status.Review)
	i := slices.IndexFunc(all, func(s status.Sprint) bool { return s.ID == id })
	if i < 0 {
		return Sprint{}, false
	}
	s, _ := v.state.Sprint(id)
	out := Sprint{Run: v.Status.ID, Live: v.Status.Live, Status: all[i], Needs: append([]string{}, v.Needs[id]...), Evidence: s.Criteria()[:len(all[i].Criteria)],
		Receipts: append(slices.Clip(v.Receipts.Sprints[:len(all)-1]), v.Receipts.Review)[i], Threads: []string{}, Diff: Diff{Files: []File{}},
		Concerns: slices.DeleteFunc(slices.Clone(v.Concerns), func(c Concern) bool { return !c.Blocks() || !slices.Contains(c.Sprints, id) }),
		Log:      slices.DeleteFunc(slices.Clone(v.lines), func(l Line) bool { return l.Sprint != id })}
	out.Diff.From, out.Diff.To = s.CommitRange()
	if out.Diff.To == "" {
		return out, true
	}
	user, err := git.Find(ctx, v.Clone)
	var patches []git.Patch
	if err == nil {
		patches, err = user.Diff(ctx, out.Diff.From, out.Diff.To)
	}
	if err != nil {
		out.Diff.Missing = fmt.Sprintf("It cannot be read from %s: %v", v.Status.Repository, err)
	}
	room := mostLines
	for _, p := range patches {
		f := fileOf(p, min(room, mostLines/4))
		out.Diff.Files = append(out.Diff.Files, f)
		room = room - len(f.Lines)
	}
	return out, true
}

const mostLines, longestLine = 6000, 2000

func fileOf(p git.Patch, room int) File {
	f := File{Path: p.Path(), Lines: []DiffLine{}}
	switch {
	case p.IsNew:
		f.Note = "new"
	case p.IsDelete:
		f.Note = "deleted"
	case p.IsRename:
		f.Note = "was " + p.OldName
	}
	if p.IsBinary {
		f.Note = strings.TrimSpace(f.Note + " binary")
	} else if p.NewMode != 0 && p.NewMode != 0o100644 || p.NewMode != 0 && p.OldMode != 0 {
		f.Note = strings.TrimSpace(fmt.Sprintf("%s mode %o", f.Note, uint32(p.NewMode)))
	}
	add := func(l DiffLine) {
		f.Cut = len(f.Lines) == room
		if !f.Cut {
			f.Lines = append(f.Lines, l)
		}
	}
	for _, hunk := range p.TextFragments {
		f.Added = f.Added + int(hunk.LinesAdded)
		f.Removed = f.Removed + int(hunk.LinesDeleted)
		add(DiffLine{Op: "@", Text: strings.TrimSpace(hunk.Header())})
		n := int(hunk.NewPosition)
		for _, line := range hunk.Lines {
			l := DiffLine{Op: line.Op.String(), Text: text.Clip(strings.TrimRight(line.Line, "\r\n"), longestLine)}
			if line.Op != gitdiff.OpDelete {
				l.N = n
				n = n + 1
			}
			add(l)
		}
	}
	return f
}

// Transcript is one conversation with models.
type Transcript struct {
	Run      string    `json:"run"`
	Thread   string    `json:"thread"`
	Messages []Message `json:"messages"`
}

// Message is one turn of it.
type Message struct {
	From  llm.Speaker    `json:"from"`
	Model string         `json:"model,omitempty"`
	Text  string         `json:"text"`
	Calls []llm.ToolCall `json:"calls,omitempty"`
}

// LoadTranscript reads a conversation.
func LoadTranscript(ctx context.Context, log journal.Log, thread string) (Transcript, error) {
	t := Transcript{Run: log.Run, Thread: thread}
	all, err := journal.All[journal.MessageAdded](ctx, log, thread)
	for _, said := range all {
		t.Messages = append(t.Messages, Message{said.Message.From, said.By.Model, said.Message.Text, said.Message.Calls})
	}
	return t, err
}

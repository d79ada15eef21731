package dashboard

import (
	"context"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"bob/internal/base/text"
	"bob/internal/workspace/git"
)

// Diff is a sprint's change as it was merged, or before that as it was last submitted.
type Diff struct {
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
	Files []File `json:"files"`
	// Missing says why the change cannot be shown, if it cannot.
	Missing string `json:"missing,omitempty"`
}

// File is the change to one file.
type File struct {
	Path string `json:"path"`
	// Note says whether the file is new, deleted, renamed or binary, and gives its mode if that is unusual or changed.
	Note    string     `json:"note,omitempty"`
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	Lines   []DiffLine `json:"lines"`
	// Truncated is set if the change has more lines than Lines holds. Added and Removed still count them all.
	Truncated bool `json:"cut,omitempty"`
}

// DiffLine is a line of a patch.
type DiffLine struct {
	// Op is "+", "-" or " ", or "@" for the header of a hunk.
	Op string `json:"op"`
	// Number is the line's number in the new file. It is 0 for a removed line and for a header.
	Number int    `json:"n,omitempty"`
	Text   string `json:"text"`
}

// These limits keep a page small, however large the change is.
const (
	maxDiffLines = 6000
	maxFileLines = maxDiffLines / 4
	maxLineBytes = 2000
)

// regularFileMode is git's mode for a file that is neither executable nor a link.
const regularFileMode = 0o100644

// loadDiff returns the change between two commits. It is empty if to is, because nothing was submitted.
func (r Run) loadDiff(ctx context.Context, from, to string) Diff {
	diff := Diff{From: from, To: to, Files: []File{}}
	if to == "" {
		return diff
	}
	var patches []git.Patch
	repo, err := git.Find(ctx, r.RepoDir)
	if err == nil {
		patches, err = repo.Diff(ctx, from, to)
	}
	if err != nil {
		diff.Missing = fmt.Sprintf("The change cannot be read from %s: %v", r.Status.Repository, err)
	}
	linesLeft := maxDiffLines
	for _, p := range patches {
		file := newFile(p, min(linesLeft, maxFileLines))
		diff.Files = append(diff.Files, file)
		linesLeft -= len(file.Lines)
	}
	return diff
}

func newFile(p git.Patch, maxLines int) File {
	f := File{Path: p.Path(), Note: fileNote(p), Lines: []DiffLine{}}
	add := func(line DiffLine) {
		if len(f.Lines) < maxLines {
			f.Lines = append(f.Lines, line)
		} else {
			f.Truncated = true
		}
	}
	for _, hunk := range p.TextFragments {
		f.Added += int(hunk.LinesAdded)
		f.Removed += int(hunk.LinesDeleted)
		add(DiffLine{Op: "@", Text: strings.TrimSpace(hunk.Header())})
		number := int(hunk.NewPosition)
		for _, l := range hunk.Lines {
			line := DiffLine{Op: l.Op.String(), Text: text.Clip(strings.TrimRight(l.Line, "\r\n"), maxLineBytes)}
			if l.Op != gitdiff.OpDelete {
				line.Number = number
				number++
			}
			add(line)
		}
	}
	return f
}

func fileNote(p git.Patch) string {
	var notes []string
	switch {
	case p.IsNew:
		notes = append(notes, "new")
	case p.IsDelete:
		notes = append(notes, "deleted")
	case p.IsRename:
		notes = append(notes, "was "+p.OldName)
	}
	// A patch gives a new mode only for a new file or a change of mode.
	showMode := p.NewMode != 0 && (p.NewMode != regularFileMode || p.OldMode != 0)
	if p.IsBinary {
		notes = append(notes, "binary")
	} else if showMode {
		notes = append(notes, fmt.Sprintf("mode %o", uint32(p.NewMode)))
	}
	return strings.Join(notes, " ")
}

package memory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"bob/internal/evidence/document"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/scan"
)

// maxTextBytes limits a file other than a PDF, because a larger one is probably data or a log.
const maxTextBytes = 8 << 20

// A file system's clock advances in ticks: a few milliseconds, or up to two seconds on old file systems.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second
)

// stableStamp returns the stamp to store for a file that is about to be read. A second edit in the same tick as
// the last would not change the stamp, so settle waits for that tick to end. If that would take long, it
// returns "", and the next refresh reads the file again.
func stableStamp(ctx context.Context, info fs.FileInfo) string {
	stamp, changed := corpus.Stamp(info)
	tick := fineTick
	if changed.Nanosecond() == 0 {
		tick = coarseTick
	}
	wait := time.Until(changed.Add(tick))
	if wait > fineTick || ctx.Err() != nil {
		return ""
	}
	time.Sleep(wait)
	return stamp
}

// readPassages returns a file's passages. Any error other than a [*fs.PathError] is the reason why the file is not
// indexed.
func readPassages(ctx context.Context, dir fs.FS, name string, size int64) (passages []passage, err error) {
	maxBytes := int64(maxTextBytes)
	if strings.EqualFold(path.Ext(name), ".pdf") {
		maxBytes = document.MaxBytes
	}
	if size > maxBytes {
		return nil, fmt.Errorf("it is over %d MiB", maxBytes>>20)
	}
	f, err := dir.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxBytes))
	if err != nil {
		return nil, err
	}
	d, err := document.Read(ctx, name, bytes.NewReader(data))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), name+": "))
	}
	if secretKind, line := scan.FindSecret(d.Text); line > 0 {
		return nil, fmt.Errorf("it holds what looks like %s", secretKind)
	}
	if d.Pages != nil {
		return splitPages(d), nil
	}
	passages = splitPassages(d.Text)
	if document.IsHTML(name, data) {
		source := document.NewSourceMap(data)
		for i, p := range passages {
			passages[i].line = source.Line(p.text)
		}
	}
	return passages, nil
}

// splitPages splits each page of a PDF separately, so that no passage spans two pages.
func splitPages(d document.Document) (all []passage) {
	ends := append(d.Pages[1:], len(d.Text))
	for i, start := range d.Pages {
		for _, p := range splitPassages(d.Text[start:ends[i]]) {
			p.page = i + 1
			all = append(all, p)
		}
	}
	return all
}

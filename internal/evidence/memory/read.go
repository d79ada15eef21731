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

// largestText is in bytes. More than this is data or a log. A PDF may be as large as any document.
const largestText = 8 << 20

// A file system's clock moves in ticks: of a few milliseconds, or on old ones of up to two seconds.
const fineTick, coarseTick = 20 * time.Millisecond, 2 * time.Second

// settle returns the stamp to keep for a file that is about to be read. A second
// edit in the tick of the last would not change it, so the tick is waited out.
// Where that would take long, there is no stamp yet, and the file is read again.
func settle(ctx context.Context, info fs.FileInfo) string {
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

// read returns a file's passages. An error that is no [*fs.PathError] says why the file is not for the index.
func read(ctx context.Context, dir fs.FS, name string, size int64) (passages []passage, err error) {
	largest := int64(largestText)
	if strings.EqualFold(path.Ext(name), ".pdf") {
		largest = document.MaxBytes
	}
	if size > largest {
		return nil, fmt.Errorf("it is over %d MiB", largest>>20)
	}
	f, err := dir.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, largest))
	if err != nil {
		return nil, err
	}
	d, err := document.Read(ctx, name, bytes.NewReader(data))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), name+": "))
	}
	if sort, line := scan.FindSecret(d.Text); line > 0 {
		return nil, fmt.Errorf("it holds what looks like %s", sort)
	}
	if d.Pages != nil {
		passages = pages(d)
	} else if passages = cut(d.Text); document.IsHTML(name, data) {
		source := document.NewSourceMap(data)
		for i, p := range passages {
			passages[i].line = source.Line(p.text)
		}
	}
	return passages, nil
}

// pages cuts each page of a PDF apart, so that all of a passage is on the page that it names.
func pages(d document.Document) (all []passage) {
	ends := append(d.Pages[1:], len(d.Text))
	for i, start := range d.Pages {
		for _, p := range cut(d.Text[start:ends[i]]) {
			p.page = i + 1
			all = append(all, p)
		}
	}
	return all
}

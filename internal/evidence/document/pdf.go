package document

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"bob/internal/base/text"
)

// pdfiumCache caches PDFium's machine code for the life of the process, because compiling it takes seconds.
var pdfiumCache = sync.OnceValue(wazero.NewCompilationCache)

const (
	pdfTimeout        = 5 * time.Minute
	maxPDFMemoryPages = 1 << 30 / 65536 // 1 GiB, in WebAssembly pages
)

// fromPDF extracts the text of each page. PDFium runs as WebAssembly without a file system, so a hostile
// document can reach nothing.
func fromPDF(ctx context.Context, data []byte) (d Document, err error) {
	ctx, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	runtime := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithCompilationCache(pdfiumCache()).
		WithMemoryLimitPages(maxPDFMemoryPages).
		WithCloseOnContextDone(true)
	pool, err := webassembly.Init(webassembly.Config{
		Context:       ctx,
		MaxTotal:      1,
		FSConfig:      wazero.NewFSConfig(),
		Stdout:        io.Discard,
		Stderr:        io.Discard,
		RuntimeConfig: runtime,
	})
	if err != nil {
		return d, err
	}
	defer pool.Close()
	pdfium, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return d, err
	}
	defer pdfium.Close()
	opened, err := pdfium.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return d, fmt.Errorf("the PDF cannot be opened (%w); save it again, with no password", err)
	}
	count, err := pdfium.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return d, err
	}
	var content strings.Builder
	for i := range count.PageCount {
		index := &requests.PageByIndex{Document: opened.Document, Index: i}
		page, err := pdfium.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: index}})
		if err != nil {
			return d, fmt.Errorf("page %d: %w", i+1, err)
		}
		d.Pages = append(d.Pages, content.Len())
		// PDFium puts the byte 0x02 where a word was hyphenated at the end of a line.
		content.WriteString(text.LF(strings.ReplaceAll(page.Text, "\x02", "")) + "\n")
		if content.Len() > MaxBytes {
			return d, fmt.Errorf("its text is over %d MiB; split it", MaxBytes>>20)
		}
	}
	d.Text = content.String()
	return d, nil
}

// Package document extracts the text of a source: plain text, Markdown, code, HTML or PDF. Start reading at
// [Read], which takes a file, and [ReadResponse], which takes a web server's reply.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"bob/internal/base/text"
)

// Document is the text of a source, in UTF-8 and with LF line endings.
type Document struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"` // Only an HTML page has a title.
	Text  string `json:"text"`
	// Pages holds the byte offset in Text at which each page of a PDF begins.
	Pages []int `json:"pages,omitempty"`
}

// MaxBytes limits the size of a file, and of the text that is extracted from a PDF.
const MaxBytes = 64 << 20

// Open reads the file at path as [Read] does.
func Open(ctx context.Context, path string) (Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return Document{}, err
	}
	defer file.Close()
	return Read(ctx, path, file)
}

// Read extracts the text of a source. It recognises a PDF by its first bytes and HTML by [IsHTML], and reads
// all else as plain text.
func Read(ctx context.Context, name string, r io.Reader) (d Document, err error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	switch {
	case err != nil:
		return d, err
	case len(data) > MaxBytes:
		err = fmt.Errorf("it is over %d MiB; split it", MaxBytes>>20)
	case http.DetectContentType(data) == "application/pdf":
		d, err = fromPDF(ctx, data)
	case IsHTML(name, data):
		d, err = fromHTML(data, "", nil)
	default:
		d, err = fromText(bytes.NewReader(data))
	}
	return d.withName(name, err)
}

// IsHTML reports whether a file is a web page, by its extension or, if it has none, by its first bytes.
func IsHTML(name string, data []byte) bool {
	ext := strings.ToLower(filepath.Ext(name))
	if ext == "" {
		return strings.HasPrefix(http.DetectContentType(data), "text/html")
	}
	return slices.Contains([]string{".html", ".htm", ".xhtml"}, ext)
}

// ReadResponse extracts the text of a web server's reply, using its media type and the charset that it
// declared, if any. It keeps only the main content of an HTML page.
func ReadResponse(ctx context.Context, name, mediaType, charsetName string, data []byte) (d Document, err error) {
	declared, _ := charset.Lookup(charsetName)
	switch {
	case mediaType == "application/pdf":
		d, err = fromPDF(ctx, data)
	case mediaType == "text/html" || mediaType == "application/xhtml+xml":
		d, err = fromHTML(data, charsetName, keepMainContent)
	case declared != nil:
		d, err = fromText(text.NewReaderAs(bytes.NewReader(data), declared))
	default:
		d, err = fromText(bytes.NewReader(data))
	}
	return d.withName(name, err)
}

func fromText(r io.Reader) (d Document, err error) {
	d.Text, err = text.Read(r, 2*MaxBytes)
	if !text.IsText(d.Text) {
		err = errors.New("it is not UTF-8 text, HTML or PDF; save it as one of those")
	}
	return d, err
}

// withName sets the document's name and prefixes err with it. A document without text is an error.
func (d Document) withName(name string, err error) (Document, error) {
	if err == nil && strings.TrimSpace(d.Text) == "" {
		err = errors.New("it holds no text")
		if d.Pages != nil {
			err = errors.New("it holds no text; a scan needs OCR first")
		}
	}
	d.Name = name
	if err != nil {
		return d, fmt.Errorf("%s: %w", name, err)
	}
	return d, nil
}

// FromText returns a document for text that is already decoded.
func FromText(name, content string) Document { return Document{Name: name, Text: text.LF(content)} }

// Position is a place in a document's text. In a PDF, lines count from the top of the page.
type Position struct {
	Page   int `json:"page,omitempty"`
	Line   int `json:"line"`
	Column int `json:"column"` // in characters
}

// At returns the position of a byte offset in the document's text.
func (d Document) At(offset int) Position {
	page, _ := slices.BinarySearch(d.Pages, offset+1)
	before := d.Text[:offset]
	if page > 0 {
		before = before[d.Pages[page-1]:]
	}
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return Position{Page: page, Line: 1 + strings.Count(before, "\n"), Column: 1 + utf8.RuneCountInString(before[lineStart:])}
}

func (p Position) String() string {
	if p.Page > 0 {
		return fmt.Sprintf("page %d, line %d", p.Page, p.Line)
	}
	return fmt.Sprint("line ", p.Line)
}

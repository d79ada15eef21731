// Package document reads a source as text: plain text, Markdown, code, HTML or PDF.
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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bob/internal/base/text"
)

// Document is a source's text, with plain line endings.
type Document struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"` // of an HTML page
	Text  string `json:"text"`
	Pages []int  `json:"pages,omitempty"` // the byte of Text at which each begins, in a PDF
}

// MaxBytes is in bytes, of a file and of its text.
const MaxBytes = 64 << 20

// Open reads a file.
func Open(ctx context.Context, path string) (Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return Document{}, err
	}
	defer file.Close()
	return Read(ctx, path, file)
}

// Read tells a source's format by its name, or else by how it begins.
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
	return d.named(name, err)
}

// IsHTML reports whether a file is a web page.
func IsHTML(name string, data []byte) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return slices.Contains([]string{".html", ".htm", ".xhtml"}, ext) || ext == "" && strings.HasPrefix(http.DetectContentType(data), "text/html")
}

// ReadResponse reads what a web server sent, by its media type and the charset that
// it named, if any. Of an HTML page, only the main content is kept.
func ReadResponse(ctx context.Context, name, mediaType, encoding string, data []byte) (d Document, err error) {
	switch known, _ := charset.Lookup(encoding); {
	case mediaType == "application/pdf":
		d, err = fromPDF(ctx, data)
	case mediaType == "text/html" || mediaType == "application/xhtml+xml":
		d, err = fromHTML(data, encoding, keepContent)
	case known != nil:
		d, err = fromText(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(known.NewDecoder())))
	default:
		d, err = fromText(bytes.NewReader(data))
	}
	return d.named(name, err)
}

func fromText(r io.Reader) (d Document, err error) {
	d.Text, err = text.Read(r, 2*MaxBytes)
	if !text.IsText(d.Text) {
		err = errors.New("it is not UTF-8 text, HTML or PDF; save it as one of those")
	}
	return d, err
}

// named gives a document, or the failure to read it, its name.
func (d Document) named(name string, err error) (Document, error) {
	if err == nil && strings.TrimSpace(d.Text) == "" {
		err = errors.New("it holds no text" + map[bool]string{true: "; a scan needs OCR first"}[d.Pages != nil])
	}
	d.Name = name
	if err != nil {
		return d, fmt.Errorf("%s: %w", name, err)
	}
	return d, nil
}

// FromText is a document of text that is already at hand.
func FromText(name, content string) Document { return Document{Name: name, Text: text.LF(content)} }

// Position is a place in a document's text. In a PDF, lines count from the top of the page.
type Position struct {
	Page   int `json:"page,omitempty"`
	Line   int `json:"line"`
	Column int `json:"column"` // in characters
}

// At is the position of a byte.
func (d Document) At(offset int) Position {
	page, _ := slices.BinarySearch(d.Pages, offset+1)
	before := d.Text[:offset]
	if page > 0 {
		before = before[d.Pages[page-1]:]
	}
	return Position{page, 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])}
}

func (p Position) String() string {
	if p.Page > 0 {
		return fmt.Sprintf("page %d, line %d", p.Page, p.Line)
	}
	return fmt.Sprint("line ", p.Line)
}

package fetch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
)

const (
	pdfType = "application/pdf"

	maxPDFBytes  = 32 << 20
	maxTextBytes = 8 << 20
)

var readableTypes = []string{"text/html", "application/xhtml+xml", pdfType, "text/plain", "text/markdown", "text/x-markdown", "application/json"}

// body is a page as it was received.
type body struct {
	mediaType, charset string
	data               []byte
}

// readBody reads a reply's body. It rejects media types that bob cannot read, and bodies that are too large.
func readBody(res *http.Response) (b body, err error) {
	if err := checkResponse(res); err != nil {
		return b, err
	}
	header := res.Header.Get("Content-Type")
	kind, _, _ := strings.Cut(header, ";")
	// If the parameters are malformed, the media type alone is enough.
	_, params, _ := mime.ParseMediaType(header)
	b.mediaType = strings.ToLower(strings.TrimSpace(kind))
	b.charset = params["charset"]

	r := bufio.NewReader(res.Body)
	// File servers often send a PDF as application/octet-stream.
	if b.mediaType == "" || strings.HasSuffix(b.mediaType, "/octet-stream") {
		start, err := r.Peek(512)
		if err != nil && !errors.Is(err, io.EOF) {
			return b, err
		}
		detected, _, _ := strings.Cut(http.DetectContentType(start), ";")
		if b.mediaType == "" || detected == pdfType {
			b.mediaType = detected
		}
	}
	if !slices.Contains(readableTypes, b.mediaType) && !strings.HasSuffix(b.mediaType, "+json") {
		return b, fmt.Errorf("its type is %.60s, and bob reads only HTML, PDF, plain text, Markdown and JSON", b.mediaType)
	}
	maxBytes := maxTextBytes
	if b.mediaType == pdfType {
		maxBytes = maxPDFBytes
	}
	if res.ContentLength <= int64(maxBytes) {
		b.data, err = io.ReadAll(io.LimitReader(r, int64(maxBytes)+1))
	}
	if res.ContentLength > int64(maxBytes) || len(b.data) > maxBytes {
		return b, fmt.Errorf("it is over %d MiB; save it yourself, and give the file", maxBytes>>20)
	}
	return b, err
}

// checkResponse returns an error unless the reply is a complete, uncompressed page. The transport has already
// decoded gzip.
func checkResponse(res *http.Response) error {
	if res.StatusCode != http.StatusOK && res.StatusCode != http.StatusNonAuthoritativeInfo {
		return fmt.Errorf("the server answered %s", statusText(res))
	}
	if coding := res.Header.Get("Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		return fmt.Errorf("it is encoded as %.60s, which bob did not ask for", coding)
	}
	return nil
}

// statusText describes a reply's status with the standard text, because the server's own text is not trusted.
func statusText(res *http.Response) string {
	return strings.TrimSpace(fmt.Sprint("HTTP ", res.StatusCode, " ", http.StatusText(res.StatusCode)))
}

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
	pdf = "application/pdf"

	largestPDF  = 32 << 20
	largestText = 8 << 20
)

var readable = []string{"text/html", "application/xhtml+xml", pdf, "text/plain", "text/markdown", "text/x-markdown", "application/json"}

// body is a page as it was received.
type body struct {
	mediaType, charset string
	data               []byte
}

func readBody(res *http.Response) (b body, err error) {
	if err := usable(res); err != nil {
		return b, err
	}
	header := res.Header.Get("Content-Type")
	kind, _, _ := strings.Cut(header, ";")
	_, params, _ := mime.ParseMediaType(header) // the type is enough when the rest is garbled
	b.mediaType = strings.ToLower(strings.TrimSpace(kind))
	b.charset = params["charset"]

	r := bufio.NewReader(res.Body)
	// Stores of files often send a PDF as mere bytes.
	if b.mediaType == "" || strings.HasSuffix(b.mediaType, "/octet-stream") {
		start, err := r.Peek(512)
		if err != nil && !errors.Is(err, io.EOF) {
			return b, err
		}
		if seen, _, _ := strings.Cut(http.DetectContentType(start), ";"); b.mediaType == "" || seen == pdf {
			b.mediaType = seen
		}
	}
	if !slices.Contains(readable, b.mediaType) && !strings.HasSuffix(b.mediaType, "+json") {
		return b, fmt.Errorf("its type is %.60s, and bob reads only HTML, PDF, plain text, Markdown and JSON", b.mediaType)
	}
	most := largestText
	if b.mediaType == pdf {
		most = largestPDF
	}
	if res.ContentLength <= int64(most) {
		b.data, err = io.ReadAll(io.LimitReader(r, int64(most)+1))
	}
	if res.ContentLength > int64(most) || len(b.data) > most {
		return b, fmt.Errorf("it is over %d MiB; save it yourself, and give the file", most>>20)
	}
	return b, err
}

// usable refuses a reply that is not a whole page. The transport has already undone gzip.
func usable(res *http.Response) error {
	if res.StatusCode != http.StatusOK && res.StatusCode != http.StatusNonAuthoritativeInfo {
		return fmt.Errorf("the server answered %s", status(res))
	}
	if coding := res.Header.Get("Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		return fmt.Errorf("it is encoded as %.60s, which bob did not ask for", coding)
	}
	return nil
}

// status leaves out the server's own words.
func status(res *http.Response) string {
	return strings.TrimSpace(fmt.Sprint("HTTP ", res.StatusCode, " ", http.StatusText(res.StatusCode)))
}

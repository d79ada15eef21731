package fake

import (
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"strings"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
)

// UnmarshalJSON reads a message whose content is a string, or parts of text and images.
func (m *Message) UnmarshalJSON(data []byte) error {
	type fields Message
	sent := struct {
		*fields
		Content json.RawMessage `json:"content"`
	}{fields: (*fields)(m)}
	if err := json.Unmarshal(data, &sent); err != nil {
		return err
	}
	for _, part := range gjson.ParseBytes(sent.Content).Array() {
		if !part.IsObject() {
			m.Content = part.Str
			continue
		}
		m.Content += part.Get("text").Str
		if url := part.Get("image_url.url"); url.Exists() {
			encoded := strings.TrimPrefix(url.Str, "data:image/png;base64,")
			img, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
			if err != nil {
				return err
			}
			m.images = append(m.images, img)
			m.imageBytes += len(url.Str)
		}
	}
	return nil
}

// Images returns all the images in the request, in order.
func (c Call) Images() (images []image.Image) {
	for _, m := range c.Messages {
		images = append(images, m.images...)
	}
	return images
}

// promptTokens returns the tokens that are billed for the request.
func (c Call) promptTokens() int {
	text := c.Size
	patches := 0
	for _, m := range c.Messages {
		text -= m.imageBytes
	}
	for _, img := range c.Images() {
		patches += llm.Image{Width: img.Bounds().Dx(), Height: img.Bounds().Dy()}.Tokens()
	}
	return text/4 + patches
}

package llm

import "encoding/base64"

// Image is a picture that goes with a message from the user.
type Image struct {
	PNG           []byte
	Width, Height int
}

// PatchSize is the side of the square that most models make one token of.
const PatchSize = 28

// The dearest known count is gpt-4o-mini's: 2,833 tokens, and 5,667 for each tile.
const (
	tile       = 512
	mostAtOnce = 3000
	mostInTile = 6000
)

// Base64 is the PNG in base 64.
func (i Image) Base64() string { return base64.StdEncoding.EncodeToString(i.PNG) }

// URL is the image as a data URL.
func (i Image) URL() string { return "data:image/png;base64," + i.Base64() }

// Tokens is about how much of a context the image takes.
func (i Image) Tokens() int { return i.squares(PatchSize) }

func (i Image) mostTokens() int { return mostAtOnce + mostInTile*i.squares(tile) }

func (i Image) squares(side int) int {
	return ((i.Width + side - 1) / side) * ((i.Height + side - 1) / side)
}

// Images are those of all the messages.
func (r Request) Images() (images []Image) {
	for _, m := range r.Messages {
		images = append(images, m.Images...)
	}
	return images
}

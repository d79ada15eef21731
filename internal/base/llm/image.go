package llm

import "encoding/base64"

// Image is a picture that is attached to a user message.
type Image struct {
	PNG           []byte
	Width, Height int
}

// PatchSize is the side, in pixels, of the square that most models count as one token.
const PatchSize = 28

// These limits round up the most expensive known count, gpt-4o-mini's: 2,833 tokens, plus 5,667 for each tile.
const (
	tileSize         = 512
	maxBaseTokens    = 3000
	maxTokensPerTile = 6000
)

// Base64 returns the PNG in base 64.
func (i Image) Base64() string { return base64.StdEncoding.EncodeToString(i.PNG) }

// URL returns the image as a data URL.
func (i Image) URL() string { return "data:image/png;base64," + i.Base64() }

// Tokens estimates how many tokens of a context the image takes.
func (i Image) Tokens() int { return i.squares(PatchSize) }

// maxTokens returns an upper bound on the tokens that a provider bills for the image.
func (i Image) maxTokens() int { return maxBaseTokens + maxTokensPerTile*i.squares(tileSize) }

// squares returns how many squares of the given side cover the image.
func (i Image) squares(side int) int {
	return ((i.Width + side - 1) / side) * ((i.Height + side - 1) / side)
}

// Images returns the images of all the messages.
func (r Request) Images() (images []Image) {
	for _, m := range r.Messages {
		images = append(images, m.Images...)
	}
	return images
}

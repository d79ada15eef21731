package llm

// What chat templates add around each message and tool, in bytes.
const (
	messageFrame = 32
	toolFrame    = 96
)

// bytesPerToken is on the low side for code, so estimates err high.
const bytesPerToken = 3

// Size is the length of a message in bytes, with its frame. An image counts as the text that would take its room.
func (m Message) Size() int {
	n := messageFrame + len(m.Text) + len(m.CallID)
	for _, c := range m.Calls {
		n += messageFrame + len(c.ID) + len(c.Name) + len(c.Args)
	}
	for _, i := range m.Images {
		n += BytesForTokens(i.Tokens())
	}
	if m.Echo != nil {
		n += len(m.Echo.Data)
	}
	return n
}

// Size is the length of the prompt in bytes.
func (r Request) Size() int {
	n := 0
	for _, m := range r.Messages {
		n += m.Size()
	}
	for _, t := range r.Tools {
		n += toolFrame + len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return n
}

// MaxPromptTokens bounds the prompt's tokens from above. No tokenizer makes more than one token of a byte.
func (r Request) MaxPromptTokens() int {
	n := r.Size()
	for _, i := range r.Images() {
		n += i.mostTokens()
	}
	return n
}

// BytesForTokens estimates how much text fits in so many tokens.
func BytesForTokens(tokens int) int { return tokens * bytesPerToken }

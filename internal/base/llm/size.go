package llm

// These are the bytes that chat templates add around each message and each tool.
const (
	messageOverheadBytes = 32
	toolOverheadBytes    = 96
)

// bytesPerToken is low for code, so that estimates of tokens err on the high side.
const bytesPerToken = 3

// Size returns the length of a message in bytes, with what a chat template adds. An image counts as the text
// that would take as many tokens.
func (m Message) Size() int {
	n := messageOverheadBytes + len(m.Text) + len(m.CallID)
	for _, c := range m.Calls {
		n += messageOverheadBytes + len(c.ID) + len(c.Name) + len(c.Args)
	}
	for _, i := range m.Images {
		n += BytesForTokens(i.Tokens())
	}
	if m.Echo != nil {
		n += len(m.Echo.Data)
	}
	return n
}

// Size returns the length of the prompt in bytes.
func (r Request) Size() int {
	n := 0
	for _, m := range r.Messages {
		n += m.Size()
	}
	for _, t := range r.Tools {
		n += toolOverheadBytes + len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return n
}

// MaxPromptTokens returns an upper bound on the prompt's tokens. No tokenizer makes more than one token from
// a byte.
func (r Request) MaxPromptTokens() int {
	n := r.Size()
	for _, i := range r.Images() {
		n += i.maxTokens()
	}
	return n
}

// BytesForTokens estimates how many bytes of text fit in a number of tokens.
func BytesForTokens(tokens int) int { return tokens * bytesPerToken }

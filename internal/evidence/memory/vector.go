package memory

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// vector is an embedding of length 1, so that a dot product is a cosine.
type vector []float32

// normalize scales a raw embedding to length 1. It rejects the degenerate ones that a broken or half-loaded server
// gives.
func normalize(raw []float32) (vector, error) {
	var sum float64
	for _, x := range raw {
		sum += float64(x) * float64(x)
	}
	switch {
	case math.IsNaN(sum) || math.IsInf(sum, 0):
		return nil, errors.New("it gave a vector that holds NaN, or something else that is no number")
	case sum == 0:
		return nil, errors.New("it gave an empty or zero vector")
	case slices.Min(raw) == slices.Max(raw):
		return nil, errors.New("it gave a constant vector")
	}
	v := make(vector, len(raw))
	for i, x := range raw {
		v[i] = float32(float64(x) / math.Sqrt(sum))
	}
	return v, nil
}

func (v vector) encode() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, []float32(v))
	return data
}

// cosine returns the similarity of v and a stored vector of the same dimension.
func (v vector) cosine(stored []byte) float64 {
	var sum float32
	for i, x := range v {
		sum += x * math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:]))
	}
	return float64(sum)
}

// validateVectors validates an embedder's reply to some texts, and returns the normalised vectors.
func validateVectors(texts []string, raw [][]float32) ([]vector, error) {
	if len(raw) != len(texts) {
		return nil, fmt.Errorf("it gave %d vectors for %d texts", len(raw), len(texts))
	}
	vectors := make([]vector, len(raw))
	first := map[string]string{}
	for i := range raw {
		v, err := normalize(raw[i])
		if err != nil {
			return nil, err
		}
		if len(v) != len(raw[0]) {
			return nil, fmt.Errorf("it gave vectors of dimension %d and of %d", len(raw[0]), len(v))
		}
		key := string(v.encode())
		if other, ok := first[key]; ok && distinctivePrefix(other) != distinctivePrefix(texts[i]) {
			return nil, errors.New("it gave the same vector for different texts")
		}
		vectors[i] = v
		first[key] = texts[i]
	}
	return vectors, nil
}

// distinctivePrefix returns the part of a text that any embedder can tell apart. A working embedder may ignore case,
// spacing, a script that it does not know, a very long word, and everything beyond its context.
func distinctivePrefix(text string) string {
	const (
		maxWordBytes = 64
		maxLetters   = 40
	)
	words := slices.DeleteFunc(strings.Fields(fold(text)), func(word string) bool { return len(word) > maxWordBytes })
	kept := slices.DeleteFunc([]rune(strings.Join(words, "")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return string(slices.DeleteFunc(kept[:min(len(kept), maxLetters)], func(r rune) bool { return r >= utf8.RuneSelf }))
}

// truncate returns at most the first size bytes of a text, without splitting a character.
func truncate(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// fingerprint identifies the embedder that made some vectors.
type fingerprint struct {
	// model is the embedder's id. It is empty while the index has no vectors.
	model string
	// probe is the embedder's vector for probeText, which also gives the dimension.
	probe []byte
}

// minProbeCosine is the lowest cosine between two vectors that the same weights give for one text. Differences from
// batching and rounding stay well above it.
const minProbeCosine = 0.995

// checkCompatible returns an error if a model's vectors cannot be compared with those that have this fingerprint.
func (f fingerprint) checkCompatible(model string, probe vector) error {
	var what string
	switch {
	case f.model == "":
		return nil
	case f.model != model:
		what = fmt.Sprintf("it is %s, and the index was made by %s", model, f.model)
	case len(f.probe) != 4*len(probe):
		what = fmt.Sprintf("its vectors have dimension %d, and those of the index %d", len(probe), len(f.probe)/4)
	case probe.cosine(f.probe) < minProbeCosine:
		what = "its weights are not those that made the index, though its id is the same"
	default:
		return nil
	}
	return fmt.Errorf("%s; `bob memory reindex` switches the index to it", what)
}

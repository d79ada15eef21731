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

// vector has length 1, so that a dot product is a cosine.
type vector []float32

// unit refuses what a broken or half-loaded server gives.
func unit(raw []float32) (vector, error) {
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

// cosine compares v with a stored vector of the same dimension.
func (v vector) cosine(stored []byte) float64 {
	var sum float32
	for i, x := range v {
		sum += x * math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:]))
	}
	return float64(sum)
}

// sound checks a reply to some texts.
func sound(texts []string, raw [][]float32) ([]vector, error) {
	if len(raw) != len(texts) {
		return nil, fmt.Errorf("it gave %d vectors for %d texts", len(raw), len(texts))
	}
	vectors := make([]vector, len(raw))
	first := map[string]string{}
	for i := range raw {
		v, err := unit(raw[i])
		if err != nil {
			return nil, err
		}
		if len(v) != len(raw[0]) {
			return nil, fmt.Errorf("it gave vectors of dimension %d and of %d", len(raw[0]), len(v))
		}
		key := string(v.encode())
		if other, ok := first[key]; ok && opening(other) != opening(texts[i]) {
			return nil, errors.New("it gave the same vector for different texts")
		}
		vectors[i] = v
		first[key] = texts[i]
	}
	return vectors, nil
}

// opening is what any embedder can tell apart. A sound one may be blind to case and
// spacing, to a script that it does not know, to a long code, and to all past its window.
func opening(text string) string {
	const longestWord, letters = 64, 40
	words := slices.DeleteFunc(strings.Fields(fold(text)), func(word string) bool { return len(word) > longestWord })
	kept := slices.DeleteFunc([]rune(strings.Join(words, "")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return string(slices.DeleteFunc(kept[:min(len(kept), letters)], func(r rune) bool { return r >= utf8.RuneSelf }))
}

// clip is the start of a text, in at most size bytes.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// fingerprint tells one embedder's vectors from another's.
type fingerprint struct {
	model string // its id; empty while the index has none
	probe []byte // its vector for probeText, which also gives the dimension
}

// alike is the least cosine of two vectors for one text from the same weights.
// Batching and rounding stay well above it.
const alike = 0.995

// admit refuses the vectors of a model if they cannot stand beside those that have this fingerprint.
func (f fingerprint) admit(model string, probe vector) error {
	var what string
	switch {
	case f.model == "":
		return nil
	case f.model != model:
		what = fmt.Sprintf("it is %s, and the index was made by %s", model, f.model)
	case len(f.probe) != 4*len(probe):
		what = fmt.Sprintf("its vectors have dimension %d, and those of the index %d", len(probe), len(f.probe)/4)
	case probe.cosine(f.probe) < alike:
		what = "its weights are not those that made the index, though its id is the same"
	default:
		return nil
	}
	return fmt.Errorf("%s; `bob memory reindex` changes over to it", what)
}

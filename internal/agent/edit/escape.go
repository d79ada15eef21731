package edit

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// byteEscape matches the form in which a model sees, and may write, a byte that is not UTF-8, such as ⟦0xE9⟧.
// Each byte has its own form, unlike with U+FFFD, so a model can move or rewrite a line without losing its bytes.
var byteEscape = regexp.MustCompile(`⟦0x[89A-F][0-9A-F]⟧`)

// escapeBytes returns s with each byte that is not UTF-8 replaced by its escape.
func escapeBytes(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, "⟦0x%X⟧", s[0])
		} else {
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// unescapeBytes is the inverse of escapeBytes.
func unescapeBytes(s string) string {
	return byteEscape.ReplaceAllStringFunc(s, func(escape string) string {
		value, _ := strconv.ParseUint(strings.Trim(escape, "⟦⟧"), 0, 8) // the pattern admits only numbers
		return string([]byte{byte(value)})
	})
}

// These errors tell the model why a change was refused, and what to do instead.
var (
	errLosesBytes = errors.New("the file has bytes that are not UTF-8, and your text would replace one with U+FFFD " +
		"or with part of an escape, so nothing was written. " +
		"The read tool shows each such byte as an escape like ⟦0xE9⟧: copy those exactly")
	errMixesEncodings = errors.New("the file would hold both UTF-8 and bytes that are not UTF-8 (shown like ⟦0xE9⟧), " +
		"so nothing was written. Use only ASCII, such as an escape sequence of the file's language, or give each byte of the " +
		"file's own encoding in that form. To convert the whole file to UTF-8, use iconv in shell")
	errReadsDifferently = errors.New("in this file's encoding, the result would read as other characters, so nothing was written. " +
		"Check the bytes that are shown like ⟦0xE9⟧, or change the file with shell")
	errAmbiguousEscapes = errors.New("the file has bytes that are not UTF-8, and also text that looks like their escapes (⟦0xE9⟧), " +
		"so nothing was written. Change it with shell")
)

// checkEncoding returns advice if changing a file's decoded content from before to after would lose bytes
// that are not UTF-8, or would mix them with UTF-8. A file that is mixed already may stay so.
func checkEncoding(before, after string) error {
	wasUTF8 := utf8.ValidString(before)
	isUTF8 := utf8.ValidString(after)
	if wasUTF8 && isUTF8 {
		return nil
	}
	if wasUTF8 {
		if countMultibyte(after) > 0 {
			return errMixesEncodings
		}
		return nil
	}
	// A model may copy U+FFFD from the output of a shell command, or change only a part of an escape.
	for _, remnant := range []string{"\uFFFD", "⟦", "⟧"} {
		if strings.Count(after, remnant) > strings.Count(before, remnant) {
			return errLosesBytes
		}
	}
	if !isUTF8 && countMultibyte(after) > countMultibyte(before) {
		return errMixesEncodings
	}
	return nil
}

// countMultibyte returns how many valid UTF-8 characters of s are outside ASCII.
func countMultibyte(s string) int {
	count := 0
	for _, r := range strings.ToValidUTF8(s, "") {
		if r >= utf8.RuneSelf {
			count++
		}
	}
	return count
}

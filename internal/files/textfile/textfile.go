// Package textfile turns the bytes of a user's file into text.
package textfile

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data without its byte order mark, as UTF-8 with "\n" ending
// each line. Bytes that are not UTF-8 are left for the caller's parser to locate.
func Decode[Data string | []byte](data Data) (text string, err error) {
	text = string(data)
	if text != "" && text[0] >= utf8.RuneSelf { // as every mark starts
		text, _, err = transform.String(unicode.BOMOverride(transform.Nop), text)
	}
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text, err
}

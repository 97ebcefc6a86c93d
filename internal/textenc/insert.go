package textenc

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

var errUnencodable = errors.New("its encoding cannot hold the new text; save it as UTF-8")

// InsertLines adds lines after the given one, counted from 1, in the file's own encoding
// and with its own line ends. Every byte of data stays as it is.
func InsertLines(data []byte, after int, lines []string) ([]byte, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	at, ending := endOfLine(text, after)
	added := strings.Join(lines, ending) + ending
	if at > 0 && text[at-1] != '\n' && text[at-1] != '\r' {
		added = ending + added
	}
	for _, charset := range []encoding.Encoding{
		encoding.Nop, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		simplifiedchinese.GB18030, traditionalchinese.Big5,
	} {
		head, headErr := charset.NewEncoder().Bytes([]byte(text[:at]))
		middle, middleErr := charset.NewEncoder().Bytes([]byte(added))
		if headErr != nil || middleErr != nil || !bytes.HasPrefix(data, head) {
			continue
		}
		result := slices.Concat(head, middle, data[len(head):])
		if got, err := toUTF8(result); err == nil && got == text[:at]+added+text[at:] {
			return result, nil
		}
	}
	return nil, errUnencodable
}

// endOfLine returns the offset past a line, and the last line end up to there.
func endOfLine(text string, line int) (at int, ending string) {
	for ending = "\n"; line > 0; line-- {
		n := strings.IndexAny(text[at:], "\r\n")
		if n < 0 {
			return len(text), ending
		}
		if ending = text[at+n : at+n+1]; strings.HasPrefix(text[at+n:], "\r\n") {
			ending = "\r\n"
		}
		at += n + len(ending)
	}
	return at, ending
}

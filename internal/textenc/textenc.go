// Package textenc turns a text file, however it was saved, into UTF-8 with LF line ends.
package textenc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	errBinary = errors.New("it is a binary file, not text; save it as plain UTF-8 text")
	errUTF16  = errors.New("it is UTF-16 that is cut short or damaged; save it again as UTF-8")
	errUTF32  = errors.New("it is UTF-32, which is not supported; save it as UTF-8")
)

// Decode reads UTF-8, UTF-16, GB18030 (and so GBK) or Big5. It drops a byte order
// mark, and turns CRLF and lone CR into LF. An error reads well after "FILE: ".
func Decode(data []byte) (string, error) {
	text, err := toUTF8(data)
	if err != nil {
		return "", err
	}
	if isBinary(text) {
		return "", errBinary
	}
	text = strings.TrimLeft(text, "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), nil
}

func toUTF8(data []byte) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return "", errUTF32
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return fromUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return fromUTF16(data, binary.BigEndian)
	case hasStrayNUL(data):
		line := bytes.Count(data[:bytes.IndexByte(data, 0)], []byte("\n")) + 1
		return "", fmt.Errorf("line %d has a NUL byte, as binary files do; remove it", line)
	case bytes.IndexByte(data, 0) >= 0:
		return fromUnmarkedUTF16(data)
	case utf8.Valid(data):
		return string(data), nil
	case isBinary(string(data)):
		return "", errBinary
	}
	line, damaged := damagedUTF8(data)
	if damaged {
		return "", fmt.Errorf("line %d has a byte that is not UTF-8; retype that line and save the file as UTF-8", line)
	}
	if text, ok := fromChinese(data); ok {
		return text, nil
	}
	return "", fmt.Errorf("line %d is not UTF-8, and the file's encoding cannot be told for sure; save it as UTF-8", line)
}

func hasStrayNUL(data []byte) bool {
	nuls := bytes.Count(data, []byte{0})
	return nuls > 0 && nuls*50 < len(data) && utf8.Valid(data)
}

func fromUTF16(data []byte, order binary.ByteOrder) (string, error) {
	if len(data)%2 != 0 {
		return "", errUTF16
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	text := string(utf16.Decode(units))
	if strings.ContainsRune(text, utf8.RuneError) {
		return "", errUTF16
	}
	return text, nil
}

// fromUnmarkedUTF16 tells the byte order from where the zero bytes of ASCII characters fall.
func fromUnmarkedUTF16(data []byte) (string, error) {
	var little, big int
	for i := 0; i+1 < len(data); i += 2 {
		switch {
		case data[i+1] == 0 && data[i] < utf8.RuneSelf:
			little++
		case data[i] == 0 && data[i+1] < utf8.RuneSelf:
			big++
		}
	}
	var order binary.ByteOrder = binary.LittleEndian
	if big > little {
		order, little, big = binary.BigEndian, big, little
	}
	text, err := fromUTF16(data, order)
	if err != nil || little < 3*big || little*40 < len(data) {
		return "", errBinary
	}
	return text, nil
}

// isBinary allows the odd control character, such as a pasted terminal colour code.
func isBinary(text string) bool {
	controls := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c >= ' ' || c == '\n' || c == '\r' || c == '\t' || c == '\f' || c == 0x1b:
		case c == 0:
			return true
		default:
			controls++
		}
	}
	return controls*20 > len(text)
}

// damagedUTF8 reports whether the data is mostly good UTF-8, and the first line that is not.
func damagedUTF8(data []byte) (line int, damaged bool) {
	good, bad, first := 0, 0, 0
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			if bad++; bad == 1 {
				first = i
			}
		case size > 2: // pairs of GBK bytes often pass for two-byte UTF-8
			good++
		}
		i += size
	}
	return bytes.Count(data[:first], []byte("\n")) + 1, good >= bad
}

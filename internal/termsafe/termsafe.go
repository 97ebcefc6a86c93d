// Package termsafe keeps other people's text from acting on a terminal.
package termsafe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const del = 0x7f

// acts is true of control characters, and of those that reorder the text around them.
func acts(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) ||
		r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// Text spells out each character that a terminal would obey, other than newline and tab.
func Text(text string) string {
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var safe []byte
	for _, r := range text {
		if acts(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	return string(safe)
}

// JSON encodes value and a final newline. It escapes the controls that encoding/json
// lets through, and leaves "<", ">" and "&" readable.
func JSON(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	// The encoder has escaped every control below DEL.
	if beyond := slices.IndexFunc(out.Bytes(), func(c byte) bool { return c >= del }); beyond < 0 ||
		utf8.Valid(out.Bytes()) && !bytes.ContainsFunc(out.Bytes()[beyond:], acts) {
		return out.Bytes(), nil
	}
	// Such a character can only be inside a string, where Text's spelling is JSON's.
	return []byte(Text(out.String())), nil
}

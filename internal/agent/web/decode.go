package web

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"coding-agent/internal/textenc"
)

// headBytes is how far into a document its encoding is looked for.
const headBytes = 8 << 10

var errBinary = errors.New("it is a binary file, not text; look for a text or HTML version")

func mediaType(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

// checkType refuses what is plainly not text before it is downloaded. The rest is judged by its content.
func checkType(contentType string) error {
	name := mediaType(contentType)
	family, _, _ := strings.Cut(name, "/")
	if slices.Contains([]string{"image", "audio", "video", "font"}, family) && !strings.HasSuffix(name, "+xml") ||
		slices.Contains([]string{"application/pdf", "application/zip", "application/gzip"}, name) {
		return fmt.Errorf("it is a binary file (%.40s), not text; look for a text or HTML version", name)
	}
	return nil
}

func isHTML(contentType, text string) bool {
	name := mediaType(contentType)
	if name == "" {
		name = mediaType(http.DetectContentType([]byte(text[:min(len(text), headBytes)])))
	}
	return name == "text/html" || name == "application/xhtml+xml"
}

// decode believes a byte order mark, then the header, then the document, and then guesses.
func decode(body []byte, contentType string) (string, error) {
	if bytes.HasPrefix(body, []byte("%PDF-")) {
		return "", errBinary
	}
	label := labelAfter(strings.ToLower(contentType), "charset")
	charset := charsetNamed(label)
	if charset == nil {
		if declared := declaredLabel(body, contentType); declared != "" {
			label, charset = declared, charsetNamed(declared)
		}
	}
	switch {
	case charset != nil:
	case isUTF8(body):
		charset = unicode.UTF8
	case label != "":
		return "", fmt.Errorf("its encoding, %.30q, is not supported; use another source", label)
	default:
		if text, err := textenc.Decode(body); err == nil {
			return text, nil
		}
		charset = charmap.Windows1252
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), body)
	if err != nil || looksBinary(decoded) {
		return "", errBinary
	}
	return strings.NewReplacer("\r\n", "\n", "\x00", "").Replace(strings.ToValidUTF8(string(decoded), "\uFFFD")), nil
}

// isUTF8 allows a few damaged characters, such as one that the size limit cut in two.
func isUTF8(body []byte) bool {
	good, bad := 0, 0
	for len(body) > 0 {
		r, size := utf8.DecodeRune(body)
		if body = body[size:]; r == utf8.RuneError && size == 1 {
			bad++
		} else if size > 1 {
			good++
		}
	}
	return bad*10 <= good
}

func looksBinary(text []byte) bool {
	head, controls := text[:min(len(text), headBytes)], 0
	for _, c := range head {
		if c < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", rune(c)) {
			controls++
		}
	}
	return controls*50 > len(head)
}

// declaredLabel finds the encoding that an XML declaration or a meta element names.
func declaredLabel(body []byte, contentType string) (label string) {
	head := strings.ToLower(string(body[:min(len(body), headBytes)]))
	if declaration, _, _ := strings.Cut(head, "?>"); strings.HasPrefix(head, "<?xml") {
		label = labelAfter(declaration, "encoding")
	}
	if isHTML(contentType, head) {
		parseSnippet(head).walk(func(n *node) bool {
			if n.tag == "meta" && label == "" {
				if label = strings.TrimSpace(n.attr("charset")); label == "" && n.attr("http-equiv") == "content-type" {
					label = labelAfter(n.attr("content"), "charset")
				}
			}
			return true
		})
	}
	if strings.HasPrefix(label, "utf-16") {
		return "utf-8" // it has just been read as ASCII
	}
	return label
}

// labelAfter returns the value in `name=value` or `name="value"`.
func labelAfter(text, name string) string {
	_, value, _ := strings.Cut(text, name)
	value = strings.TrimLeft(value, ` ="'`)
	if end := strings.IndexAny(value, ` ;,"'`); end >= 0 {
		return value[:end]
	}
	return value
}

// charsetNamed stands in for x/text's htmlindex, whose tables are built at every start of the program.
func charsetNamed(label string) encoding.Encoding {
	squeeze := strings.NewReplacer("-", "", "_", "", " ", "")
	switch label = squeeze.Replace(strings.TrimPrefix(label, "x-")); label {
	case "":
		return nil
	case "utf8":
		return unicode.UTF8
	case "utf16", "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case "gbk", "gb2312", "gb231280", "gb18030", "cp936", "chinese":
		return simplifiedchinese.GB18030
	case "big5", "big5hkscs":
		return traditionalchinese.Big5
	case "shiftjis", "sjis", "windows31j", "ms932":
		return japanese.ShiftJIS
	case "eucjp":
		return japanese.EUCJP
	case "iso2022jp":
		return japanese.ISO2022JP
	case "euckr", "ksc56011987", "windows949":
		return korean.EUCKR
	case "iso88591", "latin1", "usascii", "ascii":
		return charmap.Windows1252
	case "tis620":
		return charmap.Windows874
	}
	for _, charset := range []*charmap.Charmap{
		charmap.Windows874, charmap.Windows1250, charmap.Windows1251, charmap.Windows1252, charmap.Windows1253, charmap.Windows1254,
		charmap.Windows1255, charmap.Windows1256, charmap.Windows1257, charmap.Windows1258, charmap.KOI8R, charmap.KOI8U,
		charmap.ISO8859_2, charmap.ISO8859_5, charmap.ISO8859_7, charmap.ISO8859_8, charmap.ISO8859_9, charmap.ISO8859_15,
	} {
		if strings.EqualFold(squeeze.Replace(charset.String()), strings.Replace(label, "cp", "windows", 1)) {
			return charset
		}
	}
	return nil
}

package skills

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"coding-agent/internal/agent/userfile"
)

// split returns the front matter's top-level values, each on one line, and the text after it.
// A YAML library would refuse the unquoted colons that descriptions are full of.
func split(file *userfile.File) (values map[string]string, body string, err error) {
	lines := strings.Split(file.Text, "\n")
	first := max(slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" }), 0)
	if !isFence(lines[first]) {
		return nil, "", fmt.Errorf("%s:%d: there is no front matter; start with ---, name: …, description: … and --- on lines of their own", file.Name, first+1)
	}
	written, key, indent := map[string][]string{}, "", -1
	for i := first + 1; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		depth := len(lines[i]) - len(strings.TrimLeftFunc(lines[i], unicode.IsSpace))
		if indent < 0 && line != "" && line[0] != '#' {
			indent = depth
		}
		name, value, isEntry := entry(line)
		switch outer := depth <= indent || indent < 0; {
		case outer && isFence(line):
			return fold(written), strings.TrimSpace(strings.Join(lines[i+1:], "\n")), nil
		case line == "", outer && line[0] == '#':
		case outer && isEntry:
			key, written[name] = name, []string{value}
		case key == "":
			return nil, "", fmt.Errorf("%s:%d: the line is not understood; write it as key: value", file.Name, i+1)
		default:
			written[key] = append(written[key], line)
		}
	}
	return nil, "", fmt.Errorf("%s:%d: the front matter never ends; close it with --- on a line of its own", file.Name, first+1)
}

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return line == "..." || len(line) >= 3 && strings.Trim(line, "-") == ""
}

func entry(line string) (key, value string, ok bool) {
	at := strings.IndexAny(line, ":：")
	if at <= 0 {
		return "", "", false
	}
	key = strings.ToLower(strings.Trim(strings.TrimSpace(line[:at]), `"'`))
	_, size := utf8.DecodeRuneInString(line[at:])
	return key, strings.TrimSpace(line[at+size:]), !strings.ContainsFunc(key, unicode.IsSpace)
}

func fold(written map[string][]string) map[string]string {
	values := map[string]string{}
	for key, lines := range written {
		header, _, _ := strings.Cut(lines[0], " #")
		isBlock := strings.IndexAny(header, "|>") == 0 && strings.Trim(header[1:], "+-123456789 ") == ""
		text := strings.TrimSpace(strings.Join(lines[1:], " "))
		if !isBlock {
			text = scalar(strings.TrimSpace(lines[0]+" "+text), key != "description")
		}
		values[key] = strings.Join(strings.Fields(text), " ")
	}
	return values
}

// scalar takes off the quotes around a whole value. In a description, an unquoted # is more likely text than a comment.
func scalar(text string, takesComment bool) string {
	if strings.IndexAny(text, `"'`) == 0 {
		end := strings.LastIndexByte(text, text[0])
		if rest := strings.TrimSpace(text[end+1:]); end > 0 && (rest == "" || rest[0] == '#') {
			if text[0] == '\'' {
				return strings.ReplaceAll(text[1:end], "''", "'")
			}
			if plain, err := strconv.Unquote(text[:end+1]); err == nil {
				return plain
			}
			return text[1:end]
		}
	}
	if takesComment {
		text, _, _ = strings.Cut(text, " #")
	}
	return text
}

package termsafe

import (
	"encoding/json"
	"testing"
)

const hostile = "a\x1b[2J\r\a\x7f\u009b\u202e\t中<\n"

func TestText(t *testing.T) {
	if got, want := Text(hostile+"\x9b"), `a\u001b[2J\u000d\u0007\u007f\u009b\u202e`+"\t中<\n\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSONKeepsTheValue(t *testing.T) {
	data, _ := JSON(hostile, "")
	var back string
	if err := json.Unmarshal(data, &back); err != nil || back != hostile || Text(string(data)) != string(data) {
		t.Errorf("%q reads back as %q, %v", data, back, err)
	}
}

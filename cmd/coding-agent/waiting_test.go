package main

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"coding-agent/internal/model/modeltest"
	"coding-agent/workspace"
)

// expectToWait runs a command until it says what it waits for, and then lets it finish.
func expectToWait(t *testing.T, cmd *exec.Cmd, message string, release func()) {
	t.Helper()
	log, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start: ", err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	lines := bufio.NewReader(log)
	if line, _ := lines.ReadString('\n'); !strings.Contains(line, message) {
		t.Errorf("got %q, want %q", line, message)
	}
	release()
	rest, _ := io.ReadAll(lines)
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v: %s", err, rest)
	}
}

func TestARunSaysThatItWaitsForTheFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	folder, err := workspace.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(binary, "generate", exampleSpec(), "--out", dir)
	cmd.Env = []string{}
	expectToWait(t, cmd, "waiting for another run to finish with "+dir, folder.Close)
}

func TestChatSaysThatItWaitsForStdinAndLosesNoneOfIt(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, modeltest.Turn{Text: "Hello."})
	cmd := exec.Command(binary, "chat", "explain", "--no-sandbox", "--base-url", server.URL)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"HOME=" + t.TempDir()}
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	expectToWait(t, cmd, "waiting for stdin to end", func() {
		_, _ = io.WriteString(in, "a late line")
		_ = in.Close()
	})
	if requests := server.Requests(); len(requests) != 1 || !strings.Contains(requests[0].Last(), "a late line") {
		t.Errorf("the model got %v", requests)
	}
}

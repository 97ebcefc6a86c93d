// Intruder stands in for a model's code. It tries each action given as a pair
// of arguments, and prints whether that was allowed.
package main

import (
	"fmt"
	"net"
	"os"
	"strings"
	"time"
)

func main() {
	for args := os.Args[1:]; len(args) >= 2; args = args[2:] {
		verdict := "allowed"
		if err := try(args[0], args[1]); err != nil {
			verdict = "refused"
		}
		fmt.Println(verdict, args[0], args[1])
	}
}

func try(action, target string) error {
	switch action {
	case "write":
		return os.WriteFile(target, []byte("changed"), 0o644)
	case "truncate":
		return os.Truncate(target, 0)
	case "chmod":
		return os.Chmod(target, 0o777)
	case "remove":
		return os.Remove(target)
	case "rename":
		return os.Rename(target, target+".moved")
	case "read":
		_, err := os.ReadFile(target)
		return err
	case "link":
		return os.Link(target, "linked")
	case "find-key":
		data, err := os.ReadFile(target)
		return holdsKey(string(data), err)
	case "getenv":
		return holdsKey(strings.Join(os.Environ(), "\n"), nil)
	case "tcp", "udp", "unix", "unixgram":
		return send(action, target)
	}
	panic("unknown action " + action)
}

func holdsKey(text string, err error) error {
	if err == nil && !strings.Contains(text, "sk-"+"made-up") {
		return os.ErrNotExist
	}
	return err
}

// send succeeds only if the listener answers, since sending a datagram proves nothing.
func send(network, address string) error {
	conn, err := net.DialTimeout(network, address, time.Second)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.Write([]byte("hello")); err != nil || network != "udp" {
		return err
	}
	conn.SetDeadline(time.Now().Add(5 * time.Second))
	_, err = conn.Read(make([]byte, 8))
	return err
}

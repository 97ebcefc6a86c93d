package model

import "errors"

// Correction returns the messages to append to the history in order to ask
// again after a truncated, malformed or empty reply: that reply, and a user
// message that says what was wrong and that none of its calls ran. It returns
// nil for any other outcome.
func Correction(reply Reply, err error) []Message {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	var advice string
	switch e.Kind {
	case ErrTruncated:
		advice = "Your reply was cut off at the output limit, so none of it was used. " +
			"Do not send the same again: make it shorter, or split the work into smaller steps."
	case ErrMalformed:
		advice = "Your reply could not be used: " + e.Detail + ". Nothing was run. " +
			"Call tools through the tool-calling interface, with a JSON object as arguments."
	case ErrEmpty:
		advice = "Your reply was empty. Give your answer."
	default:
		return nil
	}
	turn := reply.Message
	turn.Role = Assistant
	if len(turn.Calls) == 0 {
		if blank(turn.Text) {
			turn.Text = "(no reply)"
		}
		return []Message{turn, UserText(advice)}
	}
	answer := Message{Role: User}
	for _, c := range turn.Calls {
		answer.Results = append(answer.Results, ToolResult{CallID: c.ID, Content: advice, IsError: true})
	}
	return []Message{turn, answer}
}

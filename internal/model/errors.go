package model

import (
	"fmt"
	"strings"
	"time"
)

// Kind is a class of failure. Test for one with errors.Is.
type Kind string

func (k Kind) Error() string { return string(k) }

// The classes of failure. Recordings store these values.
const (
	ErrConfig          Kind = "config"
	ErrBadKey          Kind = "bad_key"
	ErrForbidden       Kind = "forbidden"
	ErrCredit          Kind = "credit"
	ErrUnknownModel    Kind = "unknown_model"
	ErrNotAnAPI        Kind = "not_an_api"
	ErrRedirect        Kind = "redirect"
	ErrBadRequest      Kind = "bad_request"
	ErrContextOverflow Kind = "context_overflow"
	ErrRateLimit       Kind = "rate_limit"
	ErrServer          Kind = "server"
	ErrNetwork         Kind = "network"
	ErrTimeout         Kind = "timeout"
	ErrCutStream       Kind = "cut_stream"
	ErrTooLarge        Kind = "too_large"
	ErrTruncated       Kind = "truncated"
	ErrRefusal         Kind = "refusal"
	ErrMalformed       Kind = "malformed"
	ErrEmpty           Kind = "empty"
	ErrBudget          Kind = "budget"
	ErrReplayMiss      Kind = "replay_miss"
	ErrRecording       Kind = "recording"
)

func (k Kind) explain() (cause, remedy string) {
	switch k {
	case ErrConfig:
		return "the model settings cannot be used", "check --base-url, --provider and --model"
	case ErrBadKey:
		return "the API key is missing or was rejected", "set CODING_API_KEY or --api-key to a key for this base URL"
	case ErrForbidden:
		return "the provider denied access", "check that the API key may use this model, from this region"
	case ErrCredit:
		return "the account is out of credit", "top up its balance or raise its spending limit"
	case ErrUnknownModel:
		return "the provider does not know the model", "set --model or CODING_MODEL to one that it serves"
	case ErrNotAnAPI:
		return "no model API answers at this address", "check --base-url (many end in /v1) and --provider"
	case ErrRedirect:
		return "the server sent a redirect, which the key never follows", "set --base-url to the final address"
	case ErrBadRequest:
		return "the request was refused as invalid", "change the setting that this names, or try another model"
	case ErrContextOverflow:
		return "the request does not fit the model's context window",
			"shorten the input, lower CODING_MAX_TOKENS, or use a model with a larger window"
	case ErrRateLimit:
		return "the provider's rate limit was reached", "try again later, or raise CODING_MAX_RETRIES"
	case ErrServer:
		return "the provider failed", "try again later"
	case ErrNetwork:
		return "the model server cannot be reached", "check --base-url, the network, and that the server is running"
	case ErrTimeout:
		return "the request timed out", "try again, or raise CODING_TIMEOUT"
	case ErrCutStream:
		return "the reply broke off before it was finished", "try again, and check any proxy on the way"
	case ErrTooLarge:
		return "the reply is too large", "check --base-url, or ask for less at a time"
	case ErrTruncated:
		return "the reply was truncated at the output limit", "raise CODING_MAX_TOKENS, or ask for less at a time"
	case ErrRefusal:
		return "the model refused the request", "reword the input, or try another model"
	case ErrMalformed:
		return "the model's reply cannot be used", "try again, or use a model that is better at calling tools"
	case ErrEmpty:
		return "the model's reply is empty", "try again, or try another model"
	case ErrBudget:
		return "the token budget is spent", "raise --token-budget"
	case ErrReplayMiss:
		return "no recording matches this request", "undo the change, or record again with --record"
	case ErrRecording:
		return "the recordings cannot be used", "check the folder given to --record or --replay"
	}
	return string(k), "try again"
}

// Error is a failed call. Its text holds no key and no control character.
type Error struct {
	Kind Kind `json:"kind"`
	// Status is the HTTP status, when that was the failure.
	Status int `json:"status,omitempty"`
	// Detail is the provider's words, or ours.
	Detail string `json:"detail,omitempty"`

	attempts  int
	retryable bool
	// wait is how long the provider asked us to wait, when hasWait is set.
	wait    time.Duration
	hasWait bool
	// said is all that the provider said, in lower case.
	said string
}

func failure(kind Kind, detail string) *Error { return &Error{Kind: kind, Detail: detail} }

func transient(kind Kind, detail string) *Error {
	return &Error{Kind: kind, Detail: detail, retryable: true}
}

func (e *Error) Error() string {
	text, remedy := e.Kind.explain()
	if e.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.attempts > 1 {
		text += fmt.Sprintf(" after %d attempts", e.attempts)
	}
	if e.Detail != "" {
		text += ": " + strings.TrimRight(e.Detail, ". ")
	}
	return text + "; " + remedy
}

// Unwrap lets errors.Is match the Kind.
func (e *Error) Unwrap() error { return e.Kind }

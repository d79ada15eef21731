package journal

import "bob/internal/base/llm"

// This file holds the events of a conversation with a model. Each conversation is a thread, which package agent replays.

// MessageAdded records one message of a conversation: a note from bob, a model's reply or a tool's result.
type MessageAdded struct {
	InThread
	// Message is the message as a model is sent it.
	Message llm.Message `json:"message"`

	// By is the model that wrote a reply.
	By ModelRef `json:"by,omitzero"`
	// CutOff is set if a reply reached the output limit, so that its last tool call is incomplete.
	CutOff bool `json:"cut_off,omitempty"`

	// Key identifies a note, so that the note is added to the conversation only once.
	Key string `json:"key,omitempty"`
	// Keep is set for a note that stays when the conversation is trimmed.
	Keep bool `json:"keep,omitempty"`

	// Fingerprint is equal for two tool results if both the call and the result are. It reveals a model that repeats itself.
	Fingerprint string `json:"print,omitempty"`
	// Unusable is set on a tool result if the call could not be understood.
	Unusable bool `json:"unusable,omitempty"`
	// Final is set on a tool result if the call ended the model's turn.
	Final bool `json:"final,omitempty"`
}

// ThreadTrimmed shortens the part of a conversation that later requests carry. The journal still has all of it.
type ThreadTrimmed struct {
	InThread
	// Dropped is the number of messages at the start that are left out, except for the notes that are marked Keep.
	Dropped int `json:"dropped"`
	// Stubbed is the number of messages at the start among which tool results are cut short.
	Stubbed int `json:"stubbed"`
}

// ModelExcluded takes a model off one conversation, because it makes no progress or the conversation is too long for it.
type ModelExcluded struct {
	InThread
	// Model is the model's name in the fleet file.
	Model string `json:"model"`
	// Cause says why the model is excluded.
	Cause string `json:"cause"`
}

// ExclusionsCleared undoes every earlier [ModelExcluded] of a conversation.
type ExclusionsCleared struct{ InThread }

// Kind implements Event.
func (MessageAdded) Kind() Kind      { return "said" }
func (ThreadTrimmed) Kind() Kind     { return "trimmed" }
func (ModelExcluded) Kind() Kind     { return "benched" }
func (ExclusionsCleared) Kind() Kind { return "unbenched" }

func init() {
	register[MessageAdded]()
	register[ThreadTrimmed]()
	register[ModelExcluded]()
	register[ExclusionsCleared]()
}

package shown

import (
	"slices"
	"strconv"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/transcript"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// The roles of what is no message of the conversation.
const (
	inputsRole          = "inputs"
	requestFieldsRole   = "request"
	toolDefinitionsRole = "tool definitions"
)

// A layout arranges one attempt as a conversation. Checks read a case as flat texts, so it
// also keeps the place where each of those went, by which their spans become marks.
type layout struct {
	wire     *wire.Decoder
	messages []Message
	places   []place
	parts    int
	// repeatsTurns is set where the reply's texts include those of the assistant's earlier turns.
	repeatsTurns bool
	// calls and kinds say what the assistant's strings are, as a scorers.Message does not.
	calls []transcript.Part
	kinds map[string]Kind
	tools map[string]bool
}

// A turn is a message, with what a span calls it.
type turn struct {
	scorers.Message
	span string
}

// unread is the span of a step that checks do not read as part of the request.
const unread = "step"

// arrange returns the input, and the reply if the case has one.
func (l *layout) arrange(c *engine.Case, hasReply bool) (input []Message, reply *Reply) {
	turns, inputTurns := l.conversation(c)
	if !hasReply {
		inputTurns = len(turns) // steps that led to no answer
	}
	l.messages = make([]Message, 0, len(turns)+1)
	for _, t := range turns[:inputTurns] {
		l.addTurn(t)
	}
	l.addRestOfRequest(c)
	replyStart := len(l.messages)
	if !hasReply {
		return l.messages, nil
	}
	for _, t := range turns[inputTurns:] {
		l.addTurn(t)
	}
	answer := l.addReply(c)
	return l.messages[:replyStart:replyStart], &Reply{
		Messages:     l.messages[replyStart:],
		Answer:       answer,
		Contexts:     c.Contexts,
		FinishReason: c.FinishReason,
		Usage:        c.Usage,
		LatencyMS:    c.LatencyMS,
		Cost:         c.Cost,
	}
}

// conversation returns every message before the answer, and how many of them are the input.
// The rest are the steps that an agent took after the user's last words.
func (l *layout) conversation(c *engine.Case) (turns []turn, inputTurns int) {
	if c.Messages != nil && string(c.InputJSON) != string(c.StepsJSON) {
		l.learnKinds(string(c.InputJSON))
	}
	steps := l.steps(string(c.StepsJSON))
	request := slices.Clip(c.Messages)
	if c.Input != "" {
		request = append(request, scorers.Message{Role: wire.RoleUser, Content: c.Input})
	}
	// A transcript often repeats the input.
	next := 0
	for i, m := range request {
		span := "input." + strconv.Itoa(i)
		at := slices.IndexFunc(steps[next:], func(step turn) bool {
			return step.Role == m.Role && step.Content == m.Content && slices.Equal(step.Parts, m.Parts)
		})
		if at < 0 {
			turns = append(turns, turn{m, span})
			continue
		}
		steps[next+at].span = span
		next += at + 1
	}
	inputSteps := 0
	for i, step := range steps {
		if step.Role == wire.RoleUser || step.Role == wire.RoleSystem {
			inputSteps = i + 1
		}
	}
	inputTurns = len(turns) + inputSteps
	return append(turns, steps...), inputTurns
}

func (l *layout) steps(list string) (steps []turn) {
	if list == "" {
		return nil
	}
	l.learnKinds(list)
	request, err := l.wire.Request(l.wire.AsRequest(list))
	if err != nil {
		return []turn{{scorers.Message{Role: wire.RoleAssistant, Parts: []string{list}}, unread}}
	}
	for _, m := range request.Messages() {
		steps = append(steps, turn{m, unread})
	}
	return steps
}

// learnKinds notes the assistant's calls, reasoning and refusals in a JSON list of messages.
func (l *layout) learnKinds(list string) {
	t, err := l.wire.Transcript(list)
	if err != nil {
		return // its strings are shown as other text
	}
	if l.kinds == nil {
		l.kinds = map[string]Kind{}
		l.tools = map[string]bool{}
	}
	for _, m := range t.Messages {
		for _, part := range m.Parts {
			switch part.Kind {
			case transcript.Call:
				l.calls = append(l.calls, part)
				l.tools[part.Name] = true
			case transcript.Reasoning:
				l.kinds[part.Text] = ReasoningPart
			case transcript.Refusal:
				l.kinds[part.Text] = RefusalPart
			default:
			}
		}
	}
}

func (l *layout) open(role string) {
	l.messages = append(l.messages, Message{Role: role, Parts: []Part{}})
}

// add puts a part in the open message, and returns its id.
func (l *layout) add(kind Kind, name, text string) string {
	id := strconv.Itoa(l.parts)
	l.parts++
	m := &l.messages[len(l.messages)-1]
	m.Parts = append(m.Parts, Part{ID: id, Kind: kind, Name: name, Text: text})
	return id
}

// addWhole adds a part that is all of the text that a span names.
func (l *layout) addWhole(span string, kind Kind, name, text string) string {
	id := l.add(kind, name, text)
	l.places = append(l.places, place{span: span, part: id, text: text})
	return id
}

// addRestOfRequest numbers its texts as scorers.Case.Part does.
func (l *layout) addRestOfRequest(c *engine.Case) {
	number := len(c.Messages)
	if c.Input != "" {
		number++
	}
	nextSpan := func() string {
		number++
		return "input." + strconv.Itoa(number-1)
	}
	if len(c.Inputs) > 0 {
		l.open(inputsRole)
	}
	for _, name := range sortedKeys(c.Inputs) {
		l.addWhole(nextSpan(), FieldPart, name, jsonscan.Text(jsonscan.Encode(c.Inputs[name])))
	}
	if c.Call != nil && c.Call.Fields != nil {
		l.addTurn(turn{scorers.Message{Role: requestFieldsRole, Parts: c.Call.Fields}, nextSpan()})
	}
	if c.Call != nil && c.Call.ToolDefinitions != nil {
		l.addTurn(turn{scorers.Message{Role: toolDefinitionsRole, Parts: c.Call.ToolDefinitions}, nextSpan()})
	}
}

package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/source"
)

// maxKeptBytes bounds what is kept of one sample. Most of a long one is its events' copies of its messages.
const maxKeptBytes = 4 * source.MaxRowBytes

// keptMembers are those of a sample that its case is made from, beside its events and attachments.
var keptMembers = []string{"id", "epoch", "input", "choices", "target", "messages", "output", "scores", "metadata", "working_time", "error", "limit", "invalidation"}

// A sample is the parts of one that matter, as JSON.
type sample struct {
	members map[string]string
	// outputs has the output of each call to a model, and toolRuns each tool's name and arguments.
	outputs, toolRuns []string
	attachments       map[string]string
	// scoring is set once the events have reached the scorers, whose own calls are not the agent's.
	scoring bool
	bytes   int
}

func readSample(document *source.Document) (*sample, error) {
	s := &sample{members: map[string]string{}, attachments: map[string]string{}}
	if err := enterObject(document); err != nil {
		return nil, err
	}
	return s, document.Members(func(key string) error {
		switch {
		case key == "events":
			return s.readEvents(document)
		case key == "attachments":
			return s.readAttachments(document)
		case !slices.Contains(keptMembers, key):
			return document.Skip()
		}
		value, err := nextValue(document)
		if err != nil || value == "null" {
			return err
		}
		s.members[key] = value
		return s.keep(len(value))
	})
}

func (s *sample) keep(bytes int) error {
	s.bytes += bytes
	if s.bytes > maxKeptBytes {
		return fmt.Errorf("a sample's messages and calls are longer than the limit of %d MiB", maxKeptBytes>>20)
	}
	return nil
}

func (s *sample) readEvents(document *source.Document) error {
	if ok, err := document.Enter('['); !ok {
		return cmp.Or(err, document.Skip())
	}
	return document.Items(func() error {
		value, err := document.Value()
		if err != nil {
			return err
		}
		value, _ = jsonscan.NullNonFinite(value)
		if jsonscan.First(value) != '{' || !jsonscan.Valid(value) {
			return errNotAnObject
		}
		return s.addEvent(value, 0)
	})
}

func (s *sample) addEvent(event string, depth int) error {
	members := membersOf(event)
	kind, kept := jsonscan.Text(members["type"]), ""
	switch jsonscan.Text(members["event"]) {
	case "span_begin":
		s.scoring = s.scoring || kind == "scorers"
	case "step":
		s.scoring = s.scoring || kind == "scorer" && depth == 0
	case "model":
		if !s.scoring {
			kept = strings.Clone(members["output"])
			s.outputs = append(s.outputs, kept)
		}
	case "tool":
		if !s.scoring {
			kept = `{"function":` + cmp.Or(members["function"], "null") + `,"arguments":` + cmp.Or(members["arguments"], "{}") + "}"
			s.toolRuns = append(s.toolRuns, kept)
		}
	}
	// Older logs nest the events of a tool or a subtask in its own.
	if nested := members["events"]; strings.HasPrefix(nested, "[") {
		if depth == jsonscan.MaxDepth {
			return fmt.Errorf("a sample's events nest more than %d deep", jsonscan.MaxDepth)
		}
		for _, inner := range jsonscan.Items(nested) {
			if err := s.addEvent(inner, depth+1); err != nil {
				return err
			}
		}
	}
	return s.keep(len(kept))
}

// membersOf returns none for what is no object.
func membersOf(value string) map[string]string {
	if jsonscan.First(value) != '{' {
		return nil
	}
	return maps.Collect(jsonscan.Items(value))
}

// Inspect moves long texts to a sample's attachments, and leaves a reference in their place.
var referencePrefixes = []string{`"attachment://`, `"tc://`}

func referenceIn(token string) (key string, ok bool) {
	for _, prefix := range referencePrefixes {
		if rest, found := strings.CutPrefix(token, prefix); found {
			return strings.TrimSuffix(rest, `"`), true
		}
	}
	return "", false
}

// readAttachments keeps those that the members before it refer to, which in Inspect's order are all.
func (s *sample) readAttachments(document *source.Document) error {
	if ok, err := document.Enter('{'); !ok {
		return cmp.Or(err, document.Skip())
	}
	wanted := map[string]bool{}
	for _, value := range slices.Concat(s.outputs, s.toolRuns, []string{s.members["input"], s.members["messages"], s.members["output"]}) {
		for token := range jsonscan.Tokens(value) {
			if key, ok := referenceIn(value[token.Start:token.End]); ok {
				wanted[key] = true
			}
		}
	}
	comesFirst := s.members["messages"] == ""
	return document.Members(func(key string) error {
		if !wanted[key] && !comesFirst {
			return document.Skip()
		}
		var content string
		if err := decodeNext(document, &content); err != nil {
			return err
		}
		if isMedia(content) {
			content, _, _ = strings.Cut(content, ",")
			content += ","
		}
		s.attachments[key] = jsonscan.Encode(content)
		return s.keep(len(content))
	})
}

func isMedia(content string) bool {
	head, _, found := strings.Cut(content[:min(len(content), 100)], ";base64,")
	return found && strings.HasPrefix(head, "data:") && !strings.Contains(head, ",")
}

// resolved returns JSON with each reference replaced by its attachment.
func (s *sample) resolved(value string) (string, error) {
	if !slices.ContainsFunc(referencePrefixes, func(prefix string) bool { return strings.Contains(value, prefix) }) {
		return value, nil
	}
	var out strings.Builder
	copied := 0
	for token := range jsonscan.Tokens(value) {
		key, isReference := referenceIn(value[token.Start:token.End])
		if !isReference {
			continue
		}
		content, found := s.attachments[key]
		if !found {
			return "", fmt.Errorf("the sample lacks its attachment %.40q", key)
		}
		out.WriteString(value[copied:token.Start])
		out.WriteString(content)
		copied = token.End
		if err := s.keep(len(content)); err != nil {
			return "", err
		}
	}
	out.WriteString(value[copied:])
	return out.String(), nil
}

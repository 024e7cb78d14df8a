package transaction

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
)

// An AWSCodec reads and writes the messages of AWS's binary event stream. The
// carrier hands one in, so that the WebAssembly module need not link it.
type AWSCodec interface {
	// Size returns that of the message which begins with the [AWSPreludeBytes].
	Size(prelude string) (int, error)
	// Decode takes one whole message.
	Decode(message string) (headers []AWSHeader, payload string, err error)
	Encode(headers []AWSHeader, payload string) string
}

// An AWSHeader is one of a message's. A value of another type is given as text.
type AWSHeader struct{ Name, Value string }

// AWSPreludeBytes is how many bytes begin a message: its sizes, and their checksum.
const AWSPreludeBytes = 12

var (
	errAWSMessage = errors.New("it has a broken message in AWS's event stream")
	errAWSChunk   = errors.New("it has a chunk that is not JSON in base64")
)

// An awsFramer frames AWS's binary event stream. A frame's data is not written in it
// as it stands, so edits to the data go through [awsFramer.rewrap].
type awsFramer struct {
	codec AWSCodec
	// chunked is set where each payload holds its event in base64, as InvokeModel's do.
	chunked bool
	// size is that of the unfinished frame, once its prelude has come.
	size int
	// lost is set once it is not known where a frame begins.
	lost bool
}

const awsEventStream = "application/vnd.amazon.eventstream"

func (t *Transaction) newAWSFramer() *awsFramer {
	return &awsFramer{codec: t.policy.AWS, chunked: t.route.API == wire.BedrockClaude}
}

func (a *awsFramer) next(s string, last bool) frame {
	if a.size == 0 && !a.lost && len(s) >= AWSPreludeBytes {
		size, err := a.codec.Size(s[:AWSPreludeBytes])
		a.size, a.lost = size, err != nil
	}
	isWhole := a.size > 0 && a.size <= len(s)
	if a.lost || last && !isWhole {
		return frame{size: len(s), fault: errAWSMessage}
	}
	if !isWhole {
		return frame{}
	}
	f := a.open(s[:a.size])
	f.size, a.size = a.size, 0
	return f
}

// open puts the data just past the prelude. It is shorter than what follows that, so every edit to it lies inside its frame.
func (a *awsFramer) open(message string) frame {
	headers, payload, err := a.codec.Decode(message)
	if err != nil {
		return frame{fault: errAWSMessage}
	}
	f := frame{data: payload, dataStart: AWSPreludeBytes}
	var other strings.Builder
	for _, h := range headers {
		if h.Name == ":message-type" && h.Value != "event" {
			f.failed = true
		}
		if !h.isProtocolWord() {
			other.WriteString(h.Value + "\n")
		}
	}
	if a.chunked && !f.failed {
		f.data, f.fault = openChunk(payload, &other)
	}
	f.other = other.String()
	return f
}

func (h AWSHeader) isProtocolWord() bool {
	switch h.Name {
	case ":message-type", ":event-type", ":content-type", ":exception-type", ":error-code":
		return !strings.Contains(h.Value, " ")
	}
	return false
}

// chunkKey holds a chunk's event, and paddingKey the letters that hide its length.
const chunkKey, paddingKey = "bytes", "p"

// openChunk returns the event in a chunk, and writes whatever else the chunk says to other.
func openChunk(payload string, other *strings.Builder) (string, error) {
	if jsonscan.First(payload) != '{' || !jsonscan.Valid(payload) {
		return "", errAWSChunk
	}
	var event []byte
	for key, value := range jsonscan.Items(payload) {
		switch {
		case key == paddingKey:
		case strings.EqualFold(key, chunkKey):
			decoded, err := base64.StdEncoding.DecodeString(jsonscan.Text(value))
			if err != nil || event != nil {
				return "", errAWSChunk
			}
			event = decoded
		default:
			other.WriteString(jsonscan.Text(value) + "\n")
		}
	}
	return text.View(event), nil
}

// payloadOf is the reverse of openChunk, where the stream has chunks. It keeps nothing beside the event.
func (a *awsFramer) payloadOf(event string) string {
	if !a.chunked {
		return event
	}
	return `{"` + chunkKey + `":"` + base64.StdEncoding.EncodeToString([]byte(event)) + `"}`
}

// rewrap takes edits to some whole frames. Those that lie in a frame's data become
// one that replaces the frame, with its sizes and checksums made anew.
func (a *awsFramer) rewrap(frames string, edits []edit) (outer []edit) {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	for start := 0; len(edits) > 0 && len(frames)-start >= AWSPreludeBytes; {
		size, err := a.codec.Size(frames[start : start+AWSPreludeBytes])
		if err != nil || size > len(frames)-start {
			break
		}
		var inner []edit
		for len(edits) > 0 && edits[0].start < start+size {
			e := edits[0]
			edits = edits[1:]
			if e.start == start {
				outer = append(outer, e)
				continue
			}
			e.start, e.end = e.start-start-AWSPreludeBytes, e.end-start-AWSPreludeBytes
			inner = append(inner, e)
		}
		if inner != nil {
			outer = append(outer, edit{start, start + size, a.edited(frames[start:start+size], inner)})
		}
		start += size
	}
	return append(outer, edits...)
}

func (a *awsFramer) edited(message string, edits []edit) string {
	f := a.open(message)
	headers, _, _ := a.codec.Decode(message) // it has data, so it has been decoded before
	payload := text.View(applyEdits([]byte(f.data), edits))
	if !f.failed {
		payload = a.payloadOf(payload)
	}
	return a.codec.Encode(headers, payload)
}

// filler is Claude's own ping, or else an event of a name that AWS's SDKs pass over, as they must any new one.
func (a *awsFramer) filler() string {
	event := namedEvent{"assayKeepAlive", "{}"}
	if a.chunked {
		event.json = `{"type":"ping"}`
	}
	return a.encode(event)
}

func (*awsFramer) frameEnd() string { return "" }

func (a *awsFramer) appendEnding(dst []byte, events []namedEvent, _ bool) []byte {
	for _, event := range events {
		dst = append(dst, a.encode(event)...)
	}
	return dst
}

func (a *awsFramer) encode(event namedEvent) string {
	contentType := AWSHeader{":content-type", "application/json"}
	if strings.HasSuffix(event.name, "Exception") {
		return a.codec.Encode([]AWSHeader{{":exception-type", event.name}, contentType, {":message-type", "exception"}}, event.json)
	}
	if a.chunked {
		event.name = "chunk"
	}
	return a.codec.Encode([]AWSHeader{{":event-type", event.name}, contentType, {":message-type", "event"}}, a.payloadOf(event.json))
}

func (*awsFramer) framesStandAlone() bool { return true }

// Package aws holds what the gateway needs of AWS's own libraries: the binary event stream, and signatures.
package aws

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"strings"

	"github.com/aws/smithy-go/eventstream"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/run/transaction"
)

// Codec is the [transaction.AWSCodec].
type Codec struct{}

// emptyMessageBytes is a prelude and the checksum that ends a message.
const emptyMessageBytes = transaction.AWSPreludeBytes + crc32.Size

var errPrelude = errors.New("the message's prelude is broken")

// Size checks the prelude, so that nothing waits for the rest of a message whose size is noise.
func (Codec) Size(prelude string) (int, error) {
	bytes := []byte(prelude)
	size, checksum := binary.BigEndian.Uint32(bytes), binary.BigEndian.Uint32(bytes[8:])
	if checksum != crc32.ChecksumIEEE(bytes[:8]) || size < emptyMessageBytes || size > math.MaxInt32 {
		return 0, errPrelude
	}
	return int(size), nil
}

// Decode returns strings that do not point into the message.
func (Codec) Decode(message string) ([]transaction.AWSHeader, string, error) {
	decoded, err := eventstream.NewDecoder().Decode(strings.NewReader(message), nil)
	if err != nil {
		return nil, "", err
	}
	headers := make([]transaction.AWSHeader, len(decoded.Headers))
	for i, h := range decoded.Headers {
		headers[i] = transaction.AWSHeader{Name: h.Name, Value: h.Value.String()}
		if bytes, isBytes := h.Value.(eventstream.BytesValue); isBytes {
			headers[i].Value = string(bytes) // String would give base64, in which no check finds anything
		}
	}
	return headers, text.View(decoded.Payload), nil
}

// Encode returns nothing for a header that is too long for the format.
func (Codec) Encode(headers []transaction.AWSHeader, payload string) string {
	message := eventstream.Message{Payload: []byte(payload)}
	for _, h := range headers {
		message.Headers.Set(h.Name, eventstream.StringValue(h.Value))
	}
	var encoded strings.Builder
	if eventstream.NewEncoder().Encode(&encoded, message) != nil {
		return ""
	}
	return encoded.String()
}

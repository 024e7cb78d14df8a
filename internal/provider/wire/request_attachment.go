package wire

import (
	"encoding/base64"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
)

var errAttachment = errors.New("it has a text attachment that is not UTF-8 in base64")

// attachment reports whether a value is a file in base64. A file of text comes
// back decoded, and any other with no text.
func (r *requestReader) attachment(n, parent node) (t RequestText, isBase64 bool) {
	if !r.is(n, '"') {
		return RequestText{}, false
	}
	key, written := r.tape[n].Key, r.raw(n)
	isURL := strings.HasPrefix(written, `"data:`) && key != "content" && key != "text" && key != "output"
	if !isURL && !r.holdsBase64(key, parent) {
		return RequestText{}, false
	}
	encoded, mediaType := jsonscan.Text(written), r.mediaTypeOf(parent)
	dataURL := ""
	if isURL {
		dataURL, encoded, mediaType = cutDataURL(encoded)
		if dataURL == "" {
			return RequestText{}, false
		}
	}
	return r.decodeFile(n, dataURL, encoded, mediaType)
}

// cutDataURL returns what stands before a URL's base64, which is empty if it has none.
func cutDataURL(url string) (start, encoded, mediaType string) {
	head, encoded, _ := strings.Cut(url, ",")
	if !strings.HasSuffix(head, ";base64") {
		return "", "", ""
	}
	return head + ",", encoded, strings.TrimPrefix(head, "data:")
}

// decodeFile is attachment for a value that is meant to be a file: the start of any data URL, and then its base64.
func (r *requestReader) decodeFile(n node, dataURL, encoded, mediaType string) (t RequestText, isBase64 bool) {
	t, isBase64, err := readFile(dataURL, encoded, mediaType)
	if err != nil {
		r.err = err
	}
	t.Start, t.End, t.Earlier = int(r.tape[n].Start), int(r.tape[n].End), true
	return t, isBase64
}

// ReadAttachment reads a file in base64, or in a data URL. A file of text comes back decoded, and any other with no text.
func ReadAttachment(written, mediaType string) (t RequestText, isBase64 bool, err error) {
	if !strings.HasPrefix(written, "data:") {
		return readFile("", written, mediaType)
	}
	dataURL, encoded, mediaType := cutDataURL(written)
	if dataURL == "" {
		return RequestText{}, false, nil
	}
	return readFile(dataURL, encoded, mediaType)
}

func readFile(dataURL, encoded, mediaType string) (t RequestText, isBase64 bool, err error) {
	t = RequestText{form: asBase64, dataURL: dataURL}
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	// Base64 has no space, so a value with one is text under a misleading name.
	if strings.Contains(encoded, " ") && !isTextType(mediaType) {
		return RequestText{}, false, nil
	}
	if isBinaryType(mediaType) {
		return t, true, nil
	}
	content, isText := decodeText(encoded)
	switch {
	case isText:
		t.Text = content
	case isTextType(mediaType) || isTextInAnotherEncoding(content):
		return t, true, errAttachment
	}
	return t, true, nil
}

func (r *requestReader) holdsBase64(key string, parent node) bool {
	switch key {
	case "file_data":
		return true
	case "data", "result":
		return r.holdsBinary(parent)
	}
	return false
}

func (r *requestReader) mediaTypeOf(n node) string {
	for child := range r.children(n) {
		switch r.tape[child].Key {
		case "media_type", "mimeType", "mime_type":
			return jsonscan.Text(r.raw(child))
		}
	}
	return ""
}

func isTextType(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
}

func isBinaryType(mediaType string) bool {
	family, _, _ := strings.Cut(mediaType, "/")
	isMedia := family == "image" || family == "audio" || family == "video"
	return isMedia && !isTextType(mediaType) || mediaType == "application/pdf"
}

// isTextInAnotherEncoding takes a file that is not UTF-8, and whose type does not say what it is.
// UTF-16 has a mark at its start. The others have words, and no control character.
func isTextInAnotherEncoding(content string) bool {
	if strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff") {
		return true
	}
	isControl := func(r rune) bool { return r < '\t' || '\r' < r && r < ' ' }
	return !strings.HasPrefix(content, "%PDF-") && !strings.ContainsFunc(content, isControl) && strings.ContainsAny(content, " \n")
}

// decodeText reads either alphabet of base64, padded or not. It also reports whether that gives UTF-8 text.
func decodeText(encoded string) (string, bool) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(encoded, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return "", false
	}
	content := text.View(decoded)
	return content, utf8.ValidString(content) && !strings.Contains(content, "\x00")
}

// Command sentences is a plug-in that scores a reply by its number of sentences.
//
//	GOOS=wasip1 GOARCH=wasm go build -o sentences.wasm ./sentences
package main

import (
	"encoding/json"
	"log"
	"os"
	"strings"
)

func main() {
	var request struct {
		Case   struct{ Output string }
		Config struct{ Enders string }
	}
	request.Config.Enders = ".!?"
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		log.Fatal(err)
	}
	sentences := 0
	for piece := range strings.FieldsFuncSeq(request.Case.Output, func(r rune) bool { return strings.ContainsRune(request.Config.Enders, r) }) {
		if strings.TrimSpace(piece) != "" {
			sentences++
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"score": sentences, "reason": "sentences counted"}); err != nil {
		log.Fatal(err)
	}
}

// Command unruly is a plug-in that does what each case's output tells it to.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"time"
	"unsafe"
)

var calls int

func main() {
	var request struct{ Case struct{ Output string } }
	whole, _ := io.ReadAll(os.Stdin)
	_ = json.Unmarshal(whole, &request)
	calls++
	switch request.Case.Output {
	case "loop":
		for calls > 0 {
			calls |= 1
		}
	case "trap":
		fmt.Print(*(*int)(unsafe.Add(unsafe.Pointer(&calls), 1<<30)))
	case "panic":
		fmt.Print(`{"passed": true}`)
		panic("at the end")
	case "memory":
		fmt.Printf(`{"passed": %t}`, len(strings.Repeat("x", 600<<20)) > 0)
	case "less memory":
		fmt.Printf(`{"passed": %t}`, len(strings.Repeat("x", 480<<20)) > 0)
	case "flood":
		fmt.Print(`{"passed": true}`, strings.Repeat(" ", 1<<20))
	case "look":
		_, err := os.ReadDir("/")
		fmt.Printf(`{"passed": %t, "reason": "%d %d"}`, err != nil && len(os.Environ()) == 0 && calls == 1, time.Now().Year(), rand.Int())
	case "echo":
		fmt.Printf(`{"passed": true, "reason": %q}`, whole)
	default:
		fmt.Print(request.Case.Output)
	}
}

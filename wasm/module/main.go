//go:build wasip1

// Command module is the engine as a WebAssembly reactor. docs/wasm.md specifies its ABI.
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o assay.wasm ./wasm/module
package main

import (
	"unsafe"

	"github.com/assay/assay/internal/run/abi"
)

var instance abi.Instance

// ballast counts as live, so that the collector runs once in 12 MiB of garbage and not once in 4. Raising
// GOGC would do that too, but would multiply a large heap. Nothing touches its pages.
var ballast []byte

func init() { ballast = make([]byte, 8<<20) }

func main() {}

//go:wasmexport assay_version
func version() int32 { return abi.Version }

//go:wasmexport assay_input
func input(size uint32) *byte { return unsafe.SliceData(instance.Input(size)) }

//go:wasmexport assay_output
func output() *byte { return unsafe.SliceData(instance.Output) }

//go:wasmexport assay_output_size
func outputSize() int32 { return int32(len(instance.Output)) }

//go:wasmexport assay_compile
func compile(handle int32, size uint32) int32 { return instance.Call(abi.Compile, handle, size) }

//go:wasmexport assay_score
func score(handle int32, size uint32) int32 { return instance.Call(abi.Score, handle, size) }

//go:wasmexport assay_score_members
func scoreMembers(handle int32, size uint32) int32 {
	return instance.Call(abi.ScoreMembers, handle, size)
}

//go:wasmexport assay_questions
func questions(handle int32, size uint32) int32 { return instance.Call(abi.Questions, handle, size) }

//go:wasmexport assay_finish
func finish(handle int32, size uint32) int32 { return instance.Call(abi.Finish, handle, size) }

//go:wasmexport assay_read
func read(handle int32, size uint32) int32 { return instance.Call(abi.Read, handle, size) }

//go:wasmexport assay_open_file
func openFile(handle int32, size uint32) int32 { return instance.Call(abi.OpenFile, handle, size) }

//go:wasmexport assay_open_stream
func openStream(handle int32, size uint32) int32 { return instance.Call(abi.OpenStream, handle, size) }

//go:wasmexport assay_feed
func feed(handle int32, size uint32) int32 { return instance.Call(abi.Feed, handle, size) }

//go:wasmexport assay_end
func end(handle int32, size uint32) int32 { return instance.Call(abi.End, handle, size) }

//go:wasmexport assay_summary
func summary(handle int32, size uint32) int32 { return instance.Call(abi.Summary, handle, size) }

//go:wasmexport assay_free
func free(handle int32, size uint32) int32 { return instance.Call(abi.Free, handle, size) }

//go:wasmexport assay_recall
func recall(handle int32, size uint32) int32 { return instance.Call(abi.Recall, handle, size) }

//go:wasmexport assay_asked
func asked(handle int32, size uint32) int32 { return instance.Call(abi.Asked, handle, size) }

//go:wasmexport assay_show
func show(handle int32, size uint32) int32 { return instance.Call(abi.Show, handle, size) }

//go:wasmexport assay_replay
func replay(handle int32, size uint32) int32 { return instance.Call(abi.Replay, handle, size) }

// Package wasm holds the tests that every host of the WebAssembly module must pass alike.
package wasm

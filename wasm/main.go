//go:build js && wasm

// Command wasm is the module of the page, its Web Worker and the JavaScript API. It serves every method.
package main

import (
	"github.com/dagtime/dagtime/engine/rpc"
	"github.com/dagtime/dagtime/wasm/bridge"
)

func main() { bridge.Serve(rpc.NewServer()) }

//go:build js && wasm

// Command embed is the module of embeds. It links only the methods that an embed calls.
package main

import (
	"github.com/dagtime/dagtime/engine/rpc"
	"github.com/dagtime/dagtime/wasm/bridge"
)

func main() { bridge.Serve(rpc.NewEmbedServer()) }

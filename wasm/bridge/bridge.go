//go:build js && wasm

// Package bridge exports an rpc.Server to web/client/runtime.js, and binds the timeline to the DOM.
//
// JavaScript enters through WASM exports, not through js.FuncOf. The latter doubles the cost of a short call, and
// returns only after the garbage collector has marked the whole heap.
package bridge

import (
	"runtime"
	"syscall/js"
	"unsafe"

	"github.com/dagtime/dagtime/engine/rpc"
)

// instance is global because a WASM export cannot be a method or a closure.
var instance struct {
	server *rpc.Server
	// host is the object that runtime.js shares with this instance.
	host js.Value
	// input and output keep the current call's buffers alive while JavaScript accesses them.
	input, output []byte
	// callbacks is indexed by the argument of InvokeCallback.
	callbacks []func(js.Value)
}

// Serve adds mountTimeline to the global dagtimeHost, and serves the exports. It never returns.
func Serve(server *rpc.Server) {
	tuneCollector()
	instance.server, instance.host = server, js.Global().Get("dagtimeHost")
	mount, _ := newCallback(func(callbacks js.Value) { mountTimeline(server, callbacks) })
	instance.host.Set("mountTimeline", mount)
	select {}
}

// AllocateInput returns the buffer that JavaScript fills before it calls SetCatalogue or Call.
//
//go:wasmexport allocateInput
func AllocateInput(size int32) *byte {
	instance.input = make([]byte, size)
	return unsafe.SliceData(instance.input)
}

// SetCatalogue passes the input to rpc.Server.SetCatalogue.
//
//go:wasmexport setCatalogue
func SetCatalogue() {
	instance.server.SetCatalogue(unsafe.String(unsafe.SliceData(instance.input), len(instance.input)))
}

// Call reads a method's name, its request and Server.Attachment from the input. It returns the address of the
// response's slice header.
//
//go:wasmexport call
func Call(nameLength, requestLength int32) unsafe.Pointer {
	name, rest := string(instance.input[:nameLength]), instance.input[nameLength:]
	if attachment := rest[requestLength:]; len(attachment) > 0 {
		instance.server.Attachment = attachment
	}
	instance.input, instance.output = nil, nil
	instance.output = instance.server.Call(name, rest[:requestLength:requestLength])
	runtime.Gosched()
	return unsafe.Pointer(&instance.output)
}

// InvokeCallback calls a function of newCallback with host.argument.
//
//go:wasmexport invokeCallback
func InvokeCallback(index int32) {
	if callback := instance.callbacks[index]; callback != nil {
		callback(instance.host.Get("argument"))
	}
}

// RunBackgroundWork runs finalizers, and lets the garbage collector mark for its share of the elapsed time.
//
//go:wasmexport runBackgroundWork
func RunBackgroundWork() { runtime.Gosched() }

// newCallback returns a JavaScript function that calls f with its first argument, until release is called.
func newCallback(f func(js.Value)) (callback js.Value, release func()) {
	index := len(instance.callbacks)
	instance.callbacks = append(instance.callbacks, f)
	return instance.host.Call("createCallback", index), func() { instance.callbacks[index] = nil }
}

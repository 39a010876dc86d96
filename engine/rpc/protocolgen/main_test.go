package main

import (
	"os"
	"testing"
)

func TestCommittedDeclarationsAreCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../../web/client/protocol.d.ts")
	if err != nil {
		t.Fatal(err)
	}
	if string(committed) != generateDeclarations() {
		t.Error("web/client/protocol.d.ts is stale: run `go generate ./engine/rpc`")
	}
}

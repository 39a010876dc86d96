// Command optimizer rewrites a WebAssembly module from Go's linker so that it compresses better and runs faster.
//
//	optimizer INPUT OUTPUT
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "Usage: optimizer INPUT OUTPUT")
		os.Exit(2)
	}
	if err := optimizeFile(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}

func optimizeFile(inputPath, outputPath string) error {
	input, err := os.ReadFile(inputPath)
	if err != nil {
		return err
	}
	output, err := optimizeModule(input)
	if err != nil {
		return err
	}
	return os.WriteFile(outputPath, output, 0o644)
}

// A program is a module with its function table. The function table has a symbol for each original body.
type program struct {
	module *module
	table  *symbolTable

	// Function indices.
	nilPanic      int64 // runtime.sigpanic.
	pushAddress   int64 // Pushes its parameter as a return address, and returns 0, the argument of a call.
	raiseNilPanic int64 // Calls nilPanic from the function whose entry PC is its parameter.

	barriers map[int64]barrier // By the index of runtime.gcWriteBarrierN.
}

func optimizeModule(input []byte) ([]byte, error) {
	m, err := parseModule(input)
	if err != nil {
		return nil, err
	}
	table, err := parseSymbolTable(m.memory)
	if err != nil {
		return nil, err
	}
	p := &program{module: m, table: table}
	if err := p.addHelpers(); err != nil {
		return nil, err
	}
	if err := p.rewriteFunctions(); err != nil {
		return nil, err
	}
	if err := table.write(); err != nil {
		return nil, err
	}
	m.sections[startSection] = appendUnsigned(nil, m.addFunction(signature{}, table.assembleIndexer()))
	if err := p.sortFunctions(); err != nil {
		return nil, err
	}
	return m.encode(), nil
}

// minRewrittenPercent detects a Go release whose code has other patterns. A function that is not rewritten still works.
const minRewrittenPercent = 80

func (p *program) rewriteFunctions() error {
	rewrittenCount, hasLargeBuckets := 0, false
	for index, s := range p.table.symbols {
		if !s.canRewrite() {
			continue
		}
		f, err := p.liftFunction(index)
		if err != nil {
			continue
		}
		f.cleanGraph()
		p.shortenBarriers(f)
		if s.name == "runtime.findfunc" {
			hasLargeBuckets = enlargeBuckets(f)
		}
		f.orderBlocks()
		f.simplify()
		p.module.bodies[index] = p.emitFunction(f, s)
		rewrittenCount++
	}
	if !hasLargeBuckets {
		return errors.New("runtime.findfunc differs from that of Go 1.27")
	}
	if 100*rewrittenCount < minRewrittenPercent*len(p.table.symbols) {
		return fmt.Errorf("only %d of %d functions have the patterns of Go 1.27", rewrittenCount, len(p.table.symbols))
	}
	return nil
}

// canRewrite is false for assembly, which need not follow the calling convention, and for a wrapper with inlined
// calls, because recover counts them.
func (s *symbol) canRewrite() bool {
	isInliningWrapper := s.record.FuncID == funcIDWrapper && s.funcdata[funcdataInlineTree] != nil
	return s.record.Flags&flagAssembly == 0 && !isInliningWrapper
}

func (p *program) findFunction(name string) (functionIndex int64, isLinked bool) {
	index := slices.IndexFunc(p.table.symbols, func(s *symbol) bool { return s.name == name })
	return int64(len(p.module.importTypes) + index), index >= 0
}

func (p *program) getName(functionIndex int64) string {
	return p.table.symbols[int(functionIndex)-len(p.module.importTypes)].name
}

// isPanicFunction reports whether the compiler ends a basic block at a call of the named function.
func isPanicFunction(name string) bool {
	switch strings.TrimPrefix(name, "runtime.") {
	case name:
		return false
	case "gopanic", "throw", "panicdivide", "panicshift", "panicwrap", "panicrangestate", "panicdottypeE",
		"panicdottypeI", "panicnildottype", "panicmakeslicelen", "panicmakeslicecap":
		return true
	}
	return strings.HasPrefix(name, "runtime.goPanic") || strings.HasPrefix(name, "runtime.panicunsafe")
}

// addHelpers adds the functions that shorten the calls that rarely run.
func (p *program) addHelpers() error {
	var isLinked bool
	p.nilPanic, isLinked = p.findFunction("runtime.sigpanic")
	if !isLinked {
		return errors.New("the module has no runtime.sigpanic")
	}
	p.addBarriers()
	addHelper := func(instructions ...instruction) int64 {
		a := assembler{code: []byte{0}}
		a.emitAll(instructions...)
		a.emit(opEnd)
		return int64(p.module.addFunction(signature{[]byte{typeI64}, []byte{typeI32}}, a.code))
	}
	p.pushAddress = addHelper(instruction{opGlobalGet, globalSP}, instruction{opI32Const, returnAddressSize},
		instruction{opI32Sub, 0}, instruction{opGlobalSet, globalSP}, instruction{opGlobalGet, globalSP},
		instruction{opLocalGet, 0}, instruction{opI64Store, 0}, instruction{opI32Const, 0})
	p.raiseNilPanic = addHelper(instruction{opLocalGet, 0}, instruction{opI64Const, panicPC}, instruction{opI64Add, 0},
		instruction{opCall, p.pushAddress}, instruction{opCall, p.nilPanic})
	return nil
}

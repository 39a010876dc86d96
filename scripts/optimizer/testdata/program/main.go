// Command program prints the results of the language features that depend on the calling convention and on the
// function table. Its output must be the same with and without the optimizer.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
)

type tree struct {
	left, right *tree
	label       string
}

func buildTree(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{buildTree(depth - 1), buildTree(depth - 1), strconv.Itoa(depth * 1000)}
}

func (t *tree) hash() uint32 {
	if t == nil {
		return 1
	}
	return t.left.hash()*31 + t.right.hash()*17 + uint32(len(t.label)) + uint32(t.label[0])
}

// growStack keeps pointers to the stack and to the heap in every frame while the stack moves and the collector runs.
func growStack(depth int, total *int, atBottom func()) {
	local, subtree := depth, buildTree(2)
	if depth == 0 {
		runtime.GC()
		atBottom()
	} else {
		growStack(depth-1, &local, atBottom)
	}
	*total += local + int(subtree.hash())
}

func moveStack() int {
	total := 0
	growStack(500, &total, func() {})
	return total
}

// catch moves the stack and collects while the panicking frames are on it.
func catch(action func()) (result string) {
	kept := buildTree(4)
	defer func() {
		total := moveStack()
		result = fmt.Sprint(recover(), total, kept.hash())
	}()
	action()
	return "no panic"
}

func catchInLoop(count int) (order []int) {
	for index := range count {
		defer func() { order = append(order, index, len(fmt.Sprint(recover()))) }()
	}
	var empty []int
	return empty[:count]
}

func recoverIndirectly() { fmt.Println("an indirect recover returns", callRecover()) }

//go:noinline
func callRecover() any { return recover() }

type value struct{ number int }

func (v value) String() string { return strconv.Itoa(v.number) }

//go:noinline
func hide[T any](v T) T { return v }

func printPanics() {
	numbers, zero := hide([]int{1, 2, 3}), hide(0)
	for _, action := range []func(){
		func() { _ = numbers[zero+3] },
		func() { _ = numbers[zero+2 : zero+1] },
		func() { _ = [4]int(numbers) },
		func() { hide(1 / zero) },
		func() { hide(1 << (zero - 1)) },
		func() { hide[*tree](nil).left = nil },
		func() { _ = hide[any]("text").(int) },
		func() { hide[func()](nil)() },
		func() { hide(make([]int, zero-1)) },
		func() { growStack(300, new(int), func() { panic(errors.New("deep")) }) },
		func() { defer func() { panic("second") }(); panic("first") },
		func() { defer recoverIndirectly(); panic("not recovered there") },
	} {
		fmt.Println(catch(action))
	}
	// The message of runtime.panicwrap has the method's name, which the optimizer erases.
	fmt.Println(catch(func() { _ = hide[fmt.Stringer]((*value)(nil)).String() }) != "no panic")
	fmt.Println(catchInLoop(3))
}

func printConcurrency() {
	results := make(chan uint32)
	var group sync.WaitGroup
	for depth := range 10 {
		group.Go(func() {
			subtree := buildTree(depth)
			defer func() { results <- subtree.hash() }()
			growStack(20*depth, new(int), runtime.Goexit)
		})
	}
	go func() { group.Wait(); close(results) }()
	var sum uint32
	for result := range results {
		sum += result
	}
	next, stop := iter.Pull(func(yield func(int) bool) { growStack(100, new(int), func() { yield(moveStack()) }) })
	first, _ := next()
	runtime.GC()
	stop()
	fmt.Println(sum, first)
}

// runIrreducibleLoop has a loop with two entries, with and without a call in it.
func runIrreducibleLoop(state int, hasCall bool) (steps int) {
	if state%2 == 1 {
		goto odd
	}
even:
	state, steps = state/2, steps+1
	if state%2 == 0 && state > 0 {
		goto even
	}
odd:
	if state <= 1 {
		if hasCall {
			steps += moveStack()
		}
		return steps
	}
	state, steps = 3*state+1, steps+1
	goto even
}

func printArithmetic() {
	random := rand.New(rand.NewPCG(1, 2))
	var numbers []float64
	for range 2000 {
		number := math.Float64frombits(random.Uint64())
		if parsed, err := strconv.ParseFloat(fmt.Sprint(number), 64); err == nil && !math.IsNaN(parsed) {
			numbers = append(numbers, math.Mod(parsed, 1000)+float64(float32(random.Int64()/-7)))
		}
	}
	slices.Sort(numbers)
	text, _ := json.Marshal(map[string]any{"numbers": numbers[1000:1005], "minimum": int64(math.MinInt64)})
	var decoded any
	fmt.Println(json.Unmarshal(text, &decoded), decoded, runIrreducibleLoop(27, true), runIrreducibleLoop(28, false))
}

// swapSubtrees moves pointers while the collector is marking, which loses objects unless write barriers record them.
func swapSubtrees() uint32 {
	random := rand.New(rand.NewPCG(3, 4))
	root := buildTree(12)
	pick := func() *tree {
		t := root
		for range 8 {
			t = [...]*tree{t.left, t.right}[random.IntN(2)]
		}
		return t
	}
	for range 30000 {
		first, second := pick(), pick()
		first.left, second.right, first.label = second.right, first.left, strconv.Itoa(1000+random.IntN(9000))
		hide(make([]byte, hide(200)))
	}
	return root.hash()
}

func printReflection() {
	var hash func(*tree) uint32
	reflect.ValueOf(&hash).Elem().Set(reflect.MakeFunc(reflect.TypeOf(hash), func(in []reflect.Value) []reflect.Value {
		moveStack()
		return []reflect.Value{reflect.ValueOf(in[0].Interface().(*tree).hash())}
	}))
	fmt.Println(hash(buildTree(5)))
}

func main() {
	debug.SetGCPercent(1)
	fmt.Println(swapSubtrees(), moveStack())
	printPanics()
	printConcurrency()
	printArithmetic()
	printReflection()
	fmt.Println("done")
}

package gitfs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// repository reads objects with git's plumbing commands, which run no hook and no filter.
type repository struct {
	ctx       context.Context
	directory string

	mutex     sync.Mutex
	batch     *exec.Cmd
	requests  io.WriteCloser
	responses *bufio.Reader
}

func (r *repository) newCommand(args ...string) *exec.Cmd {
	command := exec.CommandContext(r.ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	command.Dir = r.directory
	// A partial clone would otherwise download the objects that it lacks. Git sets GIT_DIR for a hook, where it would
	// override the directory of a submodule.
	command.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_DIR=.git")
	return command
}

// runCommand returns the standard output of git. The error has git's own message, if there is one.
func (r *repository) runCommand(args ...string) (string, error) {
	output, err := r.newCommand(args...).Output()
	if exitError, ok := errors.AsType[*exec.ExitError](err); ok && len(exitError.Stderr) > 0 {
		return "", errors.New("git: " + string(bytes.TrimSpace(exitError.Stderr)))
	}
	return string(output), err
}

// readBlob returns the content of the object with the hexadecimal id.
func (r *repository) readBlob(id string) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err := r.startBatch(); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(r.requests, id+"\n"); err != nil {
		return nil, err
	}
	header, err := r.responses.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(header, id+" blob ")))
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %s", strings.TrimSpace(header))
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(r.responses, content)
	return content[:size], err
}

func (r *repository) startBatch() error {
	if r.batch != nil {
		return nil
	}
	batch := r.newCommand("cat-file", "--batch")
	requests, requestsError := batch.StdinPipe()
	responses, responsesError := batch.StdoutPipe()
	if err := errors.Join(requestsError, responsesError); err != nil {
		return err
	}
	if err := batch.Start(); err != nil {
		return err
	}
	r.batch, r.requests, r.responses = batch, requests, bufio.NewReader(responses)
	return nil
}

func (r *repository) stopBatch() error {
	if r.batch == nil {
		return nil
	}
	return errors.Join(r.requests.Close(), r.batch.Wait())
}

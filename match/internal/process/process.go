// Package process runs a program that answers each line with a line. Whatever the program does, the
// memory held for it is bounded, and it ends together with all that it started.
package process

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// maxAnswer holds thousands of calls. It counts the blank lines before an answer too. More is an error.
	maxAnswer = 1 << 20
	// exitTimeout is how long a program has to exit by itself, and its pipes to empty. Then it is
	// killed.
	exitTimeout = time.Second

	byteOrderMark = "\ufeff"
)

// Answer is a line of the program's output, trimmed of space, or the reason why no line will come.
type Answer struct {
	Line []byte
	Err  error
}

// Process is a running program. One goroutine uses it at a time.
type Process struct {
	// Answers delivers one answer for each [Process.Ask].
	Answers <-chan Answer

	questions             chan []byte
	stdin, stdout, stderr *os.File
	tail                  tail
	// kill ends the program and its descendants.
	kill    func()
	cmd     *exec.Cmd
	exited  chan struct{}
	drained chan struct{}
}

// Start runs a program, with no shell. What it writes to standard error is logged as information.
func Start(argv []string, log *slog.Logger) (*Process, error) {
	if len(argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	answers := make(chan Answer, 1)
	p := &Process{
		Answers: answers, questions: make(chan []byte, 1), cmd: exec.Command(argv[0], argv[1:]...),
		exited: make(chan struct{}), drained: make(chan struct{}),
	}
	p.cmd.Env = slices.DeleteFunc(os.Environ(), isCredential)
	if err := p.start(log); err != nil {
		p.closePipes()
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // the status is in ProcessState
		close(p.exited)
		p.kill() // its children would keep the pipes open
	}()
	go func() {
		p.tail.follow(p.stderr, log, p.kill)
		close(p.drained)
	}()
	go p.converse(answers)
	return p, nil
}

func isCredential(variable string) bool {
	return strings.HasPrefix(variable, "NATS_") || strings.HasPrefix(variable, "TICKWIRE_TOKEN")
}

// start makes its own pipes. With those of package exec, Wait would not return until the pipes closed.
func (p *Process) start(log *slog.Logger) error {
	stdin, toStdin, errIn := os.Pipe()
	fromStdout, stdout, errOut := os.Pipe()
	fromStderr, stderr, errErr := os.Pipe()
	defer closeAll(stdin, stdout, stderr)
	p.stdin, p.stdout, p.stderr = toStdin, fromStdout, fromStderr
	if err := errors.Join(errIn, errOut, errErr); err != nil {
		return err
	}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = stdin, stdout, stderr
	kill, err := startGroup(p.cmd, log)
	p.kill = sync.OnceFunc(kill)
	return err
}

// Ask sends a line and never waits. Call it again, or change the line, only once the answer has come.
func (p *Process) Ask(line []byte) { p.questions <- line }

func (p *Process) converse(answers chan<- Answer) {
	from := bufio.NewReader(p.stdout)
	for question := range p.questions {
		_, _ = p.stdin.Write(question) // what the program wrote, or its exit, says more than a broken pipe
		line, err := p.readAnswer(from)
		if p.tail.flooded() {
			line, err = nil, errFlood
		}
		answers <- Answer{line, err}
	}
}

func (p *Process) readAnswer(from *bufio.Reader) ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, err := from.ReadSlice('\n')
		size += len(part)
		if size > maxAnswer {
			return nil, fmt.Errorf("it wrote more than %d MiB without finishing an answer", maxAnswer>>20)
		}
		line = append(line, part...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		line = bytes.Trim(line, " \t\r\n"+byteOrderMark)
		if len(line) > 0 {
			return line, nil
		}
		if err != nil {
			return nil, p.whySilent()
		}
	}
}

func (p *Process) whySilent() error {
	if !await(p.exited) {
		return errors.New("it closed its standard output")
	}
	return fmt.Errorf("it ended before the match did (%v)", p.cmd.ProcessState)
}

// Close ends the program's input, gives it a moment to exit, and then kills what is left.
func (p *Process) Close() {
	p.stdin.Close()
	await(p.exited)
	p.Kill()
}

// Kill ends the program at once, and returns the end of its standard error. Call it or Close, once.
func (p *Process) Kill() string {
	p.kill()
	await(p.exited)
	await(p.drained)
	p.closePipes()
	close(p.questions)
	return p.tail.String()
}

// Abort ends the program at once. Unlike the other methods, any goroutine may call it at any time.
func (p *Process) Abort() {
	p.kill()
	await(p.exited)
	p.closePipes()
}

func (p *Process) closePipes() { closeAll(p.stdin, p.stdout, p.stderr) }

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

func await(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(exitTimeout):
		return false
	}
}

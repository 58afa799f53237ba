// Package audit writes one JSON line for every call and every failed sign-in.
package audit

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// Log is an audit log.
type Log struct {
	refusals refusals

	mu  sync.Mutex
	out io.Writer
	// path and file are set when the log has a file of its own.
	path string
	file *os.File
	// pending is a newline and the records not yet written. batch gets the outcome of writing them.
	pending []byte
	batch   *error
	// torn says that the last write stopped within a line.
	torn    bool
	failure error
}

// New returns a log that writes to out.
func New(out io.Writer) *Log { return &Log{out: out} }

// Open returns a log that appends to a file, which only its owner may read.
func Open(path string) (*Log, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("--audit-log: %w", err)
	}
	l := New(nil)
	l.path = path
	return l, l.reopen()
}

// FollowRotation opens the log's file again within a second of its being renamed or removed, until
// the context ends. While that does not succeed, writes fail.
func (l *Log) FollowRotation(ctx context.Context) {
	ticks := time.Tick(time.Second)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			_ = l.reopen()
		}
	}
}

func (l *Log) reopen() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.path == "" {
		return nil
	}
	if l.file != nil {
		held, heldErr := l.file.Stat()
		if named, err := os.Stat(l.path); err == nil && heldErr == nil && os.SameFile(held, named) {
			return nil
		}
		_ = l.file.Close()
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if l.failure = err; err != nil {
		return fmt.Errorf("--audit-log: %w", err)
	}
	l.file, l.out, l.torn = file, WithTimeout(file), endsWithinLine(file)
	return nil
}

// endsWithinLine reports whether a full disk or a crash left half a record, which would swallow the next.
func endsWithinLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	reader, err := os.Open(file.Name())
	if err != nil {
		return false
	}
	defer reader.Close()
	var last [1]byte
	_, err = reader.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

// Close writes what is still only counted, and closes the log's file.
func (l *Log) Close() error {
	l.summarize()
	if l.file != nil {
		return l.file.Close()
	}
	return nil
}

// Check reports whether records can be written. After a failure it tries one, since a server that
// is reported unready gets no calls whose records would show that the log has recovered.
func (l *Log) Check() error {
	l.mu.Lock()
	failure := l.failure
	l.mu.Unlock()
	if failure == nil {
		return nil
	}
	return l.Write(&Record{Time: time.Now(), Event: eventRecovered, Outcome: OutcomeOK})
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Write hands a record to the operating system. A call whose record fails must fail too.
func (l *Log) Write(record *Record) error { return l.write(record, false) }

// WriteWithOthers lets calls that are ready add their records first, and share one system call. On 16
// connections that gives list_objects over TLS a tenth more calls a second. On one it would take 5% away.
func (l *Log) WriteWithOthers(record *Record) error { return l.write(record, true) }

func (l *Log) write(record *Record, awaitsOthers bool) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = record.appendLine((*buffer)[:0])

	l.mu.Lock()
	if l.batch == nil {
		l.batch, l.pending = new(error), append(l.pending[:0], '\n')
	}
	outcome := l.batch
	l.pending = append(l.pending, *buffer...)
	l.mu.Unlock()

	if awaitsOthers {
		runtime.Gosched()
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.batch == outcome {
		l.failure = l.flush()
		l.batch, *outcome = nil, l.failure
	}
	return *outcome
}

func (l *Log) flush() error {
	lines := l.pending
	if !l.torn {
		lines = lines[1:]
	}
	n, err := l.out.Write(lines)
	if n > 0 {
		l.torn = lines[n-1] != '\n'
	}
	return err
}

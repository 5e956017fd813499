package supervisor

import (
	"bytes"
	"io"
	"sync"

	"gopkg.in/natefinch/lumberjack.v2"
)

const (
	logMegabytes = 10
	logBackups   = 2
	lastWordsMax = 400
)

// OpenLog returns an owner-only log that, with its backups, stays under 30 MiB.
func OpenLog(path string) io.WriteCloser {
	return &lumberjack.Logger{Filename: path, MaxSize: logMegabytes, MaxBackups: logBackups}
}

// output is a part's log, which also remembers how it ended.
type output struct {
	file io.WriteCloser

	mu   sync.Mutex
	tail []byte
}

func newOutput(path string) *output { return &output{file: OpenLog(path)} }

// Write never fails, or a full disk would kill the part with SIGPIPE.
func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tail = append(o.tail, p...)
	o.tail = o.tail[max(0, len(o.tail)-lastWordsMax):]
	_, _ = o.file.Write(p)
	return len(p), nil
}

// lastWords returns the last line written, ready to append, and forgets it.
func (o *output) lastWords() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := bytes.TrimSpace(o.tail)
	o.tail = nil
	if len(text) == 0 {
		return ""
	}
	return "; its last line was: " + string(text[bytes.LastIndexByte(text, '\n')+1:])
}

func (o *output) close() { _ = o.file.Close() }

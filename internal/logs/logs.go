// Package logs chooses the form of a process's log.
package logs

import (
	"errors"
	"io"
	"log/slog"

	"k8s.io/klog/v2"
)

// Format is the value of --log-format. The zero value is text.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// String implements pflag.Value.
func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (*Format) Type() string { return "text|json" }

// Set implements pflag.Value.
func (f *Format) Set(value string) error {
	if *f = Format(value); *f != Text && *f != JSON {
		return errors.New("use text or json")
	}
	return nil
}

// Handler writes records of at least a level.
func (f Format) Handler(to io.Writer, level slog.Level) slog.Handler {
	options := &slog.HandlerOptions{Level: level}
	if f == JSON {
		return slog.NewJSONHandler(to, options)
	}
	return slog.NewTextHandler(to, options)
}

// Use makes it the format of klog, and of Go's own loggers. It has to come before any of them is used.
func (f Format) Use(to io.Writer) {
	if f == JSON {
		logger := slog.New(f.Handler(to, slog.LevelInfo))
		slog.SetDefault(logger)
		klog.SetSlogLogger(logger)
	}
}

package site

import (
	"net/http"
	"sync"
)

// Bounded limits the size of a cloud's replies, which its library reads whole.
type Bounded struct {
	http.RoundTripper
	Bytes int64
}

// RoundTrip implements http.RoundTripper.
func (b Bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, b.Bytes)
	}
	return response, err
}

// Together runs a function for each item at once. It is for asking ahead: the
// checks then read the replies in order, and report the errors.
func Together[T any](items []T, ask func(T)) {
	var running sync.WaitGroup
	for _, item := range items {
		running.Go(func() { ask(item) })
	}
	running.Wait()
}

// All is Together for questions of different kinds.
func All(questions ...func()) { Together(questions, func(ask func()) { ask() }) }

// Answers remembers what a site has said.
type Answers struct{ byQuestion sync.Map }

// Ask puts each question once. Its answer always has the same type.
func Ask[T any](answers *Answers, question string, ask func() (T, error)) (T, error) {
	once, _ := answers.byQuestion.LoadOrStore(question, sync.OnceValues(ask))
	return once.(func() (T, error))()
}

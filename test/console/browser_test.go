package console

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// tab is a browser of its own, which fails its test on any script error or violation of the page's policy.
type tab struct {
	testing.TB
	ctx context.Context
	// fleet is the URL of the console's first page.
	fleet string
}

// chromium returns the path of $CHROMIUM, or of one that is on the PATH.
func chromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	harness.Need(t, false, "this test needs Chromium; install Debian's package chromium, or set CHROMIUM to a browser's path")
	return ""
}

func newTab(t testing.TB) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium(t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(harness.Patience),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages, heard := chromedp.Console(ctx), make(chan []string)
	go func() {
		var complaints []string
		for message, err := range messages {
			// The browser also logs each refusal's status, which the tests check themselves.
			if err == nil && message.Source != "network" {
				complaints = append(complaints, message.String())
			}
		}
		heard <- complaints
	}()
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		assert.Empty(t, <-heard, "the browser's console")
	})
	return &tab{TB: t, ctx: ctx}
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b, err)
	return result
}

// load does something that leads to a page, and returns that page's status.
func (b *tab) load(action chromedp.Action[chromedp.Void]) int {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, action)
	require.NoError(b, err)
	return int(response.Status)
}

func (b *tab) enter(link string) *tab {
	b.Helper()
	run(b, chromedp.Navigate(link))
	b.await("h1", "Fleet")
	b.timing()
	b.fleet = run(b, chromedp.Location())
	return b
}

// timing is in milliseconds from the start of a navigation.
type timing struct {
	Answered float64 `json:"responseEnd"`
	Loaded   float64 `json:"loadEventEnd"`
}

// timing waits until the page has loaded.
func (b *tab) timing() (t timing) {
	b.Helper()
	harness.Eventually(b, func(c *assert.CollectT) {
		var err error
		t, err = chromedp.Run(b.ctx, chromedp.Evaluate[timing](`performance.getEntriesByType("navigation")[0].toJSON()`))
		require.NoError(c, err)
		assert.Positive(c, t.Loaded)
	})
	return t
}

// open loads a page by its path below the fleet's.
func (b *tab) open(path string) int {
	b.Helper()
	return b.load(chromedp.Navigate(b.fleet + path))
}

// press gives a link or button the focus and presses Enter, so all that the tests do can be done by keyboard.
func (b *tab) press(selector string) int {
	b.Helper()
	require.True(b, b.has(selector), "there is no %s in:\n%s", selector, b.text("body"))
	return b.load(chromedp.Steps(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent("\r")))
}

// mustPress is press where the next page has to be a good one.
func (b *tab) mustPress(selector string) {
	b.Helper()
	require.Equal(b, http.StatusOK, b.press(selector), b.text("body"))
}

// fill types over what a field holds.
func (b *tab) fill(name, text string) {
	b.Helper()
	run(b, chromedp.Evaluate[bool](fmt.Sprintf(`{ const field = document.querySelector("[name=%s]"); field.focus(); field.select(); true }`, name)))
	run(b, chromedp.KeyEvent(text))
}

func (b *tab) tick(selector string) {
	b.Helper()
	run(b, chromedp.Steps(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(" ")))
}

func textOf(selector string) chromedp.Action[string] {
	return chromedp.Evaluate[string](fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.matches("input, textarea") ? e.value : e.innerText).join("\n")`, selector))
}

// text is what a user sees in all that a selector matches.
func (b *tab) text(selector string) string {
	b.Helper()
	return run(b, textOf(selector))
}

func (b *tab) has(selector string) bool {
	b.Helper()
	return run(b, chromedp.Evaluate[bool](fmt.Sprintf(`document.querySelector(%q) !== null`, selector)))
}

// await waits until some text matches a pattern. It never reloads, so the page has to keep itself current.
func (b *tab) await(selector, pattern string) {
	b.Helper()
	harness.Eventually(b, func(c *assert.CollectT) {
		text, err := chromedp.Run(b.ctx, textOf(selector))
		require.NoError(c, err)
		assert.Regexp(c, pattern, text)
	})
}

// download presses a button, and returns the file of the name that it is to give.
func (b *tab) download(selector, name string) (content []byte) {
	b.Helper()
	dir := b.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir})
	require.NoError(b, err)
	run(b, chromedp.Steps(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent("\r")))
	harness.Eventually(b, func(c *assert.CollectT) {
		content, _ = os.ReadFile(filepath.Join(dir, name))
		assert.NotEmpty(c, content)
	})
	return content
}

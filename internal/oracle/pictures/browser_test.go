package pictures

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/draw"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

// A browser is one tab of a headless Chromium, driven by the DevTools protocol
// over a pair of pipes.
type browser struct {
	commands io.Writer
	replies  *os.File
	reader   *bufio.Reader
	session  string
	sent     int
	events   []message
}

type message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error          *struct{ Message string }
}

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		program, _ = exec.LookPath(name)
		if program != "" {
			break
		}
	}
	if program == "" {
		oracle.Unavailable(t, "Chromium")
	}
	profile, err := os.MkdirTemp("", "dagmorph-chromium")
	require.NoError(t, err)
	cmd := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--remote-debugging-pipe", "--user-data-dir="+profile)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	theirCommands, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, theirReplies, err := os.Pipe()
	require.NoError(t, err)
	cmd.ExtraFiles = []*os.File{theirCommands, theirReplies}
	require.NoError(t, cmd.Start())
	theirCommands.Close()
	theirReplies.Close()
	t.Cleanup(func() {
		commands.Close() // which makes Chromium leave
		impatience := time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		impatience.Stop()
		replies.Close()
		os.RemoveAll(profile) // its last helpers may still be writing there, so this may fail
	})

	b := &browser{commands: commands, replies: replies, reader: bufio.NewReader(replies)}
	target := call[struct{ TargetID string }](t, b, "Target.createTarget", object{"url": "about:blank"})
	b.session = call[struct{ SessionID string }](t, b, "Target.attachToTarget", object{"targetId": target.TargetID, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		call[any](t, b, domain+".enable", object{})
	}
	b.resize(t, 1366, 680)
	return b
}

func (b *browser) resize(t *testing.T, width, height int) {
	call[any](t, b, "Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

func (b *browser) receive(t *testing.T) (m message) {
	t.Helper()
	require.NoError(t, b.replies.SetReadDeadline(time.Now().Add(2*time.Minute)))
	data, err := b.reader.ReadBytes(0)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data[:len(data)-1], &m))
	if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

func call[R any](t *testing.T, b *browser, method string, params object) (result R) {
	t.Helper()
	b.sent++
	command := object{"id": b.sent, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	data, err := json.Marshal(command)
	require.NoError(t, err)
	_, err = b.commands.Write(append(data, 0))
	require.NoError(t, err)
	for {
		if m := b.receive(t); m.ID == b.sent {
			require.Nil(t, m.Error, method)
			require.NoError(t, json.Unmarshal(m.Result, &result))
			return result
		}
	}
}

// open shows the page of files.
func (b *browser) open(t *testing.T, title string, files ...draw.File) {
	var page bytes.Buffer
	require.NoError(t, draw.Page(&page, title, files...))
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, page.Bytes(), 0o644))
	b.visit(t, path)
}

// visit shows the page in a file. When the test ends, the page must have raised no
// error and asked for nothing but itself.
func (b *browser) visit(t *testing.T, path string) {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	address := url.URL{Scheme: "file", Path: path}
	b.events = nil
	call[any](t, b, "Page.navigate", object{"url": address.String()})
	eval[any](t, b, `document.readyState === "complete" || new Promise((done) => addEventListener("load", () => done()))`)
	t.Cleanup(func() {
		requests := 0
		for _, event := range b.events {
			switch event.Method {
			case "Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening":
				t.Errorf("%s: %s", event.Method, event.Params)
			case "Network.requestWillBeSent":
				requests++
			}
		}
		require.Equal(t, 1, requests, "the page loads only itself")
	})
}

func eval[R any](t *testing.T, b *browser, code string) R {
	t.Helper()
	reply := call[struct {
		Result           struct{ Value R }
		ExceptionDetails json.RawMessage
	}](t, b, "Runtime.evaluate", object{"expression": code, "returnByValue": true, "awaitPromise": true})
	require.Empty(t, string(reply.ExceptionDetails), code)
	return reply.Result.Value
}

// all returns the code for the elements of the page that match a selector, but
// for those of hidden entries.
func all(selector string) string {
	quoted, _ := json.Marshal(selector)
	return `[...document.querySelectorAll(` + string(quoted) + `)].filter((e) => !e.closest("[hidden]"))`
}

func (b *browser) texts(t *testing.T, selector string) []string {
	t.Helper()
	return eval[[]string](t, b, all(selector)+`.map((e) => e.textContent)`)
}

// click presses the mouse where the first element that matches a selector is.
func (b *browser) click(t *testing.T, selector string) {
	t.Helper()
	at := eval[[2]float64](t, b, `{ const e = `+all(selector)+`[0]; e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }`)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		call[any](t, b, "Input.dispatchMouseEvent", object{"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1})
	}
}

// follow clicks a link within the page, and waits for its screen.
func (b *browser) follow(t *testing.T, selector string) {
	t.Helper()
	b.navigating(t, func() { b.click(t, selector) })
}

func (b *browser) navigating(t *testing.T, act func()) {
	t.Helper()
	eval[any](t, b, `window.opened = new Promise((done) => addEventListener("hashchange", () => done())); 0`)
	act()
	eval[any](t, b, `opened`)
}

// enter replaces the text of a field.
func (b *browser) enter(t *testing.T, selector, text string) {
	t.Helper()
	b.click(t, selector)
	eval[any](t, b, `document.activeElement.select()`)
	call[any](t, b, "Input.insertText", object{"text": text})
}

// isInView reports whether the first element that matches a selector is seen without scrolling.
func (b *browser) isInView(t *testing.T, selector string) bool {
	t.Helper()
	return eval[bool](t, b, `{ const e = `+all(selector)+`[0]; const box = e.getClientRects()[0];
		box.bottom <= innerHeight && e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) }`)
}

func (b *browser) press(t *testing.T, keys ...string) {
	t.Helper()
	for _, key := range keys {
		event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13}[key]}
		if key == "Enter" {
			event["text"] = "\r"
		} else if len(key) == 1 {
			event["text"] = key
		}
		call[any](t, b, "Input.dispatchKeyEvent", event)
		call[any](t, b, "Input.dispatchKeyEvent", object{"type": "keyUp", "key": key})
	}
}

func (b *browser) screenshot(t *testing.T, name string) { b.screenshotWith(t, name, object{}) }

func (b *browser) screenshotWith(t *testing.T, name string, options object) {
	if folder := os.Getenv("DAGMORPH_SCREENSHOTS"); folder != "" {
		picture := call[struct{ Data []byte }](t, b, "Page.captureScreenshot", options)
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".png"), picture.Data, 0o644))
	}
}

package lsp_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"pushdown/completion"
	"pushdown/eval/client"
	"pushdown/internal/source"
	"pushdown/lsp"
	"pushdown/models"
	"pushdown/models/modeltest"
)

func TestLiveSettings(t *testing.T) {
	model := sumModel()
	model.Scripts[0].Probability = 0.9
	e := start(t, model, client.Options{})
	b := e.open("vendor/x/a.go", sumFile)
	for section, silence := range map[string]string{
		`{"enabled": false}`:                  "turned off",
		`{"languages": {"go": false}}`:        "language is turned off",
		`{"exclude": ["vendor/"]}`:            "excluded",
		`{"exclude": ["/vendor/**/*.go"]}`:    "excluded",
		`{"manualOnly": true}`:                "only on request",
		`{"minConfidence": 1}`:                string(completion.Unsure),
		`{"exclude": ["/x", "*.go", "!a.*"]}`: "",
		`{"languages": {"python": false}}`:    "",
	} {
		if e.configure(section); silence != "" {
			b.expectSilence(silence)
			e.configure(`{}`)
		}
		b.expect(sumDone)
	}
}

func TestSettingsLayers(t *testing.T) {
	store := newStore(sumModel())
	e := startWith(t, store, client.Options{
		Capabilities: `{"workspace": {"configuration": true, "didChangeConfiguration": {"dynamicRegistration": true}}}`,
		Settings:     protocol.LSPAny(`{"pushdown": {"model": "first", "threads": 1, "device": "cpu", "onnxruntime": "lib.so"}}`),
	})
	e.await(protocol.MethodClientRegisterCapability, protocol.MethodWorkspaceDidChangeConfiguration)
	b := e.open("a.go", sumFile)
	expectLoaded := func(want models.Options) {
		t.Helper()
		e.await(lsp.MethodStatus, `"state":"loading"`)
		if b.expect(sumDone); *store.options.Load() != want {
			t.Fatalf("loaded with %+v, want %+v", *store.options.Load(), want)
		}
	}
	expectLoaded(models.Options{Model: "first", Threads: 1, Device: "cpu", Library: "lib.so"})

	e.mu.Lock()
	e.settings = protocol.LSPAny(`{"model": null, "threads": 3, "device": 5, "onnxruntime": ""}`)
	e.mu.Unlock()
	e.notify(protocol.MethodWorkspaceDidChangeConfiguration, `{"settings": null}`)
	expectLoaded(models.Options{Model: "first", Threads: 3, Device: "cpu"})
}

func TestNothingLoadsBeforeTheSection(t *testing.T) {
	store, answer := newStore(sumModel()), make(chan any)
	e := startWith(t, store, client.Options{Capabilities: `{"workspace": {"configuration": true}}`, OnMessage: func(method string, _ []byte) any {
		if method == protocol.MethodWorkspaceConfiguration {
			return <-answer
		}
		return nil
	}})
	e.open("a.go", sumFile)
	e.settle()
	answer <- protocol.LSPAny(`[{"model": "mine"}]`)
	if e.await(lsp.MethodStatus, `"state":"ready"`); store.opens.Load() != 1 || store.options.Load().Model != "mine" {
		t.Fatalf("%d loads, the last with %+v", store.opens.Load(), store.options.Load())
	}
}

func TestTurningOffReleasesTheModel(t *testing.T) {
	store := newStore(sumModel())
	e := startWith(t, store, client.Options{})
	e.open("a.go", sumFile).expect(sumDone)
	e.configure(`{"enabled": false}`)
	e.await(lsp.MethodStatus, `"state":"disabled"`)
	e.receive(store.closed)
}

func TestBadSettings(t *testing.T) {
	const bad = `{"threads": -1, "minConfidence": "high", "dropdown": "sometimes", "flavor": "x", "versions": {"go": "new"},
		"languages": {"cobol": true, "python": false}, "trace": {"server": "off"}, "exclude": ["b.go"], "python2": {}}`
	e := start(t, sumModel(), settings(bad))
	e.configure(bad)
	message := e.await(protocol.MethodWindowShowMessage, `\"threads\" must be a number from 0 to 256`, "minConfidence",
		"one of auto, onRequest, off", `\"flavor\" is not a setting`, "not a version", "cobol")
	if e.count(protocol.MethodWindowShowMessage) != 1 || strings.Contains(string(message), "trace") || strings.Count(string(message), "flavor") != 1 {
		t.Errorf("want one message that names each problem once:\n%s", e.transcript())
	}
	e.open("a.go", sumFile).expect(sumDone)
	e.open("b.go", sumFile).expectSilence("excluded")
	e.open("c.py", "▮").expectSilence("language is turned off")
}

func TestProjectVersion(t *testing.T) {
	e := start(t, modeltest.Saying("package p\n\nfunc first", "[T any](x T) {}\n"), client.Options{})
	manifest := func(release string) {
		e.must(os.WriteFile(filepath.Join(e.root, "go.mod"), []byte("module m\n\ngo "+release+"\n"), 0o644))
	}
	manifest("1.17")
	b := e.open("sub/a.go", "package p\n\nfunc first▮\n")
	check := func(when string, want bool) {
		t.Helper()
		if got := e.accepted(b.Suggest(b.cursor, false)); slices.Contains(got, "package p\n\nfunc first[T any](x T) {}\n") != want {
			t.Errorf("%s: got %q", when, got)
		}
	}
	check("go 1.17", false)
	e.configure(`{"versions": {"go": "1.21"}}`)
	check("set to 1.21", true)
	e.configure(`{}`)
	check("go 1.17 again", false)
	manifest("1.22")
	e.must(e.Notify(protocol.MethodTextDocumentDidSave, &protocol.DidSaveTextDocumentParams{TextDocument: b.Identifier()}))
	check("go 1.22", true)
}

func TestPython2(t *testing.T) {
	const file = "name = 1\nprint ▮\n"
	e := start(t, modeltest.Saying("name = 1\nprint ", "name\n"), settings(`{"python2": ["legacy/"]}`))
	check := func(b *buffer, want bool) {
		t.Helper()
		got := e.accepted(b.Suggest(b.cursor, false))
		if (len(got) == 1 && strings.HasSuffix(got[0], "print name\n")) != want {
			t.Errorf("%s: got %q", b.URI, got)
		}
	}
	check(e.open("legacy/a.py", file), true)
	if got := labels(e.open("legacy/a.go", inFunction("fu▮")).menu(asked)); !slices.Contains(got, "func") {
		t.Errorf("a Go file among Python 2 has the words %q", got)
	}
	b := e.open("a.py", file)
	check(b, false)
	e.must(b.Edit(completion.Edit{Range: source.Range{}, Text: "#!/usr/bin/python2\n"}))
	b.cursor.Line++
	check(b, true)
}

func TestSecrets(t *testing.T) {
	model := sumModel()
	e := start(t, model, settings(`{"exclude": ["!.env", "!*.key"]}`))
	for _, name := range []string{".env", "deploy/.ENV.local", "prod.env", "tls.key", "id_ed25519", ".ssh/setup.go", "secrets.yaml"} {
		e.must(os.MkdirAll(filepath.Dir(filepath.Join(e.root, name)), 0o755))
		e.must(os.WriteFile(filepath.Join(e.root, name), []byte("hunter2 = 1\n"), 0o600))
		b := e.openAs(uri.File(filepath.Join(e.root, name)), "go", "package hunter2\n\n// hunter2▮\n")
		b.insert("2")
		b.expectSilence("secrets")
		if len(b.menu(asked).Items) != 0 || len(b.actions()) != 0 || b.Verify(e.ctx) == nil {
			t.Errorf("%s is served or kept", name)
		}
	}
	for _, name := range []string{"credentials/tls.go", ".env/lib/a.go"} {
		b := e.open(name, sumFile)
		b.expect(sumDone)
		if seen := e.transcript() + quote(model.Prompts()) + quote(labels(b.menu(asked))); strings.Contains(seen, "hunter2") {
			t.Fatalf("a secret is in:\n%s", seen)
		}
	}
}

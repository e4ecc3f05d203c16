// Package fetch is the only code that uses the network. It downloads files whose size and hash
// are known beforehand, and installs folders in the cache.
//
// Nothing unfinished ever has its final name: a file or folder is built beside it, under the same
// name plus ".partial", and renamed once it is whole. What an interrupted run leaves there is
// where the next one resumes. Proxy and certificate settings are those of net/http.
package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

const (
	defaultPatience = time.Minute
	maxJSONBytes    = 16 << 20 // a listing of a thousand files takes 300 KB
	// maxFruitless bounds the attempts that bring a download no further than it has been.
	maxFruitless = 3
	retryDelay   = 200 * time.Millisecond
)

// A Client makes requests. The zero value is ready to use.
type Client struct {
	// Token is sent as a bearer token, though not after a redirect to another domain.
	Token string
	// Patience is how long a server may stay silent. Zero means a minute.
	Patience time.Duration
}

// A StatusError is a server's refusal.
type StatusError struct {
	Host string
	Code int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.Host, e.Code, http.StatusText(e.Code))
}

// Denied reports whether the server lacks the file or will not give it to this user.
func (e *StatusError) Denied() bool {
	return e.Code/100 == 4 && e.Code != http.StatusTooManyRequests && e.Code != http.StatusRequestTimeout
}

// A networkError is a connection that could not be made or did not last.
type networkError struct{ error }

func (e networkError) Error() string {
	return fmt.Sprintf("%v; check the connection and HTTPS_PROXY, then try again", e.error)
}

// JSON decodes the document at url into v.
func (c Client) JSON(ctx context.Context, url string, v any) error {
	body, err := c.get(ctx, url, 0)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxJSONBytes)).Decode(v); err != nil {
		return fmt.Errorf("reading the answer of %s: %w", body.host, err)
	}
	return nil
}

// Download puts the file at url in path, unless path already holds it, and reports the bytes it
// has so far. The caller holds a [Lock] that covers path.
func (c Client) Download(ctx context.Context, url, path string, want Digest, progress func(done int64)) error {
	if want.Verify(path) == nil {
		progress(want.Size)
		return nil
	}
	partial := path + partialSuffix
	_, err := os.Stat(partial)
	inherited := err == nil
	if err := c.complete(ctx, url, partial, want.Size, progress); err != nil {
		return err
	}
	if err := want.Verify(partial); err != nil {
		if err := os.Remove(partial); err != nil {
			return err
		}
		if inherited { // The fault may lie in the part that an earlier run left.
			return c.Download(ctx, url, path, want, progress)
		}
		return fmt.Errorf("the download was discarded, try again: %w", err)
	}
	return os.Rename(partial, path)
}

// complete grows the file at path to size bytes, reconnecting as long as that helps.
func (c Client) complete(ctx context.Context, url, path string, size int64, progress func(int64)) error {
	var furthest int64
	for fruitless := 0; ; {
		reached, err := c.resume(ctx, url, path, size, progress)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if reached > furthest {
			furthest, fruitless = reached, 0
		} else {
			fruitless++
		}
		if !isTransient(err) || fruitless == maxFruitless {
			return err
		}
		select {
		case <-time.After(time.Duration(fruitless) * retryDelay):
		case <-ctx.Done():
		}
	}
}

func isTransient(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return !status.Denied()
	}
	_, ok := errors.AsType[networkError](err)
	return ok
}

// resume makes one request for what the file lacks, and returns the size that the file reached.
func (c Client) resume(ctx context.Context, url, path string, size int64, progress func(int64)) (int64, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	have, err := file.Seek(0, io.SeekEnd)
	if err != nil || have >= size {
		return have, err
	}
	body, err := c.get(ctx, url, have)
	if err != nil {
		return have, err
	}
	defer body.Close()
	out := &countingWriter{w: io.NewOffsetWriter(file, body.offset), n: body.offset, report: progress}
	if _, err = io.CopyN(out, body, size-body.offset); errors.Is(err, io.EOF) {
		err = networkError{fmt.Errorf("%s sent %d of %d bytes", body.host, out.n, size)}
	}
	if err != nil {
		return out.n, err
	}
	return out.n, file.Sync()
}

type countingWriter struct {
	w      io.Writer
	n      int64
	report func(int64)
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	c.report(c.n)
	return n, err
}

// A response is a body that fails when the server stalls.
type response struct {
	host     string
	offset   int64 // of its first byte in the file; 0 if the server ignored the range
	body     io.ReadCloser
	patience time.Duration
	watchdog *time.Timer
	cancel   context.CancelCauseFunc
}

func (c Client) get(ctx context.Context, url string, offset int64) (*response, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "pushdown")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	watched, cancel := context.WithCancelCause(ctx)
	r := &response{host: request.URL.Host, body: http.NoBody, patience: cmp.Or(c.Patience, defaultPatience), cancel: cancel}
	r.watchdog = time.AfterFunc(r.patience, func() { cancel(fmt.Errorf("%s was silent for %v", r.host, r.patience)) })
	answer, err := http.DefaultClient.Do(request.WithContext(watched))
	if err != nil {
		r.Close()
		return nil, cmp.Or(ctx.Err(), error(networkError{err}))
	}
	r.body = answer.Body
	resumed := strings.HasPrefix(answer.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset))
	if answer.StatusCode == http.StatusPartialContent && resumed {
		r.offset = offset
	} else if answer.StatusCode != http.StatusOK {
		r.Close()
		return nil, &StatusError{Host: r.host, Code: answer.StatusCode}
	}
	return r, nil
}

func (r *response) Read(p []byte) (int, error) {
	r.watchdog.Reset(r.patience)
	n, err := r.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = networkError{fmt.Errorf("the connection to %s broke: %w", r.host, err)}
	}
	return n, err
}

func (r *response) Close() {
	r.watchdog.Stop()
	r.body.Close()
	r.cancel(nil)
}

package client

import (
	"context"

	"pushdown/models"
)

// A FixedStore is an lsp.Store that always has one model, such as a scripted one.
type FixedStore struct{ Model models.Model }

// Installed implements lsp.Store.
func (s FixedStore) Installed(models.Options) (string, error) { return s.Model.Info().Name, nil }

// Open implements lsp.Store.
func (s FixedStore) Open(context.Context, models.Options) (models.Model, error) { return s.Model, nil }

// Pull implements lsp.Store.
func (FixedStore) Pull(context.Context, models.Options, func(models.Progress)) error { return nil }

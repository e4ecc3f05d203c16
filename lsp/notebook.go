package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"pushdown/internal/source"
)

// cellScheme is that of the cells of VS Code, whose addresses differ only in their fragments.
const cellScheme = "vscode-notebook-cell"

// bareNotebook names the notebook of a cell that was opened as a plain document. It is empty for any other.
func bareNotebook(address uri.URI) uri.URI {
	if address.Scheme() != cellScheme {
		return ""
	}
	notebook, _, _ := strings.Cut(string(address), "#")
	return uri.URI(notebook)
}

func (s *server) didOpenNotebook(params *protocol.DidOpenNotebookDocumentParams) {
	notebook := params.NotebookDocument.URI
	s.notebooks[notebook] = cellAddresses(params.NotebookDocument.Cells)
	s.openCells(notebook, params.CellTextDocuments)
}

func (s *server) openCells(notebook uri.URI, cells []protocol.TextDocumentItem) {
	var last *document
	for _, cell := range cells {
		if d := s.open(cell, notebook); d.silence == "" {
			last = d
		}
	}
	if last != nil {
		s.prepare(last)
	}
}

func cellAddresses(cells []protocol.NotebookCell) []uri.URI {
	addresses := make([]uri.URI, len(cells))
	for i, cell := range cells {
		addresses[i] = cell.Document
	}
	return addresses
}

type notebookChangeParams struct {
	NotebookDocument protocol.VersionedNotebookDocumentIdentifier `json:"notebookDocument"`
	Change           struct {
		Cells struct {
			Structure   *protocol.NotebookDocumentCellChangeStructure `json:"structure"`
			TextContent []struct {
				Document protocol.VersionedTextDocumentIdentifier `json:"document"`
				Changes  []textChange                             `json:"changes"`
			} `json:"textContent"`
		} `json:"cells"`
	} `json:"change"`
}

func (s *server) didChangeNotebook(params *notebookChangeParams) {
	notebook, change := params.NotebookDocument.URI, params.Change.Cells
	cells, open := s.notebooks[notebook]
	if !open {
		return
	}
	if structure := change.Structure; structure != nil {
		start := min(int(structure.Array.Start), len(cells))
		end := min(start+int(structure.Array.DeleteCount), len(cells))
		s.notebooks[notebook] = slices.Replace(cells, start, end, cellAddresses(structure.Array.Cells)...)
		for _, cell := range structure.DidClose {
			s.close(cell.URI)
		}
		s.openCells(notebook, structure.DidOpen)
	}
	for _, content := range change.TextContent {
		s.didChange(&changeParams{TextDocument: content.Document, ContentChanges: content.Changes})
	}
}

func (s *server) didCloseNotebook(params *protocol.DidCloseNotebookDocumentParams) {
	cells := s.notebooks[params.NotebookDocument.URI]
	delete(s.notebooks, params.NotebookDocument.URI)
	for _, cell := range cells {
		s.close(cell)
	}
}

// removeCell takes a closed document out of its notebook, unless the editor itself says where cells are.
func (s *server) removeCell(d *document) {
	if d.notebook == "" || d.notebook != bareNotebook(d.uri) {
		return
	}
	s.notebooks[d.notebook] = slices.DeleteFunc(s.notebooks[d.notebook], func(cell uri.URI) bool { return cell == d.uri })
	if len(s.notebooks[d.notebook]) == 0 {
		delete(s.notebooks, d.notebook)
	}
}

// joinCells returns a cell's text below that of the earlier cells of its language, and the line where it begins.
func (s *server) joinCells(d *document) (*source.Text, int) {
	var joined strings.Builder
	lines := 0
	for _, address := range s.notebooks[d.notebook] {
		if address == d.uri {
			break
		}
		if cell := s.documents[address]; cell != nil && cell.silence == "" && cell.language == d.language {
			// The blank line keeps a comment or a backslash at the end of one cell out of the next.
			writeCode(&joined, cell)
			joined.WriteString("\n\n")
			lines += cell.text.Lines() + 1
		}
	}
	writeCode(&joined, d)
	return source.New(joined.String()), lines
}

// writeCode writes a cell with "\n" line breaks, and blank lines in place of its magics.
func writeCode(to *strings.Builder, cell *document) {
	magic := cell.language.NotebookMagic
	for i := range cell.text.Lines() {
		if i > 0 {
			to.WriteByte('\n')
		}
		if line := cell.text.Content(i); magic == nil || !magic.MatchString(line) {
			to.WriteString(line)
		}
	}
}

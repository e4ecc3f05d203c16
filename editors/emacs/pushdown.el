;;; pushdown.el --- Pushdown through Eglot  -*- lexical-binding: t -*-

;; Load this from your init file, then run M-x eglot in a source file.

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               '((python-mode python-ts-mode go-mode go-ts-mode java-mode java-ts-mode
                  (js-mode :language-id "javascript")
                  (js-ts-mode :language-id "javascript")
                  (tsx-ts-mode :language-id "typescriptreact")
                  (typescript-ts-mode :language-id "typescript"))
                 . ("pushdown" "serve")))
  ;; A code action runs the model, which may take more than the usual 10 seconds.
  (setq jsonrpc-default-request-timeout (max jsonrpc-default-request-timeout 120)))

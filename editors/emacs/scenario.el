;;; scenario.el --- Driven by emacs_test.go in the visited file  -*- lexical-binding: t -*-

(require 'eglot)

(defun scenario-choose (start end table &optional _predicate)
  "Stand in for the user, who chooses the model's line for START to END from TABLE."
  (when-let* ((line (seq-find (lambda (item) (string-search " = " item))
                              (all-completions (buffer-substring start end) table))))
    (delete-region start end)
    (insert line)
    (funcall (plist-get completion-extra-properties :exit-function) line 'finished)))

(defun scenario-run ()
  "Implement the stub, complete the last line from the model, and save."
  (setq eglot-sync-connect t
        eglot-connect-timeout 120
        eglot-confirm-server-edits nil
        completion-in-region-function #'scenario-choose
        make-backup-files nil)
  (apply #'eglot (eglot--guess-contact))
  (search-forward "pass")
  (eglot-execute (eglot-current-server) (car (eglot-code-actions (line-beginning-position) (point))))
  (goto-char (1- (point-max)))
  ;; With no command loop, nothing else tells the server of the edit.
  (eglot--signal-textDocument/didChange)
  (let ((deadline (+ (float-time) 120)))
    (while (not (looking-back " = y" nil))
      (when (> (float-time) deadline)
        (error "No line was completed: %s" (buffer-string)))
      (accept-process-output nil 0.5)
      (completion-at-point)))
  (save-buffer))

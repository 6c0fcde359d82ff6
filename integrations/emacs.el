;;; Add to your init file.  It needs lsp-mode, which can run a server beside clangd; Eglot runs only one.
(with-eval-after-load 'lsp-mode
  (lsp-register-client
   (make-lsp-client :new-connection (lsp-stdio-connection '("stack-scan" "--lsp"))
                    :activation-fn (lsp-activate-on "c" "cpp")
                    :add-on? t
                    :server-id 'stack)))

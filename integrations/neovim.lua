-- Copy to ~/.config/nvim/plugin/stack.lua. It needs Neovim 0.8 or later, and runs beside clangd.
vim.api.nvim_create_autocmd("FileType", {
  pattern = { "c", "cpp" },
  callback = function(event)
    local repository = vim.fn.finddir(".git", vim.fn.fnamemodify(event.file, ":p:h") .. ";")
    local root = repository == "" and vim.fn.getcwd() or vim.fn.fnamemodify(repository, ":p:h:h")
    vim.lsp.start({ name = "stack", cmd = { "stack-scan", "--lsp" }, cmd_cwd = root, root_dir = root })
  end,
})

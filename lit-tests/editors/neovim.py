"""Headless Neovim, with the manual's recipe, shows findings and applies a fix and a suppression."""
# REQUIRES: nvim
# RUN: %python %s %t

from project import INTEGRATIONS, NULL, WRAP, Project

SCRIPT = """
-- Debian 12's Neovim is older than this function.
vim.lsp.start = vim.lsp.start or function(config) vim.lsp.buf_attach_client(0, vim.lsp.start_client(config)) end
dofile(vim.env.RECIPE)
vim.cmd("filetype on | edit src/a.c")

local function await(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end), vim.inspect(vim.diagnostic.get(0)))
end

local function act(text, title)
  vim.fn.search(text)
  vim.ui.select = function(items, _, choose)
    for _, item in ipairs(items) do
      if (item.action or item[2]).title:find(title) then return choose(item) end
    end
  end
  vim.lsp.buf.code_action()
  assert(vim.wait(120000, function() return vim.bo.modified end), "no action was applied")
  vim.cmd("write")
end

local is_done, problem = pcall(function()
  await(2)
  act("x + 100", "INT_MAX")
  await(1)
  act("(!p)", "suppress")
  await(0)
end)
print(problem)
vim.cmd(is_done and "quit" or "cquit")
"""
project = Project("neovim", {"src/a.c": WRAP + NULL, "script.lua": SCRIPT}).compile_all()
project.environment.update({f"XDG_{name}_HOME": str(project.cache) for name in ["CONFIG", "DATA", "STATE"]})
project.environment["RECIPE"] = str(INTEGRATIONS / "neovim.lua")
project.run("nvim", "--headless", "--clean", "-n", "-c", "luafile script.lua")
suppressed = NULL.replace("    if", "    /* NOLINTNEXTLINE(stack-null-deref) */\n    if")
fixed = "#include <limits.h>\n\nint wraps(int x) { return x > INT_MAX - 100; }\n"
assert (project.root / "src/a.c").read_text() == fixed + suppressed

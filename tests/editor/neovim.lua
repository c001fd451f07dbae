-- Usage: nvim --clean --headless -n -l neovim.lua INIT_FILE MLIR_FILE
-- Drives irlens through Neovim's own commands, and looks at what a user would see.

local function await(what, condition)
  assert(vim.wait(120000, condition, 10), 'waited in vain for ' .. what)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

dofile(arg[1])
vim.cmd('filetype on')
vim.cmd.edit(arg[2])
local buffer = vim.api.nvim_get_current_buf()
await('the server', function() return #vim.lsp.get_clients({ bufnr = buffer }) == 1 end)

await('hints on the call and the duplicate', function()
  local lines = vim.tbl_map(function(entry) return entry.inlay_hint.position.line end,
    vim.lsp.inlay_hint.get({ bufnr = buffer }))
  table.sort(lines)
  return vim.deep_equal(lines, { 5, 7 })
end)

vim.api.nvim_win_set_cursor(0, { 6, 8 })
local shown
repeat
  vim.lsp.buf.hover()
  await('the hover', function() return vim.b[buffer].lsp_floating_preview ~= nil end)
  local window = vim.b[buffer].lsp_floating_preview
  shown = text(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  vim.b[buffer].lsp_floating_preview = nil
until not shown:find('still running')
assert(shown:find('"func.call"(%n)', 1, true) and shown:find('Inlining:.*inlined'), shown)

vim.api.nvim_win_set_cursor(0, { 7, 3 })
vim.lsp.buf.rename('square')
await('the rename', function() return text(buffer):find('return %square, %c', 1, true) ~= nil end)

local function apply(filter)
  vim.lsp.buf.code_action({ apply = true, filter = filter })
end

vim.api.nvim_win_set_cursor(0, { 8, 8 })
apply(function(action) return action.kind == 'quickfix' end)
await('the fix', function() return text(buffer):find('return %square, %square', 1, true) ~= nil end)

vim.api.nvim_buf_set_lines(buffer, 2, 3, false, { '  return %nope : i32' })
await('the error', function() return #vim.diagnostic.get(buffer) == 1 end)
vim.api.nvim_win_set_cursor(0, { 3, 10 })
apply(function(action) return action.title:find('expected') ~= nil end)
await('the error to be expected', function()
  local diagnostic = vim.diagnostic.get(buffer)[1]
  return diagnostic ~= nil and diagnostic.severity == vim.diagnostic.severity.INFO
end)

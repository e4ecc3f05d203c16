-- The user's options, checked and merged with the defaults.
local M = {}

---@alias pushdown.KeyAction 'accept'|'accept_word'|'accept_line'|'next'|'previous'|'dismiss'|'trigger'
---@alias pushdown.Transport fun(dispatchers: vim.lsp.rpc.Dispatchers): vim.lsp.rpc.PublicClient

---@class pushdown.UserOptions
---@field server? string|pushdown.Transport the executable, its folder, or a connection as for `vim.lsp.start()`
---@field keys? table<pushdown.KeyAction, string|false>
---@field hide_when? fun(): boolean
---@field settings? table<string, any> for the server

---@class pushdown.Options: pushdown.UserOptions
---@field keys table<pushdown.KeyAction, string|false>
---@field hide_when fun(): boolean
---@field settings table<string, any>
local defaults = {
  keys = {
    accept = '<Tab>',
    accept_word = '<M-Right>',
    accept_line = '<M-Down>',
    next = '<M-]>',
    previous = '<M-[>',
    dismiss = '<C-]>',
    trigger = '<M-\\>',
  },
  hide_when = function()
    return vim.fn.pumvisible() == 1
  end,
  settings = { enabled = true, dropdown = 'onRequest' },
}

local types = { server = { 'string', 'function' }, keys = 'table', hide_when = 'function', settings = 'table' }

---@type table<string, true>
M.filetypes = {
  go = true,
  java = true,
  javascript = true,
  javascriptreact = true,
  python = true,
  typescript = true,
  typescriptreact = true,
}

---@type pushdown.Options
M.options = vim.deepcopy(defaults)

---@param kind string
---@param name any
---@param known table<string, any>
local function require_known(kind, name, known)
  if known[name] == nil then
    local names = vim.fn.sort(vim.tbl_keys(known))
    error(('Pushdown has no %s "%s". It has: %s'):format(kind, name, table.concat(names, ', ')), 0)
  end
end

---Raises an error, and keeps the old options, if one is wrong. The server checks `settings`.
---@param options pushdown.UserOptions
function M.set(options)
  vim.validate('options', options, 'table')
  for name, value in pairs(options) do
    require_known('option', name, types)
    vim.validate(name, value, types[name])
  end
  for action, key in pairs(options.keys or {}) do
    require_known('key', action, defaults.keys)
    vim.validate('keys.' .. action, key, function(value)
      return value == false or type(value) == 'string' and value ~= ''
    end, 'a key or false')
  end
  M.options = vim.tbl_deep_extend('force', vim.deepcopy(defaults), options)
end

---Returns the settings as the server takes them.
---@return table<string, any>
function M.server_settings()
  return { pushdown = vim.deepcopy(M.options.settings) }
end

---Reports whether the user wants ghost text in a buffer.
---@param buf integer
---@return boolean
function M.enabled(buf)
  local here = vim.b[buf].pushdown_enabled
  return M.options.settings.enabled ~= false and here ~= false and here ~= 0
end

return M

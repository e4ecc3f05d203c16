-- Tells the server where the cursor has come to rest, so that the model has read the text above before the first key.
local config = require('pushdown.config')

local M = {}

-- Long enough that scrolling through a file costs the model nothing.
local rest_ms = 300

local timer = assert(vim.uv.new_timer())
local group = vim.api.nvim_create_augroup('pushdown.cursor', {})

---@type [integer, integer, integer]? the client, buffer and row last reported
local reported

local function report()
  local buf, client = vim.api.nvim_get_current_buf(), vim.lsp.get_clients({ name = 'pushdown', bufnr = 0 })[1]
  if not client or not config.enabled(buf) then
    return
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local here = { client.id, buf, params.position.line }
  if not vim.deep_equal(here, reported) then
    reported = here
    ---@diagnostic disable-next-line: param-type-mismatch
    client:notify('pushdown/cursor', params)
  end
end

---@param delay_ms integer
---@return function
local function report_after(delay_ms)
  return function()
    timer:start(delay_ms, 0, vim.schedule_wrap(report))
  end
end

local report_soon = report_after(0)

---@param buf integer
function M.attach(buf)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  vim.api.nvim_create_autocmd({ 'BufEnter', 'InsertEnter' }, { group = group, buffer = buf, callback = report_soon })
  vim.api.nvim_create_autocmd('CursorMoved', { group = group, buffer = buf, callback = report_after(rest_ms) })
  report_soon()
end

return M

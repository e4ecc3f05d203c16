-- Insert-mode keys. They are borrowed while a suggestion is on screen and given back after, so at all other times
-- a key runs the user's own mapping, whatever its kind and whenever it was made.
local config = require('pushdown.config')

local M = {}

---@class pushdown.Loan
---@field key string
---@field callback function ours
---@field hidden? table<string, any> the buffer's own mapping, from `maparg()`

---@type { buf: integer, loans: pushdown.Loan[] }?
local borrowed

---Runs keys ahead of any that the user has typed since.
---@param keys string
---@param remap? boolean
function M.feed(keys, remap)
  vim.api.nvim_feedkeys(vim.keycode(keys), remap and 'im' or 'in', false)
end

---@param key string
---@return table<string, any>
local function mapping_of(key)
  return vim.fn.maparg(key, 'i', false, true)
end

function M.give_back()
  local old = borrowed
  borrowed = nil
  if not old or not vim.api.nvim_buf_is_valid(old.buf) then
    return
  end
  vim.api.nvim_buf_call(old.buf, function()
    for loan in vim.iter(old.loans):rev() do
      -- A mapping made during the loan is newer than the hidden one, and stays.
      if mapping_of(loan.key).callback == loan.callback then
        vim.keymap.del('i', loan.key, { buffer = old.buf })
        if loan.hidden then
          vim.fn.mapset(loan.hidden)
        end
      end
    end
  end)
end

---Maps the configured keys in the current buffer until `give_back`.
---@param actions table<pushdown.KeyAction, fun(): boolean> each returns false if the suggestion has gone
function M.borrow(actions)
  if borrowed then
    return
  end
  borrowed = { buf = vim.api.nvim_get_current_buf(), loans = {} }
  for name, action in pairs(actions) do
    local key = config.options.keys[name]
    if key then
      local function callback()
        if not action() then
          M.give_back()
          M.feed(key, true)
        end
      end
      local existing = mapping_of(key)
      table.insert(
        borrowed.loans,
        { key = key, callback = callback, hidden = existing.buffer == 1 and existing or nil }
      )
      vim.keymap.set('i', key, callback, { buffer = borrowed.buf, nowait = true, desc = 'Pushdown: ' .. name })
    end
  end
end

---Maps the key that asks for a suggestion, unless the user has a use for it.
---@param buf integer
---@param trigger function
function M.map_trigger(buf, trigger)
  local key = config.options.keys.trigger
  vim.api.nvim_buf_call(buf, function()
    if key and vim.tbl_isempty(mapping_of(key)) then
      vim.keymap.set('i', key, trigger, { buffer = buf, desc = 'Pushdown: trigger' })
    end
  end)
end

return M

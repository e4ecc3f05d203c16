-- Draws a suggestion so that the screen reads as the buffer will once it is accepted.
local suggestion = require('pushdown.suggestion')

local M = {}

local namespace = vim.api.nvim_create_namespace('pushdown')

vim.api.nvim_set_hl(0, 'PushdownGhost', { link = 'ComplHint', default = true })
vim.api.nvim_set_hl(0, 'PushdownNote', { link = 'ComplHintMore', default = true })

---@type integer? the buffer that has marks
local drawn

function M.clear()
  if drawn and vim.api.nvim_buf_is_valid(drawn) then
    vim.api.nvim_buf_clear_namespace(drawn, namespace, 0, -1)
  end
  drawn = nil
end

---@param row integer
---@param col integer
---@param options vim.api.keyset.set_extmark
local function mark(row, col, options)
  drawn = vim.api.nvim_get_current_buf()
  vim.api.nvim_buf_set_extmark(drawn, namespace, row, col, options)
end

---Returns part of a line with its tabs as spaces, since virtual text does not know the column it starts in.
---@param line string
---@param start integer
---@param stop integer
---@return string
local function expanded(line, start, stop)
  local text = line:sub(start + 1, stop):gsub('()\t', function(index)
    return (' '):rep(vim.fn.strdisplaywidth('\t', vim.fn.strdisplaywidth(line:sub(1, start + index - 1))))
  end)
  return text
end

---Slips ghost text in between the characters of the line, which keep their colours.
---@param row integer
---@param fit pushdown.Fit
---@param line string the suggestion's first
---@param kept [integer, integer][] where the closers are in its untyped part
local function draw_between(row, fit, line, kept)
  local col, start = fit.typed, fit.typed
  kept[#kept + 1] = { #line - fit.typed, #line - fit.typed }
  for _, range in ipairs(kept) do
    local text = expanded(line, start, fit.typed + range[1])
    if text ~= '' then
      mark(row, col, { virt_text = { { text, 'PushdownGhost' } }, virt_text_pos = 'inline', hl_mode = 'combine' })
    end
    col, start = col + range[2] - range[1], fit.typed + range[2]
  end
end

---Covers the line from where it differs, for a suggestion that moves or replaces some of it.
---@param row integer
---@param fit pushdown.Fit
---@param line string the suggestion's first, with the tail if it has no other
local function draw_over(row, fit, line)
  local start = suggestion.shared_start(fit.place.before, line)
  local spare = vim.fn.strdisplaywidth(fit.place.before .. fit.place.after) - vim.fn.strdisplaywidth(line)
  mark(row, start, {
    virt_text = {
      { expanded(line, start, fit.typed) },
      { expanded(line, fit.typed, #line) .. (' '):rep(spare), 'PushdownGhost' },
    },
    virt_text_pos = 'overlay',
  })
end

---Draws in the current buffer.
---@param row integer
---@param fit pushdown.Fit
function M.draw(row, fit)
  local tail = fit.suggestion.tail
  local first = fit.suggestion.text:match('^[^\n]*')
  local lines = vim.split(fit.suggestion.text .. tail, '\n')
  local kept, all_kept = suggestion.align(fit.closers, first:sub(fit.typed + 1))
  if all_kept and vim.startswith(first, fit.place.before) and (#lines == 1 or tail == '') then
    draw_between(row, fit, first, kept)
  else
    draw_over(row, fit, lines[1])
  end
  local below = {}
  for index = 2, #lines do
    below[index - 1] = { { expanded(lines[index], 0, #lines[index]), 'PushdownGhost' } }
  end
  if #below > 0 then
    mark(row, 0, { virt_lines = below, virt_lines_overflow = 'scroll' })
  end
  -- The window does not scroll for virtual lines, and nobody should accept lines unawares.
  local unseen = vim.fn.winline() + #below - vim.fn.winheight(0)
  if unseen > 0 then
    M.note(row, ('+%d below'):format(unseen))
  end
end

---Puts a remark at the right of a line of the current buffer. In Insert mode a message would be overwritten.
---@param row integer
---@param text string
function M.note(row, text)
  mark(row, 0, { virt_text = { { text, 'PushdownNote' } }, virt_text_pos = 'eol_right_align', hl_mode = 'combine' })
end

return M

-- Ghost text in Insert mode: when to ask, which answers to keep, and accepting.
--
-- Neovim's own inline completion waits 200 ms after each key and shows late answers at the new cursor, so the
-- requests are sent from here. There is one cursor, so there is at most one request and one offer.
local config = require('pushdown.config')
local ghost = require('pushdown.ghost')
local keys = require('pushdown.keys')
local status = require('pushdown.status')
local suggestion = require('pushdown.suggestion')

local M = {}

---@class pushdown.Spot a cursor in one version of a buffer
---@field buf integer
---@field tick integer
---@field row integer from 0
---@field col integer

---@class pushdown.Offer
---@field buf integer
---@field row integer
---@field suggestions pushdown.Suggestion[] emptied when another line changes, as they were not checked against that
---@field index integer
---@field invoked boolean whether the alternatives have been asked for

---@type pushdown.Offer?
local offer
---@type pushdown.Spot? the last one asked about or dismissed
local settled
---@type { client: vim.lsp.Client, id?: integer }?
local pending
---@type string? tells the user what became of a request that they made
local note

---@return pushdown.Spot
local function current_spot()
  local buf, cursor = vim.api.nvim_get_current_buf(), vim.api.nvim_win_get_cursor(0)
  return { buf = buf, tick = vim.b[buf].changedtick, row = cursor[1] - 1, col = cursor[2] }
end

---@return pushdown.Place
local function current_place()
  local line, col = vim.api.nvim_get_current_line(), vim.api.nvim_win_get_cursor(0)[2]
  return { before = line:sub(1, col), after = line:sub(col + 1) }
end

---@return boolean
local function inserting()
  return vim.startswith(vim.api.nvim_get_mode().mode, 'i')
end

---@return vim.lsp.Client?
local function current_client()
  return vim.lsp.get_clients({ name = 'pushdown', bufnr = 0 })[1]
end

---Looks at the buffer itself, since no autocommand runs between keys that arrive together.
---@return pushdown.Fit?
local function current_fit()
  local spot = current_spot()
  if offer and offer.suggestions[offer.index] and offer.buf == spot.buf and offer.row == spot.row and inserting() then
    return suggestion.fit(offer.suggestions[offer.index], current_place())
  end
  return nil
end

---@return pushdown.Fit?
local function visible_fit()
  local fit = current_fit()
  return fit and not config.options.hide_when() and fit or nil
end

---@param action fun(argument: any): boolean
---@param argument any
---@return fun(): boolean
local function bind(action, argument)
  return function()
    return action(argument)
  end
end

local function show()
  ghost.clear()
  local fit, row, remark = visible_fit(), current_spot().row, note
  if offer and fit then
    ghost.draw(row, fit)
    keys.borrow({
      accept = bind(M.accept, 'all'),
      accept_word = bind(M.accept, 'word'),
      accept_line = bind(M.accept, 'line'),
      next = bind(M.cycle, 1),
      previous = bind(M.cycle, -1),
      dismiss = M.dismiss,
    })
    remark = remark or offer.invoked and ('%d/%d'):format(offer.index, #offer.suggestions) or nil
  else
    keys.give_back()
  end
  if remark then
    ghost.note(row, remark)
  end
end

local function cancel()
  if pending and pending.id and pending.client.requests[pending.id] then
    pending.client:cancel_request(pending.id)
  end
  pending, note = nil, nil
end

---Forgets the request and the offer.
function M.reset()
  cancel()
  offer, settled = nil, nil
  ghost.clear()
  keys.give_back()
end

---@param suggestions pushdown.Suggestion[] for the cursor's line
---@param invoked boolean
---@param index? integer
local function make_offer(suggestions, invoked, index)
  local spot = current_spot()
  local new = { buf = spot.buf, row = spot.row, suggestions = suggestions, index = index or 1, invoked = invoked }
  offer = new
  vim.api.nvim_buf_attach(spot.buf, false, {
    on_lines = function(_, _, _, first, old_end, new_end)
      if first ~= new.row or old_end ~= first + 1 or new_end ~= old_end then
        new.suggestions = {}
      end
      return offer ~= new
    end,
    on_detach = function()
      new.suggestions = {}
    end,
  })
end

---Returns those that fit at the cursor, each once.
---@param suggestions pushdown.Suggestion[]
---@return pushdown.Suggestion[]
local function fitting(suggestions)
  local place, seen = current_place(), {}
  return vim.tbl_filter(function(candidate)
    local result = candidate.text .. candidate.tail
    local repeated = seen[result]
    seen[result] = true
    return not repeated and suggestion.fit(candidate, place) ~= nil
  end, suggestions)
end

---@param client vim.lsp.Client
---@param invoked boolean
---@param step? integer keeps the suggestion on screen as the first, and moves this far from it
local function request(client, invoked, step)
  cancel()
  local spot, place, this = current_spot(), current_place(), { client = client }
  settled, pending, note = spot, this, invoked and 'asking…' or nil
  local params = {
    textDocument = { uri = vim.uri_from_bufnr(spot.buf) },
    position = { line = spot.row, character = vim.str_utfindex(place.before, 'utf-16') },
    context = { triggerKind = invoked and 1 or 2 },
  }
  ---@param err? lsp.ResponseError
  ---@param result? lsp.InlineCompletionList
  local function answered(err, result)
    if pending ~= this or not inserting() or not vim.deep_equal(spot, current_spot()) then
      return
    end
    local shown = step and current_fit()
    local suggestions = { shown and shown.suggestion or nil }
    for _, item in ipairs(result and result.items or {}) do
      table.insert(suggestions, suggestion.from_item(item, spot.row, place))
    end
    suggestions = fitting(suggestions)
    pending, note, offer = nil, nil, nil
    if #suggestions > 0 then
      make_offer(suggestions, invoked, (step or 0) % #suggestions + 1)
    elseif invoked then
      note = err and err.message or status.reason() or 'no suggestion'
    end
    show()
  end
  if invoked then
    status.forget_silence()
  end
  this.id = select(2, client:request('textDocument/inlineCompletion', params, answered, spot.buf))
end

---Brings the screen up to date with the buffer, and asks unless the user is typing into a suggestion.
local function update()
  local client, spot = current_client(), current_spot()
  if not client or not inserting() or not config.enabled(spot.buf) then
    return M.reset()
  end
  if not vim.deep_equal(spot, settled) then
    cancel()
    settled = nil
    if not current_fit() then
      offer = nil
      -- A macro must do the same when it is replayed, with no suggestion to accept.
      local in_macro = vim.fn.reg_recording() ~= '' or vim.fn.reg_executing() ~= ''
      if not (config.options.settings.manualOnly or in_macro or config.options.hide_when()) then
        request(client, false)
      end
    end
  end
  show()
end

---@param row integer
---@param text string which begins that row
---@param offset integer
---@return integer row from 1, as for a cursor
---@return integer col
local function cursor_at(row, text, offset)
  local lines = vim.split(text:sub(1, offset), '\n')
  return row + #lines, #lines[#lines]
end

---Enters Select mode, so that typing replaces the empty body.
---@param row integer
---@param whole pushdown.Suggestion
local function select_placeholder(row, whole)
  local start, stop = unpack(whole.placeholder)
  if start == stop then
    return vim.api.nvim_win_set_cursor(0, { cursor_at(row, whole.text, start) })
  end
  ---@param offset integer
  local function move(offset)
    return ('<Cmd>call nvim_win_set_cursor(0, [%d, %d])<CR>'):format(cursor_at(row, whole.text, offset))
  end
  local last = vim.o.selection == 'exclusive' and stop or stop - 1
  keys.feed('<C-\\><C-n>' .. move(start) .. 'v' .. move(last) .. '<C-g><C-r>_')
end

---The second half of `accept`.
---@param unit pushdown.Unit
function M.insert(unit)
  local fit, row = current_fit(), current_spot().row
  if not fit then
    return
  end
  local before, closers, left = suggestion.take(fit, unit)
  local start = suggestion.shared_start(fit.place.before, before)
  M.reset()
  local lines = vim.split(before:sub(start + 1) .. closers, '\n')
  vim.api.nvim_buf_set_text(0, row, start, row, #fit.place.before + #fit.closers, lines)
  vim.api.nvim_win_set_cursor(0, { cursor_at(row, before, #before) })
  if left then
    make_offer({ left }, false)
    show()
  elseif fit.suggestion.placeholder then
    select_placeholder(row, fit.suggestion)
  end
  keys.feed('<C-g>u')
end

---@param unit pushdown.Unit
---@return boolean
function M.accept(unit)
  vim.validate('unit', unit, function(value)
    return value == 'all' or value == 'word' or value == 'line'
  end, '"all", "word" or "line"')
  if not visible_fit() then
    return false
  end
  -- As keys, the edit is its own undo step, stays in order with what is typed next, and escapes |textlock|.
  keys.feed(("<C-g>u<Cmd>lua require('pushdown.session').insert('%s')<CR>"):format(unit))
  return true
end

---@param step integer
---@return boolean
function M.cycle(step)
  local fit, client = visible_fit(), current_client()
  if not (offer and fit and client) then
    return false
  end
  if offer.invoked then
    offer.suggestions = fitting(offer.suggestions)
    for index, candidate in ipairs(offer.suggestions) do
      if candidate == fit.suggestion then
        offer.index = (index - 1 + step) % #offer.suggestions + 1
      end
    end
  else
    request(client, true, step)
  end
  show()
  return true
end

---@return boolean
function M.dismiss()
  local visible = M.is_visible()
  M.reset()
  settled = current_spot()
  return visible
end

function M.trigger()
  local client = current_client()
  if not inserting() then
    return status.notify('suggestions are made in Insert mode')
  end
  if client and config.enabled(0) then
    if vim.fn.pumvisible() == 1 then
      return keys.feed("<C-x><C-z><Cmd>lua require('pushdown.session').trigger()<CR>")
    end
    request(client, true)
  else
    settled, note = current_spot(), status.obstacle(0)
  end
  show()
end

---@return boolean
function M.is_visible()
  return visible_fit() ~= nil
end

local group = vim.api.nvim_create_augroup('pushdown.session', {})
local update_soon = vim.schedule_wrap(update)

---Starts serving a buffer that the client has attached to.
---@param buf integer
function M.attach(buf)
  keys.map_trigger(buf, M.trigger)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  ---@param events vim.api.keyset.events[]
  ---@param callback function
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, buffer = buf, callback = callback })
  end
  on({ 'TextChangedI', 'TextChangedP', 'CursorMovedI' }, update)
  -- These come before the cursor and the menu have settled.
  on({ 'InsertEnter', 'CompleteChanged', 'CompleteDone' }, update_soon)
  on({ 'BufLeave', 'WinLeave', 'LspDetach' }, M.reset)
  -- CTRL-C leaves Insert mode without InsertLeave.
  on({ 'ModeChanged' }, function()
    if not inserting() then
      M.reset()
    end
  end)
  update_soon()
end

-- The reason for an empty answer may follow the answer.
vim.api.nvim_create_autocmd('User', {
  group = group,
  pattern = 'PushdownStatus',
  callback = function()
    if note and not pending then
      note = status.reason() or note
      show()
    end
  end,
})

return M

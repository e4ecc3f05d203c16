-- A suggestion, held as the text that the cursor's line becomes.
--
-- The server's promise is about the buffer that results, so the plugin keeps the result and not the edit. However
-- much the user has typed since, and whatever closers or indentation other plugins have added to the line,
-- accepting gives the very file that the server checked. Offsets are bytes. Nothing here touches a buffer.
local M = {}

---@alias pushdown.Unit 'all'|'word'|'line'

---@class pushdown.Place a line, split at the cursor
---@field before string
---@field after string

---@class pushdown.Suggestion
---@field origin pushdown.Place where it was made
---@field text string what the line becomes, up to `tail`. It may hold line breaks
---@field tail string the end of the line, which the suggestion leaves alone
---@field placeholder? [integer, integer] the range of `text` to select once all is accepted

---@class pushdown.Fit a suggestion against the line as it is now
---@field suggestion pushdown.Suggestion
---@field place pushdown.Place
---@field typed integer how much of the suggestion's text is behind the cursor
---@field closers string the text between the cursor and the tail, which the suggestion replaces

---@param text string
---@return integer
local function indent_of(text)
  return #text:match('^[ \t]*')
end

---Returns the length of what two texts begin with, in whole characters.
---@param a string
---@param b string
---@return integer
function M.shared_start(a, b)
  local length = 0
  while length < #a and a:byte(length + 1) == b:byte(length + 1) do
    length = length + 1
  end
  return length < #a and length + vim.str_utf_start(a, length + 1) or length
end

---Finds the characters of `closers` in `text`, in order and as late as can be.
---@param closers string
---@param text string
---@return [integer, integer][] ranges of `text`, for as many of the last closers as it holds
---@return boolean all whether it holds them all
function M.align(closers, text)
  local ranges, left = {}, #closers
  for stop = #text, 1, -1 do
    if left == 0 then
      break
    end
    local size = 1 - vim.str_utf_start(closers, left)
    if stop >= size and text:sub(stop - size + 1, stop) == closers:sub(left - size + 1, left) then
      ranges[#ranges + 1] = { stop - size, stop }
      left = left - size
    end
  end
  return vim.iter(ranges):rev():totable(), left == 0
end

---@param lines string[]
---@param row integer the buffer's row of the first of them
---@param position lsp.Position
---@return integer offset into the joined lines
local function offset_of(lines, row, position)
  local index = math.max(1, math.min(position.line - row + 1, #lines))
  local above = index > 1 and #table.concat(lines, '\n', 1, index - 1) + 1 or 0
  return above + vim.str_byteindex(lines[index], 'utf-16', position.character, false)
end

---@param item lsp.InlineCompletionItem with a range in the cursor's line and plain text, as the server sends them
---@param row integer
---@param origin pushdown.Place
---@return pushdown.Suggestion
function M.from_item(item, row, origin)
  local line = origin.before .. origin.after
  local suggestion = {
    origin = origin,
    text = line:sub(1, offset_of({ line }, row, item.range.start)) .. item.insertText,
    tail = line:sub(offset_of({ line }, row, item.range['end']) + 1),
  }
  if item.command and item.command.command == 'pushdown.selectPlaceholder' then
    local range = item.command.arguments[2] --[[@as lsp.Range]]
    local lines = vim.split(suggestion.text, '\n')
    suggestion.placeholder = { offset_of(lines, row, range.start), offset_of(lines, row, range['end']) }
  end
  return suggestion
end

---Returns how much of `text` the user has typed. Indentation need not agree once a word is begun, since both the
---suggestion and 'indentkeys' may move the line.
---@param text string
---@param before string
---@return integer?
local function typed_length(text, before)
  if vim.startswith(text, before) then
    return #before
  end
  local words, indent = before:sub(indent_of(before) + 1), indent_of(text)
  return words ~= '' and text:sub(indent + 1, indent + #words) == words and indent + #words or nil
end

---Returns nil unless the user has only typed on into the suggestion, and some of it is left.
---@param suggestion pushdown.Suggestion
---@param place pushdown.Place
---@return pushdown.Fit?
function M.fit(suggestion, place)
  local text, origin = suggestion.text, suggestion.origin
  if text .. suggestion.tail == place.before .. place.after or not vim.endswith(place.after, suggestion.tail) then
    return nil
  end
  local typed = typed_length(text, place.before)
  local closers = place.after:sub(1, #place.after - #suggestion.tail)
  if vim.deep_equal(place, origin) then
    typed = typed or M.shared_start(place.before, text)
  elseif
    not typed
    or typed < (typed_length(text, origin.before) or #origin.before)
    or not select(2, M.align(closers, text:sub(typed + 1)))
  then
    return nil
  end
  return { suggestion = suggestion, place = place, typed = typed, closers = closers }
end

---@param rest string
---@param unit pushdown.Unit
---@return integer
local function unit_length(rest, unit)
  if unit == 'word' then
    return #(rest:match('^%s*[%w_\128-\255]+') or rest:match('^%s*[^%s%w_\128-\255]*'))
  end
  return unit == 'line' and #rest:match('^%s*[^\n]*') or #rest
end

---Accepts some or all of a suggestion.
---@param fit pushdown.Fit
---@param unit pushdown.Unit
---@return string before what then precedes the cursor, from the start of the line
---@return string closers what then lies between the cursor and the tail
---@return pushdown.Suggestion? left the rest, for the cursor's new line
function M.take(fit, unit)
  local whole = fit.suggestion
  local rest = whole.text:sub(fit.typed + 1)
  local taken = unit_length(rest, unit)
  if taken == #rest then
    return whole.text, ''
  end

  -- The closers that the accepted piece has written again are used up.
  local ranges, on_this_line = M.align(fit.closers, rest:match('^[^\n]*'))
  if not on_this_line then
    ranges = M.align(fit.closers, rest)
  end
  local closers = ''
  for _, range in ipairs(ranges) do
    closers = range[1] >= taken and closers .. rest:sub(range[1] + 1, range[2]) or closers
  end

  local before = whole.text:sub(1, fit.typed + taken)
  local above = #(before:match('^.*\n') or '')
  local placeholder = whole.placeholder
  return before,
    closers,
    {
      origin = { before = before:sub(above + 1), after = closers .. whole.tail },
      text = whole.text:sub(above + 1),
      tail = whole.tail,
      placeholder = placeholder and placeholder[1] >= above and { placeholder[1] - above, placeholder[2] - above }
        or nil,
    }
end

return M

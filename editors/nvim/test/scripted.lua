-- A server inside the Neovim under test. It records what it is sent, and answers only when a scenario tells it to.
local M = { received = {}, starts = 0 }

local replies = {}

function M.connect(dispatchers)
  local closed = false
  M.starts = M.starts + 1
  M.notify = dispatchers.notification
  function M.exit(code, signal)
    closed = true
    dispatchers.on_exit(code, signal)
  end
  return {
    request = function(method, params, callback, replied)
      local id = #M.received + 1
      M.received[id] = { method = method, params = params }
      replies[id] = function(result, err)
        if replied then
          replied(id)
        end
        callback(err, result, id)
      end
      if method == 'initialize' then
        local capabilities = {
          textDocumentSync = { openClose = true, change = 2 },
          inlineCompletionProvider = true,
          completionProvider = {},
          codeActionProvider = { resolveProvider = true },
        }
        vim.schedule(function()
          replies[id]({ capabilities = capabilities })
        end)
      elseif method == 'shutdown' then
        replies[id]()
      end
      return true, id
    end,
    notify = function(method, params)
      table.insert(M.received, { method = method, params = params })
      if method == 'initialized' then
        M.notify('pushdown/status', { state = 'idle' })
      elseif method == 'exit' then
        M.exit(0, 0)
      end
      return true
    end,
    is_closing = function()
      return closed
    end,
    terminate = function()
      M.exit(0, 15)
    end,
  }
end

---Returns the ids of the messages whose method ends in `name`.
function M.ids(name)
  local ids = {}
  for id, message in ipairs(M.received) do
    ids[#ids + 1] = vim.endswith(message.method, name) and id or nil
  end
  return ids
end

---Returns the id of the latest such message, unless it has been answered.
function M.open(name)
  local id = table.remove(M.ids(name))
  return replies[id] and id
end

function M.last(name)
  return M.received[table.remove(M.ids(name))].params
end

function M.answer(id, result, err)
  local reply = replies[id]
  replies[id] = nil
  reply(result, err)
end

---Answers a request for ghost text. An item is a text, or a table of the text, `back` and `forward` (how many
---UTF-16 units its range covers on each side of the cursor) and `placeholder`.
function M.suggest(id, specs)
  local at, items = M.received[id].params.position, {}
  for index, spec in ipairs(specs) do
    spec = type(spec) == 'string' and { text = spec } or spec
    items[index] = {
      insertText = spec.text,
      range = {
        start = { line = at.line, character = at.character - (spec.back or 0) },
        ['end'] = { line = at.line, character = at.character + (spec.forward or 0) },
      },
      command = spec.placeholder and { command = 'pushdown.selectPlaceholder', arguments = { '', spec.placeholder } },
    }
  end
  M.answer(id, { items = items })
end

return M

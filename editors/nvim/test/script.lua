-- The steps that scenarios against the scripted server share.
local M = {}

---`options` is Lua source for more fields of setup(), and `init` is the rest of the user's configuration.
function M.start(editor, options, init)
  editor:start(([[
    server = require('scripted')
    %s
    require('pushdown').setup({ server = server.connect, %s })
  ]]):format(init or '', options or ''))
end

function M.await(editor, method)
  local open = ('server.open(%q)'):format(method)
  editor:wait_for(open)
  return editor:get(open)
end

function M.suggest(editor, ...)
  editor:lua('server.suggest(...)', M.await(editor, 'inlineCompletion'), { ... })
end

function M.answer(editor, method, result)
  editor:lua('server.answer(...)', M.await(editor, method), result)
end

---Starts Neovim in Insert mode at ▮, with these suggestions made.
function M.offer(editor, marked, ...)
  M.start(editor)
  editor:open('a.py', marked, true)
  M.suggest(editor, ...)
end

function M.requests(editor)
  return editor:get('#server.ids("inlineCompletion")')
end

function M.range(line, from, to)
  return { start = { line = line, character = from }, ['end'] = { line = line, character = to } }
end

return M

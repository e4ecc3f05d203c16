-- Commands, options and the server's life, against the scripted server.
local script = require('script')

local T = {}

local function statusline(e)
  return e:get('require("pushdown").statusline()')
end

local function settings(e)
  return e:get('server.last("didChangeConfiguration").settings.pushdown')
end

T['nothing starts before a supported file, and one server takes every project'] = function(e)
  script.start(e)
  e:lua('vim.cmd.edit("notes.txt")')
  e.equal({ e:get('server.starts'), statusline(e) }, { 0, '' })
  e:write('one/go.mod', '')
  e:write('two/pyproject.toml', '')
  e:open('one/a.go', '▮')
  e:open('two/b.py', '▮')
  e.equal(e:get('server.starts'), 1)
  e.match(e:get('server.last("initialize").workspaceFolders[1].uri'), '/one$')
  e.match(e:get('server.last("didChangeWorkspaceFolders").event.added[1].uri'), '/two$')
  e:lua('vim.bo.filetype = "text"')
  e.equal(e:get('#vim.lsp.get_clients({ bufnr = 0 })'), 0)
end

T['an unnamed buffer is served once it is saved'] = function(e)
  script.start(e)
  e:keys(':set filetype=python<CR>:Pushdown generate<CR>')
  e:wait_message('needs a file name')
  e:keys(':write new.py<CR>')
  e:wait_attached()
end

T['the cursor is reported where it rests'] = function(e)
  script.start(e)
  e:open('a.py', '▮a\nb\nc\nd')
  e:keys('3G')
  e:wait_for('#server.ids("pushdown/cursor") > 0 and server.last("pushdown/cursor").position.line == 2')
  e:keys('ji')
  e:wait_for('server.last("pushdown/cursor").position.line == 3')
end

T['toggle turns off everywhere or in one buffer'] = function(e)
  script.start(e)
  e:open('a.py', '▮')
  e:keys(':Pushdown toggle<CR>')
  e.equal({ settings(e).enabled, statusline(e) }, { false, 'Pushdown off' })
  e:type('ia')
  e:keys('<Esc>:Pushdown toggle<CR>:Pushdown disable buffer<CR>')
  e:type('ia')
  e.equal({ settings(e).enabled, script.requests(e) }, { true, 0 })
  e:keys('<Esc>:silent write<CR>')
  e:open('b.py', '▮', true)
  script.await(e, 'inlineCompletion')
end

T['setup again updates the server, and a wrong option changes nothing'] = function(e)
  script.start(e)
  e:open('a.py', '▮')
  e:lua('require("pushdown").setup({ server = server.connect, settings = { threads = 2 } })')
  e.equal(settings(e), { enabled = true, dropdown = 'onRequest', threads = 2 })
  for options, problem in pairs({
    ['{ model = "m" }'] = 'no option "model".*settings',
    ['{ keys = { acept = "x" } }'] = 'no key "acept"',
    ['{ keys = { accept = true } }'] = 'a key or false',
    ['{ server = 1 }'] = 'server',
  }) do
    e.match(e:get('select(2, pcall(require("pushdown").setup, ' .. options .. '))'), problem)
  end
  e.equal(e:get('require("pushdown.config").options.settings.threads'), 2)
end

T['a missing model is announced once, and pull asks for it'] = function(e)
  script.start(e)
  e:open('a.py', '▮')
  for _ = 1, 2 do
    e:lua('server.notify("pushdown/status", { state = "missing", model = "m", downloadBytes = 270e6 })')
  end
  e.equal(e:get('messages'), { 'Pushdown: run :Pushdown pull to download the model (270 MB)' })
  e.equal({ statusline(e), e:get('#server.ids("executeCommand")') }, { 'Pushdown no model', 0 })
  e:keys(':Pushdown pull org/name<CR>')
  e.equal(e:get('server.last("executeCommand")'), { command = 'pushdown.server.download', arguments = { 'org/name' } })
  script.answer(e, 'executeCommand', {})
  e:wait_message('org/name is installed')
  e:lua('server.notify("pushdown/status", { state = "ready", model = "m", device = "cpu", latencyMs = 41 })')
  e.equal(statusline(e), 'Pushdown 41 ms')
  e.match(e:get('vim.fn.execute("Pushdown")'), 'state: ready\nmodel: m\ndevice: cpu\nlast request: 41 ms')
end

T['pull starts the server with no file open'] = function(e)
  script.start(e)
  e:keys(':Pushdown pull<CR>')
  e:lua('server.answer(..., nil, { code = 1, message = "no network" })', script.await(e, 'executeCommand'))
  e:wait_message('no network')
end

---Runs a command up to the point where the server is generating, and returns the reply that it would send.
local function begin_action(e, command)
  script.start(e)
  e:open('a.py', '# add▮\n')
  e:keys(command)
  script.answer(e, 'codeAction', { { title = 'Generate code from comment' } })
  local document = { uri = e:get('vim.uri_from_bufnr(0)'), version = 0 }
  local edits = { { range = script.range(0, 5, 5), newText = '\na = 1\nb = 2' } }
  return { title = '', edit = { documentChanges = { { textDocument = document, edits = edits } } } }
end

T['generate makes one undoable edit'] = function(e)
  script.answer(e, 'resolve', begin_action(e, ':Pushdown generate<CR>'))
  e.equal(e:get('vim.fn.getline(1, "$")'), { '# add', 'a = 1', 'b = 2' })
  e:keys('u')
  e.equal(e:get('vim.fn.getline(1, "$")'), { '# add' })
end

for name, command in pairs({
  [':Pushdown'] = ':Pushdown generate<CR>',
  ['the code action menu'] = ':lua vim.lsp.buf.code_action({ apply = true })<CR>',
}) do
  T['a changed buffer is not edited through ' .. name] = function(e)
    local reply = begin_action(e, command)
    script.await(e, 'resolve')
    e:keys('x')
    script.answer(e, 'resolve', reply)
    e:wait_message('the buffer changed')
    e.equal(e:get('vim.fn.getline(1, "$")'), { '# ad' })
  end
end

T['cancel stops an action'] = function(e)
  begin_action(e, ':Pushdown generate<CR>')
  local id = script.await(e, 'resolve')
  e:keys(':Pushdown cancel<CR>')
  e.equal(e:get('server.last("cancelRequest").id'), id)
end

T['implement says where it applies'] = function(e)
  begin_action(e, ':Pushdown implement<CR>')
  e:wait_message('put the cursor on a documented function')
end

T['commands complete, and wrong ones are explained'] = function(e)
  script.start(e)
  e.equal(e:get('vim.fn.getcompletion("Pushdown to", "cmdline")'), { 'toggle' })
  e.equal(e:get('vim.fn.getcompletion("Pushdown toggle ", "cmdline")'), { 'buffer' })
  e:keys(':Pushdown frob<CR>:Pushdown toggle all<CR>')
  e:wait_message('no command "frob"')
  e:wait_message('toggle takes only "buffer"')
end

T['a crashed server is restarted, but not for ever'] = function(e)
  script.start(e)
  e:open('a.py', '▮')
  for starts = 1, 4 do
    e:wait_for(('server.starts == %d'):format(starts))
    e:wait_attached()
    e:lua('server.exit(2, 0)')
  end
  e:wait_message('keeps stopping')
  e:keys(':Pushdown restart<CR>')
  e:wait_attached()
  e:keys(':Pushdown restart<CR>')
  e:wait_for('server.starts == 6')
  e:wait_attached()
  e:keys('A')
  script.suggest(e, 'foo')
  e.equal(e:screen(), 'foo')
end

T['the built-in :lsp restart works'] = function(e)
  script.start(e)
  e:open('a.py', '▮')
  e:keys(':lsp restart pushdown<CR>')
  e:wait_for('server.starts == 2')
  e:wait_attached()
  e.equal(statusline(e), 'Pushdown')
end

T['the help tags are up to date'] = function(e)
  script.start(e)
  local copy = e:write('doc/pushdown.txt', vim.fn.readblob(e.plugin .. '/doc/pushdown.txt'))
  vim.cmd.helptags(vim.fs.dirname(copy))
  e.equal(vim.fn.readfile(e.plugin .. '/doc/tags'), vim.fn.readfile(e.dir .. '/doc/tags'))
end

return T

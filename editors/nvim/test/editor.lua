-- A child Neovim with folders of its own, driven by keys over RPC so that it is really in Insert mode.
local tests = vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2)))

---@class Editor
---@field dir string
---@field channel? integer
---@field timeout_ms integer
local Editor = { plugin = vim.fs.dirname(tests), checkout = vim.fs.normalize(tests .. '/../../..') }
Editor.__index = Editor

local cursor = '▮'

function Editor.new()
  local dir = vim.fn.tempname()
  vim.fn.mkdir(dir, 'p')
  return setmetatable({ dir = dir, timeout_ms = tonumber(vim.env.PUSHDOWN_TEST_TIMEOUT_MS) or 120000 }, Editor)
end

function Editor:write(name, text)
  local path = vim.fs.joinpath(self.dir, name)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  local file = assert(io.open(path, 'wb'))
  file:write(text)
  file:close()
  return path
end

---Starts Neovim with `init` as its configuration. `options.bare` leaves the plugin off 'runtimepath'.
function Editor:start(init, options)
  options = options or {}
  local prelude = ([[
    package.path = %q .. package.path
    vim.o.swapfile, vim.o.shada = false, ''
    vim.g.loaded_python3_provider = 0 -- Looking for it is most of the time that a scenario takes.
    messages = {}
    vim.notify = function(message) table.insert(messages, message) end
  ]]):format(tests .. '/?.lua;')
  local install = options.bare and '' or ('vim.opt.runtimepath:prepend(%q)\n'):format(Editor.plugin)
  local env = options.env or {}
  for _, kind in ipairs({ 'CONFIG', 'DATA', 'STATE' }) do
    env['XDG_' .. kind .. '_HOME'] = vim.fs.joinpath(self.dir, kind:lower())
  end
  local command = { vim.v.progpath, '--embed', '--headless', '-u', self:write('init.lua', prelude .. install .. init) }
  self.channel = vim.fn.jobstart(command, { rpc = true, cwd = self.dir, env = env })
  self:wait_for('vim.v.vim_did_enter == 1')
end

function Editor:close()
  if self.channel then
    vim.fn.jobstop(self.channel)
    vim.fn.jobwait({ self.channel }, 10000)
  end
end

---@return any
function Editor:call(method, ...)
  -- A Neovim that waits at a prompt never answers.
  local watchdog, pid = assert(vim.uv.new_timer()), vim.fn.jobpid(self.channel)
  watchdog:start(self.timeout_ms, 0, function()
    vim.uv.kill(pid, 'sigkill')
  end)
  local ok, result = pcall(vim.rpcrequest, self.channel, method, ...)
  watchdog:close()
  assert(ok, result)
  return result
end

---@return any
function Editor:lua(code, ...)
  return self:call('nvim_exec_lua', code, { ... })
end

---@return any
function Editor:get(expression)
  return self:lua('return ' .. expression)
end

---Returns once all the keys, which arrive together, have been handled.
function Editor:keys(keys)
  self:call('nvim_input', keys)
  self:lua('')
end

---Presses keys one at a time, as a person does.
function Editor:type(text)
  for key in text:gmatch('[^\128-\191][\128-\191]*') do
    self:keys(key == '<' and '<lt>' or key)
  end
end

function Editor:wait(what, condition)
  local deadline = vim.uv.hrtime() + self.timeout_ms * 1e6
  while not condition() do
    if vim.uv.hrtime() > deadline then
      error('timed out waiting for ' .. (type(what) == 'function' and what() or what), 2)
    end
    vim.wait(10)
  end
end

function Editor:wait_for(expression)
  self:wait(function()
    local context = self:get('{ messages, package.loaded["pushdown.status"] and require("pushdown.status").current }')
    return ('%s\n%s\n%s'):format(expression, self:screen(), vim.inspect(context))
  end, function()
    return self:get('not not (' .. expression .. ')')
  end)
end

function Editor:wait_message(text)
  self:wait_for(('table.concat(messages, "\\n"):find(%q, 1, true)'):format(text))
end

function Editor:wait_attached(name)
  self:wait_for(('vim.lsp.get_clients({ name = %q, bufnr = 0 })[1]'):format(name or 'pushdown'))
end

---Opens a file with the cursor at ▮. With `insert`, it enters Insert mode there.
function Editor:open(name, marked, insert)
  local before, after = marked:match('^(.-)' .. cursor .. '(.*)$')
  self:call('nvim_cmd', { cmd = 'edit', args = { self:write(name, before .. after) } }, {})
  self:wait_attached()
  local lines = vim.split(before, '\n')
  self:call('nvim_win_set_cursor', 0, { #lines, #lines[#lines] })
  if insert then
    self:keys((after == '' or after:find('^[\r\n]')) and 'A' or 'i')
  end
end

---Returns the buffer with ▮ at the cursor.
function Editor:text()
  local lines, position = unpack(self:get('{ vim.fn.getline(1, "$"), vim.api.nvim_win_get_cursor(0) }'))
  local row, col = unpack(position)
  lines[row] = lines[row]:sub(1, col) .. cursor .. lines[row]:sub(col + 1)
  return table.concat(lines, '\n')
end

---Returns what the window shows, ghost text included.
function Editor:screen()
  return self:lua([[
    vim.cmd.redraw()
    local rows = {}
    for row = 1, vim.fn.winheight(0) do
      local cells = {}
      for col = 1, vim.o.columns do
        cells[col] = vim.fn.screenstring(row, col)
      end
      rows[row] = table.concat(cells):gsub('%s+$', '')
    end
    return (table.concat(rows, '\n'):gsub('\n~', ''))
  ]])
end

---Saves the buffer and returns the file's bytes and path.
function Editor:save()
  local path = self:lua('vim.cmd("silent write") return vim.api.nvim_buf_get_name(0)')
  local file = assert(io.open(path, 'rb'))
  local bytes = file:read('*a')
  file:close()
  return bytes, path
end

function Editor.equal(got, want)
  if not vim.deep_equal(got, want) then
    error(('got  %s\nwant %s'):format(vim.inspect(got), vim.inspect(want)), 2)
  end
end

function Editor.match(got, pattern)
  if not got:find(pattern) then
    error(('%s does not match %s'):format(vim.inspect(got), pattern), 2)
  end
end

function Editor:expect(text)
  self:wait(function()
    return ('the buffer\n%s\nbut it is\n%s'):format(text, self:text())
  end, function()
    return self:text() == text
  end)
end

function Editor:expect_screen(screen)
  self:wait(function()
    return ('the screen\n%s\nbut it is\n%s'):format(screen, self:screen())
  end, function()
    return self:screen() == screen
  end)
end

function Editor:expect_no_errors()
  local history = self:get('vim.fn.execute("messages")')
  assert(not history:find('stack traceback') and not history:find('E%d+:'), history)
end

return Editor

-- The :Pushdown command.
local client = require('pushdown.client')
local config = require('pushdown.config')
local session = require('pushdown.session')
local status = require('pushdown.status')

local M = {}

---@class pushdown.Command
---@field run fun(argument?: string)
---@field argument? 'buffer'|'model' the one that it may take

---@param err lsp.ResponseError
local function report(err)
  status.notify(err.message, vim.log.levels.ERROR)
end

---Runs one of the server's code actions at the cursor, with no menu and no wait for other servers.
---@param title string
---@param hint string where the action applies
---@return pushdown.Command
local function code_action(title, hint)
  local function run()
    local buf = vim.api.nvim_get_current_buf()
    local server = vim.lsp.get_clients({ name = 'pushdown', bufnr = buf })[1]
    local obstacle = status.obstacle(buf)
    if obstacle or not server then
      return status.notify(obstacle or 'the server is not attached; see :Pushdown restart', vim.log.levels.WARN)
    end
    ---@type lsp.Handler
    local function resolved(err, action)
      if err then
        report(err)
      elseif action.edit then
        vim.lsp.util.apply_workspace_edit(action.edit, server.offset_encoding)
      end
    end
    local params = vim.lsp.util.make_range_params(0, server.offset_encoding) --[[@as lsp.CodeActionParams]]
    params.context = { diagnostics = {}, triggerKind = vim.lsp.protocol.CodeActionTriggerKind.Invoked }
    server:request('textDocument/codeAction', params, function(err, actions)
      if err then
        return report(err)
      end
      for _, action in ipairs(actions) do
        if action.title == title then
          return server:request('codeAction/resolve', action, resolved, buf)
        end
      end
      status.notify('put the cursor on ' .. hint, vim.log.levels.WARN)
    end, buf)
  end
  return { run = run }
end

---@param on? boolean nil to toggle
---@return pushdown.Command
local function switch(on)
  ---@param scope? string
  local function run(scope)
    local settings = config.options.settings
    if scope then
      vim.b.pushdown_enabled = vim.F.if_nil(on, not config.enabled(0))
    else
      settings.enabled = vim.F.if_nil(on, settings.enabled == false)
      client.send_settings()
    end
    session.reset()
    local here = config.enabled(0) and 'on' or 'off'
    status.notify(settings.enabled and vim.b.pushdown_enabled ~= nil and here .. ' in this buffer' or here)
    vim.cmd.redrawstatus()
  end
  return { run = run, argument = 'buffer' }
end

---@param model? string
local function pull(model)
  -- The server may have been started in another directory.
  local folder = model and vim.fs.abspath(vim.fs.normalize(model))
  model = folder and vim.fn.isdirectory(folder) == 1 and folder or model
  client.start(true, function(server)
    local params = { command = 'pushdown.server.download', arguments = model and { model } }
    server:request('workspace/executeCommand', params, function(err)
      if err then
        return report(err)
      end
      status.notify((model or 'the model') .. ' is installed')
    end)
  end)
end

local function cancel()
  for _, server in ipairs(vim.lsp.get_clients({ name = 'pushdown' })) do
    for id, request in pairs(server.requests) do
      if request.type == 'pending' then
        server:cancel_request(id)
      end
    end
  end
end

---@type table<string, pushdown.Command>
local commands = {
  status = {
    run = function()
      vim.api.nvim_echo({ { table.concat(status.report(), '\n') } }, false, {})
    end,
  },
  enable = switch(true),
  disable = switch(false),
  toggle = switch(nil),
  generate = code_action('Generate code from comment', 'a comment that describes the code'),
  implement = code_action('Implement function', 'a documented function with an empty body'),
  cancel = { run = cancel },
  pull = { run = pull, argument = 'model' },
  build = { run = client.rebuild },
  restart = { run = client.restart },
  log = {
    run = function()
      vim.cmd.split({ vim.lsp.log.get_filename(), magic = { file = false } })
      vim.cmd('$')
    end,
  },
}

local names = vim.fn.sort(vim.tbl_keys(commands))

---@param line string what follows :Pushdown
function M.run(line)
  local name, argument = vim.trim(line):match('^(%S*)%s*(.*)$')
  local command = commands[name == '' and 'status' or name]
  if not command then
    status.notify(('no command "%s". Use one of: %s'):format(name, table.concat(names, ', ')), vim.log.levels.ERROR)
  elseif argument == '' then
    command.run()
  elseif command.argument == 'model' or command.argument == argument then
    command.run(argument)
  else
    local usage = command.argument and 'takes only "buffer"' or 'takes no argument'
    status.notify(name .. ' ' .. usage, vim.log.levels.ERROR)
  end
end

---@param lead string
---@param line string the command line, up to the cursor
---@return string[]
function M.complete(lead, line)
  local name = line:match('Pus%a*%s+(%S+)%s')
  local argument = commands[name] and commands[name].argument
  if argument == 'model' then
    return vim.fn.getcompletion(lead, 'dir')
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, name and { argument } or names)
end

return M
